package incident

import (
	"slices"
	"time"
)

const (
	// longestOutage is the longest hole that is put down to the restart after it. A longer one is more likely a missing file.
	longestOutage = 10 * time.Minute
	// startUp is how long a server takes from its first line to its last start-up hook, at most.
	startUp = time.Minute
	// shutDown is how long a server can take to stop: it waits a minute for its watches, after any --shutdown-delay-duration.
	shutDown = 3 * time.Minute
	// manyWatches is how many of its own watches a server closes at once only when it stops. It has over fifty.
	manyWatches = 10
	// missingHole is the least unexplained silence in a busy audit log that is a blind spot.
	missingHole = time.Minute
)

// outage is a time in which a server served nothing.
type outage struct {
	Period
	server *Writer
	// started is its first sign of life, if it was restarted. stopped is set if it was shut down in order before.
	started, stopped *Sign
	// before and after are its audit log's stretches on either side, if it has one.
	before, after *stretch
	// abandoned are the requests whose clients had left by the time it woke.
	abandoned []*Request
}

// findOutages takes one server's requests, sorted by start, and its signs.
func (c *cluster) findOutages(server *Writer, requests []*Request, signs signList) (outages []*outage) {
	var active timeline
	if t := c.traffic[server]; t != nil {
		active = t.active
	}
	var lastStart time.Time
	for _, started := range signs.of(ServerStarted) {
		started.repeatsStart = started.repeatsStart || started.End.Sub(lastStart) <= startUp
		if started.repeatsStart {
			continue
		}
		if o := findRestart(started, active); o != nil {
			o.findStop(signs.within(Period{later(o.Start.Add(-shutDown), lastStart), started.End}, 0))
			outages = append(outages, o)
		}
		lastStart = started.End
	}

	// A hole whose stretches are still held is judged anew.
	passed := filter(server.missing, func(hole Period) bool { return len(active) == 0 || hole.Start.Before(active[0].Start) })
	server.missing = passed[:min(len(passed), maxRecalled)]
	restarts := slices.Clone(outages)
	for i := 1; i < len(active); i++ {
		o := &outage{Period: Period{active[i-1].End, active[i].Start}, server: server, before: active[i-1], after: active[i]}
		restarted := slices.ContainsFunc(restarts, func(r *outage) bool { return r.near(o.Period, 0) })
		if restarted || o.before.settled || !o.before.wasBusy() {
			continue
		}
		o.abandoned = abandonedAt(o.End, requests)
		if len(o.abandoned) > 0 && o.Duration() <= longestOutage {
			outages = append(outages, o)
		} else if o.Duration() >= missingHole {
			server.missing = append(server.missing, o.Period)
		}
	}
	return outages
}

// findRestart returns nil if the server's logs begin with this start.
func findRestart(started *Sign, active timeline) *outage {
	server := started.Writer
	o := &outage{Period: Period{started.End.Add(-shortestHole), started.End}, server: server, started: started}
	for i := len(active) - 1; i > 0; i-- {
		hole := Period{active[i-1].End, active[i].Start}
		if hole.Start.After(started.End.Add(skew)) {
			continue
		}
		if hole.near(started.Period, startUp/2) && hole.Duration() <= longestOutage {
			o.Period, o.before, o.after = Period{hole.Start, later(hole.End, started.End)}, active[i-1], active[i]
		}
		break
	}
	// The first line of a start comes some seconds before the first audit event.
	ranBefore := !server.logged.Start.IsZero() && started.End.Sub(server.logged.Start) > startUp/2
	if o.before == nil && !ranBefore || o.before != nil && o.before.settled {
		return nil
	}
	return o
}

func (o *outage) findStop(signs signList) {
	if stopping := signs.of(ServerStopping); len(stopping) > 0 {
		o.stopped = stopping[0]
	}
	closed := signs.of(OwnWatchClosed)
	for i := 0; o.stopped == nil && i+manyWatches <= len(closed); i++ {
		// A server that lost etcd closes them too, but goes on to serve.
		fellSilent := o.before != nil && o.before.End.Sub(closed[i].End) <= startUp+shortestHole
		if fellSilent && closed[i+manyWatches-1].End.Sub(closed[i].End) <= time.Second {
			o.stopped = closed[i]
		}
	}
	if o.stopped != nil {
		o.Cover(o.stopped.Period)
	}
}

// deniedAtStart takes the server's requests and signs. At each start it denies everyone, until it has read its roles.
func (o *outage) deniedAtStart(requests []*Request, signs signList) (denied []*Request) {
	if o.started == nil {
		return nil
	}
	for _, start := range signs.within(Period{o.started.End, o.started.End.Add(startUp)}, 0).of(ServerStarted) {
		beside := startedIn(requests, Period{start.End.Add(-shortestHole), start.End.Add(shortestHole)})
		denied = append(denied, filter(beside, (*Request).wasTurnedAway)...)
	}
	return denied
}

// abandonedAt returns the requests that failed at once when a server woke. They had waited in its socket until their clients gave up.
func abandonedAt(woke time.Time, requests []*Request) []*Request {
	return filter(startedIn(requests, Period{woke.Add(-longestRequest), woke.Add(release)}), func(r *Request) bool {
		// A time-out line can be a second sight of a request that waited its whole time in a server that ran.
		return !r.absorbed && !r.leftEarly && r.Abandoned && r.End.Sub(woke).Abs() <= release && (r.Estimated() || !r.IsSlow())
	})
}
