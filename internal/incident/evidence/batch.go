// Package evidence holds what logs show: requests, signs, runs and their lines. It knows no rule about them.
package evidence

import "time"

// Unknown stands for a cause, a phase or a client that the logs do not give.
const Unknown = "unknown"

// Batch is what some of a source's records or spans show.
type Batch struct {
	Source Source
	// Stamped is the time that its lines and events span, by each kind of stamp.
	Stamped [InEvent + 1]Period
	// Loopback is the time that the server's requests to itself span.
	Loopback Period
	// IsOwnLog says that some of it surely comes from the source's own log. A line in no known format can be a piece of an audit event.
	IsOwnLog bool
	// ShowsSlow says that the source's own log would show a slow request, had there been one.
	ShowsSlow bool
	// IsHeartbeat says that it has no line, and only shows that its node's logs are being read.
	IsHeartbeat bool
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
	// Errors are the lines of that severity that no rule reads. Their text is lent, as that of pulses is.
	Errors []ErrorLine
	// Ordinary are the requests that say nothing of the cluster's health. The analysis ignores them.
	Ordinary []*Request
	// MildApplies are the requests that took etcd under a second, and that it still logged. It ignores those too.
	MildApplies []Period
}

// ErrorLine is one, with the place in the program's source that printed it.
type ErrorLine struct {
	Line
	Source  string
	Message string
}

// IsAuditLog reports whether all of its records count as the audit log's.
func (b *Batch) IsAuditLog() bool {
	return b.Events > 0 && !b.IsOwnLog
}

// Logged is the time that the source's own lines span.
func (b *Batch) Logged() Period {
	p := b.Stamped[InHeader]
	p.Cover(b.Stamped[InBlock])
	p.Cover(b.Stamped[InJSON])
	return p
}

// Audited is the time that its audit events span.
func (b *Batch) Audited() Period {
	return b.Stamped[InEvent]
}

// Written is the time that its lines and its audit events span.
func (b *Batch) Written() Period {
	p := b.Logged()
	p.Cover(b.Audited())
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

func (l *Line) shift(by time.Duration) {
	if !l.Time.IsZero() {
		l.Time = l.Time.Add(by)
	}
}

// Fact is what requests, signs and pulses have in common.
type Fact struct {
	Period
	// Writer is set once the fact is in order.
	Writer *Writer
	// ID is the same for a fact that is delivered twice.
	ID    uint64
	Line  Line
	Stamp Stamp
}

// IsAudited reports whether its times come from the audit log.
func (f *Fact) IsAudited() bool {
	return f.Stamp == InEvent
}

// Shift corrects the fact's times.
func (f *Fact) Shift(by time.Duration) {
	f.Period = f.Shifted(by)
	f.Line.shift(by)
}
