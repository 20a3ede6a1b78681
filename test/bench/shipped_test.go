package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// BenchmarkShippedOnABacklog runs config/jaeger.yaml on logs that were written while it was away, and report on the same.
func BenchmarkShippedOnABacklog(b *testing.B) {
	const size = 500e6
	b.Run("audit", func(b *testing.B) {
		catchUp(b, filepath.Dir(writeAuditLog(b, wholeAuditLog, auditPeriod, size).path))
	})
	b.Run("node", func(b *testing.B) {
		catchUp(b, filepath.Join(writeLab("cp-1/*.gz")(b, "node", size), "cp-1"))
	})
	b.Run("rotated", func(b *testing.B) {
		dir := filepath.Join(writeLab("cp-1/*.gz")(b, "rotated", size), "cp-1")
		rotate(b, filepath.Join(dir, "audit.log"))
		catchUp(b, dir)
	})
}

// rotate cuts an audit log into files of 100 MB, as the server does by default.
func rotate(b *testing.B, path string) {
	b.Helper()
	dir := filepath.Dir(path)
	process.Run(b, dir, nil, "split", "--line-bytes=100MB", "--numeric-suffixes", "--additional-suffix=-00-00.000.log", path, "audit-2026-01-01T")
	pieces, err := filepath.Glob(filepath.Join(dir, "audit-*"))
	require.NoError(b, err)
	require.NoError(b, os.Rename(pieces[len(pieces)-1], path))
}

// shippedNode has the memory limit that the docs advise, and reads only the given files.
func shippedNode(b *testing.B, config, files string, env ...string) *process.Node {
	b.Helper()
	node := process.NewNode(b, config, files, append(env, "GOMEMLIMIT=160MiB")...)
	node.Configs = append(node.Configs, fmt.Sprintf("yaml:receivers::kube_apiserver_log::include: [%q]", files))
	return node
}

func catchUp(b *testing.B, dir string) {
	b.Helper()
	node := shippedNode(b, "jaeger.yaml", filepath.Join(dir, "*.log"), "JAEGER_URL="+startWire(b).URL, "NODE_NAME=cp-1")
	node.Configs = append(node.Configs, "yaml:receivers::kube_apiserver_log::year: 2026")
	p := node.Start(b)
	p.AwaitLog("Caught up")
	time.Sleep(50 * time.Second) // longer than kube_stall waits
	found := process.Metric(process.Get(b, node.StallMetrics), "kube_incidents")
	peak := p.PeakMiB()
	p.Stop()

	report := process.Run(b, dir, nil, process.Built(b, "bin/klogtrace"), "report", "--year=2026", "--format=json", ".")
	fmt.Printf("\n%.0f CPU-s  %.0f MiB peak  %d warnings  %.0f incidents, where report has %d\n",
		p.CPU().Seconds(), peak, strings.Count(p.Log(), "\twarn\t"), found, gjson.Get(report, "incidents.#").Int())
}

// BenchmarkLogCompression runs config/tempo-loki.yaml on the samples, with each value of LOG_COMPRESSION in turn.
func BenchmarkLogCompression(b *testing.B) {
	plain := writeCorpus(b, logtest.PlainCorpus(b), corpusSize)
	const byDefault = "gzip"
	compressions := []string{byDefault, "zstd", "none"}
	runs, sent := map[string][]cost{}, map[string]float64{}
	for range rounds {
		for _, compression := range compressions {
			loki := startWire(b)
			runs[compression] = append(runs[compression], sendToLoki(b, plain, loki.URL, compression))
			sent[compression] = 100 * float64(loki.bytes.Load()) / plain.bytes
		}
	}

	fmt.Println()
	for _, compression := range compressions {
		share := ratio(runs[compression], runs[byDefault])
		summarise(compression, runs[compression], fmt.Sprintf("%.0f MB to Loki; %s of %s", sent[compression], share, byDefault))
	}
}

func sendToLoki(b *testing.B, c corpus, url, compression string) cost {
	b.Helper()
	node := shippedNode(b, "tempo-loki.yaml", c.path, "LOG_COMPRESSION="+compression, "LOKI_URL="+url, "TEMPO_URL="+startWire(b).URL)
	// What kube_stall finds would add to the counts.
	const discardFindings = "yaml:{exporters: {nop: }, service: {pipelines: {traces/stalls: {exporters: [nop]}, logs/stalls: {exporters: [nop]}}}}"
	node.Configs = append(node.Configs, discardFindings)
	metrics := func() string { return process.Get(b, node.OwnMetrics) }
	return awaitCounts(b, node.Start(b), metrics, "otelcol_exporter_sent", c)
}

// BenchmarkShippedOnAHealthyCluster runs config/tempo-loki.yaml on the renewals of 5,000 nodes, beside stock components with the same exporter.
func BenchmarkShippedOnAHealthyCluster(b *testing.B) {
	c := corpus{path: writeRenewals(healthyRenewal)(b, "healthy", corpusSize), bytes: corpusSize}
	text, err := os.ReadFile(c.path)
	require.NoError(b, err)
	c.records = float64(bytes.Count(text, []byte("\n")))

	var stock, ours []cost
	var stockSent string
	var backend *wire
	for range rounds {
		var took cost
		took, stockSent = export(b, "stock-audit.yaml", c, "compression_params: {level: 1}, "+noQueue)
		stock, backend = append(stock, took), startWire(b)
		node := shippedNode(b, "tempo-loki.yaml", c.path, "LOKI_URL="+backend.URL, "TEMPO_URL="+backend.URL)
		p := node.Start(b)
		p.AwaitLog("Caught up")
		process.Await(b, "the analysis to have every renewal", func() bool {
			time.Sleep(time.Second)
			return process.Metric(process.Get(b, node.OwnMetrics), "otelcol_receiver_accepted_log_records") >= c.records
		})
		time.Sleep(2 * time.Second) // for kube_stall's last ticks
		peak := p.PeakMiB()
		p.Stop()
		ours = append(ours, cost{p.CPU().Seconds() * 100e6 / c.bytes, peak})
	}
	fmt.Println()
	summarise("json_parser, gzip", stock, stockSent)
	summarise("as shipped", ours, fmt.Sprintf("%.3f MB; %s times less CPU", 100*float64(backend.bytes.Load())/c.bytes, ratio(stock, ours)))
}
