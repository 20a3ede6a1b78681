package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// memoryLimits returns GOMEMLIMIT, the memory limiter's limit and the container's, in MiB.
func memoryLimits(t *testing.T, chart rendered) [3]int {
	t.Helper()
	number := func(text, unit string) int {
		n, err := strconv.Atoi(strings.TrimSuffix(text, unit))
		require.NoError(t, err)
		return n
	}
	overlay := yamlDocuments(t, chart.objects["ConfigMap"].Get(`data.chart\.yaml`).Str)[0]
	return [3]int{
		number(chart.container().Get(`env.#(name=="GOMEMLIMIT").value`).Str, "MiB"),
		int(overlay.Get("processors.memory_limiter.limit_mib").Int()),
		number(chart.container().Get("resources.limits.memory").Str, "Mi"),
	}
}

func TestChartDerivesTheMemoryLimitsInTheDocs(t *testing.T) {
	rows := regexp.MustCompile("(?m)^\\| `({.+})` \\| (\\d+ \\| \\d+ \\| \\d+) \\|$").FindAllStringSubmatch(repositoryText(t, "docs/kubernetes.md"), -1)
	require.Len(t, rows, 4)
	for _, row := range rows {
		limits := memoryLimits(t, renderChart(t, row[1]))
		assert.Equal(t, row[2], fmt.Sprintf("%d | %d | %d", limits[0], limits[1], limits[2]), row[1])
	}
}

func TestChartSetsTheQueuesThatItCounts(t *testing.T) {
	for values, want := range map[string]string{
		"{queue: {enabled: true, size: 7, consumers: 3}}": `{"size": 7, "consumers": 3}`,
		"{queue: {enabled: null, size: 7}}":               `{"size": 0, "consumers": 4}`, // as --reuse-values leaves those of 0.1
	} {
		overlay := yamlDocuments(t, renderChart(t, values).objects["ConfigMap"].Get(`data.chart\.yaml`).Str)[0]
		assert.JSONEq(t, want, overlay.Get("receivers.kube_apiserver_log.queue").Raw)
	}
}

func TestChartGivesTheAnalysisHalfOfTheBaseHeap(t *testing.T) {
	for values, want := range map[string]int64{"{baseHeapMiB: 120}": 60, "{baseHeapMiB: 301}": 150, "{baseHeapMiB: 5000}": 2000} {
		overlay := yamlDocuments(t, renderChart(t, values).objects["ConfigMap"].Get(`data.chart\.yaml`).Str)[0]
		assert.Equal(t, want, overlay.Get("connectors.kube_stall.max_held_mib").Int(), values)
	}
}

// Audit events make the largest batches that were found.
func TestChartMemoryLimitHoldsInAnOutage(t *testing.T) {
	const queueSize = 200
	backend, down := flakyBackend(t)
	down.Store(true)
	k, layout := newKubelet(t), nodeLayouts["kubeadm"]
	layout.fill(t, k.host, "")
	writeUnder(t, k.host, layout.audit, strings.Repeat(logtest.Read(t, "lab/v1.33-default/logs/cp-1/audit.log.gz"), 14))
	chart := renderChart(t, fromTheBeginning, urlsOf(backend.URL), "{backend: tempo-loki, auditEvents: all, queue: {enabled: true}}")
	collector := k.run(t, chart)

	// Reading stops at the first full queue.
	full := regexp.MustCompile(`(?m)^otelcol_kube_apiserver_log_queue_fill\{.*\} 100$`)
	process.Await(t, "a full queue", func() bool { return full.MatchString(process.Get(t, k.ports.OwnMetrics)) })
	whenFull := collector.PeakMiB()

	queues, err := filepath.Glob(filepath.Join(k.host, "/var/lib/klogtrace/receiver_kube_apiserver_log__*"))
	require.NoError(t, err)
	require.Len(t, queues, 2)
	for _, queue := range queues {
		info, err := os.Stat(queue)
		require.NoError(t, err)
		written := info.Sys().(*syscall.Stat_t).Blocks * 512 // the file is sparse
		t.Logf("%s has %d MiB", info.Name(), written>>20)
		assert.LessOrEqual(t, written, int64(queueSize<<20), "the formula allows a queued batch 1 MiB")
	}

	down.Store(false)
	empty := regexp.MustCompile(`(?m)^otelcol_kube_apiserver_log_queue_fill\{.*\} 0$`)
	process.Await(t, "both queues to drain", func() bool { return len(empty.FindAllString(process.Get(t, k.ports.OwnMetrics), -1)) == len(queues) })
	limit := memoryLimits(t, chart)[2]
	t.Logf("peak of %.0f MiB with a queue full, and of %.0f while it drained, under a limit of %d", whenFull, collector.PeakMiB(), limit)
	assert.Less(t, collector.PeakMiB(), float64(limit))
}
