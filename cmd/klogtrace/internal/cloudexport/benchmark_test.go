package cloudexport

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// go test -run '^$' -bench . ./internal/cloudexport
func BenchmarkRead(b *testing.B) {
	log := logtest.Capture(b, "1.34.3-v3")
	for _, name := range []string{"filter-log-events", "tail", "insights", "azure storage", "gcloud", "logcli"} {
		exporter := exporters[name]
		export := exporter.write(reversed(ship("a", log, exporter.precision, false)))
		format := detect(export)
		b.Run("shape="+name, func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(export)))
			for b.Loop() {
				require.NoError(b, format.Read(b.Context(), strings.NewReader(export), func(frame.Line) {}))
			}
		})
	}
}
