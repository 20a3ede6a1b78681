package cloudexport

import (
	"bytes"
	"io"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
)

// FuzzRead checks that lines come oldest first, and the same however the input is cut into reads.
func FuzzRead(f *testing.F) {
	for _, example := range slices.Concat(examples, tableExamples, screenExamples) {
		f.Add([]byte(example.export))
	}
	f.Add([]byte("Trace[7]: [1s] [1s] END\nI0407 09:43:12.000000       1 trace.go:236] Trace[7]: \"Get\"\n"))
	f.Add([]byte("2026-04-07T09:43:12 Trace[7]: [1s] [1s] END\n2026-04-07T09:43:12 Trace[7]: \"Get\"\n2026-04-07T09:43:12 Trace[7]: ---\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		format := Detect(data)
		if format == nil {
			return
		}
		read := func(r io.Reader) (lines []frame.Line, failed bool) {
			err := format.Read(t.Context(), r, func(l frame.Line) { lines = append(lines, l) })
			return lines, err != nil
		}
		whole, failed := read(bytes.NewReader(data))
		require.True(t, format.twoClocks || slices.IsSortedFunc(whole, func(a, b frame.Line) int { return a.Time.Compare(b.Time) }))
		bytewise, failedBytewise := read(iotest.OneByteReader(bytes.NewReader(data)))
		require.Equal(t, whole, bytewise)
		require.Equal(t, failed, failedBytewise)
	})
}
