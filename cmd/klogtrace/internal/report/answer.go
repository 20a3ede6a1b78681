package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/stall"
)

const timeLayout = "2006-01-02 15:04:05.0"

func (s *Stall) lost() []Lease {
	return slices.DeleteFunc(slices.Clone(s.Leases), func(l Lease) bool { return l.Verdict != stall.LikelyLost })
}

func (s *Stall) cause() string {
	return stall.Cause{Kind: s.Cause, Webhook: s.Webhook}.String()
}

func (l *Lease) fullName() string {
	return l.Namespace + "/" + l.Name
}

// worstFirst returns the stalls by leases lost, then by length.
func (r *Report) worstFirst() []Stall {
	return slices.SortedStableFunc(slices.Values(r.Stalls), func(a, b Stall) int {
		return cmp.Or(len(b.lost())-len(a.lost()), cmp.Compare(b.Duration, a.Duration))
	})
}

// lost returns the name of each lease that was likely lost, once.
func (r *Report) lost() []string {
	var names []string
	for _, lease := range r.OtherLeases {
		names = append(names, lease.fullName())
	}
	for _, s := range r.Stalls {
		for _, lease := range s.lost() {
			names = append(names, lease.fullName())
		}
	}
	// The control plane's own come first.
	rank := func(name string) int {
		if strings.HasPrefix(name, "kube-system/kube-") {
			return 0
		}
		return 1
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), cmp.Compare(a, b)) })
	return slices.Compact(names)
}

// headline is the answer in one or two lines.
func (r *Report) headline() []string {
	leases := "No lease appears to have been lost."
	if lost := r.lost(); len(lost) > 0 {
		leases = plaintext.Count(len(lost), "lease") + " likely lost: " + some(lost, 2) + "."
	}
	troubledWebhook := slices.ContainsFunc(r.Webhooks, func(w Webhook) bool { return w.Failures+w.SlowCalls > 0 })
	switch summary := &r.Summary; {
	case !r.readable:
		return []string{"Nothing to report: the input has no klog records. Is it kube-apiserver's log?"}
	case len(r.Stalls) > 0:
		worst := r.worstFirst()[0]
		length := worst.Duration.String()
		if worst.Estimated {
			length = "about " + length
		}
		return []string{fmt.Sprintf("The API server stalled for %s at %s UTC. Likely cause: %s.",
			length, worst.Start.UTC().Format(timeLayout), worst.cause()), leases}
	case len(r.OtherLeases) > 0 || summary.FailedRequests > 0:
		return []string{"No stalls, but " + plaintext.Count(summary.FailedRequests, "request") + " failed.", leases}
	case troubledWebhook:
		return []string{"No stalls, but webhooks were slow or failed.", leases}
	default:
		return []string{"No stalls: the log looks healthy."}
	}
}

// scope says what was read.
func (r *Report) scope() string {
	s := &r.Summary
	text := fmt.Sprintf("%s, %s (%d failed) and %s in %s", plaintext.Count(s.Records, "record"), plaintext.Count(s.SlowRequests, "slow request"),
		s.FailedRequests, plaintext.Count(len(r.Stalls), "stall"), plaintext.Count(len(s.Servers), "source"))
	if !s.Start.IsZero() {
		const layout = "2006-01-02 15:04"
		text += fmt.Sprintf(", from %s to %s UTC", s.Start.UTC().Format(layout), s.End.UTC().Format(layout))
	}
	return text + "."
}

// some lists the first n names, and counts the rest.
func some(names []string, n int) string {
	if len(names) > n {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:n], ", "), len(names)-n)
	}
	return strings.Join(names, ", ")
}
