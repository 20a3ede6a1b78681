package explain

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/incident/traffic"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

const (
	// longBlackout is how long no server must serve for that alone to be critical.
	longBlackout = time.Minute
	// drain is how long etcd goes on serving its connections after a signal.
	drain = 15 * time.Second
	// maxTold bounds the leases that get a claim of their own, and maxEvidence the claims for a cause.
	maxTold, maxEvidence = 10, 12
)

// Story is what is told of one tree, or of several that prove to be bursts of one root. It holds no symptom.
type Story struct {
	Incident
	// IsOpen says that more may come of its trees.
	IsOpen bool

	root    detect.Kind
	subject string
	// isBackground and read are of its root, and isPlanned of all of it.
	isBackground, isPlanned bool
	read                    Witnesses
	// hit has the failures, and the slowest of all.
	hit     evidence.Tally
	failing bool
	// exited says who did, if any did.
	exited   string
	restarts int
	blackout time.Duration
	// bursts counts the trees.
	bursts   int
	recovery []Step
	rescues  []rescue
}

// Setting is what else is known of a cluster.
type Setting struct {
	Cluster  string
	Writers  []*evidence.Writer
	Detector *detect.Detector
	Authors  *traffic.Authors
	// Stops are the symptoms of that kind.
	Stops []*symptom
}

// Tell takes a tree that is an incident.
func Tell(t *Tree, setting *Setting) *Story {
	root, telling := t.Root, t.telling()
	s := &Story{root: root.Kind, subject: root.Subject, isBackground: root.IsBackground(), bursts: 1}
	s.ID, s.Cluster, s.Noticed = idOf(telling), setting.Cluster, t.Noticed()
	s.Period, s.Cause, s.Culprits = periodOf(root, telling), causeOf(t.namer()), t.culprits()
	s.read = witnessesOf(setting.Writers, s.Period)
	s.Advice = s.Cause.advise(t.namer(), s.read)
	s.count(t.Symptoms)
	s.addLeases(t.Symptoms)

	told := pick.Where(telling, func(effect *symptom) bool {
		// A holder's exit only repeats its loss.
		return !t.misleads(effect) && (effect == root || effect.Subject != detect.LostElection)
	})
	stop := s.stopAmong(setting.Stops)
	s.isPlanned = root.Planned || stop != nil
	if stop != nil {
		told = append(told, stop)
	}
	s.Evidence, s.Chain = evidenceOf(root, told), stepsOf(told)
	if root.Kind == detect.NoSpace {
		s.Evidence = append(s.Evidence, setting.Authors.Busiest()...)
	}
	s.addChanges(root, setting.Detector.Changes)
	s.addRecovery(setting)
	return s
}

// idOf goes by the first line, which is known before the cause and the start are. A server's name may differ between saved and live logs.
func idOf(telling []*symptom) ID {
	first := slices.MinFunc(telling, func(a, b *symptom) int { return firstShown(a).Compare(firstShown(b)) })
	sum := sha256.Sum256(fmt.Appendf(nil, "%d|%s", firstShown(first).UnixMilli(), first.Subject))
	return ID(sum[:len(ID{})])
}

func firstShown(s *symptom) time.Time {
	if lines := s.Requests.All.Lines(); len(lines) > 0 && !lines[0].Time.IsZero() {
		return lines[0].Time
	}
	return s.Start
}

// periodOf leaves out a lease that only its renewals show. Its clock began before the fault, and may run on after it.
func periodOf(root *symptom, telling []*symptom) (p evidence.Period) {
	for _, s := range telling {
		if s == root || s.Subject != detect.LostElection && (s.Kind != detect.Harm || s.Requests.All.Count > 0) {
			p.Cover(s.Period)
		}
	}
	return p
}

// misleads reports time that only seems to have gone into storage, from inside which an update calls its webhooks.
func (t *Tree) misleads(s *symptom) bool {
	return slices.Contains(storage, s.Kind) && t.causes[s] != nil && t.causes[s].Kind == detect.Webhook
}

// count takes each request once. Several kinds can hold the same answered ones, so the kind with the most stands for all.
func (s *Story) count(symptoms []*symptom) {
	var waited [detect.KindCount]detect.Waited
	var lists, others int
	for _, one := range symptoms {
		own := &waited[one.Kind]
		own.Lists, own.Others = own.Lists+one.Waited.Lists, own.Others+one.Waited.Others
		lists, others = max(lists, own.Lists), max(others, own.Others)
		s.hit.Merge(&one.Own)
		if one.Kind == detect.Restart {
			s.restarts++
		}
		if one.Kind == detect.Exit {
			s.exited = cmp.Or(s.exited, one.Writers[0].Program+" exited")
		}
		s.Servers, s.failing, s.blackout = s.Servers.With(one.Servers...), s.failing || one.Failing, max(s.blackout, one.Blackout)
	}
	s.Requests, s.Failed = s.hit.All.Count+lists+others, s.hit.Failed.Count
	for _, one := range symptoms {
		if one.Requests.Longest > s.hit.Longest {
			s.hit.Longest, s.hit.Slowest = one.Requests.Longest, one.Requests.Slowest
		}
	}
}

