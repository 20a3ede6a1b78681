package cloudexport

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

const (
	stamp     = "2026-04-07 09:43:12.001"
	klogStart = "I0407 09:43:12.001000       1 a.go:1] "

	auditHeading = "AuditId,Stage,RequestUri,Verb,ResponseStatus,RequestReceivedTime,StageReceivedTime\n"
	auditStart   = `{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"1","stage":"Panic","requestURI":"/?a&b","verb":"get",`
	auditTimes   = `"requestReceivedTimestamp":"2026-04-07T09:43:12.001Z","stageTimestamp":"2026-04-07T09:43:12.001Z"}`
	auditRow     = "1,Panic,/?a&b,get,None," + stamp + "," + stamp + "\n"
)

var tableExamples = []example{
	{name: "sep line", export: "sep=;\nPOD;MESSAGE;TIME\np;a,b;" + stamp + "\n", want: []string{"12.001|p|a,b"}},
	{name: "title and empty rows", export: "Logs,,\n\n,,\nTime,Line,\n,,\n" + stamp + ",one,\n \n```\n", want: []string{"12.001||one"}},
	{name: "tabs with no quoting", export: "_time\t_raw\thost\n" + stamp + "\tsay \"a\"\th\n", want: []string{"12.001|h|say \"a\""}},
	{name: "spaces after commas", export: "Date, Content\n" + stamp + `, "a,b"`, want: []string{"12.001||a,b"}},
	{name: "bare returns", export: "Time,Line\r" + stamp + ",one\r" + stamp + ",two\r", want: []string{"12.001||one", "12.001||two"}},
	{name: "labels in one cell", export: "labels,Time,Line\n" + `"{""pod"":""p""}",` + stamp + ",one\n", want: []string{"12.001|p|one"}},
	{
		name: "unknown headings", export: "Protokoll;\nZeit;Nachricht\n07.04.2026 09:43:12,001;\"" + klogStart + "\"\"a\"\"\"\n",
		want: []string{"12.001||" + klogStart + `"a"`},
	},
	{name: "no heading", export: stamp + `,"` + klogStart + `""a"""` + "\n", want: []string{"12.001||" + klogStart + `"a"`}},
	{name: "one column", export: "Message\n\"" + klogStart + "a,b\"\n", want: []string{"00.000||" + klogStart + "a,b"}},
	{name: "times that lost their date", export: "Time,Line\n43:12.0,one\n", want: []string{"00.000||one"}},
	{
		name: "ambiguous date", export: "Title\nTime,Line\n\n07/04/2026 09:43:12,one\n", want: []string{"00.000||one"},
		err: `CSV: line 4: "07/04/2026 09:43:12" could be in July or in April, and no line shows which; write it as 2006-01-02 15:04:05.000`,
	},
	{
		name: "a cell too many", export: csvStart + "1,t,wo\n", want: []string{"12.001||one", "12.001||1,t,wo"},
		err: "CSV: line 3: expected 2 cells, found 3",
	},
	{
		name:   "query results",
		export: `{"results":[[{"field":"@message","value":"one"},{"field":"@logStream","value":"s"},{"field":"@timestamp","value":"` + stamp + `"}]]}`,
		want:   []string{"12.001|s|one"},
	},
	{
		name: "query results with no message", export: `{"results":[[{"field":"n","value":"1"}]]}`, want: []string{`00.000||[{"field":"n","value":"1"}]`},
		err: "CloudWatch Logs Insights results: line 1, column 13: an object is not an event of this export",
	},
	{
		name:   "control plane rows",
		export: `[{"Category":"kube-apiserver","Message":"one","PodName":"p","TimeGenerated":"2026-04-07T09:43:12.001Z","_ResourceId":"/a/PROD"},{}]`,
		want:   []string{"12.001|prod p|one", "12.001||{}"}, err: "Log Analytics JSON: line 1, column 129: an object is not an event of this export",
	},
	{
		name:   "text first, and newest first",
		export: "@message,@timestamp\nTrace[7]: [1s] [1s] END," + stamp + "\n" + klogStart + "Trace[7]: Get," + stamp + "\n",
		want:   []string{"12.001||" + klogStart + "Trace[7]: Get", "12.001||Trace[7]: [1s] [1s] END"},
	},
	{name: "a long heading", export: "@timestamp,@message," + strings.Repeat("a", 99) + "\n" + stamp + ",one,\n", want: []string{"12.001||one"}},
	{name: "audit fields beside the text", export: "@timestamp,auditID,requestURI,@message\n" + stamp + ",1,/,one\n", want: []string{"12.001||one"}},
	{name: "audit row", export: auditHeading + auditRow, want: []string{"12.001||" + auditStart + auditTimes}},
	{
		name: "audit row with no status", export: strings.Replace(auditHeading, "ResponseStatus", "Other", 1) + auditRow,
		want: []string{"12.001||" + auditStart + auditTimes}, err: "CSV: line 2: the audit table has no column ResponseStatus; export all its columns",
	},
	{
		name: "audit row in local time", export: strings.Replace(auditHeading, "Time\n", "Time [Tokyo]\n", 1) + auditRow,
		want: []string{"12.001||" + auditStart + auditTimes},
		err:  `CSV: line 2: the column "StageReceivedTime [Tokyo]" is not in UTC; show the times in UTC, and export them again`,
	},
	{
		name: "audit row with no seconds", export: auditHeading + strings.ReplaceAll(auditRow, ":12.001", ""),
		want: []string{"00.000||" + auditStart + `"requestReceivedTimestamp":"2026-04-07 09:43","stageTimestamp":"2026-04-07 09:43"}`},
		err:  `CSV: line 2: "2026-04-07 09:43" has lost its seconds, so no request has a length; give the export as it was downloaded`,
	},
}

