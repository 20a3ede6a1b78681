package incident_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

const ms = time.Millisecond

// scenarios are named for the rule that they pin.
type scenarios map[string]struct {
	logs []string
	// want has each incident's severity, reason or cause, culprits and lost leases.
	want string
}

func (all scenarios) check(t *testing.T) {
	t.Helper()
	for name, s := range all {
		var got []string
		for _, i := range analyse(s.logs...) {
			words := []string{i.Severity, i.Cause.Name}
			if i.Cause.Reason != "" && i.Cause.Name != "webhook" { // the catalogue has how one failed
				words[1] = i.Cause.Reason
			}
			for _, c := range i.Culprits {
				words = append(words, c.Kind)
			}
			for _, l := range i.Leases {
				if l.IsLost() {
					words = append(words, l.Verdict())
				}
			}
			got = append(got, strings.Join(words, " "))
		}
		assert.Equal(t, s.want, strings.Join(got, "; "), name)
	}
}

// logs gives each text a machine of its own.
func logs(texts ...string) []string { return texts }

// repeated writes the event n times, the given time apart.
func repeated(n int, apart time.Duration, e logtest.Event) string {
	var log strings.Builder
	for range n {
		log.WriteString(e.String())
		e.Start += apart
	}
	return log.String()
}

// throughout repeats the event from one time to another, both included.
func throughout(e logtest.Event, apart, from, to time.Duration) string {
	e.Start = from
	return repeated(int((to-from)/apart)+1, apart, e)
}

// busy is a quick write each second, both ends included.
func busy(from, to time.Duration) string {
	return throughout(logtest.Event{URI: configMap}, second, from, to)
}

const configMap = "/api/v1/namespaces/a/configmaps/c"

// etcdLine takes its pairs as JSON, each after a comma.
func etcdLine(at time.Duration, message, pairs string) string {
	return fmt.Sprintf(`{"level":"warn","ts":%q,"caller":"etcdserver/server.go:1","msg":%q%s}`+"\n", logtest.Noon.Add(at).Format(time.RFC3339Nano), message, pairs)
}

// slowSyncAt is a fault of 2 s that only etcd's log shows.
func slowSyncAt(start time.Duration) string {
	return etcdLine(start+2*second, "slow fdatasync", `,"took":"2s"`)
}

// etcdErrors are a server's lines that quote etcd, from Noon on.
func etcdErrors(n int, apart time.Duration, text string) string {
	var log strings.Builder
	for i := range n {
		log.WriteString(logtest.Line(time.Duration(i)*apart, `apiserver received an error that is not an metav1.Status: etcdserver: %s`, text))
	}
	return log.String()
}
