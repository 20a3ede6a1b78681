package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const (
	fleetSize = 50
	// fleetClusters spreads the fleet over the partitions of both gateways.
	fleetClusters = 10
	noMetrics     = "yaml:service::telemetry::metrics::level: none"
)

// gateway is the distro as config/kafka-gateway.yaml sets it up, with a back end of its own.
type gateway struct {
	*process.Process
	backend                  *logtest.Backend
	stallMetrics, ownMetrics string
}

func startGateway(t *testing.T, broker string, overrides ...string) *gateway {
	t.Helper()
	return startGatewayFor(t, logtest.NewBackend(t, nil), broker, overrides...)
}

func startGatewayFor(t *testing.T, backend *logtest.Backend, broker string, overrides ...string) *gateway {
	t.Helper()
	ports := process.NodePorts(t)
	env := append([]string{broker, "TEMPO_URL=" + backend.URL, "LOKI_URL=" + backend.URL}, ports.Env...)
	configs := []string{process.Built(t, "config/kafka-gateway.yaml"), process.OlderKafkaReceivers}
	p := process.Collector(t, env, append(configs, overrides...)...)
	return &gateway{Process: p, backend: backend, stallMetrics: ports.StallMetrics, ownMetrics: ports.OwnMetrics}
}

func startAgent(t *testing.T, env ...string) *process.Process {
	t.Helper()
	return process.Collector(t, append(env, "START_AT=beginning"), process.Built(t, "config/kafka-agent.yaml"), noMetrics, process.OlderKafkaExporter)
}

// simulatedServer writes a real log with block numbers, and so span ids, of its own.
type simulatedServer struct {
	path string
	left []string // whole records, in the CRI format
}

func newFleet(t *testing.T, dir string) (fleet []*simulatedServer, want *logtest.Output) {
	t.Helper()
	sample := logtest.Unflatten(logtest.Read(t, logtest.StallSample))
	want, asCRI := new(logtest.Output), logtest.CRI(16<<10)
	for i := range fleetSize {
		log := fmt.Sprintf("I0407 09:35:00.000000       1 server.go:1] \"Started\" server=%d\n", i) +
			regexp.MustCompile(`Trace\[\d\d`).ReplaceAllString(sample, fmt.Sprintf("Trace[%d", 10+i))
		decoded := logtest.Decode(asCRI(log))
		want.Spans, want.Records = append(want.Spans, decoded.Spans...), append(want.Records, decoded.Records...)

		clusterDir := filepath.Join(dir, fmt.Sprint(i%fleetClusters))
		s := &simulatedServer{path: podLogPath(t, clusterDir, "kube-apiserver", fmt.Sprint("n", i), i)}
		for _, record := range logtest.WholeRecords(log) {
			s.left = append(s.left, asCRI(record))
		}
		fleet = append(fleet, s)
	}
	return fleet, want
}

// write lets each server write until it has only keep records left.
func write(t *testing.T, fleet []*simulatedServer, keep int) {
	t.Helper()
	for len(fleet[0].left) > keep {
		for _, s := range fleet {
			n := min(len(s.left)-keep, 10)
			logtest.Append(t, s.path, strings.Join(s.left[:n], ""))
			s.left = s.left[n:]
		}
		time.Sleep(250 * time.Millisecond)
	}
}

// essentials leaves out what the agent adds to a record, and the spans that need the record before theirs.
func essentials(outputs ...*logtest.Output) *logtest.Output {
	all := new(logtest.Output)
	for _, out := range outputs {
		all.Spans = append(all.Spans, out.Items("root", "nested", "step")...)
		for _, r := range out.Records {
			all.Records = append(all.Records, logtest.Record{Time: r.Time, Severity: r.Severity, Body: r.Body})
		}
	}
	return all
}

func TestGatewaysShareAFleetAndOneStops(t *testing.T) {
	for how, stop := range map[string]func(*process.Process){"SIGTERM": (*process.Process).Stop, "SIGKILL": (*process.Process).Kill} {
		t.Run(how, func(t *testing.T) {
			broker, dir := "KAFKA_BROKER="+process.StartKafka(t, 12), t.TempDir()
			fleet, want := newFleet(t, dir)
			gateways := [2]*gateway{startGateway(t, broker), startGateway(t, broker)}
			backends := [2]*logtest.Backend{gateways[0].backend, gateways[1].backend}
			for cluster := range fleetClusters {
				startAgent(t, broker, fmt.Sprintf("LOG_FILES=%s/%d/*/*/*.log", dir, cluster), fmt.Sprint("CLUSTER_NAME=c", cluster), "STATE_DIR="+t.TempDir())
			}

			// The sample's last hundred records are its long stall, which is where the gateway stops.
			process.Await(t, "both gateways to make spans", func() bool {
				write(t, fleet, max(len(fleet[0].left)-5, 100))
				time.Sleep(500 * time.Millisecond)
				return len(backends[0].Output().Spans) > 0 && len(backends[1].Output().Spans) > 0
			})
			write(t, fleet, 50)
			stop(gateways[0].Process)
			write(t, fleet, 0)

			lost, repeated := awaitAll(essentials(want), func() *logtest.Output { return essentials(backends[0].Output(), backends[1].Output()) })
			assert.Empty(t, lost)
			timeouts := &logtest.Output{Spans: slices.Concat(backends[0].Output().Items("timeout"), backends[1].Output().Items("timeout"))}
			lostTimeouts, _ := logtest.Compare(&logtest.Output{Spans: want.Items("timeout")}, timeouts)
			assert.LessOrEqual(t, len(lostTimeouts), 2*fleetSize, "only a time-out line whose block went to the other gateway may lose its span")
			t.Logf("of %d records and %d spans: %d lost, %d repeated, and %d of %d time-out spans missed; the stopped gateway sent %d spans",
				len(want.Records), len(want.Spans), len(lost), repeated, len(lostTimeouts), len(want.Items("timeout")), len(backends[0].Output().Spans))
		})
	}
}
