package main

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	noisyWebhook = "sidecar.mesh.test"
	noisyPath    = "/api/v1/namespaces/tenant/pods"
)

// noise is a kind of request that a cluster has all day, whatever its health.
type noise struct {
	every time.Duration
	event logtest.Event
	// says is the server's own line for it, if it has one.
	says string
}

func spentIn(what string, took time.Duration) map[string]string {
	return map[string]string{"apiserver.latency.k8s.io/" + what: took.String(), "apiserver.latency.k8s.io/total": took.String()}
}

// failsClosed is a create that the webhook fails.
func failsClosed(every, took time.Duration, err string) noise {
	err = `failed calling webhook "` + noisyWebhook + `": failed to call webhook: Post "https://a/b?timeout=10s": ` + err
	create := logtest.Event{Verb: "create", URI: noisyPath, Took: took, Status: 500, Message: "Internal error occurred: " + err, Annotations: spentIn("mutating-webhook", took)}
	return noise{every, create, "Failed calling webhook, failing closed " + noisyWebhook + ": " + err}
}

func failsOpen(every, took time.Duration, err string) noise {
	n := failsClosed(every, took, err)
	n.event.Status, n.event.Message, n.says = 201, "", strings.Replace(n.says, "failing closed", "failing open", 1)
	n.event.Annotations["failed-open.mutation.webhook.admission.k8s.io/round_0_index_0"] = noisyWebhook
	return n
}

func hangsUp(every time.Duration) noise {
	get := logtest.Event{Verb: "get", URI: noisyPath + "/p", Status: 504, Message: "Timeout: request did not complete"}
	return noise{every, get, `"Post-timeout activity" timeElapsed="1ms" method="GET" path="` + get.URI + `" result=null`}
}

func slow(every time.Duration, verb, uri string, took time.Duration, annotations map[string]string) noise {
	return noise{every: every, event: logtest.Event{Verb: verb, URI: uri, Took: took, Annotations: annotations}}
}

func noises() map[string]noise {
	const s, ranOut, refused = time.Second, "context deadline exceeded", "connect: connection refused"
	return map[string]noise{
		"a webhook hangs, and fails closed":     failsClosed(4*s, 10*s, ranOut),
		"a webhook hangs, and fails open":       failsOpen(4*s, 10*s, ranOut),
		"a webhook hangs, and is seldom called": failsClosed(25*s, 10*s, ranOut),
		"a webhook is gone":                     failsClosed(9*s, time.Millisecond, refused),
		"a webhook is slow":                     slow(2*s, "create", noisyPath, s, spentIn("validating-webhook", s)),
		"a large object is slow to write":       slow(7*s, "patch", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/large", s, spentIn("etcd", s/30)),
		"large lists are slow":                  slow(3*s, "list", "/api/v1/secrets", 2*s, spentIn("etcd", 2*s)),
		"collections are deleted":               slow(5*s, "deletecollection", noisyPath, 4*s, spentIn("etcd", 4*s)),
		"a client hangs up at once":             hangsUp(3 * s),
		"a client is throttled":                 {every: 3 * s, event: logtest.Event{Verb: "list", URI: "/api/v1/secrets", Status: 429}},
	}
}

// eventsBeside returns the noise of one server. It has none while it is down, and none succeeds unless etcd answers it.
func (n noise) eventsBeside(auditLog string, random *rand.Rand) (events []logtest.Event) {
	var heard, served []time.Time
	for line := range strings.Lines(auditLog) {
		e, _ := audit.Parse(strings.TrimSpace(line))
		heard = append(heard, e.At)
		if e.Status/100 == 2 && (e.Verb == "update" || e.Path == "/readyz") && !e.HasSpan() {
			served = append(served, e.At)
		}
	}
	slices.SortFunc(heard, time.Time.Compare)
	slices.SortFunc(served, time.Time.Compare)
	for end := heard[0]; end.Before(heard[len(heard)-1]); end = end.Add(n.every/2 + time.Duration(random.Int64N(int64(n.every)))) {
		e := n.event
		if !hasNoPause(heard, end.Add(-e.Took), end) || e.Status < 400 && !hasNoPause(served, end, end) {
			continue
		}
		e.Start, e.Address = end.Add(-e.Took).Sub(logtest.Noon), "10.9.9.9"
		e.User = fmt.Sprint("tenant", random.IntN(3))
		e.Agent = e.User + "/v1"
		events = append(events, e)
	}
	return events
}

// hasNoPause reports whether the times, which are in order, go on from before start to after end.
func hasNoPause(times []time.Time, start, end time.Time) bool {
	at, _ := slices.BinarySearchFunc(times, start, time.Time.Compare)
	for ; at > 0 && at < len(times) && times[at].Sub(times[at-1]) < 3*time.Second; at++ {
		if !times[at].Before(end) {
			return true
		}
	}
	return false
}

// addTo puts the noise into those of a recording's logs that show it.
func (n noise) addTo(files, auditLogs logs) logs {
	return files.each(func(name, text string) string {
		auditLog, isServer := auditLogs[path.Dir(name)+"/audit.log"]
		if !isServer {
			return text
		}
		events := n.eventsBeside(auditLog, rand.New(rand.NewPCG(1, uint64(len(auditLog)))))
		switch {
		case path.Base(name) == "audit.log":
			return interleave(text, events, logtest.Event.String)
		case path.Base(name) == "kube-apiserver.log" && n.says != "":
			return interleave(text, events, func(e logtest.Event) string {
				return endOf(e).Format("W0102 15:04:05.000000") + "       1 dispatcher.go:217] " + n.says + "\n"
			})
		default:
			return text
		}
	})
}

func endOf(e logtest.Event) time.Time {
	return logtest.Noon.Add(e.Start + e.Took)
}

// interleave writes each event before the first record that is later.
func interleave(log string, events []logtest.Event, write func(logtest.Event) string) string {
	var out strings.Builder
	for line := range strings.Lines(log) {
		_, stamp, isEvent := strings.Cut(line, `"stageTimestamp":"`)
		if !isEvent && klog.HasHeader(line) {
			stamp = line
		}
		clock := timeOfDay.FindString(stamp)
		for clock != "" && len(events) > 0 && endOf(events[0]).Format(time.TimeOnly) < clock[1:] {
			out.WriteString(write(events[0]))
			events = events[1:]
		}
		out.WriteString(line)
	}
	return out.String()
}

// isOfTheNoise holds for an incident that cost no lease, and is the noisy webhook's or outlasts any fault.
func isOfTheNoise(i report.Incident) bool {
	isOwn := len(i.Culprits) > 0 && i.Culprits[0].Name == noisyWebhook || i.End.Sub(i.Start.Time) > 100*time.Second
	return isOwn && len(lostIn(i)) == 0
}

func TestScoreIsTheSameBesideWhatGoesOnAllDay(t *testing.T) {
	for name, n := range noises() {
		for input, witness := range witnesses {
			if input == "apiserver" && n.says == "" {
				continue
			}
			var got marks
			for _, recording := range faultRecordings {
				noisy := n.addTo(recorded(t, recording, witness), recorded(t, recording, "audit"))
				got.add(faultsOf(t, recording), slices.DeleteFunc(incidentsIn(t, noisy.report(t)), isOfTheNoise))
			}
			got.Found = min(got.Found, scores[input].Found) // the noise can overlap a fault that these logs do not show
			assert.Equal(t, scores[input], got, "%s: %s", input, name)
		}
	}
}
