package bench

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const (
	// recordsPerServer is taken from the end of the sample, which is its long stall.
	recordsPerServer = 100
	// steadyRate is the records a second of 3,000 servers that are as busy as the busiest sample.
	steadyRate = 2600
	partitions = 64
	stallScope = "kubestallconnector"
	// gatewayRounds is fewer than rounds, since each takes a minute and a half.
	gatewayRounds = 3
)

// fleet is one case of the benchmark.
type fleet struct {
	name, config        string
	servers, perMessage int
	keyedByServer       bool
	// pace is the time between messages. If it is zero, all are in the topic before the gateway starts.
	pace time.Duration
}

// message is what an agent sends for one of a cluster's three servers.
func (f fleet) message(b *testing.B, server int, records []string) *kgo.Record {
	b.Helper()
	key := fmt.Sprint("node", server)
	logs := (&logtest.Shipper{Host: key}).Ship(records...)
	if !f.keyedByServer {
		key = fmt.Sprint("cluster", server/3)
		group := logs.ResourceLogs().At(0)
		group.Resource().Attributes().MoveTo(group.ScopeLogs().At(0).Scope().Attributes())
		group.Resource().Attributes().PutStr("k8s.cluster.name", key)
	}
	value, err := new(plog.ProtoMarshaler).MarshalLogs(logs)
	require.NoError(b, err)
	return &kgo.Record{Key: []byte(key), Value: value}
}

// ship has every server send the records, the servers taking turns.
func (f fleet) ship(b *testing.B, broker string, records []string) {
	b.Helper()
	options := []kgo.Opt{kgo.SeedBrokers(broker), kgo.DefaultProduceTopic(process.KafkaTopic), kgo.ProducerBatchCompression(kgo.ZstdCompression())}
	if f.pace > 0 {
		options = append(options, kgo.ProducerLinger(0)) // separate agents cannot share a batch
	}
	client, err := kgo.NewClient(options...)
	require.NoError(b, err)
	defer client.Close()
	due := time.Now()
	for some := range slices.Chunk(records, f.perMessage) {
		for server := range f.servers {
			due = due.Add(f.pace)
			time.Sleep(time.Until(due))
			client.Produce(b.Context(), f.message(b, server, some), func(_ *kgo.Record, err error) { assert.NoError(b, err) })
		}
	}
	require.NoError(b, client.Flush(b.Context()))
}

func stallRecords(b *testing.B) []string {
	b.Helper()
	records := logtest.WholeRecords(logtest.Unflatten(logtest.Read(b, logtest.StallSample)))
	return records[len(records)-recordsPerServer:]
}

// BenchmarkGatewayAgainstUnbatched runs config/kafka-gateway.yaml on a stall in every server of 1,000 clusters at once, one record a message.
func BenchmarkGatewayAgainstUnbatched(b *testing.B) {
	records := stallRecords(b)
	shipped := process.Built(b, "config/kafka-gateway.yaml")
	// The baseline runs between the others, and on a tenth of the fleet, since each message costs it the same.
	const baseline = 1
	fleets := []fleet{
		{name: "no_kube_stall", config: withoutKubeStall(b, shipped), servers: 3000, perMessage: 1},
		baseline: {name: "unbatched", config: process.Built(b, "test/bench/gateway-unbatched.yaml"), servers: 300, perMessage: 1, keyedByServer: true},
		{name: "shipped", config: shipped, servers: 3000, perMessage: 1},
	}
	runs := make([][]throughput, len(fleets))
	for range gatewayRounds {
		for i, f := range fleets {
			runs[i] = append(runs[i], f.run(b, records))
		}
	}

	fmt.Println()
	for i, f := range fleets {
		var perCPU, perSecond, peaks, ratios []float64
		for round, run := range runs[i] {
			perCPU, perSecond, peaks = append(perCPU, run.perCPUSecond), append(perSecond, run.perSecond), append(peaks, run.peakMiB)
			ratios = append(ratios, run.perCPUSecond/runs[baseline][round].perCPUSecond)
		}
		fmt.Printf("%-14s %6.0f records a CPU-second  %6.0f a second  %5.0f MiB peak  %s times the baseline\n",
			f.name, median(perCPU), median(perSecond), slices.Max(peaks), spread(ratios))
	}
}

