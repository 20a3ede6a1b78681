package detect

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// maxNames bounds the senders, clients and namespaces that one spell tells apart. The largest clusters have 5,000 nodes.
const maxNames = 10_000

// matter says what a spell is made of.
type matter uint8

const (
	signs matter = iota
	// obstructed has every request that failed, or names an obstacle. Each is in exactly one such spell.
	obstructed
	crowded
	slowLists
	droppedLists
	etcdWaits
	answers
	abandoned
)

// key tells the spells of one time apart.
type key struct {
	of       matter
	sign     evidence.SignKind
	obstacle evidence.Obstacle
	mayLoop  bool
	// ofLocks keeps leases apart where nothing names their webhook. Another may slow other writes all day.
	ofLocks bool
	status  int
	writer  *evidence.Writer
	subject string
	problem string
}

// spell sums up requests or signs that share a key, and follow each other closely.
type spell struct {
	evidence.Period
	key
	noticed   time.Time
	isSettled bool
	servers   evidence.Writers

	requests evidence.Tally
	waited   Waited
	senders  map[string]*sender
	habit    *habit
	stall    *Stall

	lines  evidence.Sample
	errors evidence.Wordings
	leases map[string]int
	// first is the earliest of its signs.
	first        *evidence.Sign
	hung, closed bool
	// busy and longest are of the signs' own lengths.
	busy, longest time.Duration
}

type sender struct {
	count int
	line  evidence.Line
}

// spells holds those of each key, in order of time.
type spells map[key][]*spell

// extend returns the spell that p continues, or a new one.
func (all spells) extend(k key, p evidence.Period, gap time.Duration, now time.Time) *spell {
	own := all[k]
	at := len(own)
	for at > 0 && !own[at-1].End.Add(gap).Before(p.Start) {
		at--
	}
	// Of several that it touches, the last is the one that it ended in.
	for at+1 < len(own) && own[at+1].Near(p, gap) {
		at++
	}
	if at == len(own) || !own[at].Near(p, gap) {
		own = slices.Insert(own, at, &spell{key: k, servers: evidence.Writers{}.With(k.writer)})
		all[k] = own
	}
	own[at].Cover(p)
	own[at].noticed = evidence.Later(own[at].noticed, now)
	return own[at]
}

// sorted returns them all in order of time, whatever order they came in.
func (all spells) sorted() (list []*spell) {
	for _, own := range all {
		list = append(list, own...)
	}
	slices.SortFunc(list, func(a, b *spell) int {
		return cmp.Or(a.Start.Compare(b.Start), a.End.Compare(b.End), cmp.Compare(a.of, b.of), cmp.Compare(a.sign, b.sign), cmp.Compare(a.subject, b.subject), cmp.Compare(a.problem, b.problem),
			cmp.Compare(a.obstacle, b.obstacle), a.status-b.status, evidence.ByName(a.writer, b.writer))
	})
	return list
}

func (all spells) drop(isOver func(*spell) bool) {
	for k, own := range all {
		all[k] = slices.DeleteFunc(own, isOver)
	}
	maps.DeleteFunc(all, func(_ key, own []*spell) bool { return len(own) == 0 })
}

func (s *spell) addRequest(r *evidence.Request) {
	s.requests.Add(r)
	switch {
	case isObstructed(r):
	case r.IsList():
		s.waited.Lists++
	default:
		s.waited.Others++
	}
}

func (s *spell) addSign(sign *evidence.Sign) {
	s.lines.Add(sign.Line)
	if sign.Error != "" {
		s.errors.Add(sign.Error, sign.Line)
	}
	if sign.Lease.Name != "" {
		countName(&s.leases, sign.Lease.FullName())
	}
	if s.first == nil || sign.End.Before(s.first.End) {
		s.first = sign
	}
	s.hung, s.closed = s.hung || sign.Hung, s.closed || sign.Closed
	s.busy, s.longest = s.busy+sign.Duration(), max(s.longest, sign.Duration())
}

// countName counts a name, unless there are too many.
func countName(counts *map[string]int, name string) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	if len(*counts) < maxNames || (*counts)[name] > 0 {
		(*counts)[name]++
	}
}

func linesOf(parts []*spell) (lines evidence.Sample) {
	for _, part := range parts {
		lines.Merge(part.lines)
	}
	return lines
}

func errorsOf(parts []*spell) (errors evidence.Wordings) {
	for _, part := range parts {
		errors.Merge(part.errors)
	}
	return errors
}

func requestsOf(parts []*spell) (requests evidence.Tally) {
	for _, part := range parts {
		requests.Merge(&part.requests)
	}
	return requests
}
