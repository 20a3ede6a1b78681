package bench

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	noQueue   = "sending_queue: {enabled: false}"
	diskQueue = "sending_queue: {storage: file_storage, block_on_overflow: true, queue_size: 200, num_consumers: 4}"
)

// wire is a back end that only counts what it is sent.
type wire struct {
	*httptest.Server
	requests, bytes atomic.Int64
}

func startWire(b *testing.B) *wire {
	b.Helper()
	w := new(wire)
	w.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		n, err := io.Copy(io.Discard, r.Body)
		assert.NoError(b, err)
		w.requests.Add(1)
		w.bytes.Add(n)
	}))
	b.Cleanup(w.Close)
	return w
}

// export is collect with otlp_http in place of nop. It also says what went over the wire.
func export(b *testing.B, config string, c corpus, settings string) (took cost, sent string) {
	b.Helper()
	backend := startWire(b)
	overrides := []string{
		fmt.Sprintf("yaml:exporters::otlp_http: {endpoint: %q, %s}", backend.URL, settings),
		fmt.Sprintf("yaml:{extensions: {file_storage: {directory: %q}}, service: {extensions: [file_storage]}}", b.TempDir()),
		"yaml:service::pipelines::logs::exporters: [otlp_http]",
	}
	if c.spans > 0 {
		overrides = append(overrides, "yaml:service::pipelines::traces::exporters: [otlp_http]")
	}
	p, metrics := startCollector(b, config, c.path, overrides...)
	took = awaitCounts(b, p, metrics, "otelcol_exporter_sent", c)
	share := 100e6 / c.bytes
	return took, fmt.Sprintf("%.0f MB in %.0f requests", share*float64(backend.bytes.Load())/1e6, share*float64(backend.requests.Load()))
}

func BenchmarkExporter(b *testing.B) {
	plain := writeCorpus(b, logtest.PlainCorpus(b), corpusSize)
	logsOnly := plain
	logsOnly.spans = 0

	var stock, ours [rounds]cost
	var stockSent, oursSent string
	for i := range rounds {
		stock[i], stockSent = export(b, "stock.yaml", logsOnly, "compression: zstd, "+noQueue)
		ours[i], oursSent = export(b, "klogtrace.yaml", plain, "compression: zstd, "+noQueue)
	}
	fmt.Println()
	summarise("stock, zstd", stock[:], stockSent)
	summarise("klogtrace, zstd", ours[:], fmt.Sprintf("%s; %s times less CPU", oursSent, ratio(stock[:], ours[:])))

	for _, variant := range []struct{ name, settings string }{
		{"uncompressed", "compression: none, " + noQueue},
		{"gzip 1", "compression_params: {level: 1}, " + noQueue},
		{"gzip", noQueue},
		{"zstd, disk", "compression: zstd, " + diskQueue},
	} {
		took, sent := export(b, "klogtrace.yaml", plain, variant.settings)
		summarise("klogtrace, "+variant.name, []cost{took}, sent)
	}
}