func TestDateSpellings(t *testing.T) {
	want := time.Date(2026, 4, 7, 21, 43, 12, 5e8, time.UTC)
	for cell, zoneless := range map[string]bool{
		"2026-04-07T21:43:12.5Z": false, "2026-04-07 23:43:12.500 +02:00": false, "2026/04/07 21:43:12.5 UTC": false,
		"1775598192.5": false, "1775598192500": false, "1775598192500000": false, "1775598192500000000": false,
		"2026-04-07 21:43:12.5": true, "07.04.2026 21:43:12,5": true, "7 Apr 2026 21:43:12.5": true, "Apr 7, 2026 @ 21:43:12.500": true,
		"4/7/2026, 9:43:12.500 PM": true, "07/04/2026, 9:43:12.500\u202fpm": true, "4/7/26 21:43:12.5": true, "46119.905005787": true,
	} {
		var r dateReader
		got, err := r.read(cell, klogStart)
		require.NoError(t, err, cell)
		assert.Equal(t, date{time: want, zoneless: zoneless}, got, cell)
		assert.False(t, r.assumed, cell)
	}
	for _, cell := range []string{"", "43:12.5", "1.7756E+12", "46119", "2026-04-07", "13/13/2026 09:43", "#####"} {
		assert.False(t, isDate(cell), cell)
	}
}

func TestOneRowSettlesTheOrderOfAll(t *testing.T) {
	for _, later := range []string{"13/04/2026 09:43:12,two", "07/04/2026 09:43:13," + klogStart, "07/04/2026 09:43:13,at 2026-04-08T01:43:13"} {
		lines, err := readLines(t, "Time,Line\n07/04/2026 09:43:12,one\n"+later, maxHeld)
		require.NoError(t, err, later)
		assert.Equal(t, time.April, lines[0].Time.Month(), later)
	}
}

func TestOnlySomeHeadingsGiveAZone(t *testing.T) {
	for heading, zoned := range map[string]bool{"@timestamp": true, "TimeGenerated [UTC]": true, "TimeGenerated [Local Time]": false, "Time": false} {
		for _, limit := range []int{maxHeld, maxSlice} {
			lines, err := readLines(t, heading+",Message\n"+strings.Repeat(stamp+",one\n", 20), limit)
			require.NoError(t, err)
			assert.Equal(t, zoned, lines[0].Time.Location() != klog.NoZone, heading)
		}
	}
}

func TestWarnings(t *testing.T) {
	const page = `{"events":[` + awsEvent + `]`
	results := `{"results":[[{"field":"@message","value":"one"},{"field":"@timestamp","value":"` + stamp + `"}]],`
	more := []decode.Warning{decode.OnePageOfMore}
	for export, want := range map[string][]decode.Warning{
		page + `,"NextToken":"t"}`:                                           more,
		`{"nextToken":"t","events":[]}`:                                      more,
		page + `}` + page + `,"nextToken":"t"}`:                              more,
		page + `,"nextToken":"t"}` + page + `}`:                              nil,
		page + `,"nextToken":null}`:                                          nil,
		results + `"status":"Running"}`:                                      more,
		results + `"statistics":{"recordsMatched":2.0}}`:                     more,
		results + `"statistics":{"recordsMatched":1.0},"status":"Complete"}`: nil,
		"Time,Line\n4/7/2026 9:43:12 AM,a\n4/7/2026 9:43:13 AM,b\n":          {decode.AssumedMonthFirst},
		"Time,Line\n4/7/2026 9:43:12 AM,a\n4/7/2026 9:43:13 AM," + klogStart: nil,
		"│ " + klogStart + " │\n":                                            {decode.WrappedLines},
	} {
		var got []decode.Warning
		format := detect(export)
		format.Warn = func(w decode.Warning) { got = append(got, w) }
		require.NoError(t, format.Read(t.Context(), strings.NewReader(export), func(frame.Line) {}), export)
		assert.Equal(t, want, got, export)
	}
}

func TestNoLineOfALogIsTakenForATitle(t *testing.T) {
	for _, above := range []string{klogStart, "node1 k3s: " + klogStart, `{"level":"info"}`, strings.Repeat("a\n", maxTitle) + "a"} {
		assert.Nil(t, detect(above+"\n"+csvStart), above)
	}
}

// FuzzDate checks that a date is refused, or is one that OTLP can carry.
func FuzzDate(f *testing.F) {
	for _, cell := range []string{stamp, "4/7/2026, 9:43:12.500 PM", "46119.9", "1775598192500", "7 Apr 2026 21:43 +02:00"} {
		f.Add(cell, klogStart)
	}
	f.Fuzz(func(t *testing.T, cell, line string) {
		got, err := new(dateReader).read(cell, line)
		require.Equal(t, err == nil, klog.InRange(got.time))
	})
}
