package incident

import (
	"iter"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// What each thing takes beside its text, with its share of the indexes and of an analysis. They come from heap profiles.
const (
	requestBytes  = 760
	detailBytes   = 100
	signBytes     = 400
	stretchBytes  = 400
	leaseBytes    = 1500
	verdictBytes  = 600
	incidentBytes = 4000
)

// loneSigns can each be a whole incident.
var loneSigns = []SignKind{SlowSync, SlowSQL, EtcdNoSpace, ElectorGaveUp, NodeMarked}

// weigh returns the cluster's bytes without its quotes. It lets equal names share one copy as it goes.
func (c *cluster) weigh(shared names) int {
	bytes := c.stretches*stretchBytes + c.likelyIncidents()*incidentBytes
	for _, r := range c.requests {
		if r.weight == 0 {
			r.weight = r.fixedBytes() + shared.share(r.names())
		}
		bytes += r.weight
	}
	for _, s := range c.signs {
		bytes += signBytes + shared.share(s.names())
	}
	for lease, h := range c.leases {
		bytes += leaseBytes + len(lease.Namespace) + len(lease.Name)
		for client := range h.renewed {
			bytes += len(client.Program) + len(client.Address)
		}
		for client := range h.asked {
			bytes += len(client.Program) + len(client.Address)
		}
	}
	return bytes
}

// likelyIncidents counts the runs of facts that could each be one. They are held in about the order of their logs.
func (c *cluster) likelyIncidents() (n int) {
	var last Period
	counted := false
	for _, r := range c.requests {
		follows := r.near(last, skew)
		isTrouble := follows || r.Failure != ""
		if isTrouble && (!follows || !counted) {
			n++
		}
		last, counted = r.Period, isTrouble
	}
	last = Period{}
	for _, s := range c.signs.of(loneSigns...) {
		if !s.near(last, skew) {
			n++
		}
		last = s.Period
	}
	return n
}

// names holds one copy of each.
type names map[string]string

// share points each name to the one copy, and returns the bytes of those that are new.
func (n names) share(all iter.Seq[*string]) (bytes int) {
	for name := range all {
		if *name == "" {
			continue
		}
		if known, ok := n[*name]; ok {
			*name = known
			continue
		}
		n[*name] = *name
		bytes += len(*name)
	}
	return bytes
}

func (r *Request) names() iter.Seq[*string] {
	return func(yield func(*string) bool) {
		t := &r.Target
		own := [...]*string{
			&r.Name, &r.Method, &r.UserAgent, &r.Address, &r.User, &r.Failure, &r.Webhook, &r.Line.File,
			&t.Group, &t.Version, &t.Resource, &t.Subresource, &t.Namespace, &t.Name,
		}
		for _, name := range own {
			if !yield(name) {
				return
			}
		}
		for i := range r.Spans {
			if !yield(&r.Spans[i].Name) || !yield(&r.Spans[i].Failure) {
				return
			}
		}
		for i := range r.Totals {
			if !yield(&r.Totals[i].Name) {
				return
			}
		}
	}
}

func (s *Sign) names() iter.Seq[*string] {
	return slices.Values([]*string{&s.Name, &s.Error, &s.Member, &s.Line.File, &s.Lease.Namespace, &s.Lease.Name})
}

func (r *Request) fixedBytes() int {
	bytes := requestBytes + detailBytes*(cap(r.Spans)+cap(r.Lines)) + detailBytes/4*cap(r.Totals)
	if !r.Target.IsLease() {
		return bytes
	}
	// A verdict has a copy of its holder's name. Failures that follow each other share one.
	bytes += len(apipath.ProgramOf(r.UserAgent))
	if r.Failure == "" {
		bytes += verdictBytes
	}
	return bytes
}

// Bytes is about how much memory the request takes by itself.
func (r *Request) Bytes() int {
	bytes := r.fixedBytes() + len(r.Line.Text)
	for name := range r.names() {
		bytes += len(*name)
	}
	for _, l := range r.Lines {
		bytes += len(l.Text)
	}
	return bytes
}

// detach copies the texts that may be slices of a whole read buffer, which they would keep alive.
func (r *Request) detach() {
	r.Name, r.Failure = strings.Clone(r.Name), strings.Clone(r.Failure)
	for i := range r.Spans {
		span := &r.Spans[i]
		span.Name, span.Failure = strings.Clone(span.Name), strings.Clone(span.Failure)
	}
}

// mostBytes is what the sign takes if it is an incident alone.
func (s *Sign) mostBytes() int {
	return signBytes + incidentBytes + len(s.Line.Text) + len(s.Name) + len(s.Error) + len(s.Lease.Name)
}

// mostBytes is what the pulse takes if it is the first of its lease.
func (p *Pulse) mostBytes() int {
	return leaseBytes + 3*stretchBytes + 2*len(p.Line.Text) + len(p.Lease.Namespace) + len(p.Lease.Name) + len(p.Client.Program) + len(p.Client.Address)
}
