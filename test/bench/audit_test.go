package bench

import (
	"fmt"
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
)

func writeAuditLog(b *testing.B, size float64) corpus {
	b.Helper()
	text := logtest.Read(b, wholeAuditLog)
	one := logtest.Decode(text)
	path, copies := writeLong(b, "audit.log", text, auditPeriod, size)
	return corpus{
		path: path, bytes: float64(copies * len(text)),
		records: float64(copies * len(one.Records)), spans: float64(copies * len(one.Spans)),
	}
}

func BenchmarkAuditReceiver(b *testing.B) {
	c := writeAuditLog(b, corpusSize)
	logsOnly := c
	logsOnly.spans = 0

	var stock, ours []cost
	for range rounds {
		stock = append(stock, collect(b, "stock-audit.yaml", logsOnly))
		ours = append(ours, collect(b, "klogtrace.yaml", c))
	}
	fmt.Println()
	baseline := summarise("json_parser, logs only", stock, func(float64) string { return fmt.Sprintf("%.0f records", c.records) })
	summarise("klogtrace, audit", ours, func(median float64) string {
		return fmt.Sprintf("and %.0f spans; %.1f times less CPU", c.spans, baseline/median)
	})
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
	const size, runs = 500e6, 3
	c := writeAuditLog(b, size)

	var jq, ours []cost
	var jqTook, ourTook time.Duration
	for range runs {
		filtered := readWith(b, c, "jq", "-c", "select(.responseStatus.code >= 429)")
		require.Contains(b, filtered.output, `"code":429`)
		jq, jqTook = append(jq, filtered.cost), jqTook+filtered.took

		reported := readWith(b, c, process.Built(b, "bin/klogtrace"), "report")
		require.Contains(b, strings.ReplaceAll(reported.output, ",", ""), fmt.Sprintf("\n%.0f records", c.records))
		ours, ourTook = append(ours, reported.cost), ourTook+reported.took
	}
	fmt.Println()
	baseline := summarise("jq", jq, func(float64) string { return fmt.Sprintf("%.1f s", jqTook.Seconds()/runs) })
	summarise("report, audit", ours, func(median float64) string {
		return fmt.Sprintf("%.1f s; %.1f times less CPU", ourTook.Seconds()/runs, baseline/median)
	})
}
