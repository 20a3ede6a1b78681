package decode_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func at(stamp string) string {
	return "I" + stamp + ".000000       1 a.go:1] \"x\"\n"
}

// timedBlock lasts four seconds, with one step that ends at stepEnd.
func timedBlock(printed, start, stepEnd string) string {
	return "I" + printed + `.000000       1 trace.go:236] Trace[1]: "Op" (` + start + ".000) (total time: 4000ms):\n" +
		`Trace[1]: ---"s" 1000ms (` + stepEnd + ".000)\nTrace[1]: [4s] [4s] END\n"
}

func TestYearAndZone(t *testing.T) {
	paris, err := wallclock.ParseZone("Europe/Paris")
	require.NoError(t, err)
	plain := timedBlock("0601 10:00:04", "01-Jun-2024 10:00:00", "10:00:03")
	for name, tc := range map[string]struct {
		clock wallclock.Settings
		text  string
		// Records' times, then each span's start, in UTC.
		want string
	}{
		"the file's time": {text: at("0601 10:00:00"), want: "2031-06-01 10:00:00"},
		"a later block": {
			text: at("0601 09:00:00") + plain,
			want: "2024-06-01 09:00:00|2024-06-01 10:00:04|2024-06-01 10:00:00|2024-06-01 10:00:02",
		},
		"the user's year, but not for a block": {
			clock: wallclock.Settings{Year: 2020}, text: at("0601 09:00:00") + plain + at("0601 11:00:00"),
			want: "2020-06-01 09:00:00|2024-06-01 10:00:04|2020-06-01 11:00:00|2024-06-01 10:00:00|2024-06-01 10:00:02",
		},
		"new year, with neighbours out of order": {
			clock: wallclock.Settings{Year: 2025}, text: at("1231 23:59:59") + at("0101 00:00:01") + at("1231 23:59:59") + at("0101 00:00:02"),
			want: "2025-12-31 23:59:59|2026-01-01 00:00:01|2025-12-31 23:59:59|2026-01-01 00:00:02",
		},
		"new year before the first block": {
			text: at("1230 12:00:00") + timedBlock("0102 10:00:04", "02-Jan-2025 10:00:00", "10:00:03"),
			want: "2024-12-30 12:00:00|2025-01-02 10:00:04|2025-01-02 10:00:00|2025-01-02 10:00:02",
		},
		"midnight and new year inside a block": {
			text: timedBlock("0101 00:00:02", "31-Dec-2024 23:59:58", "00:00:01"),
			want: "2025-01-01 00:00:02|2024-12-31 23:59:58|2025-01-01 00:00:00",
		},
		"29 February": {
			text: at("0228 23:00:00") + at("0229 01:00:00") + at("0301 01:00:00"),
			want: "2028-02-28 23:00:00|2028-02-29 01:00:00|2028-03-01 01:00:00",
		},
		"a wrapper that agrees": {text: "2022-05-31T18:30:00.4Z " + at("0601 00:00:00"), want: "2022-05-31 18:30:00"},
		"one that does not":     {text: "2022-08-09T10:11:12Z " + at("0601 00:00:00"), want: "2031-06-01 00:00:00"},
		"one with no zone":      {text: "2022-06-01 00:00:00 " + at("0601 00:00:00"), want: "2022-06-01 00:00:00"},
		"the user's zone over a wrapper's": {
			clock: wallclock.Settings{Zone: paris}, text: "2022-06-01T10:00:00Z " + at("0601 10:00:00"), want: "2022-06-01 08:00:00",
		},
		"a printed zone over the user's": {
			clock: wallclock.Settings{Zone: paris},
			text:  `I0601 10:00:04.000000       1 trace.go:116] Trace[1]: "Op" (started: 2019-06-01 10:00:00 +0800 CST m=+1.5) (total time: 4s):` + "\n",
			want:  "2019-06-01 02:00:04|2019-06-01 02:00:00",
		},
		"a JSON record's zone": {
			text: `{"ts":1717203604000.0,"msg":"Trace[1]: \"Op\" (01-Jun-2024 10:00:00.000) (total time: 4000ms):\nTrace[1]: [4s] [4s] END","v":0}` + "\n",
			want: "2024-06-01 01:00:04|2024-06-01 01:00:00",
		},
		"the repeated hour": {
			clock: wallclock.Settings{Zone: paris, Year: 2024},
			text:  at("1027 02:30:00") + at("1027 02:59:00") + at("1027 02:01:00") + at("1027 02:30:00") + at("1027 03:00:00"),
			want:  "2024-10-27 00:30:00|2024-10-27 00:59:00|2024-10-27 01:01:00|2024-10-27 01:30:00|2024-10-27 02:00:00",
		},
		"clocks go back inside a block": {
			clock: wallclock.Settings{Zone: paris}, text: at("1027 02:59:00") + timedBlock("1027 02:00:02", "27-Oct-2024 02:59:58", "02:00:01"),
			want: "2024-10-27 00:59:00|2024-10-27 01:00:02|2024-10-27 00:59:58|2024-10-27 01:00:00",
		},
		"clocks go forward inside a wrapped block": {
			text: logtest.Prefixed("2024-03-31T01:00:02Z ")(timedBlock("0331 03:00:02", "31-Mar-2024 01:59:58", "03:00:01")),
			want: "2024-03-31 01:00:02|2024-03-31 00:59:58|2024-03-31 01:00:00",
		},
		"a line with no time": {
			text: "a prompt\n" + plain + "a footer\n",
			want: "2024-06-01 10:00:04|2024-06-01 10:00:04|2024-06-01 10:00:04|2024-06-01 10:00:00|2024-06-01 10:00:02",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := logtest.Run{Clock: tc.clock}.Decode(tc.text)
			var times []string
			for _, r := range got.Records {
				times = append(times, r.Time.Format(time.DateTime))
			}
			for _, s := range got.Spans {
				times = append(times, s.Start.Format(time.DateTime))
			}
			assert.Equal(t, tc.want, strings.Join(times, "|"))
		})
	}
}

func TestZoneFromTheEtcdClientsLines(t *testing.T) {
	tokyo, err := wallclock.ParseZone("Asia/Tokyo")
	require.NoError(t, err)
	text := logtest.Capture(t, "1.34.3-v2-tokyo-sigquit")
	got := logtest.Decode(text)
	assert.Equal(t, logtest.Run{Clock: wallclock.Settings{Zone: tokyo}}.Decode(text).Output, got.Output)
	assert.Equal(t, 9, got.Records[0].Time.Hour())
}

func TestYearFromABlockFarAhead(t *testing.T) {
	line := "I0601 09:00:00.000000       1 a.go:1] " + strings.Repeat("x", 5000) + "\n"
	got := logtest.Decode(strings.Repeat(line, 1200) + timedBlock("0601 10:00:04", "01-Jun-2024 10:00:00", "10:00:03"))
	assert.Equal(t, 2024, got.Records[0].Time.Year())
}
