package fromotlp_test

import (
	"slices"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/fromotlp"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// From the entries of an audit log into the analysis.
func BenchmarkSavedRecords(b *testing.B) {
	const perBatch = 256
	log := logtest.Read(b, "bench/audit.log.gz")
	entries := logtest.Decode(log).Batch.Entries()
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		analyzer := incident.NewAnalyzer(incident.Options{})
		for batch := range slices.Chunk(entries, perBatch) {
			analyzer.Add(fromotlp.SavedRecords(batch, pcommon.NewResource(), "audit.log", fromotlp.Keep{})[0], time.Time{})
		}
	}
}
