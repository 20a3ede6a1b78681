package main

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle/bundletest"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	campaignLine = "I0407 09:43:10.000000       1 leaderelection.go:250] attempting to acquire leader lease shop/leader...\n"
	chatterLine  = "I0407 09:43:10.000000       1 proxier.go:1] syncing rules\n"
)

// folder saves the logs, and returns the folder that holds them.
func (l logs) folder(t *testing.T) string {
	t.Helper()
	return strings.TrimSuffix(l.save(t)[0], filepath.FromSlash("/"+slices.Min(slices.Collect(maps.Keys(l)))))
}

func slowLog(start time.Duration) string {
	return logtest.Print(logtest.Crowd(1, start, time.Second)...)
}

func dumpPart(container, pod, text string) string {
	marker := " logs for container " + container + " of pod " + pod + " ====\n"
	return "==== START" + marker + text + "==== END" + marker
}

func TestPublicBundlesGiveTheirAnswers(t *testing.T) {
	const stalls, verdict = `stalls.#.[server,start]`, `incidents.0.leases.#(name=="kube-scheduler").verdict`
	for name, want := range map[string]map[string]string{
		"10-cluster-info-stream.txt": {
			"summary.servers": `["kube-apiserver-oak-1","kube-apiserver-oak-2"]`,
			"logs.#.kind":     `["apiserver","apiserver","client"]`,
			stalls:            `[["kube-apiserver-oak-1","2024-12-09T05:48:51.370Z"]]`,
		},
		"11-two-servers.tar.gz": {
			"incidents.#.[servers,start]": `[[["oak-1"],"2025-01-15T19:04:26.290Z"],[["oak-2"],"2025-01-15T19:11:06.290Z"]]`,
			"logs.0.file":                 `"11-two-servers.tar.gz/logs/oak-1/kube-apiserver.log"`,
		},
		"16-year-from-sibling": {"incidents.#.start": `["2021-04-19T08:11:37.480Z"]`, verdict: `"lost"`},
		"17-kind-export": {
			"summary.blocks": "4", "incidents.#.reason": `["etcd_slow_disk"]`, verdict: `"lost"`,
			stalls: `[["kube-apiserver-trial-control-plane","2025-06-24T10:33:46.070Z"]]`,
			`incidents.0.leases.#(name=="kube-controller-manager").verdict`: `"likely_lost"`,
		},
		"18-must-gather": {
			"summary.servers": `["kube-apiserver-oak-0"]`, "incidents.1.reason": `"server_restart"`,
			stalls: `[["kube-apiserver-oak-0","2024-08-13T03:52:14.820Z"]]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(logtest.Path(t, "reports"))
			got := reportJSON(t, name)
			for query, answer := range want {
				assert.JSONEq(t, answer, got.Get(query).Raw, query)
			}
		})
	}
}

func TestBundlesFilesGiveTheSameAnswersWhenNamed(t *testing.T) {
	named := func(patterns ...string) gjson.Result {
		var paths []string
		for _, pattern := range patterns {
			found, err := filepath.Glob(filepath.Join(logtest.Path(t, "reports"), pattern))
			require.NoError(t, err)
			paths = append(paths, found...)
		}
		return reportJSON(t, paths...)
	}
	assert.Equal(t, "lost", named("16-*/*").Get(`incidents.0.leases.#(name=="kube-scheduler").verdict`).Str)
	assert.EqualValues(t, 4, named("17-*/*/containers/*", "17-*/*/pods/*/*/*").Get("summary.blocks").Int())
	assert.JSONEq(t, `["kube-apiserver-oak-0"]`, named("18-*/*/*/*/*/*/*/*/*").Get("summary.servers").Raw)
}

func TestRecordingGivesTheSameIncidentsHoweverItIsPacked(t *testing.T) {
	files := recorded(t, "v1.34-verbose", "*")
	folder := files.folder(t)
	incidents := func(stdin, path, cited string) string {
		got := gjson.Get(succeed(t, stdin, "report", "--format", "json", path).out, "incidents")
		return strings.ReplaceAll(got.Raw, cited, "BUNDLE")
	}
	want := incidents("", folder, folder)
	require.NotEmpty(t, verdicts(t, gjson.Parse(`{"incidents":`+want+`}`)))

	tar, zip := bundletest.Tar(t, files), bundletest.Zip(t, files)
	for name, data := range map[string]string{"a.tar.gz": string(logtest.Gzip(t, tar)), "a.zip": zip} {
		path := logtest.WriteFile(t, name, data)
		assert.Equal(t, want, incidents("", path, path), name)
	}
	nested := bundletest.Zstd(t, bundletest.Tar(t, logs{"inner.zip": zip}))
	assert.Equal(t, want, incidents(nested, "-", "standard input/inner.zip"))
}

func TestDumpCitesItsOwnLines(t *testing.T) {
	dump := logtest.Read(t, "reports/10-cluster-info-stream.txt")
	lines := strings.Split(dump, "\n")
	for _, stdin := range []string{dump, logtest.Forms()["utf-16le"](dump), logtest.Forms()["crlf"](dump)} {
		cited := gjson.Get(succeed(t, stdin, "report", "--format", "json", "-").out, "incidents.0.evidence.#.lines|@flatten").Array()
		require.NotEmpty(t, cited)
		for _, line := range cited {
			assert.Contains(t, lines[line.Get("line").Int()-1], line.Get("text").Str)
		}
	}
}

func TestLogAfterADumpIsReadAndItsObjectsAreNot(t *testing.T) {
	part := dumpPart("kube-apiserver", "kube-system/kube-apiserver-elm", slowLog(0))
	pods := "apiVersion: v1\nitems:\n- message: |\n" + slowLog(time.Hour)
	got := succeed(t, pods+part+pods+dumpPart("a", "b/c", chatterLine)+renewals(0, time.Minute), "report", "--format", "json", "-")
	assert.JSONEq(t, `["apiserver","audit"]`, gjson.Get(got.out, "logs.#.kind").Raw)
	assert.EqualValues(t, 1, gjson.Get(got.out, "summary.blocks").Int())
}

func TestEachLayoutHasOneServerOnANode(t *testing.T) {
	own, earlier, audited := slowLog(time.Minute), slowLog(0), renewals(0, time.Minute)
	const gather = "namespaces/openshift-kube-apiserver/pods/kube-apiserver-elm/kube-apiserver/kube-apiserver/logs/"
	for name, files := range map[string]logs{
		"/var/log": {
			"var/log/pods/kube-system_kube-apiserver-elm_0a/kube-apiserver/0.log": earlier,
			"var/log/pods/kube-system_kube-apiserver-elm_0a/kube-apiserver/1.log": own,
			"var/log/kubernetes/audit/audit.log":                                  audited,
		},
		"must-gather": {
			gather + "previous.log": earlier, gather + "current.log": own,
			"audit_logs/kube-apiserver/elm-audit.log.gz":    string(logtest.Gzip(t, audited)),
			"audit_logs/oauth-apiserver/elm-audit.log":      renewals(time.Hour, 2*time.Hour),
			"namespaces/openshift-kube-apiserver/pods.yaml": "---\napiVersion: v1\nmessage: |\n" + slowLog(time.Hour),
		},
		"Rancher": {
			"elm-2026-04-07_10_00_00/rke2/podlogs/kube-system-kube-apiserver-elm-previous": earlier,
			"elm-2026-04-07_10_00_00/rke2/podlogs/kube-system-kube-apiserver-elm":          own,
			"elm-2026-04-07_10_00_00/rke2/logs/audit.log":                                  audited,
		},
		"Harvester": {
			"logs/kube-system/kube-apiserver-elm/kube-apiserver.log.1": earlier,
			"logs/kube-system/kube-apiserver-elm/kube-apiserver.log":   own,
			"logs/harvester-system/cdi-apiserver-1/cdi-apiserver.log":  slowLog(time.Hour),
			"nodes/elm.zip": bundletest.Zip(t, logs{"elm/logs/audit.log": audited}),
		},
		"cluster-info": {
			"nodes.json": "{\n    \"kind\": \"NodeList\",\n    \"items\": []\n}\n",
			"kube-system/kube-apiserver-elm/logs.txt": dumpPart("kube-apiserver", "kube-system/kube-apiserver-elm", strings.TrimSuffix(earlier+own, "\n")),
			"kube-system/kube-proxy-1/logs.txt":       dumpPart("kube-proxy", "kube-system/kube-proxy-1", chatterLine),
			"audit.log":                               audited,
		},
	} {
		for _, path := range []string{files.folder(t), logtest.WriteFile(t, "bundle.tar", bundletest.Tar(t, files))} {
			got := reportJSON(t, path)
			assert.JSONEq(t, `["kube-apiserver-elm"]`, got.Get("summary.servers").Raw, name)
			assert.EqualValues(t, 2, got.Get("summary.blocks").Int(), name)
			assert.JSONEq(t, `["elm"]`, got.Get(`logs.#(kind=="audit")#.node`).Raw, name)
		}
	}
}

func TestAuditLogOfAnotherNodeStaysApart(t *testing.T) {
	files := logs{"elm/pods/kube-system_kube-apiserver-elm_0a/kube-apiserver/0.log": slowLog(0), "ash/audit.log": renewals(0, time.Minute)}
	assert.Len(t, reportJSON(t, files.folder(t)).Get("summary.servers").Array(), 2)
}

func TestMinikubeLogs(t *testing.T) {
	for _, star := range []string{"", "* "} {
		title := func(name string) string { return "\n" + star + "==> " + name + " <==\n" }
		text := title("Audit") + "| start | minikube |\n" + title("Last Start") + slowLog(time.Hour) +
			title("kube-apiserver [0123456789ab]") + slowLog(0) + title("kube-proxy [123456789abc]") + chatterLine +
			title("kube-scheduler [23456789abcd]") + campaignLine + title("kubelet") + chatterLine
		got := gjson.Parse(succeed(t, text, "report", "--format", "json", "-").out)
		assert.JSONEq(t, `[["apiserver",1],["client",1]]`, got.Get("logs.#.[kind,records]").Raw)
	}
}

func TestLogsAreRecognisedByContentAndTheRestIsCounted(t *testing.T) {
	const webhook = "pods/shop_shop-apiserver-1_0a/shop-apiserver/0.log"
	files := logs{
		"a/first":  slowLog(0),
		"a/late":   strings.Repeat(chatterLine, 20_000) + campaignLine,
		webhook:    slowLog(time.Second) + campaignLine,
		"a/proxy":  chatterLine,
		"a/etcd":   "\x7fELF\x00\x00\x00" + slowLog(time.Hour),
		"a/spaces": string(logtest.Gzip(t, strings.Repeat("\n", 2_000_000))),
	}
	folder := files.folder(t)
	got := succeed(t, "", "report", "--format", "json", folder)
	assert.JSONEq(t, `["apiserver","client","client"]`, gjson.Get(got.out, "logs.#.kind").Raw)
	assert.Contains(t, got.err, "found 3 logs, and skipped 3 other items")
	assert.Contains(t, got.err, "read "+filepath.Join(folder, "a", "late"))

	assert.EqualValues(t, 1, reportJSON(t, filepath.Join(folder, "a", "proxy")).Get("summary.records").Int(), "a named file is always read")
	none := klogtrace(t, "", "report", logs{"proxy.log": chatterLine}.folder(t))
	assert.Equal(t, 1, none.code)
	assert.Contains(t, none.err, "found 0 logs, and skipped 1 other item")
}

func TestServerIsRecognisedWithoutARequestsBlock(t *testing.T) {
	const header = "I0407 09:43:10.000000       1 a.go:1] "
	for _, text := range []string{
		header + "Serving securely on [::]:6443\n",
		header + "apiserver was unable to write a JSON response: http: Handler timeout\n",
		header + `Trace[7]: "Call Audit Events webhook" name:webhook (07-Apr-2021 09:43:09.000) (total time: 1000ms):` + "\nTrace[7]: [1s] [1s] END\n",
		"Apr 07 09:43:10 elm k3s[7]: " + chatterLine,
	} {
		assert.Contains(t, succeed(t, "", "report", logs{"saved": text}.folder(t)).err, "found 1 log,", text)
	}
}

func TestBlockThatARotationCutIsWhole(t *testing.T) {
	whole := logtest.Capture(t, "1.34.3-v2")
	cut := strings.Index(whole, "\nTrace[") + 1
	want, _ := convertToFolder(t, whole, "-")
	for _, names := range [][2]string{{"a.log.1", "a.log"}, {"previous.log", "current.log"}, {"a-previous.log", "a.log"}} {
		paths := logs{names[0]: whole[:cut], names[1]: whole[cut:]}.save(t)
		got, _ := convertToFolder(t, "", paths...)
		assert.Equal(t, want.Spans, got.Spans, names)
	}
}

func TestRotatedFilesCiteTheirOwnLines(t *testing.T) {
	lines := logtest.Lines(logtest.Read(t, logtest.StallSample))
	files := logs{}
	for i, part := range slices.Collect(slices.Chunk(lines, len(lines)/3+1)) {
		files[[]string{"a.log.2", "a.log.1", "a.log"}[i]] = strings.TrimSuffix(strings.ReplaceAll(strings.Join(part, "\n"), "\n\n", "\n"), "\n")
	}
	cited := files.report(t).Get("incidents.#.evidence.#.lines|@flatten|@flatten").Array()
	require.NotEmpty(t, cited)
	for _, line := range cited {
		text := strings.Split(files[filepath.Base(line.Get("file").Str)], "\n")
		assert.Contains(t, text[line.Get("line").Int()-1], line.Get("text").Str)
	}
}

func TestLogThatIsThereTwiceCountsOnce(t *testing.T) {
	first, second := slowLog(0), slowLog(time.Minute)
	blocks := func(paths ...string) int64 { return reportJSON(t, paths...).Get("summary.blocks").Int() }
	path := logtest.WriteFile(t, "a.log", first)
	assert.EqualValues(t, 1, blocks(path, path, filepath.Dir(path)))
	assert.EqualValues(t, 2, blocks(logs{"a": first, "b": first + second, "c": string(logtest.Gzip(t, first+second))}.folder(t)), "one was copied later")
	assert.EqualValues(t, 4, blocks(logs{"a": first + slowLog(time.Hour), "b": first + second}.folder(t)), "they only start alike")
	assert.EqualValues(t, 1, gjson.Get(succeed(t, first, "report", "--format", "json", "-", "-").out, "summary.blocks").Int())
}

func TestYearAndZoneComeFromTheNearestSibling(t *testing.T) {
	server := func(stamp string) string {
		return stamp + " stderr F I0407 09:43:00.000000       1 a.go:1] quota admission added evaluator for: pods\n"
	}
	got := reportJSON(t, logs{
		"ash/server": server("2019-04-07T09:43:00Z"), "elm/server": server("2019-04-07T00:43:00Z"), "elm/client": campaignLine,
		"elm/store": "2019-04-07 09:43:20.000000 I | etcdserver: starting server\n",
	}.folder(t))
	assert.Equal(t, "2019-04-07T00:43:10.000Z", got.Get(`logs.#(kind=="client").start`).Str)
	assert.Equal(t, "2019-04-07T00:43:20.000Z", got.Get(`logs.#(kind=="etcd").start`).Str)

	unrelated := logs{"server": strings.ReplaceAll(server("2019-09-07T09:43:00Z"), "I0407", "I0907"), "client": campaignLine}.save(t)
	assert.NotContains(t, reportJSON(t, unrelated...).Get(`logs.#(kind=="client").start`).Str, "2019")
}

func TestDamagedMemberIsNamedAndTheRestIsRead(t *testing.T) {
	good, zipped := slowLog(0), logtest.Gzip(t, slowLog(time.Second))
	part := dumpPart("kube-apiserver", "kube-system/kube-apiserver-elm", good)
	tar := bundletest.Tar(t, logs{"a.log": good, "b.log": strings.Repeat(chatterLine, 100)})
	for want, input := range map[string]string{
		"standard input/a.log.gz: the file is cut short": bundletest.Tar(t, logs{"a.log.gz": string(zipped[:len(zipped)/2]), "b.log": good}),
		"standard input/a.zip: the zip's index":          bundletest.Zip(t, logs{"a.zip": "PK\x03\x04", "b.log": good}),
		"standard input/b.log: the file is cut short":    tar[:len(tar)-3000],
		"before its END line":                            strings.Split(part, "==== END")[0],
		"could not get the log of kube-apiserver-ash":    part + dumpPart("kube-apiserver", "kube-system/kube-apiserver-ash", "Request log error: no route\n"),
	} {
		got := gjson.Parse(klogtrace(t, input, "report", "--format", "json", "-").out)
		assert.Equal(t, "inconclusive", got.Get("outcome").Str, want)
		assert.Contains(t, got.Get("blind_spots").Raw, want)
		assert.EqualValues(t, 1, got.Get("summary.blocks").Int(), want)
	}
	assert.Equal(t, "clear", gjson.Get(succeed(t, part, "report", "--format", "json", "-").out, "outcome").Str)
}

func TestBombsAreRefused(t *testing.T) {
	nested := slowLog(0)
	for range 11 {
		nested = bundletest.Zip(t, logs{"a.zip": nested})
	}
	for want, input := range map[string]string{
		"nested past the limit of 10 deep": nested,
		"nearly all are empty":             string(logtest.Gzip(t, strings.Repeat("\n", 2_000_000))),
	} {
		got := klogtrace(t, input, "report", "-")
		assert.Equal(t, 1, got.code)
		assert.Contains(t, got.err, want)
	}
}
