package e2e

import (
	"fmt"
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
		gateways[i] = startGateway(t, broker, "yaml:receivers::kafka::group_rebalance_strategies: [range]", "yaml:connectors::kube_stall::wait: 5m")
		gateways[i].AwaitLog("new group session begun")
	}
	total := 0
	for _, node := range nodes {
		env, records := layOutNode(t, node)
		startAgent(t, append(env, broker, "CLUSTER_NAME=lab")...)
		total += records
	}

	busy, idle := gateways[0], gateways[1]
	process.Await(t, "one gateway to pass on every record", func() bool {
		time.Sleep(time.Second)
		busy, idle = idle, busy
		return len(busy.backend.Output().Records) >= total
	})
	awaitServers(t, busy.stallMetrics, "lab/kube-apiserver-cp-1", "lab/kube-apiserver-cp-2")
	assert.Equal(t, 2, strings.Count(process.Get(t, busy.stallMetrics), "\nkube_stall_active{"), "a server's two logs are one server's")
	busy.Stop()
	assert.ElementsMatch(t, want, graveIncidents(busy.backend.Output()))
	assert.Empty(t, idle.backend.Output().Records)
}

// docs/delivery.md lists this as a way to lose data.
func TestAKilledAgentLosesOnlyTheRecordThatItHolds(t *testing.T) {
	broker := "KAFKA_BROKER=" + process.StartKafka(t, 12)
	g := startGateway(t, broker)
	path := podLogPath(t, t.TempDir(), "kube-apiserver", "n", 1)
	say := func(words ...string) {
		for _, word := range words {
			logtest.Append(t, path, logtest.CRI(16<<10)(logtest.Line(0, "%s", word)))
		}
	}
	has := func(word string) bool {
		return slices.ContainsFunc(g.backend.Output().Bodies(), func(body string) bool { return strings.Contains(body, word) })
	}

	// An hour in place of the second makes sure that the kill falls into it.
	config, err := os.ReadFile(process.Built(t, "config/kafka-agent.yaml"))
	require.NoError(t, err)
	patient := logtest.WriteFile(t, "agent.yaml", strings.Replace(string(config), "force_flush_period: 1s", "force_flush_period: 1h", 1))
	env := []string{broker, "LOG_FILES=" + path, "STATE_DIR=" + t.TempDir()}
	agent := process.Collector(t, append(env, "START_AT=beginning"), patient, noMetrics, "yaml:exporters"+process.OlderKafkaProtocol)
	say("sent", "held")
	process.Await(t, "the first line", func() bool { return has("sent") })
	time.Sleep(time.Second) // for the offset to be saved
	agent.Kill()

	say("later")
	startAgent(t, env...)
	process.Await(t, "the line after the kill", func() bool { return has("later") })
	assert.False(t, has("held"), "if this is no longer lost, take it out of the docs")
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
