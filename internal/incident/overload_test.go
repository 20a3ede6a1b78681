package incident_test

import (
	"testing"
	"time"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestRefusedRequests(t *testing.T) {
	refused := func(n int, apart time.Duration, uri string, status int) []string {
		return logs(busy(-30*second, 60*second) + repeated(n, apart, logtest.Event{Verb: "create", URI: uri, Status: status, Agent: "greedy/v1", User: "greedy"}))
	}
	const pods = "/api/v1/namespaces/a/pods"
	scenarios{
		"four 429s":            {refused(4, second, pods, 429), ""},
		"five 429s, 5 s apart": {refused(5, 5*second, pods, 429), "major overload client"},
		"five 429s, wider":     {refused(5, 5*second+ms, pods, 429), ""},
		"500s are no overload": {refused(5, second, pods, 500), "major unknown"},
		"a disruption budget":  {refused(9, second, pods+"/p/eviction", 429), ""},
		"the metrics API":      {refused(9, second, "/apis/metrics.k8s.io/v1beta1/pods", 500), ""},
		"an aggregated API":    {refused(9, second, "/apis/example.com/v1/things", 503), ""},
		"a custom resource":    {refused(9, second, "/apis/example.com/v1/things", 500), "major unknown"},
		"a built-in group":     {refused(9, second, "/apis/networking.k8s.io/v1/ingressclasses", 503), "major unknown"},
	}.check(t)
}

func TestFloods(t *testing.T) {
	lists := func(n int, apart time.Duration) []string {
		return logs(busy(-30*second, 60*second) + repeated(n, apart, logtest.Event{Verb: "list", URI: "/api/v1/pods", Took: 2 * second}))
	}
	scenarios{
		"twenty LISTs":    {lists(20, 200*ms), "minor overload client"},
		"nineteen":        {lists(19, 200*ms), ""},
		"under five open": {lists(20, 320*ms), ""},
	}.check(t)
}
