// Package traffic says when each server had requests, and when it served them, by the logs that have every request.
package traffic

import (
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

const (
	// LongHole is the least hole that one request and its retry cannot leave.
	LongHole = 2 * evidence.ShortestHole
	// identityGap is the longest time between two renewals of a server's own lease, which it renews every 10 s.
	identityGap = 12 * time.Second
)

// Server is the traffic of one.
type Server struct {
	*evidence.Writer
	Active, Serving evidence.Timeline
	// identities has the renewals of each server's own lease that its log shows.
	identities map[string]*evidence.Timeline
}

// Servers is a cluster's, in order of name.
type Servers []*Server

// Of returns one without traffic for a writer that has none.
func (all Servers) Of(w *evidence.Writer) *Server {
	if at := slices.IndexFunc(all, func(s *Server) bool { return s.Writer == w }); at >= 0 {
		return all[at]
	}
	return &Server{Writer: w}
}

// Add takes a server's own run, or the renewals of its identity.
func (all *Servers) Add(run *evidence.Run, now time.Time) {
	s := all.Of(run.Writer)
	if s.identities == nil {
		s.identities, *all = map[string]*evidence.Timeline{}, append(*all, s)
		slices.SortFunc(*all, func(a, b *Server) int { return evidence.ByName(a.Writer, b.Writer) })
	}
	switch run.Kind {
	case evidence.Active:
		s.Active.Add(run, now)
	case evidence.Serving:
		s.Serving.Add(run, now)
	case evidence.Renewing:
		s.addIdentity(run, now)
	case evidence.Asking:
	}
}

func (s *Server) addIdentity(run *evidence.Run, now time.Time) {
	own := pick.Entry(s.identities, run.Lease.Name)
	own.Add(run, now)
	latest := (*own)[len(*own)-1]
	for _, other := range s.identities {
		sideBySide := func(theirs *evidence.Stretch) bool { return theirs.Overlap(latest.Period) > 2*identityGap }
		s.IsMixed = s.IsMixed || other != own && slices.ContainsFunc(other.In(latest.Period), sideBySide)
	}
}

// RenewsOwnLease reports whether its log shows that, as it then does every 10 s while it runs.
func (s *Server) RenewsOwnLease() bool {
	return len(s.identities) > 0
}

// Trim lets go of what nothing from that time on can need.
func (all Servers) Trim(before time.Time) {
	for _, s := range all {
		s.Active.Trim(before)
		s.Serving.Trim(before)
		maps.DeleteFunc(s.identities, func(_ string, t *evidence.Timeline) bool {
			t.Trim(before)
			return (*t)[len(*t)-1].Noticed.Before(before)
		})
	}
}

// WasServing reports whether the server gave quick answers all through p. A log of several servers shows that only if none fell silent.
func (s *Server) WasServing(p evidence.Period) bool {
	serving := s.Serving.In(p)
	return len(serving) > 0 && evidence.LongestGap(serving, p) <= max(evidence.ServingGap, p.Duration()/2) && !s.lacksOne(p)
}

func (s *Server) lacksOne(p evidence.Period) bool {
	for _, t := range s.identities {
		for _, hole := range t.Holes(p) {
			if s.IsMixed && hole.Duration() > identityGap {
				return true
			}
		}
	}
	return false
}

// ServedSince returns the first stretch of quick answers that does not end before that time, or nil.
func (s *Server) ServedSince(at time.Time) *evidence.Stretch {
	if next := s.Serving.FirstAfter(at); next < len(s.Serving) {
		return s.Serving[next]
	}
	return nil
}

// WasBusy reports whether a server had requests for long enough to be missed when it falls silent.
func WasBusy(active *evidence.Stretch) bool {
	return active.Duration() >= LongHole
}

// ServedFor reports whether a server gave quick answers for so long on end in p. A log of slow requests alone never shows that.
func (all Servers) ServedFor(length time.Duration, p evidence.Period) bool {
	return slices.ContainsFunc(all, func(s *Server) bool {
		return slices.ContainsFunc(s.Serving.In(p), func(serving *evidence.Stretch) bool { return serving.Overlap(p) >= length })
	})
}

// Lacks reports whether the server's log has no request for a part of p.
func (s *Server) Lacks(p evidence.Period) bool {
	return evidence.LongestGap(s.Active.In(p), p) > evidence.ShortestHole
}

// AllLack reports whether every server's log has a hole in p.
func (all Servers) AllLack(p evidence.Period) bool {
	return pick.All(all, func(s *Server) bool { return s.Lacks(p) })
}

// LoggedUntil is where the last of the audit logs ends.
func (all Servers) LoggedUntil() (end time.Time) {
	for _, s := range all {
		end = evidence.Later(end, s.Audited.End)
	}
	return end
}
