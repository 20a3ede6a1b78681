package bench

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const (
	fleetServers = 3000
	// recordsPerServer is taken from the end of the sample, which is its long stall.
	recordsPerServer = 100
)

// fillTopic has every server ship the records, the servers taking turns.
func fillTopic(b *testing.B, broker string, records []string, perMessage int) {
	b.Helper()
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.DefaultProduceTopic(process.KafkaTopic), kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	require.NoError(b, err)
	defer client.Close()
	for some := range slices.Chunk(records, perMessage) {
		messages := make([]*kgo.Record, fleetServers)
		for i := range messages {
			server := logtest.Shipper{Host: fmt.Sprint("node", i)}
			value, err := new(plog.ProtoMarshaler).MarshalLogs(server.Ship(some...))
			require.NoError(b, err)
			messages[i] = &kgo.Record{Key: []byte(server.Host), Value: value}
		}
		require.NoError(b, client.ProduceSync(b.Context(), messages...).FirstErr())
	}
}

// BenchmarkGateway runs config/kafka-gateway.yaml on a stall in every server of 1,000 clusters at once.
func BenchmarkGateway(b *testing.B) {
	records := logtest.WholeRecords(logtest.Unflatten(logtest.Read(b, logtest.StallSample)))
	records = records[len(records)-recordsPerServer:]
	one := logtest.Decode(strings.Join(records, "\n"))
	wantRecords, wantSpans := float64(fleetServers*len(one.Records)), float64(fleetServers*len(one.Spans))

	fmt.Println()
	for _, perMessage := range []int{1, 10, 100} {
		broker := process.StartKafka(b)
		fillTopic(b, broker, records, perMessage)

		discard := logtest.NewBackend(b, func(http.ResponseWriter, *http.Request) bool { return true })
		port := process.FreePort(b)
		p := process.Collector(b, []string{
			"KAFKA_BROKER=" + broker, "TEMPO_URL=" + discard.URL, "LOKI_URL=" + discard.URL,
			"LISTEN_HOST=127.0.0.1", "OWN_METRICS_PORT=" + port, "METRICS_PORT=" + process.FreePort(b),
		},
			process.Built(b, "config/kafka-gateway.yaml"), "yaml:receivers"+process.OlderKafkaProtocol)
		var sent, spans float64
		for sent < wantRecords {
			before := sent
			process.Await(b, "more records", func() bool {
				time.Sleep(time.Second)
				text := process.Get(b, "http://127.0.0.1:"+port+"/metrics")
				sent, spans = process.Metric(text, "otelcol_exporter_sent_log_records"), process.Metric(text, "otelcol_exporter_sent_spans")
				return sent > before
			})
		}
		require.Equal(b, []float64{wantRecords, wantSpans}, []float64{sent, spans})
		fmt.Printf("gateway, %3d records a message: %5.0f records a CPU-second  %4.0f MiB peak  (%.0f records, %.0f spans)\n",
			perMessage, sent/p.CPU().Seconds(), p.PeakMiB(), sent, spans)
		p.Stop()
	}
}
