package cloudexport

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type example struct {
	name, export string
	want         []string // "clock|source|text"
	err          string
}

const (
	awsEvent    = `{"logStreamName":"s","timestamp":1775554992001,"message":"one"}`
	lokiEntry   = `{"line":"one","timestamp":"2026-04-07T09:43:12.001Z"}`
	googleStart = `{"insertId":"1","timestamp":"2026-04-07T09:43:12.001Z",`
	csvStart    = "@timestamp,@message\n2026-04-07 09:43:12.001,one\n"
)

var examples = []example{
	{name: "empty first page", export: `{"events": [], "nextToken": "t"}` + "\n" + `{"events":[` + awsEvent + `]}`, want: []string{"12.001|s|one"}},
	{
		name: "subscription",
		export: `{"messageType":"DATA_MESSAGE","logStream":"s","subscriptionFilters":["f"],"logEvents":[{"id":"1","timestamp":1775554992001,"message":"one"}]}` +
			`{"messageType":"DATA_MESSAGE","logStream":"t","subscriptionFilters":["f"],"logEvents":[{"id":"2","timestamp":1775554993000,"message":"two"}]}`,
		want: []string{"12.001|s|one", "13.000|t|two"},
	},
	{
		name: "Loki's API",
		export: `{"status":"success","data":{"resultType":"streams","result":[{"stream":{"pod":"p","stream":"stderr"},` +
			`"values":[["1775554993000000000","two",{"structuredMetadata":{}}],["1775554992001000000","one"]]}],"stats":{"summary":{}}}}`,
		want: []string{"12.001|p|one", "13.000|p|two"},
	},
	{
		name:   "Grafana's download",
		export: `[{"line":"one","timestamp":"1775554992001000000","date":"2026-04-07T09:43:12.001Z","fields":{"pod":"p"}}]`,
		want:   []string{"12.001|p|one"},
	},
	{name: "no events", export: `{"events": [], "searchedLogStreams": []}`},
	{name: "events picked by a query", export: "[" + awsEvent + "]", want: []string{"12.001|s|one"}},
	{name: "pages in an array", export: `[{"events":[` + awsEvent + `]}]`, want: []string{"12.001|s|one"}},
	{
		name:   "tail in colour",
		export: "\x1b[32m2026-04-07T09:43:12.001000+00:00\x1b[0m \x1b[36ms\x1b[0m {\"kind\":1}\n\tmore\n2026-04-07T09:43:13+00:00 t two\n",
		want:   []string{"12.001|s|{\"kind\":1}\n\tmore", "13.000|t|two"},
	},
	{
		name:   "tables joined, with other columns",
		export: "\"@message\",@timestamp\r\n\"a,\"\"b\"\"\r\nc\",1775554993000\r\n\uFEFF" + csvStart,
		want:   []string{"12.001||one", "13.000||a,\"b\"\nc"},
	},
	{
		name: "azure audit event, and a record with no log",
		export: `{"records":[{"time":"2026-04-07T09:43:12.0010000Z","resourceId":"/A/PROD","category":"kube-audit","properties":{"log":{"kind": "Event"}}},` +
			`{"time":"2026-04-07T09:43:13Z","resourceId":"/a/prod"}]}`,
		want: []string{`12.001|prod kube-audit|{"kind":"Event"}`, `13.000|prod|{"time":"2026-04-07T09:43:13Z","resourceId":"/a/prod"}`},
	},
	{name: "gcloud found nothing", export: "[]\n"},
	{
		name:   "google header",
		export: googleStart + `"severity":"WARNING","sourceLocation":{"file":"a.go","line":"7"},"jsonPayload":{"message":"one","pid":"11"}}`,
		want:   []string{"12.001||W0407 09:43:12.001000      11 a.go:7] one"},
	},
	{
		name: "google text from a pod",
		export: googleStart + `"sourceLocation":{"file":"a.go","line":7},"textPayload":"one",` +
			`"resource":{"labels":{"cluster_name":"prod","pod_name":"p","container_name":"c"}}}`,
		want: []string{"12.001|prod p c|I0407 09:43:12.001000       0 a.go:7] one"},
	},
	{
		name:   "google later line",
		export: googleStart + `"severity":"ERROR","jsonPayload":{"message":"Trace[7]: [1s] [1s] END"},"labels":{"compute.googleapis.com/resource_name":"vm"}}`,
		want:   []string{"12.001|vm|Trace[7]: [1s] [1s] END"},
	},
	{name: "google fields", export: googleStart + `"jsonPayload":{"message": "one", "a": 1}}`, want: []string{`12.001||{"message":"one","a":1}`}},
	{name: "google audit entry", export: googleStart + `"protoPayload": {}}`, want: []string{"12.001||" + googleStart + `"protoPayload":{}}`}},
	{
		name: "logcli after its notices",
		export: "Common labels: {job=\"k\"}\n" + `2026-04-07T11:43:13+02:00 {cluster="prod", note="a\"} b", pod="p"} two` + "\n" +
			"2026-04-07T11:43:12+02:00 {}       one\n",
		want: []string{`00.000||Common labels: {job="k"}`, "12.000||one", "13.000|prod p|two"},
	},
	{name: "logcli jsonl without labels", export: lokiEntry, want: []string{"12.001||one"}},

	{
		name: "cut in an event", export: `{"events":[` + awsEvent + ",\n  {\"message\":\n\"tw",
		want: []string{"12.001|s|one", `12.001||{"message": "tw`}, err: "CloudWatch JSON: line 2, column 3: unexpected EOF",
	},
	{
		name: "cut between events", export: "[\n" + awsEvent + ",\n",
		want: []string{"12.001|s|one"}, err: "CloudWatch JSON: line 3: unexpected EOF",
	},
	{
		name: "cut JSON line", export: lokiEntry + "\n{\"line\":\"tw\n{\"line\":\n" + lokiEntry,
		want: []string{"12.001||one", `12.001||{"line":"tw`, `12.001||{"line":`, "12.001||one"},
		err:  "logcli JSON lines: line 2, column 1: the line ends before the event does (the first of 2 problems)",
	},
	{
		name: "start missing", export: "ne\"}\n" + lokiEntry, want: []string{`00.000||ne"}`, "12.001||one"},
		err: "logcli JSON lines: line 1, column 1: expected a JSON object, found other text",
	},
	{
		name: "invalid JSON", export: lokiEntry + `{"line" 1}`, want: []string{"12.001||one", `12.001||{"line" 1}`},
		err: "logcli JSON lines: line 1, column 54: an event is not valid JSON",
	},
	{
		name: "other object", export: lokiEntry + "\n{}", want: []string{"12.001||one", "12.001||{}"},
		err: "logcli JSON lines: line 2, column 1: an object is not an event of this export",
	},
	{
		name: "bad time", export: csvStart + "noon,two\n", want: []string{"12.001||one", "12.001||two"},
		err: "CSV: line 3: \"noon\" is no date and time that can be read; write it as 2006-01-02 15:04:05.000",
	},
	{
		name: "missing cell", export: csvStart + "two\n", want: []string{"12.001||one", "12.001||two"},
		err: "CSV: line 3: expected 2 cells, found 1",
	},
	{
		name: "stray quote", export: csvStart + "1,t\"wo\n2026-04-07 09:43:13.000,three\n", want: []string{"12.001||one", `12.001||1,t"wo`, "13.000||three"},
		err: `CSV: line 3, column 4: bare " in non-quoted-field`,
	},
	{
		name: "cut in a cell", export: csvStart + `1,"tw`, want: []string{"12.001||one", `12.001||1,"tw`},
		err: "CSV: line 3: unexpected EOF",
	},
	{
		name: "cut in a prefix", export: "2026-04-07T09:43:12Z {} one\n2026-04-07T09:43:11Z {po", want: []string{"12.000||one", "12.000||2026-04-07T09:43:11Z {po"},
		err: "logcli output: line 2: unexpected EOF",
	},
}

