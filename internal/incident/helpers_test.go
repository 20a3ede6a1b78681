package incident_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const second = time.Second

var unset lease.Deadlines

func analyse(logs ...string) []*explain.Incident {
	return analysis(logs...).Incidents
}

// analysis gives each text a machine of its own.
func analysis(logs ...string) *logtest.Analysis {
	var decoded []*logtest.Result
	for i, log := range logs {
		decoded = append(decoded, onServer(fmt.Sprint("server", i), logtest.Decode(log)))
	}
	return logtest.Analyse(unset, decoded...)
}

func onServer(name string, log *logtest.Result) *logtest.Result {
	for _, group := range log.Traces.ResourceSpans().All() {
		group.Resource().Attributes().PutStr("host.name", name)
	}
	for _, group := range log.Logs.ResourceLogs().All() {
		group.Resource().Attributes().PutStr("host.name", name)
	}
	return log
}

func stalls(incidents []*explain.Incident) (all []*explain.Stall) {
	for _, i := range incidents {
		all = append(all, i.Stalls...)
	}
	return all
}

// stallCauses has an entry for each stall.
func stallCauses(incidents []*explain.Incident) (causes []string) {
	for _, i := range incidents {
		for range i.Stalls {
			causes = append(causes, labelOf(i))
		}
	}
	return causes
}

func leases(incidents []*explain.Incident) (all []*lease.Gap) {
	for _, i := range incidents {
		all = append(all, i.Leases...)
	}
	return all
}

func leasesWith(verdict string, incidents []*explain.Incident) (names []string) {
	for _, g := range leases(incidents) {
		if explain.StallVerdict(g) == verdict {
			names = append(names, g.Lease.FullName())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func describe(incidents []*explain.Incident) (lines []string) {
	for _, i := range incidents {
		lines = append(lines, fmt.Sprint(i.ID, i.Period, i.Label(), i.Evidence, len(i.Stalls), i.Requests, i.Failed))
	}
	for _, g := range leases(incidents) {
		lines = append(lines, fmt.Sprint(g.Lease.Name, g.Verdict(), g.Duration()))
	}
	return lines
}

func each(requests []logtest.Request, change func(*logtest.Request)) []logtest.Request {
	for i := range requests {
		change(&requests[i])
	}
	return requests
}

// gaveUp is a renewal of a/l whose client left.
func gaveUp(start, took time.Duration) logtest.Request {
	return logtest.Request{Path: logtest.LeasePath("a", "l"), Agent: "holder/v1", Start: start, Took: took, TimedOut: true}
}

// gaveUpAt is the holder's own word that it lost a/l.
func gaveUpAt(at time.Duration) string {
	return logtest.Line(at, "failed to renew lease a/l: context deadline exceeded")
}

func answered(start, took time.Duration) logtest.Request {
	return logtest.Request{Path: logtest.LeasePath("a", "l"), Agent: "holder/v1", Start: start, Took: took}
}

// timeoutLines are what a server without blocks writes for a request whose client left. query is empty or starts with "?".
func timeoutLines(at time.Duration, method, path, query string) string {
	id := fmt.Sprintf("%08x-0000-4000-8000-%012x", len(path), at)
	return abortLine(at, method, path+query, id) + postTimeoutLine(at+time.Millisecond, method, path)
}

func abortLine(at time.Duration, method, uri, auditID string) string {
	return logtest.Line(at, `"Timeout or abort while handling" method=%q URI=%q auditID=%q`, method, uri, auditID)
}

func postTimeoutLine(at time.Duration, method, path string) string {
	return logtest.Line(at, `"Post-timeout activity" timeElapsed="1ms" method=%q path=%q result=null`, method, path)
}

// servedLine is the request log's line for a request that ended at the given time.
func servedLine(at, took time.Duration, agent, uri string, status int) string {
	return logtest.Line(at, `"HTTP" verb="PUT" URI=%q latency="%v" userAgent=%q srcIP="10.0.0.1:1" resp=%d`, uri, took, agent, status)
}

// labelOf leaves out how a webhook failed.
func labelOf(i *explain.Incident) string {
	if i.Webhook() != "" {
		return "webhook " + i.Webhook()
	}
	return i.Label()
}
