package kubeapiserverlogreceiver

import (
	"maps"
	"slices"
	"testing"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/attrs"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/receiver/kubeapiserverlogreceiver/internal/metadata"
)

// From the bytes that fileconsumer hands over to marked logs and spans:
//
//	go test -run '^$' -bench Pipeline -cpu 1 ./receiver/...
func BenchmarkPipeline(b *testing.B) {
	corpora := logtest.Corpora(b)
	for _, form := range slices.Sorted(maps.Keys(corpora)) {
		b.Run("form="+form, func(b *testing.B) {
			r, err := newFileReceiver(receivertest.NewNopSettings(metadata.Type), createDefaultConfig().(*Config))
			require.NoError(b, err)
			r.sender.logs, r.sender.traces = new(logtest.MarkingSink), new(logtest.MarkingSink)
			require.NoError(b, r.prepare(b.Context(), nil, r.written))

			tokens := slices.Collect(slices.Chunk([]byte(corpora[form]), readAhead/tokensPerRead))
			attributes := map[string]any{attrs.LogFilePath: "testdata/absent.log"}
			b.SetBytes(int64(len(corpora[form])))
			b.ReportAllocs()
			for b.Loop() {
				r.files.read(b.Context(), tokens, attributes, 1, false)
			}
		})
	}
}