// addLeases lists each gap in one stall of each server that its client asked.
func (s *Story) addLeases(symptoms []*symptom) {
	var gaps []*lease.Gap
	for _, one := range symptoms {
		gaps = append(gaps, one.Gaps...)
		if one.Stall != nil {
			s.Stalls = append(s.Stalls, &Stall{Stall: one.Stall, Noticed: one.Noticed})
		}
	}
	for _, g := range gaps {
		for _, server := range g.Tries.Servers {
			at := slices.IndexFunc(s.Stalls, func(stall *Stall) bool { return stall.Server == server && stall.Overlap(g.Tries.Period) > 0 })
			if at >= 0 {
				s.Stalls[at].Leases = append(s.Stalls[at].Leases, g)
			}
		}
	}
	for _, stall := range s.Stalls {
		stall.Leases = worstOfEach(stall.Leases)
	}
	s.Leases = worstOfEach(gaps)
}

// stopAmong returns a member or a server that was stopped in order as the story began, unless that has a cause which no stop brings.
func (s *Story) stopAmong(stops []*symptom) *symptom {
	if !slices.Contains(storage, s.root) && !slices.Contains(victims, s.root) || s.Duration() > detect.ShutDown {
		return nil
	}
	beginning := evidence.Between(s.Start.Add(-drain), s.Start.Add(aftermath))
	if at := slices.IndexFunc(stops, func(stop *symptom) bool { return stop.Near(beginning, 0) }); at >= 0 {
		return stops[at]
	}
	return nil
}

// evidenceOf has the root's claims, and then those of the faults that it brought on.
func evidenceOf(root *symptom, told []*symptom) (claims []evidence.Claim) {
	if causeOf(root).Name != evidence.Unknown || !slices.Contains(victims, root.Kind) {
		claims = slices.Clone(root.Says)
	} else {
		lines := root.Requests.All.Lines()
		if root.Kind == detect.Harm {
			lines = linesOf(root.Gaps[0])
		}
		claims = []evidence.Claim{evidence.Claimf(lines, "The logs do not show where the time went.")}
	}
	for _, s := range told {
		if s != root && !slices.Contains(victims, s.Kind) {
			claims = append(claims, s.Says...)
		}
	}
	return claims[:min(len(claims), maxEvidence)]
}

// Finish returns the story as it is reported.
func (s *Story) Finish() *Incident {
	i := s.Incident
	if s.root == detect.Restart && !s.isPlanned && s.restarts >= detect.HabitualStops {
		i.Cause = crashLoop
	}
	i.Severity, i.Symptom, i.Harm = s.severity(), s.symptom(), s.harm()
	i.Links, i.Rescues = s.links(), map[string]time.Duration{}
	for _, r := range s.rescues {
		i.Rescues[r.lease] = max(i.Rescues[r.lease], r.deadline)
	}
	i.Advice = slices.Concat(i.Advice, adviseOnDeadline(s.rescues))
	i.Chain = slices.Concat(i.Chain, stepsOfLosses(i.Lost()), s.recovery)
	slices.SortStableFunc(i.Chain, func(a, b Step) int { return a.Time.Compare(b.Time) })
	return &i
}

func (s *Story) links() []evidence.Link {
	const most = 32
	links := slices.Clone(s.hit.Links)
	for _, stall := range s.Stalls {
		if len(links) >= most {
			break
		}
		links = append(links, pick.Where(stall.Links(), func(l evidence.Link) bool { return !slices.Contains(links, l) })...)
	}
	return links[:min(len(links), most)]
}

// severity follows the worst that came of it. Planned work is minor unless a lease was lost in it.
func (s *Story) severity() string {
	switch {
	case slices.ContainsFunc(s.Leases, (*lease.Gap).IsLost), s.blackout >= longBlackout && !s.isPlanned:
		return Critical
	case s.isPlanned:
		return Minor
	case s.failing, slices.ContainsFunc(s.Leases, func(g *lease.Gap) bool { return g.Verdict() == lease.AtRisk }):
		return Major
	default:
		return Minor
	}
}

func (s *Story) symptom() string {
	length, stalled := evidence.Seconds(s.Duration()), evidence.Whole(s.Stalls).Duration()
	// What waited takes a moment to drain. A stall that is only a part of the trouble does not name it.
	isStall := len(s.Stalls) > 0 && s.Duration()-stalled <= max(evidence.ShortestHole, stalled/4)
	if isStall {
		length = evidence.Seconds(stalled)
	}
	if len(s.Stalls) > 0 && pick.All(s.Stalls, func(stall *Stall) bool { return stall.Estimated }) {
		length = "about " + length
	}
	if s.bursts > 1 {
		length = fmt.Sprintf("%s, in %d bursts", length, s.bursts)
	}
	switch {
	case isStall:
		return "the API server stalled for " + length
	case slices.Contains(outage, s.root):
		return "an API server was away for " + length
	case s.Requests > 0:
		return "requests failed or waited for " + length
	case s.exited != "" && len(s.Lost()) == 0:
		return s.exited
	case len(s.Leases) > 0:
		return plaintext.Count(len(s.Leases), "lease") + " went without renewal for " + LengthOf(s.Leases[0])
	default:
		return "the control plane was in trouble for " + length
	}
}

// harm says what it did to requests and leases.
func (s *Story) harm() (claims []evidence.Claim) {
	if s.Failed > 0 {
		claims = append(claims, detect.FailuresOf(&s.hit))
	} else if s.hit.Longest > 0 {
		claims = append(claims, evidence.Claimf([]evidence.Line{s.hit.Slowest}, "The slowest of %s took %s.", plaintext.Count(s.Requests, "request"), evidence.Seconds(s.hit.Longest)))
	}
	lost := s.Lost()
	for _, g := range lost[:min(len(lost), maxTold)] {
		claims = append(claims, lossOf(g).Claim)
		if g.LastError.Text != "" && g.LastError != g.Word {
			claims = append(claims, evidence.Quoting(g.LastError, "The last error of %s before that.", g.Holder))
		}
	}
	return claims
}
