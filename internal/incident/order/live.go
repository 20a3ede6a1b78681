package order

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// LongestWait is how long the evidence of a cluster waits for one of its logs that is catching up.
const LongestWait = 5 * time.Minute

// Live holds one cluster's evidence for a tick, and in a backlog until its slowest log has come as far.
type Live struct {
	waiting queue
	// Bytes has about how much memory that takes added to it.
	Bytes *int
	files files

	// now is how far the analysis has come, in the logs' time. ticked is when that was, by the clock.
	now, ticked time.Time
	// newest is the latest time that has come, and due what it was at the last tick.
	newest, due time.Time
	// heldSince is when a backlog began to hold evidence back. forced is the latest that was let go before its turn.
	heldSince, forced time.Time
}

// Take receives each item with the analysis's time.
type Take func(item Item, now time.Time)

// Note says how far a log has been read. It reports whether that is a time which had to be let go without it.
func (l *Live) Note(w *evidence.Writer, b *evidence.Batch, clock time.Time) (isTooLate bool) {
	if b.Records == 0 || b.Written().IsZero() { // a span names no file
		return false
	}
	isCatchingUp := l.files.note(file{w, b.File, b.IsAuditLog()}, b.Written(), clock)
	return isCatchingUp && l.forced.Sub(b.Written().End) > evidence.LongestRequest
}

// Put takes an item that has no writer yet.
func (l *Live) Put(w *evidence.Writer, item Item) {
	item.stamp(w, 0)
	l.waiting.put(item)
	*l.Bytes += item.bytes()
	l.newest = evidence.Later(l.newest, item.At())
}

// Len counts the items that wait.
func (l *Live) Len() int {
	return len(l.waiting)
}

// Force passes on the earliest item before its turn.
func (l *Live) Force(take Take) {
	l.pass(take)
	l.forced = evidence.Later(l.forced, l.now)
}

// Tick passes on what is due, and returns the analysis's time. While no line comes, that runs with the clock.
func (l *Live) Tick(clock time.Time, take Take) time.Time {
	limit, elapsed := l.due, clock.Sub(l.ticked)
	front := l.files.front(clock)
	isHeld := !front.IsZero() && front.Before(limit)
	if !isHeld || l.heldSince.IsZero() {
		l.heldSince = clock
	}
	switch {
	case isHeld && clock.Sub(l.heldSince) < LongestWait:
		limit, l.now = front, evidence.Earlier(l.now, front)
	case !l.now.IsZero() && !l.ticked.IsZero():
		l.now = l.now.Add(elapsed)
	}
	switch {
	case front.IsZero():
		l.forced = time.Time{}
	case front.Before(limit):
		l.forced = limit
	}
	for !limit.IsZero() && l.waiting.hasUntil(limit) {
		l.pass(take)
	}
	l.due, l.ticked = l.newest, clock
	return l.now
}

func (l *Live) pass(take Take) {
	item := l.waiting.take()
	*l.Bytes -= item.bytes()
	l.now = evidence.Later(l.now, item.At())
	take(item, l.now)
}
