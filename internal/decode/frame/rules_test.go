package frame_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
)

const jsonRecord = `{"ts":1775554997000.1,"msg":"a"}`

// cuts lists logs, line by line, and the text of their records.
var cuts = map[string]struct{ log, want []string }{
	"a header closes the record before": {
		[]string{info + "a", info + "b"},
		[]string{"a", "b"},
	},
	"free text goes on": {
		[]string{info + "a", "b"},
		[]string{"a\nb"},
	},
	"blank lines at the end and carriage returns are dropped": {
		[]string{"", info + "a\r\r", "", " ", info + "b"},
		[]string{"a", "b"},
	},
	"a structured record is one line": {
		[]string{info + `"a" k=1`, "b"},
		[]string{`"a" k=1`, "b"},
	},
	"a multi-line value goes on to its closing mark": {
		[]string{info + `"a" k=<`, "\t" + info + "b", " > l=<", "\tc", " >", "d"},
		[]string{join(`"a" k=<`, "\t"+info+"b", " > l=<", "\tc", " >"), "d"},
	},
	"lines with no header are records of their own": {
		[]string{"a", "b"},
		[]string{"a", "b"},
	},
	"a crash starts a record, and keeps its stack": {
		[]string{info + "a", "panic: b", "", "goroutine 1", "fatal error: c"},
		[]string{"a", "panic: b\n\ngoroutine 1\nfatal error: c"},
	},
	"a signal starts a crash": {
		[]string{info + "a", "SIGQUIT: quit", "PC=0x1"},
		[]string{"a", "SIGQUIT: quit\nPC=0x1"},
	},
	"a fatal record keeps its stack": {
		[]string{"F" + info[1:] + `"a" k=1`, "goroutine 1"},
		[]string{`"a" k=1` + "\ngoroutine 1"},
	},
	"a recovered panic keeps its stack": {
		[]string{info + "Observed a panic: a", "panic: b", info + "http: panic serving c", "panic: d"},
		[]string{"Observed a panic: a\npanic: b", "http: panic serving c\npanic: d"},
	},
	"sources stay apart": {
		[]string{pod(1) + info + "a", pod(2) + info + "b", pod(1) + "c"},
		[]string{"a\nc", "b"},
	},
	"streams stay apart": {
		[]string{criFull + info + "a", timestamp + "stdout F b", criFull + "c"},
		[]string{"b", "a\nc"},
	},
	"partial lines are joined by stream": {
		[]string{criPart + info + "a", timestamp + "stdout F other", criPart + "b", criFull + "c"},
		[]string{"other", "abc"},
	},
	"an indented line with no prefix belongs to the latest wrapped record": {
		[]string{pod(1) + info + "a", "   b"},
		[]string{"a\n   b"},
	},
	"a record is found behind binary damage": {
		[]string{info + "a", "b\x00" + info + "c"},
		[]string{"a", "b\x00", "c"},
	},

	"a block ends at its END": {
		[]string{info + opening, step, end, "a"},
		[]string{join(opening, step, end), "a"},
	},
	"a block needs no header": {
		[]string{step, end},
		[]string{join(step, end)},
	},
	"records inside a block come out after it": {
		[]string{info + opening, info + "a", step, info + "b", end},
		[]string{join(opening, step, end), "a", "b"},
	},
	"a second opening closes the block": {
		[]string{info + opening, info + opening, end},
		[]string{opening, join(opening, end)},
	},
	"an old block ends at the next record": {
		[]string{info + oldOpening, info + "a", end},
		[]string{oldOpening, "a", end},
	},
	"a block keeps a line that lost its prefix": {
		[]string{pod(1) + info + opening, end},
		[]string{join(opening, end)},
	},
	"a block does not take the line of another source": {
		[]string{pod(1) + info + opening, pod(2) + end},
		[]string{end, opening},
	},
	"a step's value can imitate a record": {
		[]string{info + opening, `Trace[7]: ---"Read" err:a`, info + "b 900ms (09:43:16.900)", end},
		[]string{join(opening, `Trace[7]: ---"Read" err:a`, info+"b 900ms (09:43:16.900)", end)},
	},
	"a record does not finish a block that never goes on": {
		[]string{info + opening, `Trace[7]: ---"Read" err:a`, info + "b 900ms (09:43:16.900)"},
		[]string{join(opening, `Trace[7]: ---"Read" err:a`), "b 900ms (09:43:16.900)"},
	},
	"a step of another block is no part of a finished one": {
		[]string{info + opening, step, `Trace[8]: ---"Read" 1ms (09:43:16.900)`, end},
		[]string{join(opening, step, end), `Trace[8]: ---"Read" 1ms (09:43:16.900)`},
	},
	"a header goes on to a total within a millisecond of END's": {
		[]string{info + `Trace[7]: "Get" url:/a`, "b (07-Apr-2026 09:43:16.000) (total time: 901ms):", end},
		[]string{join(`Trace[7]: "Get" url:/a`, "b (07-Apr-2026 09:43:16.000) (total time: 901ms):", end)},
	},
	"a header does not go on to another total": {
		[]string{info + `Trace[7]: "Get" url:/a`, "b (07-Apr-2026 09:43:16.000) (total time: 902ms):", end},
		[]string{join(`Trace[7]: "Get" url:/a`, end), "b (07-Apr-2026 09:43:16.000) (total time: 902ms):"},
	},

	"the first line can be a flattened log": {
		[]string{info + "a " + info + "b"},
		[]string{"a", "b"},
	},
	"a later line with a padded header is not flattened": {
		[]string{info + "a", info + "b " + info + "c"},
		[]string{"a", "b " + info + "c"},
	},
	"a later line with a squeezed header can be flattened": {
		[]string{info + "a", squeezed + "b " + squeezed + "c"},
		[]string{"a", "b", "c"},
	},
	"a flattened header follows a space": {
		[]string{squeezed + "a=" + squeezed + "b"},
		[]string{"a=" + squeezed + "b"},
	},
	"a stray quote hides no flattened record": {
		[]string{squeezed + `a "b ` + squeezed + `"c" k=1`},
		[]string{`a "b`, `"c" k=1`},
	},
	"a flattened block runs to its END": {
		[]string{squeezed + opening + " " + squeezed + "a " + end + " " + squeezed + "b " + step},
		[]string{opening + " " + squeezed + "a " + end, "b " + step},
	},
	"text before a flattened log is a record": {
		[]string{"a " + squeezed + "b " + squeezed + "c"},
		[]string{"a", "b", "c"},
	},
	"JSON records can be flattened": {
		[]string{jsonRecord + " " + jsonRecord},
		[]string{jsonRecord, jsonRecord},
	},
}

