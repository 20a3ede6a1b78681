package cloudexport

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

var screenExamples = []example{
	{
		name:   "frame",
		export: "Context: prod\n┌─ Logs ─┐\n│ " + klogStart + "on │\n│ e and  │\n│ two    │\n│ apart  │\n│ " + klogStart + "full │\n│ " + klogStart + " │\n│        │\n└────────┘\n",
		want: []string{
			"00.000||Context: prod", "00.000||" + klogStart + "one and two", "00.000||apart",
			"00.000||" + klogStart + "full", "00.000||" + strings.TrimSpace(klogStart),
		},
	},
	{name: "frame with no margin", export: "│" + klogStart + "on│\r\n│e   │", want: []string{"00.000||" + klogStart + "one"}},
}

func wrapped(log string, width int) string {
	var rows strings.Builder
	for line := range strings.Lines(log) {
		for row := range slices.Chunk([]rune(strings.TrimSuffix(line, "\n")), width) {
			rows.WriteString(string(row) + "\n")
		}
	}
	return rows.String()
}

func TestWrappedLinesAreJoined(t *testing.T) {
	for name, log := range map[string]string{"lined": logtest.Capture(t, "1.34.3-electors"), "flat": logtest.Read(t, logtest.StallSample)} {
		for _, width := range []int{80, 132, 211} {
			t.Run(fmt.Sprint(name, width), func(t *testing.T) {
				want, got := decodeClean(log), decodeExport(t, wrapped(log, width))
				require.NotEmpty(t, want.Spans)
				require.Len(t, got.Spans, len(want.Spans))
				require.Equal(t, want.SortedSpans(), got.SortedSpans())
			})
		}
	}
}

func TestARepeatedRecordOfTwoLinesIsNotWrapped(t *testing.T) {
	assert.Nil(t, detect(strings.Repeat(klogStart+"the webhook answered with this text:\nnot found\n", 10)))
}

func TestAJoinedLineIsBounded(t *testing.T) {
	row := "│ " + strings.Repeat("x", 1<<20) + " │\n"
	_, err := readLines(t, "│ "+klogStart+"x │\n"+strings.Repeat(row, 5), maxHeld)
	require.ErrorIs(t, err, errTooLong)
}
