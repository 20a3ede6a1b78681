package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const recording = "lab/v1.33-default/logs"

// podLogPath returns where the kubelet would put a static pod's log under dir, and makes its folder.
func podLogPath(t *testing.T, dir, program, node string, uid int) string {
	t.Helper()
	folder := filepath.Join(dir, fmt.Sprintf("kube-system_%s-%s_%032d", program, node, uid), program)
	require.NoError(t, os.MkdirAll(folder, 0o750))
	return filepath.Join(folder, "0.log")
}

// layOutNode puts a node's recorded logs where the kubelet and kube-apiserver would.
// It returns the agent's settings for them, and how many records they hold.
func layOutNode(t *testing.T, node string) (env []string, records int) {
	t.Helper()
	dir := t.TempDir()
	for _, program := range []string{"kube-apiserver", "etcd", "kube-scheduler", "kube-controller-manager", "audit"} {
		name := recording + "/" + node + "/" + program + ".log.gz"
		if _, err := os.Stat(filepath.Join(logtest.Root(t), "testdata", name)); err != nil {
			continue
		}
		path, log := filepath.Join(dir, "audit.log"), logtest.Read(t, name)
		records += len(logtest.Decode(log).Records)
		if program != "audit" {
			path = podLogPath(t, dir, program, node, 1)
			log = logtest.CRI(16 << 10)(log)
		}
		logtest.Append(t, path, log)
	}
	return []string{"NODE_NAME=" + node, "POD_LOGS=" + dir, "LOG_FILES=" + dir + "/*/kube-apiserver/*.log", "AUDIT_FILES=" + dir + "/audit.log", "STATE_DIR=" + t.TempDir()}, records
}

// graveIncidents returns the cause and reason of each incident above minor.
func graveIncidents(out *logtest.Output) (incidents []string) {
	for _, r := range out.Records {
		if severity := r.Attrs[attr.IncidentSeverity]; severity != "" && severity != "minor" {
			incidents = append(incidents, r.Attrs[attr.IncidentCause]+" "+r.Attrs[attr.IncidentReason])
		}
	}
	return incidents
}

func TestOneGatewayGetsAllOfAClustersWitnesses(t *testing.T) {
	nodes := []string{"cp-1", "cp-2", "cp-3"}
	args := []string{"report", "--format=json", "--year=2026"}
	for _, node := range nodes {
		args = append(args, filepath.Join("testdata", recording, node))
	}
	var want []string
	report := process.Run(t, logtest.Root(t), nil, process.Built(t, "bin/klogtrace"), args...)
	for _, incident := range gjson.Get(report, `incidents.#(severity!="minor")#`).Array() {
		want = append(want, incident.Get("cause").Str+" "+incident.Get("reason").Str)
	}
	require.Contains(t, want, "storage etcd_slow_disk")

	broker := "KAFKA_BROKER=" + process.StartKafka(t, 12)
	var gateways [2]*gateway
	for i := range gateways {
		// With the range strategy the partitions are dealt in one round. The long wait lets a slow agent catch up.
		gateways[i] = startGateway(t, broker, "yaml:receivers: {kafka: &range {group_rebalance_strategies: [range]}, kafka/analysis: *range}", "yaml:connectors::kube_stall::wait: 5m")
		process.Await(t, "both groups", func() bool { return strings.Count(gateways[i].Log(), "new group session begun") >= 2 })
	}
	total, ofServers := 0, int64(0)
	for _, log := range gjson.Get(report, "logs").Array() {
		if kind := log.Get("kind").Str; kind == "audit" || kind == "apiserver" {
			ofServers += log.Get("records").Int()
		}
	}
	for _, node := range nodes {
		env, records := layOutNode(t, node)
		startAgent(t, append(env, broker, "CLUSTER_NAME=lab")...)
		total += records
	}

	// Each group deals the partitions in its own way.
	var analyser *gateway
	process.Await(t, "one gateway to pass on every record, and one to judge them", func() bool {
		time.Sleep(time.Second)
		counts := []int{len(gateways[0].backend.Output().Records), len(gateways[1].backend.Output().Records)}
		for _, g := range gateways {
			if process.Metric(process.Get(t, g.stallMetrics), "kube_log_records") >= float64(ofServers) {
				analyser = g
			}
		}
		return slices.Min(counts) == 0 && slices.Max(counts) >= total && analyser != nil
	})
	awaitServers(t, analyser.stallMetrics, "lab/cp-1", "lab/cp-2")
	assert.Equal(t, 2, strings.Count(process.Get(t, analyser.stallMetrics), "\nkube_stall_active{"), "a server's two logs are one server's")
	analyser.Stop()
	assert.ElementsMatch(t, want, graveIncidents(analyser.backend.Output()))

	streams := map[string]bool{}
	for _, resource := range slices.Concat(gateways[0].backend.Resources(), gateways[1].backend.Resources()) {
		streams[resource["service.instance.id"]] = true
	}
	assert.Subset(t, streams, map[string]bool{"cp-1/audit.log": true, "cp-2/audit.log": true})
}

func TestAnAgentThatIsKilledLosesNothing(t *testing.T) {
	broker := "KAFKA_BROKER=" + process.StartKafka(t, 12)
	g := startGateway(t, broker, withoutStalls)
	log, path := logtest.CRI(200)(logtest.Capture(t, "1.34.3-v2")), podLogPath(t, t.TempDir(), "kube-apiserver", "n", 1)
	state, random := "STATE_DIR="+t.TempDir(), rand.New(rand.NewPCG(4, 3))
	for rest := log; rest != ""; {
		agent := startAgent(t, broker, "LOG_FILES="+path, state)
		agent.AwaitLog("Everything is ready")
		for range 1 + random.IntN(8) {
			size := min(len(rest), 100+random.IntN(10_000))
			logtest.Append(t, path, rest[:size])
			rest = rest[size:]
			time.Sleep(time.Duration(random.IntN(400)) * time.Millisecond)
		}
		agent.Kill()
	}
	startAgent(t, broker, "LOG_FILES="+path, state)
	lost, _ := awaitAll(essentials(&logtest.Decode(log).Output), func() *logtest.Output { return essentials(g.backend.Output()) })
	assert.Empty(t, lost)
}

func TestAGatewayCommitsNothingThatItsBackEndRefused(t *testing.T) {
	broker, dir := "KAFKA_BROKER="+process.StartKafka(t, 12), t.TempDir()
	fleet, want := newFleet(t, dir)
	for _, s := range fleet {
		logtest.Append(t, s.path, strings.Join(s.left, ""))
	}
	startAgent(t, broker, "LOG_FILES="+dir+"/*/*/*/*.log", "STATE_DIR="+t.TempDir())

	refusing, down := flakyBackend(t)
	down.Store(true)
	first := startGateway(t, broker, "yaml:exporters::otlp_http/loki::endpoint: "+refusing.URL)
	first.AwaitLog("Backing off")
	time.Sleep(3 * time.Second) // offsets are committed each second
	first.Kill()

	second := startGateway(t, broker)
	lost, _ := awaitAll(essentials(want), func() *logtest.Output { return essentials(second.backend.Output()) })
	assert.Empty(t, lost)
}
