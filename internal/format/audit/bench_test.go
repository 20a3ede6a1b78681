package audit_test

import (
	"strings"
	"testing"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func BenchmarkParse(b *testing.B) {
	log := logtest.Read(b, "bench/audit.log.gz")
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		for line := range strings.Lines(log) {
			audit.Parse(line)
		}
	}
}
