package klogconnector

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/consumer"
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

// One request with a line from each of many hosts is refused, and retried in another order.
func BenchmarkRetry(b *testing.B) {
	for _, shares := range []int{64, maxRefusedShares} {
		b.Run(fmt.Sprint("shares=", shares), func(b *testing.B) {
			request := fromHosts(shares, "E0102 15:04:05.000000       1 a.go:1] failed")
			retry := reversed(request)
			var answer error
			backEnd, err := consumer.NewLogs(func(context.Context, plog.Logs) error { return answer })
			require.NoError(b, err)
			r := start(b, defaultConfig(), backEnd, new(logtest.MarkingSink))
			defer r.stop()
			// A new source costs more than its retry, so all are known before the clock starts.
			r.send(request)
			for b.Loop() {
				answer = errDown
				require.ErrorIs(b, r.try(request), errDown)
				answer = nil
				r.send(retry)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*shares), "µs/share")
		})
	}
}

func reversed(request plog.Logs) plog.Logs {
	logs := plog.NewLogs()
	groups := request.ResourceLogs()
	for i := groups.Len() - 1; i >= 0; i-- {
		groups.At(i).CopyTo(logs.ResourceLogs().AppendEmpty())
	}
	return logs
}
