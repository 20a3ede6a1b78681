// Package cloudexport reads a log as CloudWatch, Azure Monitor, Google Cloud Logging, Loki or a log viewer
// exported it, and gives back its lines in the order in which they were written.
package cloudexport

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
)

// joinMark is a byte order mark inside the text, where saved exports were joined.
const joinMark = "\uFEFF"

// Format is one shape of export.
type Format struct {
	Name string
	// Undated says that its lines come with no time.
	Undated bool
	// Warn, if the caller sets it, receives each kind of warning once during a Read.
	Warn func(decode.Warning)

	parse parser
	// near is a date that the log itself prints. It gives the year to lines that come with no time.
	near time.Time
	// twoClocks says that a header and the later lines of its record may be dated by different clocks.
	twoClocks bool
}

// A parser adds each event of the UTF-8 text in r to c. It tells c of damage
// that it can pass over, and returns an error if it cannot go on.
type parser func(r io.Reader, c *collector) error

// Read passes on each event of the UTF-8 text in r, oldest first. It reads all of r before the first, in bounded memory.
// If the export is damaged, what could be read is still passed on, and the damaged text with it.
func (f *Format) Read(ctx context.Context, r io.Reader, emit func(frame.Line)) error {
	return f.read(ctx, r, maxHeld, emit)
}

func (f *Format) read(ctx context.Context, r io.Reader, limit int, emit func(frame.Line)) error {
	sorted := sorter{limit: limit}
	c := collector{keep: func(e event) { sorted.add(ctx, e) }, onWarning: f.Warn}
	stopped := f.parse(r, &c)

	group := tieGroup{emit: func(e event) { emit(e.line(f.near)) }, report: c.report}
	records := newGatherer(group.emit)
	if f.twoClocks {
		group.emit = records.add
	}
	if err := sorted.drain(ctx, group.add); err != nil {
		return err
	}
	group.flush()
	records.release(0)
	if err := c.summary(stopped); err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}
