package incident

import "time"

const (
	// nextFailure is the longest that a stall can go without a line: a kubelet waits 10 s for an answer, and backs off for up to 7 s.
	nextFailure = 20 * time.Second
	// nextAnswer is the same for a server that still answers, only slowly.
	nextAnswer = 5 * time.Second
)

// Stalled returns the ids of the servers that are in an incident which has not ended, as of the last Settle.
func (a *Analyzer) Stalled(now time.Time) map[string]bool {
	stalled := map[string]bool{}
	for _, c := range a.clusters {
		for _, i := range c.incidents {
			if i.Cause.Name == causeClient {
				continue
			}
			if i.latest == nil {
				i.latest = latestByServer(i.Requests)
			}
			for id, latest := range i.latest {
				stalled[id] = stalled[id] || c.goesOn(i, latest, now)
			}
		}
	}
	return stalled
}

// latestRequests sums up one server's share of an incident. A request is logged only when it ends, so the latest tells the most.
type latestRequests struct {
	failed, answered, firstAnswered *Request
}

func latestByServer(requests []*Request) map[string]*latestRequests {
	byServer := map[string]*latestRequests{}
	for _, r := range requests {
		entry(byServer, r.Writer.ID).add(r)
	}
	return byServer
}

func (l *latestRequests) add(r *Request) {
	switch {
	case r.wasRefused():
		l.failed = lastOf(l.failed, r)
	case r.Failure == "":
		l.answered = lastOf(l.answered, r)
		if l.firstAnswered == nil || r.End.Before(l.firstAnswered.End) {
			l.firstAnswered = r
		}
	}
}

func (c *cluster) goesOn(i *Incident, latest *latestRequests, now time.Time) bool {
	failed, answered, firstAnswered := latest.failed, latest.answered, latest.firstAnswered
	// A webhook or a full priority level lets others through all along.
	hitsAll := i.Cause.Name != causeWebhook && i.Cause.Name != causeOverload
	isLatest := func(r *Request, within time.Duration) bool {
		isOld := now.Sub(r.arrived) > within || r.Writer.reading.Sub(r.End) > within
		return !isOld && (!hitsAll || !c.servedSince(r.Writer, r.End))
	}
	// The end of a stall lets all that waited go at once. A slow server keeps new requests waiting after that.
	if answered != nil && answered.Start.Sub(firstAnswered.End) > release && isLatest(answered, nextAnswer) {
		return true
	}
	wasReleased := failed != nil && answered != nil && hitsAll && answered.End.After(failed.End.Add(-lull))
	return failed != nil && !wasReleased && isLatest(failed, nextFailure)
}

func lastOf(latest, r *Request) *Request {
	if latest == nil || r.End.After(latest.End) {
		return r
	}
	return latest
}

func (c *cluster) servedSince(server *Writer, at time.Time) bool {
	t := c.traffic[server]
	return t != nil && t.serving.firstAfter(at) < len(t.serving)
}
