package report

import (
	"errors"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident"
)

// orderSlack is how far an audit log that is in order can step back. The server holds a batch for its audit webhook for up to 30 s.
const orderSlack = time.Minute

// order tells the analyzer how far an audit log has been read, for as long as that is in order of time.
// What is long past is then judged at once, which costs less than holding it.
type order struct {
	analyzer *incident.Analyzer
	holds    bool
	horizon  time.Time
	// wasMisled says that some was judged on a promise that was not kept.
	wasMisled bool
}

// check takes a batch's evidence before the analyzer does.
func (o *order) check(batch []*incident.Evidence) {
	for _, e := range batch {
		stepsBack := e.Events > 0 && e.Audited.Start.Before(o.horizon)
		// In another log, the one line that shows a lease's deadline can lie hours from its incident.
		if stepsBack || e.IsOwnLog {
			o.giveUp()
		}
	}
}

// advance takes it after the analyzer, so that both sides of a hole in the log are held together.
func (o *order) advance(batch []*incident.Evidence) {
	var read incident.Period
	for _, e := range batch {
		read.Cover(e.Audited)
	}
	horizon := read.Start.Add(-orderSlack)
	if o.holds && horizon.After(o.horizon) {
		o.horizon = horizon
		o.analyzer.HasAllBefore(horizon)
	}
}

func (o *order) giveUp() {
	if !o.holds {
		return
	}
	o.holds, o.wasMisled = false, o.analyzer.HasJudged()
	o.analyzer.HasAllBefore(time.Time{})
}

// MustStartOver reports whether ExpectOrder proved wrong too late. The Collector must then be closed, and the input read without that.
func (c *Collector) MustStartOver() bool {
	return c.order.wasMisled
}

// Close releases a Collector that will not be finished.
func (c *Collector) Close() error {
	if c.backlog == nil {
		return c.report.Close()
	}
	return errors.Join(c.report.Close(), c.backlog.spool.close())
}
