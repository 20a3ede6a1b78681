// Package incident joins typed evidence from a cluster's logs into incidents: what broke, why,
// and whose leases paid. It goes by the evidence's own times, whatever order it comes in.
package incident

import (
	"cmp"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Unknown stands for a cause, a phase or a client that the logs do not give.
const Unknown = "unknown"

// Source is a process that writes logs.
type Source struct {
	// ID is the same for all of its logs, such as a server's own and its audit log. Key and Name may differ between them.
	ID, Key, Name string
	// Node is the machine that it runs on, if that is known.
	Node, Cluster string
	Program       string
	// IsNamed says that ID names one instance, whichever file its lines come from.
	IsNamed bool
}

// IsServer is false for etcd and for a client.
func (s *Source) IsServer() bool {
	return s.Program == "kube-apiserver"
}

// Label is the shortest name that tells a person which one it is.
func (s *Source) Label() string {
	return cmp.Or(s.Node, s.Name, Unknown)
}

// Evidence is what one batch of a source's records or spans shows.
type Evidence struct {
	Source Source
	// Logged is the time that the source's own lines span, and Audited that of its audit events.
	Logged, Audited Period
	// IsOwnLog says that some of it surely comes from the source's own log. A line in no known format can be a piece of an audit event.
	IsOwnLog bool
	// ShowsSlow says that the source's own log would show a slow request, had there been one.
	ShowsSlow bool
	// Minor is the N of Kubernetes 1.N, or zero.
	Minor int
	// Shown is the kinds of request that it has.
	Shown Kinds
	// Records counts its log records, and Events those that are audit events.
	Records, Events int
	// File is the name of the file that its last record came from, if that is known.
	File string

	Requests []*Request
	Signs    []*Sign
	Pulses   []Pulse
	// Ordinary are the requests that say nothing of the cluster's health. The analysis ignores them.
	Ordinary []*Request
}

// IsAuditLog reports whether all of its records count as the audit log's.
func (e *Evidence) IsAuditLog() bool {
	return e.Events > 0 && !e.IsOwnLog
}

// written is the time that its lines and its audit events span.
func (e *Evidence) written() Period {
	p := e.Logged
	p.Cover(e.Audited)
	return p
}

// Line is a place in a log.
type Line struct {
	File string
	// Number counts from 1, and is zero if unknown.
	Number int
	Time   time.Time
	// Severity is empty for a line that has none.
	Severity, Text string
}

// Fact is what all evidence has in common.
type Fact struct {
	Period
	// Writer is set by the Analyzer.
	Writer *Writer
	// isLent says that the line's text is still a pulse's.
	isLent bool
	// isReported says that an incident which has it was reported. isAwaited is set, while facts are let go, if an open one has it.
	isReported, isAwaited bool
	// isJudged says that it is held only as the context of later facts. For a stretch, that goes for the gap after it.
	isJudged bool
	// isUsual marks a failed webhook call or a slow LIST of a kind that the cluster has all day. Each analysis finds that anew.
	isUsual bool

	arrived time.Time
	// ID is the same for a fact that is delivered twice.
	ID   uint64
	Line Line
}

func (f *Fact) ownText() {
	if f.isLent {
		f.Line.Text, f.isLent = strings.Clone(f.Line.Text), false
	}
}

// Pulse is any request in a log that has them all. Pulses are not kept, only the stretches that they cover.
// A pulse has no ID, and its text can be a slice of a whole read buffer, so whatever is kept of it must be copied.
type Pulse struct {
	Fact
	// Served says that it got a quick, good answer, for which etcd was needed.
	Served bool
	// Lease is set if it asked for one. Renews says that it wrote that with success.
	Lease   apipath.Target
	Renews  bool
	Client  Client
	Timeout time.Duration
	Share   Share
}

// Client tells the replicas of a program apart, as far as a log can.
type Client struct {
	Program, Address string
}

// Clone returns a copy that shares no text.
func (c Client) Clone() Client {
	return Client{strings.Clone(c.Program), strings.Clone(c.Address)}
}

func (c Client) String() string {
	if c.Address == "" {
		return c.Program
	}
	return c.Program + " at " + c.Address
}

// Writer is a source, and what its logs have shown of it.
type Writer struct {
	Source
	logged, audited Period
	showsSlow       bool
	minor           int
	// lastShown is when it last logged a request of each kind.
	lastShown [kindCount]time.Time
	// missing are long holes in its audit log that nothing explains.
	missing []Period

	// reading is the time in its log that the latest evidence came from, and heard is when that came.
	reading, heard time.Time
	files          map[logFile]*progress
}

func (w *Writer) learn(e *Evidence, now time.Time) {
	if e.IsOwnLog {
		w.Source = e.Source // its own log names it better than its audit log does
	}
	w.logged.Cover(e.Logged)
	w.audited.Cover(e.Audited)
	w.showsSlow = w.showsSlow || e.ShowsSlow
	w.minor = max(w.minor, e.Minor)
	w.reading = cmp.Or(later(e.Logged.End, e.Audited.End), w.reading)
	w.heard = now
	w.noteShown(e.Shown, e.written().End)
}
