package kubeapiserverlogreceiver

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// sampleEvery is the longest that a kind of request goes without a record. From those, kube_stall tells what the audit policy leaves out.
const sampleEvery = time.Minute

// requestKind is a kind that is sampled.
type requestKind uint8

const (
	write requestKind = iota
	read
	fromScheduler
	fromManager
	kindCount
)

// notableFilter leaves out the routine audit events.
type notableFilter struct {
	// inRoutine is set from such an event's first part to its last.
	inRoutine bool
	lastKept  [kindCount]time.Time
	holders   holders
}

func (f *notableFilter) keeps(e *decode.Entry, setting string) bool {
	switch {
	case e.Part > 1:
	case e.Event != nil && setting == notableEvents:
		f.inRoutine = !f.keepsEvent(e.Event)
	case e.Event != nil && setting == briefEvents:
		f.inRoutine = !f.holders.isWorthReading(e.Event)
	default:
		f.inRoutine = false
	}
	return !f.inRoutine
}

func (f *notableFilter) keepsEvent(event *audit.Event) bool {
	isKept := event.IsNotable()
	if !event.IsLast() || event.Target.Resource == "" || event.Verb == "watch" {
		return isKept
	}
	last := &f.lastKept[kindOf(event)]
	isKept = isKept || !last.IsZero() && event.At.Sub(*last).Abs() >= sampleEvery
	if isKept || last.IsZero() {
		*last = event.At
	}
	return isKept
}

func kindOf(event *audit.Event) requestKind {
	switch program := apipath.ProgramOf(event.UserAgent); {
	case program == "kube-scheduler" && !event.Target.IsLease():
		return fromScheduler
	case program == "kube-controller-manager" && !event.Target.IsLease():
		return fromManager
	case audit.IsRead(event.Verb):
		return read
	default:
		return write
	}
}