// BenchmarkGateway runs the same stall with larger messages, and as a steady flow.
func BenchmarkGateway(b *testing.B) {
	records := stallRecords(b)
	shipped := process.Built(b, "config/kafka-gateway.yaml")
	for _, f := range []fleet{
		{name: "records=10", config: shipped, servers: 3000, perMessage: 10},
		{name: "records=100", config: shipped, servers: 3000, perMessage: 100},
		{name: "steady", config: shipped, servers: 3000, perMessage: 1, pace: time.Second / steadyRate},
	} {
		b.Run(f.name, func(b *testing.B) {
			run := f.run(b, records)
			b.ReportMetric(run.perCPUSecond, "records/CPU-s")
			b.ReportMetric(run.perSecond, "records/s")
			b.ReportMetric(run.peakMiB, "peak-MiB")
		})
	}
}

// withoutKubeStall writes the configuration less that connector's pipelines, and returns its path.
func withoutKubeStall(b *testing.B, config string) string {
	b.Helper()
	full, err := os.ReadFile(config)
	require.NoError(b, err)
	return logtest.WriteFile(b, "gateway.yaml", regexp.MustCompile(`(?m)^.*/(stalls|analysis|kafka-analysis): \{receivers.*\n`).ReplaceAllString(string(full), ""))
}

// throughput counts records.
type throughput struct {
	perCPUSecond, perSecond, peakMiB float64
}

// run requires that exactly the fleet's records and spans come out, beside what kube_stall adds.
func (f fleet) run(b *testing.B, records []string) throughput {
	b.Helper()
	one := logtest.Decode(strings.Join(records, "\n"))
	wantRecords, wantSpans := f.servers*len(one.Records), f.servers*len(one.Spans)
	broker := process.StartKafka(b, partitions)
	if f.pace == 0 {
		f.ship(b, broker, records)
	}

	backend, port := startCounter(b), process.FreePort(b)
	env := []string{
		"KAFKA_BROKER=" + broker, "TEMPO_URL=" + backend.URL, "LOKI_URL=" + backend.URL,
		"LISTEN_HOST=127.0.0.1", "OWN_METRICS_PORT=" + port, "METRICS_PORT=" + process.FreePort(b),
	}
	start := time.Now()
	p := process.Collector(b, env, f.config, process.OlderKafkaReceivers)
	if f.pace > 0 {
		f.ship(b, broker, records)
	}
	for seen := int64(0); seen < int64(wantRecords); seen = backend.records.Load() {
		process.Await(b, "more records", func() bool { return backend.records.Load() > seen })
	}
	cpu, took, peak := p.CPU(), time.Since(start), p.PeakMiB()
	p.Stop()
	require.Equal(b, []int64{int64(wantRecords), int64(wantSpans)}, []int64{backend.records.Load(), backend.spans.Load()})
	return throughput{float64(wantRecords) / cpu.Seconds(), float64(wantRecords) / took.Seconds(), peak}
}

// counter is a back end that counts the records and spans of logs, and leaves out kube_stall's.
type counter struct {
	*logtest.Backend
	records, spans atomic.Int64
}

func startCounter(b *testing.B) *counter {
	b.Helper()
	c := new(counter)
	c.Backend = logtest.NewBackend(b, func(_ http.ResponseWriter, r *http.Request) bool {
		body, err := io.ReadAll(r.Body)
		if strings.HasSuffix(r.URL.Path, "/v1/logs") {
			assert.NoError(b, errors.Join(err, c.countRecords(body)))
		} else {
			assert.NoError(b, errors.Join(err, c.countSpans(body)))
		}
		return true
	})
	return c
}

func (c *counter) countRecords(body []byte) error {
	logs, err := new(plog.ProtoUnmarshaler).UnmarshalLogs(body)
	for _, group := range logs.ResourceLogs().All() {
		for _, scope := range group.ScopeLogs().All() {
			if !strings.HasSuffix(scope.Scope().Name(), stallScope) {
				c.records.Add(int64(scope.LogRecords().Len()))
			}
		}
	}
	return err
}

func (c *counter) countSpans(body []byte) error {
	traces, err := new(ptrace.ProtoUnmarshaler).UnmarshalTraces(body)
	for _, group := range traces.ResourceSpans().All() {
		for _, scope := range group.ScopeSpans().All() {
			if !strings.HasSuffix(scope.Scope().Name(), stallScope) {
				c.spans.Add(int64(scope.Spans().Len()))
			}
		}
	}
	return err
}
