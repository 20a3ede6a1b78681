// Package traceblock rebuilds the tree behind a block that k8s.io/utils/trace printed.
package traceblock

import "time"

// Bounds on one block. Items past them give no span, and the block is marked incomplete.
const (
	MaxItems = 10_000
	MaxDepth = 256
)

// Kind says what an item was in the program that printed it.
type Kind uint8

// A root and a nested trace can hold other items; a step cannot.
const (
	Root Kind = iota
	Nested
	Step
)

// NoParent is the Parent of a root, and of the outermost items of a block that has no root.
const NoParent = -1

// Block is one parsed Trace block.
type Block struct {
	// Number is the random number in "Trace[N]".
	Number int64
	// Items are in printed order, so a parent comes before its children.
	Items []Item

	// Anchor says how to place the items' offsets in time, and Start is the time that it refers to.
	Anchor Anchor
	Start  time.Time

	// Incomplete says that some of the block is missing or unreadable.
	Incomplete bool
	// OverLimit says that the block passed MaxItems or MaxDepth.
	OverLimit bool
}

// Anchor says what a block tells about the instant from which its offsets count.
type Anchor uint8

const (
	// WallStart means that Start holds the printed wall clock as if it were UTC.
	WallStart Anchor = iota
	// ZonedStart means that Start was printed with its zone, as up to 1.18.
	ZonedStart
	// ClockOnly means that the header is lost, and Start holds a time of day on 1 January 1970.
	ClockOnly
	// EndsAtPrint means that no clock is left: the root ended about when it was printed.
	EndsAtPrint
)

// Item is a root, a nested trace or a step.
type Item struct {
	Name   string
	Fields []Field
	// From and To are offsets from the block's start. They lie within the parent's.
	From, To time.Duration
	// Parent is an index into Items, or NoParent.
	Parent int
	// Failure is the error of a failed step, or of a failure inside this trace that no retry made good.
	Failure string
	Kind    Kind

	clock  time.Duration // as printed: a step's end, a nested trace's start
	length time.Duration // as printed
	next   int           // index of the first item that is not this one or inside it
}

// Field is one key:value of an item.
type Field struct {
	Key, Value string
}

// Field returns the value of the named field, or "".
func (it *Item) Field(key string) string {
	for i := range it.Fields {
		if it.Fields[i].Key == key {
			return it.Fields[i].Value
		}
	}
	return ""
}

// Root returns the block's root, or nil if its header is lost.
func (b *Block) Root() *Item {
	if len(b.Items) == 0 || b.Items[0].Kind != Root {
		return nil
	}
	return &b.Items[0]
}