func TestExamples(t *testing.T) {
	for _, example := range slices.Concat(examples, tableExamples, screenExamples) {
		t.Run(example.name, func(t *testing.T) {
			lines, err := readLines(t, example.export, maxHeld)
			if example.err == "" {
				require.NoError(t, err)
			} else {
				require.EqualError(t, err, example.err)
			}
			var got []string
			for _, l := range lines {
				got = append(got, l.Time.Format("05.000")+"|"+l.Source+"|"+l.Text)
			}
			assert.Equal(t, example.want, got)
		})
	}
}

func TestEventsAreBounded(t *testing.T) {
	long := strings.Repeat("x", maxEvent+maxEvent/2)
	for name, export := range map[string]string{
		"json":       lokiEntry + "\n" + `{"line":"` + long + "\"}\n",
		"csv":        csvStart + `1,"` + long + "\"\n",
		"text":       "2026-04-07T09:43:12Z {} one\n2026-04-07T09:43:12Z {} " + long + "\n",
		"many lines": "2026-04-07T09:43:12Z {} one\n" + strings.Repeat(long[:maxEvent/8]+"\n", 12),
	} {
		lines, err := readLines(t, export, maxHeld)
		require.ErrorIs(t, err, errTooLong, name)
		require.NotEmpty(t, lines, name)
		for _, l := range lines {
			assert.LessOrEqual(t, len(l.Text), maxEvent+64<<10, name)
		}
	}
}
