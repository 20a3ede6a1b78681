package klogconnector

import (
	"errors"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
)

const (
	// Past any bound on refused output, requests with anything new are refused unread.
	maxRefused, maxRefusedShares, maxRefusedText = 256, 16_384, 64 << 20
	// senderPatience is how long refused output waits for its sender's retry. It may hold the
	// lines of earlier, accepted requests, so after that the connector offers it itself.
	senderPatience = 10 * time.Second
	// slowestRetry is how much longer blocks wait while a refused sender may be backing off. An exporter's default is up to 45 s.
	slowestRetry = time.Minute
	// maxAwaited bounds the retries that are still expected for output that the connector has delivered itself.
	maxAwaited = maxRefusedShares
)

var (
	errBacklog  = errors.New("klog connector: too much refused output is waiting; try again later")
	errUnderWay = errors.New("klog connector: this request's output is being offered to the pipelines; try again later")
)

// awaitedRetry stands for one refusal whose output the connector has delivered itself since.
type awaitedRetry struct {
	share shareID
	since time.Time
}

func (r awaitedRetry) expired() bool {
	return time.Since(r.since) > slowestRetry
}

// outbox tracks what has been decoded and not yet delivered.
// Equal content does not prove a retry, so each refusal lets just one equal share pass for one.
type outbox struct {
	counts  *counts
	refused []parcel
	// offered are the shares whose output the connector is offering itself just now.
	offered []shareID
	awaited []awaitedRetry // oldest first

	// sending counts the parcels that are with the pipelines. moved says that one came back since the last tick.
	sending int
	moved   bool
	// senderAway is when a refused sender was last found not to have come back.
	senderAway time.Time
}

// admit refuses a request that must wait. It changes nothing but the counts.
func (box *outbox) admit(shares []*share) error {
	// An answer now would tell its sender that it is delivered.
	isOffered := func(s *share) bool { return slices.Contains(box.offered, s.id()) }
	if len(box.offered) > 0 && slices.ContainsFunc(shares, isOffered) {
		return errUnderWay
	}
	if box.full() && slices.ContainsFunc(shares, box.isNew) {
		box.counts.turnedAway++
		return errBacklog
	}
	return nil
}

func (box *outbox) isNew(s *share) bool {
	inParcel, _ := box.findRefused(s.id())
	return inParcel < 0 && box.findAwaited(s.id()) < 0
}

// recall returns what is left to deliver of a share that passes for a retry, and nil for any other.
func (box *outbox) recall(s *share) *output {
	// Hashing is costly, so it is left out while no retry is expected.
	if len(box.refused)+len(box.awaited) == 0 {
		return nil
	}
	id := s.id()
	if inParcel, at := box.findRefused(id); inParcel >= 0 {
		out := box.refused[inParcel][at]
		box.refused[inParcel] = slices.Delete(box.refused[inParcel], at, at+1)
		box.refused = slices.DeleteFunc(box.refused, parcel.isEmpty)
		return out
	}
	if box.stopAwaiting(id) {
		// Nothing is left. But if its neighbours are refused, it will come once more.
		return &output{share: id}
	}
	return nil
}

// findRefused returns the place of the share's output, or -1.
func (box *outbox) findRefused(id shareID) (inParcel, at int) {
	for inParcel, p := range box.refused {
		if at := slices.IndexFunc(p, func(out *output) bool { return out.share == id }); at >= 0 {
			return inParcel, at
		}
	}
	return -1, -1
}

func (box *outbox) findAwaited(id shareID) int {
	return slices.IndexFunc(box.awaited, func(r awaitedRetry) bool { return r.share == id && !r.expired() })
}

// await makes the next equal share do nothing, if it comes within slowestRetry.
func (box *outbox) await(id shareID) {
	if len(box.awaited) >= maxAwaited {
		box.awaited = box.awaited[1:]
		box.counts.forgottenRetries++
	}
	box.awaited = append(box.awaited, awaitedRetry{share: id, since: time.Now()})
}

// stopAwaiting reports whether a retry of the share was still expected.
func (box *outbox) stopAwaiting(id shareID) bool {
	i := box.findAwaited(id)
	if i < 0 {
		return false
	}
	box.awaited = slices.Delete(box.awaited, i, i+1)
	return true
}

// settle takes back a parcel that was sent. One that is not done is kept.
func (box *outbox) settle(p parcel, isDone bool) {
	box.sending--
	box.moved = true
	for _, out := range p {
		if out.takenOver {
			box.endOffer(out, isDone)
		}
	}
	if isDone {
		return
	}
	for _, out := range p {
		out.detach()
		out.refusedAt = time.Now()
	}
	box.refused = append(box.refused, p)
}

func (box *outbox) endOffer(out *output, isDone bool) {
	out.takenOver = false
	at := slices.Index(box.offered, out.share)
	box.offered = slices.Delete(box.offered, at, at+1)
	if isDone {
		box.await(out.share)
	}
}

func (box *outbox) full() bool {
	shares, text := box.refusedSize()
	return len(box.refused) >= maxRefused || shares >= maxRefusedShares || text >= maxRefusedText
}

func (box *outbox) refusedSize() (shares, text int) {
	for _, p := range box.refused {
		shares += len(p)
		for _, out := range p {
			text += out.text
		}
	}
	return shares, text
}

// blocked reports whether output is stuck. It is called once a tick.
func (box *outbox) blocked() bool {
	stuck := box.sending > 0 && !box.moved
	box.moved = false
	return stuck || len(box.refused) > 0
}

func (box *outbox) takeDue() (due []parcel) {
	box.awaited = slices.DeleteFunc(box.awaited, awaitedRetry.expired)
	box.refused = slices.DeleteFunc(box.refused, func(p parcel) bool {
		if slices.ContainsFunc(p, isWaiting) {
			return false
		}
		box.takeOver(p)
		due = append(due, p)
		return true
	})
	return due
}

// isWaiting reports whether it is too soon for the connector to offer refused output itself.
func isWaiting(out *output) bool {
	if out.share == 0 {
		return time.Since(out.refusedAt) < time.Second
	}
	return time.Since(out.refusedAt) < senderPatience
}

func (box *outbox) takeOver(p parcel) {
	for _, out := range p {
		if out.share != 0 {
			out.takenOver = true
			box.offered = append(box.offered, out.share)
			box.senderAway = time.Now()
		}
	}
}

// extraPatience is how many more ticks an unfinished block should wait.
func (box *outbox) extraPatience() int {
	if time.Since(box.senderAway) < slowestRetry {
		return int(slowestRetry / settings.Tick)
	}
	return 0
}
