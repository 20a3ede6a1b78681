package klogconnector

import (
	"fmt"
	"slices"
	"testing"

	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

// From requests of one line a record to marked logs and spans. The receiver has a benchmark of the same name:
//
//	go test -run '^$' -bench Pipeline -cpu 1 ./receiver/... ./connector/klogconnector
func BenchmarkPipeline(b *testing.B) {
	corpus := logtest.PlainCorpus(b)
	for _, perRequest := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint("lines=", perRequest), func(b *testing.B) {
			var server logtest.Shipper
			var requests []plog.Logs
			for some := range slices.Chunk(logtest.Lines(corpus), perRequest) {
				requests = append(requests, server.Ship(some...))
			}
			r := start(b, defaultConfig(), new(logtest.MarkingSink), new(logtest.MarkingSink))
			defer r.stop()
			b.SetBytes(int64(len(corpus)))
			b.ReportAllocs()
			for b.Loop() {
				for _, request := range requests {
					if err := r.inlets[1].ConsumeLogs(b.Context(), request); err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
