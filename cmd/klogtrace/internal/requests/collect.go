// Package requests lists the requests in saved logs, or sums them up.
package requests

import (
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/origin"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/window"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

const (
	// maxListed bounds the requests of a list, and maxGroups the groups that are told apart.
	maxListed, maxGroups = 200_000, 10_000
	// maxListedBytes bounds a list whose rows have very long names, and maxName a group's name, in characters.
	maxListedBytes, maxName = 80 << 20, 512
	// maxRemembered is how many requests, at least, are known again when another log tells of them.
	maxRemembered = 2_000_000
)

// Filter selects requests. Its zero value takes them all.
type Filter struct {
	Window window.Window
	// Client is any part of a client's name, user, user agent or address. Lease is NAME or NAMESPACE/NAME.
	Namespace, Client, Lease string
	// Resource can have its group or its subresource, or neither.
	Verb, Resource string
	Failed         bool
	// onlyLeases is for a sum by lease.
	onlyLeases bool
}

func (f *Filter) takes(r *evidence.Request) bool {
	t := r.Target
	switch {
	case !f.Window.Touches(r.Period), f.Failed && r.Failure == "", f.Namespace != "" && t.Namespace != f.Namespace:
		return false
	case (f.Lease != "" || f.onlyLeases) && (!t.IsLock(r.UserAgent) || t.Name == ""), f.Lease != "" && !t.IsNamed(f.Lease):
		return false
	case f.Verb != "" && f.Verb != r.Verb():
		return false
	case f.Resource != "" && !slices.Contains([]string{t.Resource, t.Resource + "." + t.Group, r.Resource()}, strings.ToLower(f.Resource)):
		return false
	default:
		return f.Client == "" || strings.Contains(strings.ToLower(r.Client()+" "+r.User+" "+r.UserAgent+" "+r.Address), strings.ToLower(f.Client))
	}
}

// Collector gathers the requests that pass a filter.
type Collector struct {
	filter   Filter
	saved    witness.Saved
	analysis *incident.Saved
	// groupOf is nil for a list.
	groupOf func(*evidence.Request) string

	listed      []*Request
	listedBytes int
	leftOut     int
	groups      map[string]*Group

	// young and older have the hashes of sights. The second is sorted, which takes a quarter of the memory.
	young map[uint64]bool
	older []uint64
	// hasAll says of each server whether it has a log of every request.
	hasAll map[string]bool
	bounds []string
}

// sight is the same for two lines that tell of one request. A client can repeat an id, so the time is part of it.
type sight struct {
	trace [16]byte
	at    uint64
}

var sightSeed = maphash.MakeSeed()

func (s sight) hash() uint64 {
	return maphash.Comparable(sightSeed, s)
}

// NewCollector returns a Collector that sums up by one of Groupings, or lists if by is empty.
func NewCollector(filter Filter, by string) *Collector {
	filter.onlyLeases = by == "lease"
	c := &Collector{filter: filter, groupOf: groupings[by], groups: map[string]*Group{}, young: map[uint64]bool{}, hasAll: map[string]bool{}}
	c.saved.Keep.Ordinary = true
	// The analysis joins a slow request's block, time-out lines and audit event.
	c.analysis = incident.NewSaved(incident.Options{Request: c.add})
	return c
}

// Add takes a batch of the file's entries.
func (c *Collector) Add(batch *telemetry.Batch, file origin.File) {
	for _, e := range file.Evidence(batch, &c.saved) {
		if e.Source.IsServer() {
			c.hasAll[e.Source.ID] = c.hasAll[e.Source.ID] || len(e.Pulses) > 0
		}
		e.Pulses = nil
		c.analysis.Add(e)
		for _, r := range e.Ordinary {
			r.Writer = &evidence.Writer{Source: e.Source}
			c.add(r)
		}
	}
}

func (c *Collector) add(r *evidence.Request) {
	switch {
	case r.IsInternal() || !c.filter.takes(r) || !c.isNew(r):
	case c.groupOf != nil:
		c.group(c.groupOf(r)).add(r)
	case len(c.listed) < maxListed && c.listedBytes < maxListedBytes:
		row := newRequest(r)
		c.listed, c.listedBytes = append(c.listed, row), c.listedBytes+row.bytes()
	default:
		c.leftOut++
	}
}

func (c *Collector) isNew(r *evidence.Request) bool {
	own := sight{r.TraceID, uint64(r.End.Unix())} //nolint:gosec // only compared
	near := []sight{own, {own.trace, own.at - 1}, {own.trace, own.at + 1}}
	if r.TraceID == [16]byte{} {
		own.at = r.ID
		near = []sight{own}
	}
	if slices.ContainsFunc(near, c.remembers) {
		return false
	}
	if len(c.young) >= maxRemembered {
		c.older = slices.AppendSeq(make([]uint64, 0, len(c.young)), maps.Keys(c.young))
		slices.Sort(c.older)
		clear(c.young)
		c.bounds = []string{fmt.Sprintf("There are over %d requests, so one that is in two logs may count twice.", maxRemembered)}
	}
	c.young[own.hash()] = true
	return true
}

func (c *Collector) remembers(s sight) bool {
	hash := s.hash()
	_, isOld := slices.BinarySearch(c.older, hash)
	return isOld || c.young[hash]
}

// Close releases a Collector that will not be finished.
func (c *Collector) Close() error {
	return c.analysis.Close()
}

// Finish returns what was gathered, beside an error if that is not all.
func (c *Collector) Finish() (*Result, error) {
	_, err := c.analysis.Finish()
	result := &Result{Notes: append([]string{}, c.bounds...)}
	if c.groupOf != nil {
		result.Groups = largestFirst(c.groups)
	} else {
		slices.SortStableFunc(c.listed, func(a, b *Request) int { return a.Start.Compare(b.Start.Time) })
		result.Requests = c.listed
	}
	if c.leftOut > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("The list stops at %d requests, and leaves out %d. Narrow it, or use --by.", len(c.listed), c.leftOut))
	}
	result.OnlySlow = len(c.hasAll) == 0
	for _, hasAll := range c.hasAll {
		result.OnlySlow = result.OnlySlow || !hasAll
	}
	if result.OnlySlow {
		result.Notes = append(result.Notes, "Only slow or failed requests were seen, for at least one server. Its audit log, or its request log (-v=3), has them all.")
	}
	return result, err
}
