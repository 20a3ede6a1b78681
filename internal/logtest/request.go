package logtest

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
)

// Noon is the time from which a Request's start is counted.
var Noon = time.Date(2026, time.April, 7, 12, 0, 0, 0, time.UTC)

// Request is a made-up slow update, for cases that no real log has.
type Request struct {
	Path, Agent string
	Start, Took time.Duration
	// Webhook, if set, is what it waited for instead of etcd.
	Webhook  string
	TimedOut bool
	// Step, if set, is the handler's step in which its time went instead.
	Step string
}

// LeasePath returns the URL of a Lease.
func LeasePath(namespace, name string) string {
	return "/apis/coordination.k8s.io/v1/namespaces/" + namespace + "/leases/" + name
}

// Print writes the requests as a 1.28 server would.
func Print(requests ...Request) string {
	const header, clock = "0102 15:04:05.000000", "15:04:05.000"
	var log strings.Builder
	for _, r := range requests {
		start, end := Noon.Add(r.Start), Noon.Add(r.Start+r.Took)
		marker := fmt.Sprintf("Trace[%d]:", crc32.ChecksumIEEE(fmt.Appendf(nil, "{%v %v %v %v %v %v}", r.Path, r.Agent, r.Start, r.Took, r.Webhook, r.TimedOut))>>1)
		call := `"GuaranteedUpdate etcd3" key:/some/key`
		if r.Webhook != "" {
			call = `"Call validating webhook" configuration:c,webhook:` + r.Webhook
		}
		fmt.Fprintf(&log, "I%s       1 trace.go:236] %s \"Update\" client:10.0.0.1,url:%s,user-agent:%s,verb:PUT (%s) (total time: %dms):\n",
			end.Format(header), marker, r.Path, r.Agent, start.Format("02-Jan-2006 "+clock), r.Took.Milliseconds())
		if r.Step == "" {
			fmt.Fprintf(&log, "%s [%s %dms (%s)]\n", marker, call, r.Took.Milliseconds(), start.Format(clock))
		} else {
			fmt.Fprintf(&log, "%s ---%q %dms (%s)\n", marker, r.Step, r.Took.Milliseconds(), end.Format(clock))
		}
		fmt.Fprintf(&log, "%s [%v] [%v] END\n", marker, r.Took, r.Took)
		if r.TimedOut {
			fmt.Fprintf(&log, "E%s       1 timeout.go:142] post-timeout activity - time-elapsed: 1ms, PUT %q result: <nil>\n", end.Format(header), r.Path)
		}
	}
	return log.String()
}

// Line writes one record, at the given time after Noon, behind a timestamp that gives its year.
func Line(at time.Duration, format string, args ...any) string {
	t := Noon.Add(at)
	return t.Format(time.RFC3339Nano+" E0102 15:04:05.000000") + "       1 some.go:1] " + fmt.Sprintf(format, args...) + "\n"
}

// Without returns the log without the lines that hold text.
func Without(log, text string) string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(log)), func(line string) bool { return strings.Contains(line, text) })
	return strings.Join(lines, "")
}

// Crowd returns one request each from n clients, all blocked together.
func Crowd(n int, start, took time.Duration) []Request {
	requests := make([]Request, n)
	for i := range requests {
		requests[i] = Request{Path: fmt.Sprintf("/api/v1/namespaces/ns%d/configmaps/c", i), Agent: fmt.Sprintf("client%d/v1", i), Start: start, Took: took}
	}
	return requests
}
