package klogconnector

import (
	"hash/maphash"
	"slices"
	"time"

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
	// maxAwaited bounds the retries that are still expected for output that the connector has offered itself.
	maxAwaited = 4096
)

// requestID is a hash of a request's content. Zero stands for no request.
type requestID uint64

var requestSeed = maphash.MakeSeed()

// identify hashes the encoded request, so that a difference in any field tells two apart.
func identify(logs plog.Logs) requestID {
	encoded, _ := new(plog.ProtoMarshaler).MarshalLogs(logs) // encoding to memory cannot fail
	return requestID(maphash.Bytes(requestSeed, encoded))
}

// awaitedRetry stands for one refusal whose output the connector has offered itself since.
type awaitedRetry struct {
	request requestID
	since   time.Time
}

func (r awaitedRetry) expired() bool {
	return time.Since(r.since) > slowestRetry
}

// outbox tracks what has been decoded and not yet delivered.
// Equal content does not prove a retry, so each refusal lets just one equal request pass for one.
type outbox struct {
	counts  *counts
	refused []*output
	awaited []awaitedRetry // oldest first

	// sending counts the outputs that are with the pipelines. moved says that one came back since the last tick.
	sending int
	moved   bool
	// senderAway is when a refused sender was last found not to have come back.
	senderAway time.Time
}

// recallRequest is recall, but hashes the request only while a retry is expected.
func (box *outbox) recallRequest(logs plog.Logs) (out *output, isRetry bool) {
	if len(box.refused)+len(box.awaited) == 0 {
		return nil, false
	}
	return box.recall(identify(logs))
}

// recall reports whether the request passes for a retry, and returns its output if that is the sender's to deliver.
func (box *outbox) recall(id requestID) (out *output, isRetry bool) {
	if i := slices.IndexFunc(box.refused, func(o *output) bool { return o.request == id }); i >= 0 {
		out = box.refused[i]
		box.refused = slices.Delete(box.refused, i, i+1)
		return out, true
	}
	return nil, box.stopAwaiting(id)
}

// await makes the next equal request do nothing, if it comes within slowestRetry.
func (box *outbox) await(id requestID) {
	if len(box.awaited) >= maxAwaited {
		box.awaited = box.awaited[1:]
		box.counts.forgottenRetries++
	}
	box.awaited = append(box.awaited, awaitedRetry{request: id, since: time.Now()})
}

// stopAwaiting reports whether a retry of the request was still expected.
func (box *outbox) stopAwaiting(id requestID) bool {
	i := slices.IndexFunc(box.awaited, func(r awaitedRetry) bool { return r.request == id && !r.expired() })
	if i < 0 {
		return false
	}
	box.awaited = slices.Delete(box.awaited, i, i+1)
	return true
}

func (box *outbox) keep(out *output) {
	if out.takenOver {
		stillAwaited := box.stopAwaiting(out.request)
		if !stillAwaited {
			out.request = 0 // its sender has been answered, or has given up
		}
		out.takenOver = false
	}
	out.detach()
	out.refusedAt = time.Now()
	box.refused = append(box.refused, out)
}

func (box *outbox) full() bool {
	return len(box.refused) >= maxRefused || box.refusedText() >= maxRefusedText
}

func (box *outbox) refusedText() (text int) {
	for _, out := range box.refused {
		text += out.text
	}
	return text
}

// blocked reports whether output is stuck. It is called once a tick.
func (box *outbox) blocked() bool {
	stuck := box.sending > 0 && !box.moved
	box.moved = false
	return stuck || len(box.refused) > 0
}

func (box *outbox) takeDue() (due []*output) {
	box.awaited = slices.DeleteFunc(box.awaited, awaitedRetry.expired)
	box.refused = slices.DeleteFunc(box.refused, func(out *output) bool {
		switch waited := time.Since(out.refusedAt); {
		case out.request == 0 && waited >= time.Second:
		case out.request != 0 && waited >= senderPatience:
			out.takenOver = true
			box.await(out.request)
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
