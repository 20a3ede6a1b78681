package incident_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// fleet writes the audit log of a server whose nodes renew every 10 s, from a minute before Noon to a minute after a fault.
type fleet struct {
	nodes int
	fault time.Duration
	// isStalled says that etcd hangs in the fault. silent is how many nodes do not reach the server in it.
	isStalled bool
	silent    int
}

func (f fleet) log() string {
	var log strings.Builder
	for at := -time.Minute; at < f.fault+time.Minute; at += 10 * second {
		for n := range f.nodes {
			name, start := fmt.Sprint("node", n), at+10*second*time.Duration(n)/time.Duration(f.nodes)
			if n >= f.silent || start < 0 || start >= f.fault {
				log.WriteString(f.served(logtest.Event{URI: logtest.LeasePath("kube-node-lease", name), Agent: "kubelet/v1.30.0", Address: name, Start: start}))
			}
			if n < f.silent && at == 40*second {
				log.WriteString(logtest.Event{URI: "/api/v1/nodes/" + name + "/status", Agent: "node-controller", Start: at}.String())
			}
		}
		for start := at; start < at+10*second; start += 2 * second {
			manager := logtest.Event{URI: logtest.LeasePath("kube-system", "kube-controller-manager"), Agent: "kube-controller-manager/v1.30.0", Start: start}
			log.WriteString(f.served(manager) + f.served(logtest.Event{Verb: "get", URI: configMap, Agent: "reader", Start: start}))
		}
	}
	return log.String()
}

func (f fleet) served(e logtest.Event) string {
	if !f.isStalled || e.Start < 0 || e.Start >= f.fault {
		return e.String()
	}
	if e.Took = min(f.fault-e.Start, 10*second); e.Took == 10*second {
		e.Status, e.Message = 504, "Timeout: request did not complete within requested timeout - context canceled"
	}
	if e.Verb == "get" {
		e.Annotations = map[string]string{"apiserver.latency.k8s.io/etcd": e.Took.String(), "apiserver.latency.k8s.io/total": e.Took.String()}
	}
	return e.String()
}

func onlyIncident(t *testing.T, f fleet) *explain.Incident {
	t.Helper()
	found := analyse(f.log())
	require.Len(t, found, 1, f)
	return found[0]
}

func TestAStallOfEtcdIsTheSameAtAnySize(t *testing.T) {
	for _, f := range []fleet{{nodes: 5, fault: time.Minute}, {nodes: 1000, fault: time.Minute}, {nodes: 50, fault: 10 * time.Minute}} {
		f.isStalled = true
		i := onlyIncident(t, f)
		assert.Equal(t, "storage", i.Cause.Name, f)
		assert.InDelta(t, f.fault.Seconds(), i.Duration().Seconds(), 1, f)
		require.Len(t, i.Lost(), 1, "no controller manager was there to mark a node: %v", f)
		assert.Equal(t, "kube-controller-manager", i.Lost()[0].Lease.Name)
	}
}

func TestNodesThatFallSilentTogetherAreNotToBlame(t *testing.T) {
	for _, nodes := range []int{9, 900} {
		i := onlyIncident(t, fleet{nodes: nodes, silent: nodes / 3, fault: 90 * second})
		assert.Equal(t, "clients_cut_off", i.Cause.Reason)
		assert.Empty(t, i.Culprits)
		assert.Len(t, i.Lost(), nodes/3)
	}
}

// boundsOf returns those that are reached by so many failed renewals in one second, each of which change has made its own.
func boundsOf(t *testing.T, n int, change func(r *evidence.Request, name string)) (reached []incident.Bound) {
	t.Helper()
	b := &evidence.Batch{Source: evidence.Source{Program: "kube-apiserver"}}
	for id := range n {
		r := &evidence.Request{Seen: evidence.AsAuditEvent, Target: apipath.Lease("a", "l"), Failure: "refused"}
		r.ID, r.Period = uint64(id), evidence.Instant(logtest.Noon)
		change(r, fmt.Sprint(id))
		b.Requests = append(b.Requests, r)
	}
	analysis := incident.NewSaved(incident.Options{Bound: func(bound incident.Bound) { reached = append(reached, bound) }})
	analysis.Add(b)
	_, err := analysis.Finish()
	require.NoError(t, err)
	return slices.Compact(reached)
}

func TestReachingABoundIsSaid(t *testing.T) {
	for name, c := range map[string]struct {
		most   int
		change func(*evidence.Request, string)
		want   incident.Bound
	}{
		"leases":   {10_000, func(r *evidence.Request, name string) { r.Target.Name = name }, incident.BoundNames},
		"webhooks": {256, func(r *evidence.Request, name string) { r.WebhookDown, r.Webhook = true, name }, incident.BoundNames},
		"requests": {50_000, func(*evidence.Request, string) {}, incident.BoundHeld},
	} {
		assert.Empty(t, boundsOf(t, c.most, c.change), name)
		assert.Equal(t, []incident.Bound{c.want}, boundsOf(t, c.most+1, c.change), name)
	}
}
