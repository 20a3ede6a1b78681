package main

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func reportOf(t *testing.T, text string) gjson.Result {
	t.Helper()
	return gjson.Parse(succeed(t, text, "report", "--format", "json", "-").out)
}

func TestExportsGiveTheirAnswers(t *testing.T) {
	const both = "kube-system/kube-controller-manager kube-system/kube-scheduler"
	for name, want := range map[string]struct {
		verdict, start string
		blocks         int64
	}{
		"08-csv-doubled-quotes.csv":      {"critical storage/ [] [bakery-system/oven-leader " + both + "]", "2024-10-03T12:12:44.180Z", 6},
		"09-wrapped-k9s.log":             {"critical storage/ [] [" + both + "]", "2024-04-12T07:30:18.660Z", 4},
		"19-aks-control-plane.csv":       {"critical storage/ [] [" + both + "]", "2024-09-05T15:16:48.390Z", 4},
		"19-insights-console.json":       {"critical storage/ [] [kube-system/kube-scheduler]", "2025-02-03T06:41:30.770Z", 2},
		"19-insights-query-results.json": {"major unknown/ [] []", "2024-11-12T09:27:55.140Z", 1},
		"22-audit-eks.json":              {"critical storage/ [] [bakery-system/oven-leader " + both + "]", "2025-09-29T20:45:01.330Z", 0},
	} {
		got := reportJSON(t, logtest.Path(t, "reports/"+name))
		assert.Equal(t, []string{want.verdict}, verdicts(t, got), name)
		assert.Equal(t, want.start, got.Get("incidents.0.start").Str, name)
		assert.Equal(t, want.blocks, got.Get("summary.blocks").Int(), name)
		assert.Len(t, got.Get("summary.servers").Array(), 1, name)
		assert.NotContains(t, got.Raw, "│", name)
	}
}

func readTable(t *testing.T, name string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(logtest.Read(t, name), "\uFEFF"))).ReadAll()
	require.NoError(t, err)
	return rows
}

func asCSV(t *testing.T, rows [][]string, separator rune) string {
	t.Helper()
	var text strings.Builder
	w := csv.NewWriter(&text)
	w.Comma, w.UseCRLF = separator, true
	require.NoError(t, w.WriteAll(rows))
	return text.String()
}

// asJSONRows writes every value as a string, as the az command does.
func asJSONRows(t *testing.T, rows [][]string) string {
	t.Helper()
	var objects []map[string]string
	for _, row := range rows[1:] {
		object := map[string]string{"TableName": "PrimaryResult"}
		for i, heading := range rows[0] {
			object[strings.TrimSuffix(heading, " [UTC]")] = row[i]
		}
		objects = append(objects, object)
	}
	text, err := json.MarshalIndent(objects, "", "  ")
	require.NoError(t, err)
	return string(text)
}

const findings = `[summary.start,summary.end,summary.records,summary.slow_requests,incidents.#.[start,end,cause,requests,failed_requests,leases]]`

func TestATableThatASpreadsheetSavedAgain(t *testing.T) {
	const name = "reports/08-csv-doubled-quotes.csv"
	want := reportOf(t, logtest.Read(t, name)).Get(findings).Raw
	tokyo := time.FixedZone("", 9*60*60)
	for _, layout := range []string{"02/01/2006 15:04:05.000", "1/2/06 15:04", "02.01.2006 15:04:05", "2 Jan 2006 3:04:05 PM", "04:05.0", time.RFC3339Nano} {
		rows := readTable(t, name)
		rows[0] = []string{"TIME", " line", "Pod"}
		for _, row := range rows[1:] {
			at, err := time.Parse(time.DateTime, row[0])
			require.NoError(t, err)
			if layout != time.RFC3339Nano {
				at = at.In(tokyo) // the viewer's zone, which the cell does not name
			}
			row[0] = at.Format(layout)
		}
		for above, separator := range map[string]rune{"sep=;\r\n": ';', "Logs of oak-1,,\r\n,,\r\n\r\n": ',', "\uFEFF": '\t'} {
			assert.Equal(t, want, reportOf(t, above+asCSV(t, rows, separator)).Get(findings).Raw, "%s %q", layout, above)
		}
	}
}

func TestControlPlaneTableAsJSONRows(t *testing.T) {
	const name = "reports/19-aks-control-plane.csv"
	assert.Equal(t, reportOf(t, logtest.Read(t, name)).Get(findings).Raw, reportOf(t, asJSONRows(t, readTable(t, name))).Get(findings).Raw)
}

// auditTable splits events into the columns of AKSAudit.
func auditTable(log, timeLayout string) [][]string {
	rows := [][]string{{
		"TimeGenerated [UTC]", "RequestReceivedTime [UTC]", "StageReceivedTime [UTC]", "AuditId", "Stage", "Level",
		"RequestUri", "Verb", "User", "SourceIps", "UserAgent", "ObjectRef", "ResponseStatus", "Annotations", "PodName",
	}}
	for line := range strings.Lines(log) {
		var row []string
		for _, key := range []string{"stageTimestamp", "requestReceivedTimestamp", "stageTimestamp"} {
			row = append(row, gjson.Get(line, key).Time().Format(timeLayout))
		}
		for key := range strings.FieldsSeq("auditID stage level requestURI verb user sourceIPs userAgent objectRef responseStatus annotations") {
			row = append(row, gjson.Get(line, key).String())
		}
		rows = append(rows, append(row, "kube-apiserver-a"))
	}
	return rows
}

func TestAuditTableGivesWhatItsEventsGive(t *testing.T) {
	log := logtest.Read(t, "reports/22-audit.log")
	want := reportOf(t, log)
	require.Equal(t, "incident", want.Get("outcome").Str)
	for name, export := range map[string]string{
		"portal": asCSV(t, auditTable(log, "1/2/2006, 3:04:05.000000 PM"), ','),
		"az":     asJSONRows(t, auditTable(log, time.RFC3339Nano)),
	} {
		got := reportOf(t, export)
		assert.Equal(t, want.Get(findings).Raw, got.Get(findings).Raw, name)
		assert.Equal(t, "audit", got.Get("logs.0.kind").Str, name)
	}
}
