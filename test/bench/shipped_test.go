package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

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

func catchUp(b *testing.B, dir string) {
	b.Helper()
	port := process.FreePort(b)
	env := []string{
		"JAEGER_URL=" + startWire(b).URL, "STATE_DIR=" + b.TempDir(), "NODE_NAME=cp-1", "LISTEN_HOST=127.0.0.1", "GOMEMLIMIT=160MiB",
		"METRICS_PORT=" + port, "OWN_METRICS_PORT=" + process.FreePort(b), "HEALTH_PORT=" + process.FreePort(b),
	}
	files := fmt.Sprintf("yaml:receivers::kube_apiserver_log: {start_at: beginning, year: 2026, include: [%q]}", filepath.Join(dir, "*.log"))
	p := process.Collector(b, env, process.Built(b, "config/jaeger.yaml"), files)
	p.AwaitLog("Caught up")
	time.Sleep(30 * time.Second) // longer than kube_stall waits
	found := process.Metric(process.Get(b, "http://127.0.0.1:"+port+"/metrics"), "kube_incidents")
	peak := p.PeakMiB()
	p.Stop()

	report := process.Run(b, dir, nil, process.Built(b, "bin/klogtrace"), "report", "--year=2026", "--format=json", ".")
	fmt.Printf("\n%.0f CPU-s  %.0f MiB peak  %d warnings  %.0f incidents, where report has %d\n",
		p.CPU().Seconds(), peak, strings.Count(p.Log(), "\twarn\t"), found, gjson.Get(report, "incidents.#").Int())
}
