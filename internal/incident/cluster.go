package incident

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/detect"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/join"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/order"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// endOfTime is later than any log's.
var endOfTime = time.Date(2250, time.January, 1, 0, 0, 0, 0, time.UTC)

// cluster makes the one pass over the evidence of the writers that can share an incident.
type cluster struct {
	*survey
	options *Options
	// now is the analysis's time: how far it has come in the logs.
	now time.Time

	requests join.Requests
	detector *detect.Detector
	book     lease.Book

	// closed are the stories of trees that were settled, until no later burst can join them.
	closed []*explain.Story
	// reported has the incidents that one which is still open may overlap.
	reported []mention
	// judged is the analysis's time when it was last judged. taken counts the requests and signs since then.
	judged time.Time
	taken  int
}

func newCluster(name string, options *Options, timeouts *lease.Timeouts, put func(evidence.Clock, order.Item)) *cluster {
	rules := &lease.Rules{Set: options.Deadlines, Cluster: name, Timeouts: timeouts}
	full := func() { call(options.Bound, BoundNames) }
	c := &cluster{survey: newSurvey(rules, put), options: options, detector: detect.New(full), book: lease.Book{Rules: rules, Full: full}}
	c.requests = join.Requests{Done: c.addRequest, Patience: rules.Patience, Full: func() { call(options.Bound, BoundHeld) }}
	return c
}

// take has the evidence in order.
func (c *cluster) take(item order.Item, now time.Time) {
	c.now = now
	switch {
	case item.Request != nil:
		c.requests.Add(item.Request, now)
		c.taken++
	case item.Sign != nil:
		c.requests.AddSign(item.Sign, now)
		c.detector.AddSign(item.Sign, now)
		c.book.AddSign(item.Sign, now)
		call(c.options.Sign, item.Sign)
		c.taken++
	case item.Run.Lease.Name == "", item.Run.Lease.LeasePurpose() == apipath.APIServerIdentity:
		c.detector.Servers.Add(item.Run, now)
	default:
		c.book.AddRun(item.Run, now)
		if c.options.Run != nil {
			c.options.Run(item.Run, c.rules.Deadline(item.Run.Lease, item.Run.End).Length)
		}
	}
}

func (c *cluster) addRequest(r *evidence.Request, noticed time.Time) {
	c.detector.AddRequest(r, c.retryGap(r), noticed)
	c.book.AddRequest(r, noticed)
	if r.IsSlow() || r.Failure != "" {
		call(c.options.Request, r)
	}
}

func (c *cluster) retryGap(r *evidence.Request) time.Duration {
	if name, isLease := r.Lease(); isLease {
		return c.rules.Deadline(name, r.End).RetryGap()
	}
	return 0
}

// finish reports everything, as at the end of the input.
func (c *cluster) finish() {
	c.now = endOfTime
	c.judge()
}
