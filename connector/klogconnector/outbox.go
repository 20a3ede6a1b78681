package klogconnector

import (
	"hash/maphash"
	"slices"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
)

const (
	// Past either bound on refused output, new requests are refused unread.
	maxRefused, maxRefusedText = 256, 64 << 20
	// senderPatience is how long refused output waits for its sender's retry. It may hold the
	// lines of earlier, accepted requests, so after that the connector offers it itself.
	senderPatience = 10 * time.Second
	// slowestRetry is how much longer blocks wait while a refused sender may be backing off. An exporter's default is up to 45 s.
	slowestRetry = time.Minute
	// maxRemembered is how many requests with part of a block are known again.
	maxRemembered = 4096
)

// requestID is a hash of a request's content. Zero stands for no request.
type requestID uint64

var requestSeed = maphash.MakeSeed()

func identify(logs plog.Logs) requestID {
	var h maphash.Hash
	h.SetSeed(requestSeed)
	addAttributes := func(attrs pcommon.Map) {
		for _, value := range attrs.All() {
			_, _ = h.WriteString(value.AsString()) // a Hash cannot fail
		}
	}
	for _, resource := range logs.ResourceLogs().All() {
		addAttributes(resource.Resource().Attributes())
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				maphash.WriteComparable(&h, [2]pcommon.Timestamp{record.Timestamp(), record.ObservedTimestamp()})
				_, _ = h.WriteString(record.Body().AsString())
				addAttributes(record.Attributes())
			}
		}
	}
	return requestID(h.Sum64())
}

// outbox tracks what has been decoded and not yet delivered.
type outbox struct {
	refused    []*output
	remembered []requestID // oldest first

	// sending counts the outputs that are with the pipelines. moved says that one came back since the last tick.
	sending int
	moved   bool
	// senderAway is when a refused sender was last found not to have come back.
	senderAway time.Time
}

// recall reports whether the request has been decoded before, and returns its output if that is still undelivered.
func (box *outbox) recall(id requestID) (out *output, known bool) {
	if i := slices.IndexFunc(box.refused, func(o *output) bool { return o.request == id }); i >= 0 {
		out = box.refused[i]
		box.refused = slices.Delete(box.refused, i, i+1)
		return out, true
	}
	return nil, slices.Contains(box.remembered, id)
}

// remember makes a repeat of a request that is not yet remembered do nothing. Another exporter's failure can cause one.
func (box *outbox) remember(id requestID) {
	box.remembered = append(box.remembered[max(len(box.remembered)+1-maxRemembered, 0):], id)
}

func (box *outbox) keep(out *output) {
	out.detach()
	out.refusedAt = time.Now()
	box.refused = append(box.refused, out)
}

func (box *outbox) full() bool {
	text := 0
	for _, out := range box.refused {
		text += out.text
	}
	return len(box.refused) >= maxRefused || text >= maxRefusedText
}

// blocked reports whether output is stuck. It is called once a tick.
func (box *outbox) blocked() bool {
	stuck := box.sending > 0 && !box.moved
	box.moved = false
	return stuck || len(box.refused) > 0
}

func (box *outbox) takeDue() (due []*output) {
	box.refused = slices.DeleteFunc(box.refused, func(out *output) bool {
		switch waited := time.Since(out.refusedAt); {
		case out.request == 0 && waited >= time.Second:
		case out.request != 0 && waited >= senderPatience:
			if !slices.Contains(box.remembered, out.request) {
				box.remember(out.request)
			}
			box.senderAway = time.Now()
		default:
			return false
		}
		due = append(due, out)
		return true
	})
	return due
}

// extraPatience is how many more ticks an unfinished block should wait.
func (box *outbox) extraPatience() int {
	if time.Since(box.senderAway) < slowestRetry {
		return int(slowestRetry / settings.Tick)
	}
	return 0
}
