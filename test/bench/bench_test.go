// Package bench measures the built programs. "make bench" runs it; docs/performance.md has the method.
package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const (
	corpusSize = 200e6
	rounds     = 5
)

// corpus is a file that repeats one text.
type corpus struct {
	path           string
	bytes          float64
	records, spans float64
}

func writeCorpus(b *testing.B, text string, size float64) corpus {
	b.Helper()
	copies := int(size)/len(text) + 1
	one := logtest.Decode(text)
	c := corpus{
		path: filepath.Join(b.TempDir(), "corpus.log"), bytes: float64(copies * len(text)),
		records: float64(copies * len(one.Records)), spans: float64(copies * len(one.Spans)),
	}
	file, err := os.Create(c.path)
	require.NoError(b, err)
	for range copies {
		_, err := file.WriteString(text)
		require.NoError(b, err)
	}
	require.NoError(b, file.Close())
	return c
}

type cost struct {
	cpuPer100MB, peakMiB float64
}

func startCollector(b *testing.B, config, in string, more ...string) (p *process.Process, metrics func() string) {
	b.Helper()
	port := process.FreePort(b)
	config, err := filepath.Abs(config)
	require.NoError(b, err)
	configs := append([]string{config}, more...)
	p = process.Collector(b, []string{"IN=" + in, "METRICS_PORT=" + port}, configs...)
	return p, func() string { return process.Get(b, "http://127.0.0.1:"+port+"/metrics") }
}

// collect runs the distro until it has taken exactly the corpus's records and spans. Its cost includes its start.
func collect(b *testing.B, config string, c corpus) cost {
	b.Helper()
	p, metrics := startCollector(b, config, c.path)
	return awaitCounts(b, p, metrics, "otelcol_receiver_accepted", c)
}

// awaitCounts stops the distro once the metrics that begin with counter have the corpus's records and spans.
func awaitCounts(b *testing.B, p *process.Process, metrics func() string, counter string, c corpus) cost {
	b.Helper()
	var records, spans float64
	process.Await(b, "every record", func() bool {
		time.Sleep(time.Second) // each scrape costs the collector something
		require.False(b, p.Exited())
		text := metrics()
		records, spans = process.Metric(text, counter+"_log_records"), process.Metric(text, counter+"_spans")
		return records >= c.records && spans >= c.spans
	})
	require.Equal(b, []float64{c.records, c.spans}, []float64{records, spans})
	peak := p.PeakMiB()
	p.Stop()
	return cost{p.CPU().Seconds() * 100e6 / c.bytes, peak}
}

// summarise prints the median CPU and the highest peak.
func summarise(name string, runs []cost, note string) {
	var cpu, peak []float64
	for _, run := range runs {
		cpu, peak = append(cpu, run.cpuPer100MB), append(peak, run.peakMiB)
	}
	fmt.Printf("%-24s %6.2f CPU-s per 100 MB (%.2f to %.2f)  %4.0f MiB peak  %s\n", name, median(cpu), slices.Min(cpu), slices.Max(cpu), slices.Max(peak), note)
}

// ratio divides each run by the one of the same round, so that a machine whose speed drifts changes little.
func ratio(runs, by []cost) string {
	var ratios []float64
	for i := range runs {
		ratios = append(ratios, runs[i].cpuPer100MB/by[i].cpuPer100MB)
	}
	return spread(ratios)
}

func spread(values []float64) string {
	return fmt.Sprintf("%.2f (%.2f to %.2f)", median(values), slices.Min(values), slices.Max(values))
}

func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func BenchmarkAgainstStock(b *testing.B) {
	corpora := logtest.Corpora(b)
	plain := writeCorpus(b, corpora["plain"], corpusSize)
	logsOnly, tracesOnly := plain, plain
	logsOnly.spans, tracesOnly.records = 0, 0

	type variant struct {
		name, config string
		input        corpus
		runs         []cost
	}
	stock, ours := &variant{config: "stock.yaml", input: logsOnly}, &variant{config: "klogtrace.yaml", input: plain}
	others := []*variant{
		{name: "logs only", config: withoutPipeline(b, "traces"), input: logsOnly},
		{name: "spans only", config: withoutPipeline(b, "logs"), input: tracesOnly},
	}
	for _, form := range []string{"cri", "json", "flattened", "v3", "blocks"} {
		others = append(others, &variant{name: form, config: ours.config, input: writeCorpus(b, corpora[form], corpusSize)})
	}
	for range rounds {
		for _, v := range append([]*variant{stock, ours}, others...) {
			v.runs = append(v.runs, collect(b, v.config, v.input))
		}
	}

	fmt.Println()
	summarise("stock, logs only", stock.runs, fmt.Sprintf("%.0f records", plain.records))
	summarise("klogtrace, plain", ours.runs, fmt.Sprintf("and %.0f spans; %s times less CPU", plain.spans, ratio(stock.runs, ours.runs)))
	for _, v := range others {
		summarise("klogtrace, "+v.name, v.runs, ratio(v.runs, ours.runs)+" of plain")
	}
}

// withoutPipeline writes our configuration less one signal, and returns its path.
func withoutPipeline(b *testing.B, signal string) string {
	b.Helper()
	full, err := os.ReadFile("klogtrace.yaml")
	require.NoError(b, err)
	return logtest.WriteFile(b, "config.yaml", strings.Replace(string(full), "    "+signal+": {", "    # {", 1))
}

func BenchmarkTwoGigabytes(b *testing.B) {
	fmt.Println()
	for _, form := range []string{"plain", "flattened"} {
		for _, size := range []float64{corpusSize, 10 * corpusSize} {
			c := writeCorpus(b, logtest.Corpora(b)[form], size)
			summarise(fmt.Sprintf("%s, %.0f MB", form, size/1e6), []cost{collect(b, "klogtrace.yaml", c)}, "")
			require.NoError(b, os.Remove(c.path))
		}
	}
}

func BenchmarkIdle(b *testing.B) {
	const window = 20 * time.Second
	in := logtest.WriteFile(b, "quiet.log", logtest.PlainCorpus(b))
	storage := "yaml:{extensions: {file_storage: {directory: " + b.TempDir() + "}}, receivers: {kube_apiserver_log: {storage: file_storage}}, service: {extensions: [file_storage]}}"
	p, _ := startCollector(b, "klogtrace.yaml", in, storage)
	p.AwaitLog("Caught up")
	before := p.CPU()
	time.Sleep(window)
	fmt.Printf("\nidle, with checkpoints: %.2f%% of a core\n", 100*(p.CPU()-before).Seconds()/window.Seconds())
}
