package decode_test

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestLinesThatCarryTheirOwnDate(t *testing.T) {
	for line, want := range map[string][]string{
		"2020-07-16 11:26:11.500238 W | wal: sync duration of 6.8s":                                     {"2020-07-16T11:26:11.500238Z", "WARN", ""},
		"raft2020/07/16 11:26:11 INFO: raft.node: a elected leader b at term 3":                         {"2020-07-16T11:26:11Z", "INFO", ""},
		"2020-07-16T09:26:11.6Z stderr F 2020-07-16 11:26:11.500238 C | wal: in another zone":           {"2020-07-16T09:26:11.500238Z", "FATAL", ""},
		`Feb 08 22:34:40 shed k3s[1]: time="2025-02-08T22:34:40+01:00" level=warning msg="a b" k="c d"`: {"2025-02-08T21:34:40Z", "WARN", "c d"},
		"2025-06-02T13:05:51.121+0200\tERROR\tsetup\tmain.go:7\tproblem\t{\"k\": \"v\"}":                {"2025-06-02T11:05:51.121Z", "ERROR", "v"},
		"1.7488695511e+09\tINFO\tstarting":                                                              {"2025-06-02T13:05:51.1Z", "INFO", ""},
	} {
		got := logtest.Decode(info + "free text\n" + line + "\n").Records
		require.Len(t, got, 2, line)
		if got[1].Body == "free text" { // a line of another writer does not close it
			slices.Reverse(got)
		}
		assert.Equal(t, want, []string{got[1].Time.Format(time.RFC3339Nano), got[1].Severity, got[1].Attrs["k"]}, line)
		assert.True(t, strings.HasSuffix(line, got[1].Body), line)
	}
}

func TestFullTimestampGivesTheHeadersAroundItTheirYearAndZone(t *testing.T) {
	const header = "I0618 14:20:10.000000       1 a.go:1] b\n"
	want := time.Date(2024, time.June, 18, 6, 20, 10, 0, time.UTC)
	for _, line := range []string{
		`{"level":"warn","ts":"2024-06-18T14:19:50.25+0800","msg":"a"}` + "\n",
		`time="2024-06-18T14:19:50+08:00" level=info msg=a` + "\n",
		"2024-06-18T14:19:50.25+0800\tINFO\ta\n",
		logtest.Event{Start: want.Sub(logtest.Noon) - time.Second}.String(),
	} {
		assert.Equal(t, want, logtest.Decode(line + header).Records[1].Time, line)
		assert.Equal(t, want, logtest.Decode(header + line + header).Records[0].Time, line)
	}
	assert.Equal(t, "2024-06-18 06:20:05", logtest.Decode(logtest.Read(t, "reports/06-zone-from-first-json.log")).Spans[0].Start.Format(time.DateTime))
}

func TestEachLabLogShowsItsProgram(t *testing.T) {
	for _, name := range logtest.Glob(t, "lab/*/logs/*/*.log.gz") {
		want := strings.Replace(strings.TrimSuffix(path.Base(name), ".log.gz"), "audit", "kube-apiserver", 1)
		var run logtest.Run
		if strings.Contains(name, "worker") {
			run.Names = decode.NamesOf(name) // only its name says what an operator is
		}
		log := logtest.Read(t, name)
		assert.Equal(t, []string{want}, run.Decode(log[:strings.LastIndexByte(log[:min(len(log), 100_000)], '\n')]).Services(), name)
	}
}

func TestWhichProgram(t *testing.T) {
	const quiet, elected = info + "hello\n", info + "successfully acquired lease kube-system/kube-scheduler\n"
	const etcdLine = `{"level":"warn","ts":"2026-04-07T09:43:10Z","caller":"wal/wal.go:805","msg":"slow fdatasync"}` + "\n"
	blocks := logtest.Print(logtest.Crowd(1, 0, time.Second)...)
	pod := func(container string) string { return "/var/log/pods/ns_pod_0a/" + container + "/0.log" }
	for _, tc := range []struct{ path, log, want string }{
		{"", quiet, "kube-apiserver"},
		{"etcd-stall.log", quiet, "kube-apiserver"},
		{"", quiet + elected, "kube-scheduler"},
		{"", quiet + elected + blocks, "kube-apiserver"},
		{"", logtest.Read(t, "reports/07-k3s-slow-sql.log"), "kube-apiserver"},
		{"", logtest.Read(t, "reports/02-only-etcd-errors.log"), "kube-apiserver"},
		{"", etcdLine + quiet, "etcd kube-apiserver"},
		{"cp-1/kube-controller-manager.log", quiet, "kube-controller-manager"},
		{"oven.log.1", logtest.Read(t, "reports/01-client-lost-zap.log"), "oven"},
		{pod("manager"), quiet, "manager"},
		{pod("apiserver"), quiet, "kube-apiserver"},
		{pod("syncer"), quiet + blocks, "kube-apiserver"},
		{"", "[pod/oven-1/manager] " + quiet, "manager"},
	} {
		assert.Equal(t, tc.want, strings.Join(logtest.Run{Names: decode.NamesOf(tc.path)}.Decode(tc.log).Services(), " "), tc)
	}
}

func TestClientsMessagesNameTheirLease(t *testing.T) {
	for _, line := range []string{
		info + "attempting to acquire leader lease  a/l...",
		info + `"Successfully acquired lease" lock="a/l"`,
		info + `"Failed to renew lease" lock="a/l" err="context deadline exceeded"`,
		info + `failed to renew lease a/l: failed to tryAcquireOrRenew context deadline exceeded`,
		info + `Failed to update lock: Put "https://h/api/v1/namespaces/a/configmaps/l?timeout=10s": EOF`,
		info + `error retrieving resource lock a/l: Get https://h/api/v1/namespaces/a/endpoints/l: EOF`,
		`{"level":"info","ts":"2026-04-07T09:43:10Z","logger":"leaderelection","msg":"failed to renew lease a/l: timed out"}`,
		"2026-04-07T09:43:10Z\tINFO\tFailed to renew lease\t{\"lock\": \"a/l\"}",
		"2026-04-07T09:43:10Z\tINFO\tsuccessfully acquired lease a/l",
		`time="2026-04-07T09:43:10Z" level=info msg="successfully acquired lease a/l" subsys=klog`,
		logtest.Event{URI: "/api/v1/namespaces/a/endpoints/l", Agent: "kube-scheduler/v1.17.3/leader-election"}.String(),
	} {
		attrs := logtest.Decode(line).Records[0].Attrs
		assert.Equal(t, "a/l", attrs[attr.NamespaceName]+"/"+attrs[attr.LeaseName], line)
	}
	assert.Empty(t, logtest.Decode(logtest.Event{URI: "/api/v1/namespaces/a/configmaps/l"}.String()).Records[0].Attrs[attr.LeaseName])
}
