package evidence

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// Source is a process that writes logs.
type Source struct {
	// ID is the same for all of its logs, such as a server's own and its audit log. Key and Name may differ between them.
	ID, Key, Name string
	// Title is a name that is the same for all of them.
	Title string
	// Node is the machine that it runs on, if that is known.
	Node, Cluster string
	Program       string
	// IsNamed says that ID names one instance, whichever file its lines come from.
	IsNamed bool
	// Part counts the times that its audit log has started over, as one does that was joined from several.
	Part int
}

// IsServer is false for etcd and for a client.
func (s *Source) IsServer() bool {
	return s.Program == "kube-apiserver"
}

// IsEtcd reports whether it is a member of etcd.
func (s *Source) IsEtcd() bool {
	return s.Program == "etcd"
}

// IsControlPlane is false for an operator, a kubelet and the host.
func (s *Source) IsControlPlane() bool {
	return s.IsServer() || s.IsEtcd() || s.Program == Scheduler || s.Program == Manager
}

// Process names the program and where it runs.
func (s *Source) Process() string {
	if s.Node == "" {
		return s.Program
	}
	return s.Program + " on " + s.Node
}

// Label is the shortest name that tells a person which one it is.
func (s *Source) Label() string {
	label := cmp.Or(s.Node, s.Name, Unknown)
	if s.Part > 0 {
		return fmt.Sprintf("%s (part %d)", label, s.Part+1)
	}
	return label
}

// Writer is a source, and what its logs have shown of it.
type Writer struct {
	Source
	// These gather those of its batches.
	Logged, Audited, Loopback Period
	Stamped                   [InEvent + 1]Period
	ShowsSlow                 bool
	// Minor is the N of its version 1.N, or zero. Contends says that its log has an election client's start, and Elects that it has won one.
	Minor            int
	Contends, Elects bool
	// LastShown is when it last logged a request of each kind.
	LastShown [kindCount]time.Time

	// Missing are the first long holes in its audit log that nothing explains.
	Missing []Period
	// IsMixed says that its audit log has the events of several servers.
	IsMixed bool
}

// Learn takes in what a batch shows of its source.
func (w *Writer) Learn(b *Batch) {
	if b.IsOwnLog {
		w.Source = b.Source // its own log names it better than its audit log does
	}
	for stamp, p := range b.Stamped {
		w.Stamped[stamp].Cover(p)
	}
	w.Logged.Cover(b.Logged())
	w.Audited.Cover(b.Audited())
	w.Loopback.Cover(b.Loopback)
	w.Minor = max(w.Minor, b.Minor)
	w.ShowsSlow = w.ShowsSlow || b.ShowsSlow || b.IsOwnLog && w.IsServer() && !w.MayHideBlocks()
	w.Elects = w.Elects || slices.ContainsFunc(b.Signs, func(s *Sign) bool { return s.Kind == ElectorAcquired })
	w.Contends = w.Contends || w.Elects || slices.ContainsFunc(b.Signs, func(s *Sign) bool { return s.Kind == ElectorStarted })
	for i := range w.LastShown {
		if b.Shown&(1<<i) != 0 {
			w.LastShown[i] = Later(w.LastShown[i], b.Written().End)
		}
	}
}

// MayHideBlocks reports a server that may be 1.31 or later, and then prints none at default verbosity.
func (w *Writer) MayHideBlocks() bool {
	const firstGatedMinor = 31
	return w.Minor == 0 || w.Minor >= firstGatedMinor
}

// Shift corrects the time that its stamps of one kind span.
func (w *Writer) Shift(stamp Stamp, by time.Duration) {
	w.Stamped[stamp] = w.Stamped[stamp].Shifted(by)
	whole := Batch{Stamped: w.Stamped}
	w.Logged, w.Audited = whole.Logged(), whole.Audited()
}

// Shown returns the kinds that the writer's logs have within that time of their end, or with zero at all.
func (w *Writer) Shown(lately time.Duration) (kinds Kinds) {
	for i, at := range w.LastShown {
		if !at.IsZero() && (lately == 0 || w.Audited.End.Sub(at) <= lately) {
			kinds |= 1 << i
		}
	}
	return kinds
}

// ByName orders writers as a person would list them.
func ByName(a, b *Writer) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID), a.Part-b.Part)
}

// Writers is a set, in order of name.
type Writers []*Writer

// With returns the set with those of the others that are servers. It leaves its own memory alone.
func (ws Writers) With(others ...*Writer) Writers {
	for _, w := range others {
		if w != nil && w.IsServer() && !slices.Contains(ws, w) {
			ws = append(slices.Clip(ws), w)
			slices.SortFunc(ws, ByName)
		}
	}
	return ws
}

// Stamp says where a time stands. Each can be off in its own way: klog's headers are in local time, and an audit log never is.
type Stamp uint8

// A Trace block has times of its own, which a tool that rewrites the headers leaves alone.
const (
	InHeader Stamp = iota
	InBlock
	// InJSON is a line of that form, which names its zone.
	InJSON
	InEvent
)

// Clock is one writer's times of one kind.
type Clock struct {
	Writer *Writer
	Stamp  Stamp
}
