package cloudexport

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
)

var errNoTime = errors.New("an event has no timestamp that can be read")

// place is a position in an export's text. The column counts bytes, and is zero for a whole line.
type place struct {
	line, column int
}

func (p place) wrap(err error) error {
	if p.column == 0 {
		return fmt.Errorf("line %d: %w", p.line, err)
	}
	return fmt.Errorf("line %d, column %d: %w", p.line, p.column, err)
}

// collector takes what a parser finds: events, and damage.
type collector struct {
	keep func(event)
	// onWarning may be nil.
	onWarning func(decode.Warning)
	warned    decode.Warning

	count        int64
	lastTime     time.Time
	lastZoneless bool

	firstProblem error
	problems     int
}

// add takes an event. One with no time stays beside the event before it.
func (c *collector) add(e event) {
	if e.time.IsZero() {
		e.time, e.zoneless = c.lastTime, c.lastZoneless
	}
	c.lastTime, c.lastZoneless = e.time, e.zoneless
	c.count++
	// Copies, so that an event does not keep the text around it alive.
	short := func(name string) string { return strings.Clone(name[:min(len(name), maxName)]) }
	c.keep(event{
		writer: writer{short(e.source), short(e.stream)},
		time:   e.time, zoneless: e.zoneless, text: strings.Clone(strings.TrimRight(e.text, "\r\n")),
		id: short(e.id), position: c.count, lineNumber: e.lineNumber,
	})
}

// addDated takes an event that ought to have a time.
func (c *collector) addDated(e event, at place) {
	if e.time.IsZero() {
		c.report(at.wrap(errNoTime))
	}
	e.lineNumber = at.line
	c.add(e)
}

var lineBreaks = strings.NewReplacer("\r", "", "\n", " ")

// addDamaged keeps text that could not be read as a record of its own.
func (c *collector) addDamaged(text string, at place, cause error) {
	c.report(at.wrap(cause))
	c.add(event{writer: writer{stream: "damaged"}, lineNumber: at.line, text: strings.TrimSpace(lineBreaks.Replace(text))})
}

func (c *collector) warn(w decode.Warning) {
	if c.warned&w == 0 && c.onWarning != nil {
		c.onWarning(w)
	}
	c.warned |= w
}

func (c *collector) report(problem error) {
	c.problems++
	if c.firstProblem == nil {
		c.firstProblem = problem
	}
}

// summary names the first problem, and the error at which the parser stopped, if any.
func (c *collector) summary(stopped error) error {
	err := c.firstProblem
	if c.problems > 1 {
		err = fmt.Errorf("%w (the first of %d problems)", err, c.problems)
	}
	switch {
	case stopped == nil:
		return err
	case err == nil:
		return stopped
	default:
		return fmt.Errorf("%w; %w", err, stopped)
	}
}
