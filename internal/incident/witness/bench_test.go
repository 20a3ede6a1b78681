package witness_test

import (
	"slices"
	"testing"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// From the entries of an audit log into the analysis.
func BenchmarkSaved(b *testing.B) {
	const perBatch = 256
	log := logtest.Read(b, "bench/audit.log.gz")
	var batches []*telemetry.Batch
	for entries := range slices.Chunk(logtest.Decode(log).Batch.Entries(), perBatch) {
		batch := new(telemetry.Batch)
		for i := range entries {
			batch.Add(&entries[i])
		}
		batches = append(batches, batch)
	}
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	var saved witness.Saved
	for b.Loop() {
		analysis := incident.NewSaved(incident.Options{})
		for _, batch := range batches {
			analysis.Add(saved.Read(batch, pcommon.NewResource(), "audit.log")[0])
		}
	}
}
