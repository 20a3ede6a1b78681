package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const (
	// wholeAuditLog is a lab server's, as it was written. The events in testdata/lab lack the members that we pass over.
	wholeAuditLog = "bench/audit.log.gz"
	// auditPeriod is the time that it spans.
	auditPeriod = 688 * time.Second
	// healthyAuditLog is the same for a server under planned work.
	healthyAuditLog, healthyPeriod = "bench/audit-healthy.log.gz", 360 * time.Second
)

func writeAuditLog(b *testing.B, name string, period time.Duration, size float64) corpus {
	b.Helper()
	text := logtest.Read(b, name)
	one := logtest.Decode(text)
	path, copies := writeLong(b, filepath.Join(b.Name(), "audit.log"), text, period, size)
	return corpus{
		path: path, bytes: float64(copies * len(text)),
		records: float64(copies * len(one.Records)), spans: float64(copies * len(one.Spans)),
	}
}

func BenchmarkAuditReceiver(b *testing.B) {
	c := writeAuditLog(b, wholeAuditLog, auditPeriod, corpusSize)
	logsOnly := c
	logsOnly.spans = 0

	var stock, ours []cost
	for range rounds {
		stock = append(stock, collect(b, "stock-audit.yaml", logsOnly))
		ours = append(ours, collect(b, "klogtrace.yaml", c))
	}
	fmt.Println()
	summarise("json_parser, logs only", stock, fmt.Sprintf("%.0f records", c.records))
	summarise("klogtrace, audit", ours, fmt.Sprintf("and %.0f spans; %s times less CPU", c.spans, ratio(stock, ours)))
}

// reading is one program's pass over a corpus.
type reading struct {
	cost
	took   time.Duration
	output string
}

func readWith(b *testing.B, c corpus, program string, args ...string) (r reading) {
	b.Helper()
	start := time.Now()
	p := process.Start(b, nil, program, append(args, c.path)...)
	for ; !p.Exited(); time.Sleep(10 * time.Millisecond) {
		r.peakMiB = max(r.peakMiB, p.PeakMiB())
	}
	r.took = time.Since(start)
	p.Wait()
	r.cpuPer100MB, r.output = p.CPU().Seconds()*100e6/c.bytes, p.Log()
	return r
}

func BenchmarkAuditReport(b *testing.B) {
	const size = 500e6
	b.Run("faults", func(b *testing.B) { reportBesideJq(b, writeAuditLog(b, wholeAuditLog, auditPeriod, size)) })
	b.Run("healthy", func(b *testing.B) { reportBesideJq(b, writeAuditLog(b, healthyAuditLog, healthyPeriod, size)) })
}

func reportBesideJq(b *testing.B, c corpus) {
	b.Helper()
	const runs = 3
	var jq, ours []cost
	var jqTook, ourTook time.Duration
	for range runs {
		filtered := readWith(b, c, "jq", "-c", "select(.responseStatus.code >= 429)")
		jq, jqTook = append(jq, filtered.cost), jqTook+filtered.took

		reported := readWith(b, c, process.Built(b, "bin/klogtrace"), "report")
		require.Contains(b, strings.ReplaceAll(reported.output, ",", ""), fmt.Sprintf("\n%.0f records", c.records))
		ours, ourTook = append(ours, reported.cost), ourTook+reported.took
	}
	fmt.Println()
	summarise("jq", jq, fmt.Sprintf("%.1f s", jqTook.Seconds()/runs))
	summarise("report, audit", ours, fmt.Sprintf("%.1f s; %s times less CPU", ourTook.Seconds()/runs, ratio(jq, ours)))
}