func TestWhereRecordsAreCut(t *testing.T) {
	for name, c := range cuts {
		assert.Equal(t, c.want, texts(framed(c.log...)), name)
	}
}

func TestRecordsDoNotDependOnTheSizeOfWrites(t *testing.T) {
	for name, c := range cuts {
		h := newHarness()
		for _, b := range []byte(join(c.log...)) {
			h.Write([]byte{b})
		}
		h.Flush()
		assert.Equal(t, c.want, texts(h.records), name)
	}
}

func TestAnotherLoggersLineJoinsNoRecord(t *testing.T) {
	for _, line := range []string{
		jsonRecord, `{"a":1,"msg":"b"}`, "a\x00b", "Flag --a is deprecated", "==> a <==", "==== START",
		"Log file created at: a", "[restful] a", "time=a", "-- Reboot --", "2026/04/07 a", "2026-04-07 a",
	} {
		assert.Equal(t, []string{"a", line}, texts(framed(info+"a", line)))
	}
}

func TestALineSentAloneJoinsOnlyIfItLooksLikeAPart(t *testing.T) {
	for text, joins := range map[string]bool{
		" b": true, "\tb": true, ",b": true, "}": true, "]": true, ")": true,
		"[-]etcd failed": true, "[+]ping ok": true, "goroutine 1": true,
		"b": false, "[b]": false,
	} {
		h := newHarness()
		h.ship("", info+"a")
		assert.Equal(t, joins, h.Awaits(text), text)

		line := frame.Line{Alone: true}
		line.Text = text
		h.WriteLine(line)
		assert.Equal(t, joins, len(h.records) == 0, text)
	}
}

