package audit_test

import (
	"strings"
	"testing"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func eachEvent(b *testing.B, use func(text string)) {
	b.Helper()
	log := logtest.Read(b, "bench/audit.log.gz")
	b.SetBytes(int64(len(log)))
	b.ReportAllocs()
	for b.Loop() {
		for line := range strings.Lines(log) {
			use(line)
		}
	}
}

func BenchmarkParse(b *testing.B) {
	eachEvent(b, func(text string) { audit.Parse(text) })
}

func BenchmarkWithoutObjects(b *testing.B) {
	eachEvent(b, func(text string) { audit.WithoutObjects(text) })
}
