package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// withoutStalls leaves only what comes of the messages themselves.
const withoutStalls = `yaml:{service: {pipelines: {traces/stalls: {exporters: [nop]}, logs/stalls: {exporters: [nop]}}}, exporters: {nop: }}`

// produce puts a host's requests on one partition.
func produce(t *testing.T, broker string, partition int32, requests ...plog.Logs) {
	t.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.DefaultProduceTopic(process.KafkaTopic),
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchMaxBytes(10<<20))
	require.NoError(t, err)
	defer client.Close()
	var messages []*kgo.Record
	for _, request := range requests {
		value, err := new(plog.ProtoMarshaler).MarshalLogs(request)
		require.NoError(t, err)
		messages = append(messages, &kgo.Record{Partition: partition, Value: value})
	}
	require.NoError(t, client.ProduceSync(t.Context(), messages...).FirstErr())
}

// Each partition backs off by itself, so a refused message comes again beside other ones.
func TestGatewayRepeatsNothingForABackEndThatRefuses(t *testing.T) {
	const partitions = 8
	records := logtest.WholeRecords(logtest.Unflatten(logtest.Read(t, logtest.StallSample)))
	log := strings.Join(records[len(records)-30:], "\n")
	broker, want := process.StartKafka(t, partitions), new(logtest.Output)
	for partition := range int32(partitions) {
		server := logtest.Shipper{Host: fmt.Sprint("node", partition)}
		var requests []plog.Logs
		for _, line := range logtest.Lines(log) {
			requests = append(requests, server.Ship(line))
		}
		produce(t, broker, partition, requests...)
		decoded := logtest.Decode(log)
		want.Spans, want.Records = append(want.Spans, decoded.Spans...), append(want.Records, decoded.Records...)
	}

	var requests atomic.Int64
	backend := logtest.NewBackend(t, func(w http.ResponseWriter, _ *http.Request) bool {
		refuses := requests.Add(1)%3 == 0
		if refuses {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		return refuses
	})
	g := startGatewayFor(t, backend, "KAFKA_BROKER="+broker, withoutStalls,
		"yaml:receivers::kafka::error_backoff: {initial_interval: 10ms, max_interval: 50ms, randomization_factor: 0.9}",
		"yaml:connectors::klog: {force_flush_period: 1m}")
	awaitAll(want, backend.Output)
	g.Stop()

	lost, repeated := logtest.Compare(want, backend.Output())
	assert.Empty(t, lost)
	assert.Zero(t, repeated)
	assert.Greater(t, requests.Load(), int64(30), "so at least ten were refused")
}

func TestGatewayCutsOutputThatIsTooLargeForOneRequest(t *testing.T) {
	const maxRequest = 3_000_000
	log := logtest.Print(logtest.Crowd(9000, 0, time.Second)...)
	broker := process.StartKafka(t, 1)
	produce(t, broker, 0, (&logtest.Shipper{Host: "node1"}).Ship(logtest.WholeRecords(log)...))

	var spanBytes atomic.Int64
	backend := logtest.NewBackend(t, func(_ http.ResponseWriter, r *http.Request) bool {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		assert.LessOrEqual(t, len(body), maxRequest)
		if strings.HasSuffix(r.URL.Path, "/v1/traces") {
			spanBytes.Add(int64(len(body)))
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		return false
	})
	startGatewayFor(t, backend, "KAFKA_BROKER="+broker, withoutStalls)
	lost, _ := awaitAll(&logtest.Decode(log).Output, backend.Output)
	assert.Empty(t, lost)
	assert.Greater(t, spanBytes.Load(), int64(maxRequest))
}
