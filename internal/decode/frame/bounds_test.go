package frame_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

func TestMoreThan32MiBHeldGoesOutAtTheNextCheck(t *testing.T) {
	const lineSize = 512<<10 - 1 // half a MiB with its newline
	record, blank := padded(info, lineSize), strings.Repeat(" ", lineSize)

	for excess, wantRecords := range map[string]int{"": 0, "x": 64} {
		h := newHarness()
		for i := range 63 {
			h.ship(strconv.Itoa(i), record)
		}
		h.ship("last", record+excess)
		require.Equal(t, 32<<20+len(excess), h.Held())

		// Blank lines count as input, and are not held. These stop one byte short of 16 MiB.
		for range 31 {
			h.ship("idle", blank)
		}
		h.ship("idle", blank[1:])
		require.Empty(t, sizes(h.records))

		h.ship("idle", "")
		assert.Len(t, sizes(h.records), wantRecords)
	}
}

func TestAFileThatHoldsTooMuchLosesNothing(t *testing.T) {
	h := newHarness()
	h.write(pod(100)+info+opening, pod(101)+criPart+info+"cut")
	record := padded(info, 1_000_000)
	for i := range 51 {
		h.write(pod(i) + record)
	}
	require.Len(t, sizes(h.records), 52, "all but the line that passed 48 MiB")
	assert.Equal(t, opening, h.records[0].Text)
	assert.Contains(t, sizes(h.records), "3", "the partial line")
	assert.Equal(t, 1_000_001, h.Held())
}

func TestHeldCountsEveryKindOfText(t *testing.T) {
	for input, want := range map[string]int{
		"12345":                             5,
		criPart + "12345\n":                 6,
		info + "a\nbc\n":                    len(info) + 5,
		info + opening + "\n" + step + "\n": len(opening) + len(step) + 1 + 128,
		join(info+opening, step, end, ""):   0,
	} {
		h := newHarness()
		h.Write([]byte(input))
		assert.Equal(t, want, h.Held(), input)
	}
}

func TestALineOverOneMiBComesInPieces(t *testing.T) {
	for size, want := range map[int][]string{
		1 << 20:   {"1048538"},
		1<<20 + 1: {"1048026...", "...513"},
		3 << 20:   {"1048026...", "...1048064", "...1048064", "...1536"},
	} {
		line := padded(info, size)
		assert.Equal(t, want, sizes(framed(line)), "from a file")

		h := newHarness()
		h.ship("", line)
		h.Flush()
		assert.Equal(t, want, sizes(h.records), "from a shipper")
	}
}

func TestALongLineIsCutBetweenCharacters(t *testing.T) {
	for _, shift := range []string{"", "x", "xx", "xxx"} {
		body := shift + strings.Repeat("𝄞", 300_000)
		pieces := texts(framed(info + body))
		require.Len(t, pieces, 2)
		assert.True(t, utf8.ValidString(pieces[0]))
		assert.Equal(t, len(body), len(pieces[0])+len(pieces[1]))
	}
}

func TestARecordAfterLongDamageIsFoundWhereverTheCutFalls(t *testing.T) {
	for _, damage := range []int{1<<20 - 520, 1<<20 + 100} {
		records := framed(strings.Repeat("\xff", damage) + padded(info, 1000))
		last := records[len(records)-1]
		assert.Equal(t, klog.Info, last.Header.Severity)
		assert.Equal(t, []string{"962"}, sizes(records[len(records)-1:]))
	}
}

func TestARecordThatReachesOneMiBComesInPieces(t *testing.T) {
	const first = "first"
	filled := func(size int) []string {
		return sizes(framed(info+first, padded("", size-len(first+"\n")), "next"))
	}
	assert.Equal(t, []string{"1048580..."}, filled(1<<20-1))
	assert.Equal(t, []string{"1048576...", "...4"}, filled(1<<20))
}

func TestABlockThatReachesOneMiBGoesOnAsText(t *testing.T) {
	filled := func(size int) []string {
		return sizes(framed(info+opening, padded(step, size-len(opening+"\n")), end, "other"))
	}
	assert.Equal(t, []string{"1048605", "5"}, filled(1<<20-1))
	assert.Equal(t, []string{"1048576...", "...29", "5"}, filled(1<<20))
}

func TestABlockHolds20000Lines(t *testing.T) {
	h := newHarness()
	h.write(info + opening)
	h.write(slices.Repeat([]string{step}, 19_999)...)
	require.Empty(t, sizes(h.records))
	h.write(step)
	assert.Equal(t, []string{"820070..."}, sizes(h.records))
}

func TestThe257thSourceClosesEveryRecord(t *testing.T) {
	h := newHarness()
	for i := range 256 {
		h.write(pod(i) + info + "a")
	}
	require.Empty(t, h.records)
	h.write(pod(256) + info + "a")
	assert.Len(t, h.records, 256)
	h.write(pod(257) + info + "a")
	assert.Len(t, h.records, 256, "the count starts again")
}

func TestThe257thPartialLineEndsTheOldest(t *testing.T) {
	h := newHarness()
	for i := range 256 {
		h.write(pod(i) + criPart + "text" + strconv.Itoa(i))
	}
	require.Empty(t, h.records)
	h.write(pod(256) + criPart + "text")
	assert.Equal(t, []string{"text0"}, texts(h.records))
}

func TestEightWrappersAreRemoved(t *testing.T) {
	assert.Equal(t, []string{"a"}, texts(framed(strings.Repeat(timestamp, 8)+info+"a")))
	assert.Equal(t, []string{timestamp + info + "a"}, texts(framed(strings.Repeat(timestamp, 9)+info+"a")))
}

func TestABlockOutlasts64OtherRecordsInARow(t *testing.T) {
	others := slices.Repeat([]string{info + "other"}, 64)
	h := newHarness()
	h.write(info + opening)
	h.write(others...)
	h.write(step)
	h.write(others...)
	h.write("text is no record")
	require.Empty(t, h.records)

	h.write(info + "other")
	require.Len(t, h.records, 129, "the last one is still open")
	assert.Equal(t, join(opening, step), h.records[0].Text)
}

func TestARecordKeeps16BlankLinesInARow(t *testing.T) {
	for blanks, kept := range map[int]int{1: 1, 16: 16, 17: 16} {
		got := framed(info + "a\n" + strings.Repeat("\n", blanks) + "b")
		assert.Equal(t, []string{"a\n" + strings.Repeat("\n", kept) + "b"}, texts(got))
	}
}

func TestAQuoteHidesAHeaderFor128KiBOfFlattenedText(t *testing.T) {
	for quoted, want := range map[int]int{128 << 10: 1, 128<<10 + 1: 2} {
		value := padded(`"a `+squeezed, quoted-1) + `"`
		assert.Len(t, sizes(framed(squeezed+"err="+value)), want)
	}
}

func TestAFlattenedLogOfAnyLengthGivesWholeRecords(t *testing.T) {
	record := padded(squeezed, 10_000) + " "
	got := sizes(framed(strings.TrimSpace(strings.Repeat(record, 300))))
	assert.Equal(t, slices.Repeat([]string{"9968"}, 300), got)
}