func TestABlockOrAPartialLineAwaitsAnyText(t *testing.T) {
	for line, want := range map[string]bool{info + opening: true, criPart + "a": true, "a": false} {
		h := newHarness()
		h.write(line)
		assert.Equal(t, want, h.Awaits("b"), line)
	}
}

func TestOnlyTheFirstHeaderOfAShippedTextHasItsTime(t *testing.T) {
	line := frame.Line{Origin: 5}
	line.Text = join(info+"a", info+"b", "")
	line.Time = time.Unix(1775554997, 0)
	h := newHarness()
	h.WriteLine(line)
	h.Flush()

	require.Equal(t, []string{"a", "b"}, texts(h.records))
	assert.Equal(t, line.Time, h.records[0].Time)
	assert.Zero(t, h.records[1].Time)
	assert.Equal(t, uint64(5), h.records[1].Origin)
}

func TestHeldOriginsAreThoseThatCanStillStartARecord(t *testing.T) {
	h := newHarness()
	for i, text := range []string{info + "sent", info + opening, step, info + "stray", pod(1) + criPart + "a"} {
		line := frame.Line{Origin: uint64(i)}
		line.Text = text
		h.WriteLine(line)
	}
	var origins []uint64
	h.HeldOrigins(func(origin uint64) { origins = append(origins, origin) })
	assert.ElementsMatch(t, []uint64{1, 3, 4}, origins)
}

func TestHowManyTicksHeldTextWaits(t *testing.T) {
	check := func(want int, input, why string) {
		t.Helper()
		h := newHarness()
		h.Write([]byte(input))
		assert.Equal(t, want, h.ticksUntilRecord(), why)
	}
	check(2, info+"a\n", "a record that may be whole")
	check(2, join(info+opening, info+"a", ""), "a block that another record has followed")
	check(2, join(info+opening, end), "an END with no newline")
	check(2, squeezed+"a "+squeezed+"b "+squeezed+"c", "the front of a flattened log")
	check(10, info+opening+"\n", "a block with no END")
	check(10, info+`"a" k=<`+"\n", "an open value")
	check(10, info+"a", "a line with no newline")
	check(10, criPart+info+"a\n", "a partial line")
	check(10, info+"a\nb", "a record whose next line is being written")
	check(10, join(criFull+info+"a", criPart+"b", ""), "a record whose next line is partial")
}

func TestMoreTextStartsTheWaitAgain(t *testing.T) {
	check := func(want int, first, more string) {
		t.Helper()
		h := newHarness()
		h.Write([]byte(first))
		h.Tick(10)
		h.Write([]byte(more))
		assert.Equal(t, want, h.ticksUntilRecord(), first+more)
	}
	check(2, info+"a\n", "b\n")
	check(10, info+opening+"\n", step+"\n")
	check(10, info+"a", "b")
	check(9, info+opening+"\n", "a stray line\n")
}

func TestSettleKeepsOnlyRecordsThatUsuallyGoOn(t *testing.T) {
	for text, kept := range map[string]bool{
		"a": false, `"a" k={`: false,
		"a {": true, "a [": true, "a\nb": true, `"a" k=<`: true, "readyz check failed: a": true,
		"Observed a panic: a": true, opening: true,
	} {
		h := newHarness()
		h.write(strings.Split(info+text, "\n")...)
		h.Settle()
		assert.Equal(t, kept, len(h.records) == 0, text)
	}
}
