package incident

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// lookBack is how far before an incident other events are worth a mention.
	lookBack = 5 * time.Minute
	// maxTold bounds the leases that get a claim of their own, and maxRecalled the earlier incidents.
	maxTold, maxRecalled = 10, 3
)

// harm says what the incident did to requests and leases.
func (s *scene) harm() (claims []Claim) {
	if failed := filter(s.Requests, func(r *Request) bool { return r.Failure != "" }); len(failed) > 0 {
		usual := mostCommon(failed, func(r *Request) string { return r.Failure })
		claims = append(claims, claim(linesOf(usual), "%s failed, %d of them with %q.",
			plaintext.Count(len(failed), "request"), len(usual), plaintext.Shorten(usual[0].Failure, 160)))
	} else if len(s.Requests) > 0 {
		slowest := slices.MaxFunc(s.Requests, func(a, b *Request) int { return int(a.Duration() - b.Duration()) })
		claims = append(claims, claim([]Line{slowest.Line}, "The slowest of %s took %s.", plaintext.Count(len(s.Requests), "request"), seconds(slowest.Duration())))
	}
	lost := filter(s.Leases, (*Lease).IsLost)
	for _, l := range lost[:min(len(lost), maxTold)] {
		claims = append(claims, l.claim())
	}
	return claims
}

func (l *Lease) claim() Claim {
	switch {
	case l.Confessed && l.Purpose == apipath.NodeHeartbeat:
		return claim(l.Lines, "The controller manager gave up on node %s, whose lease was last renewed at about %s.", l.Name, clock(l.Start))
	case l.Confessed:
		return claim(l.Lines, "The holder of %s logged at %s that it had failed to renew it.", l.FullName(), clock(l.Lines[0].Time))
	case l.Successor != "":
		return claim(l.Lines, "%s ran out, and %s took it over %s after the last renewal by %s.", l.FullName(), l.Successor, seconds(l.Duration()), l.Holder)
	case len(l.Lines) > 0:
		return claim(l.Lines, "The log shows no renewal of %s for %s, against a deadline of %v.", l.FullName(), seconds(l.Duration()), l.Deadline.Length)
	default:
		return claim(linesOf(l.Requests), "Requests for %s had no good answer for %s, against a deadline of %v.", l.FullName(), seconds(l.Duration()), l.Deadline.Length)
	}
}

// before says what came in the minutes before. earlier are the incidents that began sooner.
func (s *scene) before(earlier []*Incident) (claims []Claim) {
	minutes := Period{s.Start.Add(-lookBack), s.Start.Add(-skew)}
	ago := func(t time.Time) time.Duration { return s.Start.Sub(t).Round(time.Second) }
	for _, i := range earlier[max(len(earlier)-maxRecalled, 0):] {
		if i.Start.After(minutes.End) || i.End.Before(minutes.Start) {
			continue
		}
		var lines []Line
		if told := slices.Concat(i.Evidence, i.Harm); len(told) > 0 {
			lines = told[0].Lines
		}
		claims = append(claims, claim(lines, "Another incident began %v before: %s.", ago(i.Start), i.Label()))
	}

	signs := s.cluster.signs.within(minutes, 0)
	for _, event := range []struct {
		kind SignKind
		says func(*Sign) string
	}{
		{LeaderElected, func(*Sign) string { return "etcd elected a leader" }},
		{EtcdStopping, func(sign *Sign) string { return "etcd on " + sign.Writer.Label() + " was told to stop" }},
		{ServerStarted, func(sign *Sign) string { return "The server on " + sign.Writer.Label() + " started" }},
	} {
		if found := signs.of(event.kind); len(found) > 0 {
			last := found[len(found)-1]
			claims = append(claims, claim([]Line{last.Line}, "%s %v before.", event.says(last), ago(last.End)))
		}
	}
	return claims
}

// leaseAdvice gives the renew deadline that would have outlasted the fault.
func (s *scene) leaseAdvice() []string {
	lost := filter(s.Leases, func(l *Lease) bool { return l.IsLost() && l.Purpose == apipath.LeaderElection })
	if len(lost) == 0 {
		return nil
	}
	names, needed := plaintext.Some(distinct(lost, (*Lease).FullName), 2), s.Duration()
	for _, l := range lost {
		needed = max(needed, l.Deadline.Length)
	}
	// A takeover or an exit ends what the logs show of a client, though its trouble may have gone on.
	if len(s.Requests)+len(s.outages) == 0 && s.Cause.Name != causeStorage {
		return []string{fmt.Sprintf("To keep %s, --leader-elect-renew-deadline would have had to be over %.0fs. The logs do not show by how much.", names, needed.Seconds())}
	}
	// One more retry must fit in after the fault, and the lease must outlast the deadline.
	const retryPeriod = 2 * time.Second
	deadline := 5 * math.Ceil((needed+retryPeriod+skew).Seconds()/5)
	return []string{fmt.Sprintf("A renew deadline of %.0fs would have kept %s: --leader-elect-renew-deadline=%.0fs --leader-elect-lease-duration=%.0fs. Failover then takes longer.",
		deadline, names, deadline, math.Ceil(deadline*1.5))}
}
