// Package order puts evidence in order of time: saved logs once all are read, and live ones as they come.
package order

import (
	"container/heap"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// Item is one of a request, a sign and a run.
type Item struct {
	Request *evidence.Request
	Sign    *evidence.Sign
	Run     *evidence.Run
}

// At is the item's place in the order. A line is written when what it tells of ends, and a run counts from its first.
func (i Item) At() time.Time {
	if i.Run != nil {
		return i.Run.Start
	}
	return i.fact().End
}

// Writer returns that of an item which is in order.
func (i Item) Writer() *evidence.Writer {
	if i.Run != nil {
		return i.Run.Writer
	}
	return i.fact().Writer
}

func (i Item) fact() *evidence.Fact {
	if i.Request != nil {
		return &i.Request.Fact
	}
	return &i.Sign.Fact
}

// stamp gives the item its writer, and corrects its times.
func (i Item) stamp(w *evidence.Writer, by time.Duration) {
	switch {
	case i.Run != nil:
		i.Run.Writer = w
		i.Run.Shift(by)
	case i.Request != nil:
		i.Request.Writer = w
		i.Request.Shift(by)
	default:
		i.Sign.Writer = w
		i.Sign.Shift(by)
	}
}

// bytes is about how much memory the item takes.
func (i Item) bytes() int {
	switch {
	case i.Run != nil:
		return 500 + len(i.Run.First.Text) + len(i.Run.Last.Text)
	case i.Request != nil:
		return i.Request.Bytes()
	default:
		return 400 + len(i.Sign.Line.Text)
	}
}

// queue gives the earliest item first. Ties go by id, so that the order of the input changes nothing.
type queue []queued

type queued struct {
	at int64
	id uint64
	Item
}

func (q *queue) put(item Item) {
	next := queued{at: item.At().UnixNano(), Item: item}
	if item.Run == nil {
		next.id = item.fact().ID
	}
	*q = append(*q, next)
	heap.Fix(q, len(*q)-1)
}

func (q *queue) hasUntil(limit time.Time) bool {
	return len(*q) > 0 && (*q)[0].at <= limit.UnixNano()
}

func (q *queue) take() Item {
	first := (*q)[0].Item
	heap.Pop(q)
	return first
}

func (q *queue) Len() int { return len(*q) }

func (q *queue) Less(i, j int) bool {
	a, b := &(*q)[i], &(*q)[j]
	return a.at < b.at || a.at == b.at && a.id < b.id
}

func (q *queue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }

func (q *queue) Push(item any) { *q = append(*q, item.(queued)) }

// Pop returns nothing, which would cost an allocation. take has read the item before.
func (q *queue) Pop() any {
	last := len(*q) - 1
	(*q)[last], *q = queued{}, (*q)[:last]
	return nil
}
