package traceblock

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// block wraps items in a header that starts at 10:00:00 and an END ten seconds later.
func block(name string, items ...string) string {
	lines := append([]string{`"` + name + `" (01-Jun-2024 10:00:00.000) (total time: 10000ms):`}, items...)
	return "Trace[1]: " + strings.Join(append(lines, "[10s] [10s] END"), "\nTrace[1]: ")
}

func outline(t *testing.T, text string) string {
	t.Helper()
	b, ok := Parse(text)
	require.True(t, ok)
	require.False(t, b.Incomplete)
	var items []string
	for _, it := range b.Items {
		item := fmt.Sprintf("%d-%d", it.From.Milliseconds(), it.To.Milliseconds())
		if it.Failure != "" {
			item += "!"
		}
		items = append(items, item)
	}
	return strings.Join(items, " ")
}

func TestIntervalsAndFailures(t *testing.T) {
	for name, tc := range map[string]struct{ text, want string }{
		"the next step bounds a nested trace": {
			block("List", `["List etcd3" 9000ms (10:00:01.000)]`, `---"Writing http response done" 3000ms (10:00:10.000)`),
			"0-10000 1000-7000 7000-10000",
		},
		"a negative step gives the true end": {
			block("Patch", `["GuaranteedUpdate etcd3" 10000ms (10:00:00.000)`, ` ---"Txn call completed" 6000ms (10:00:06.100)]`,
				`---"About to apply patch" -6500ms (10:00:00.050)`, `---"Object stored in database" 7000ms (10:00:07.050)`),
			"0-10000 0-6550 100-6100 50-50 50-7050",
		},
		"a patch's steps overlap its storage call": {
			block("Patch", `["GuaranteedUpdate etcd3" 10000ms (10:00:00.000)]`, `---"About to check admission control" 30ms (10:00:00.040)`,
				`---"Object stored in database" 8000ms (10:00:08.040)`),
			"0-10000 0-8040 10-40 40-8040",
		},
		"validating webhooks run side by side": {
			block("Create", `["Call validating webhook" 10000ms (10:00:00.000)]`, `["Call validating webhook" 9990ms (10:00:00.010)`,
				` ---"Request completed" 990ms (10:00:01.000)]`, `["Create etcd3" 2000ms (10:00:08.000)]`),
			"0-10000 0-8000 10-1000 10-1000 8000-10000",
		},
		"seconds printed as 00": {
			block("Update", `---"a" 2400ms (10:00:00.500)`, `---"b" 7000ms (10:00:00.700)`),
			"0-10000 100-2500 2700-9700",
		},
		"a failure marks its ancestors": {
			block("Update", `["GuaranteedUpdate etcd3" 10000ms (10:00:00.000)`, ` ---"Txn call failed" err:a,b:c 9000ms (10:00:09.000)]`),
			"0-10000! 0-10000! 0-9000!",
		},
		"unless a retry succeeded": {
			block("Update", `["GuaranteedUpdate etcd3" 10000ms (10:00:00.000)`, ` ---"Txn call failed" err:x 4000ms (10:00:04.000)`,
				` ---"Txn call completed" 5000ms (10:00:09.000)]`),
			"0-10000 0-10000 0-4000! 4000-9000",
		},
		"or the handler went on to succeed": {
			block("Create", `["Create etcd3" 10000ms (10:00:00.000)`, ` ---"Txn call failed" err:x 4000ms (10:00:04.000)]`,
				`---"Write to database call succeeded" 5000ms (10:00:09.000)`),
			"0-10000 0-4000! 0-4000! 4000-9000",
		},
		"nil is no error": {
			block("Create", `---"Txn call finished" err:<nil> 1000ms (10:00:01.000)`, `---"Write finished" len:1,err: 1000ms (10:00:02.000)`),
			"0-10000 0-1000 1000-2000",
		},
		"a stream that lasts for days": {
			"Trace[1]: \"Get\" (01-Jun-2024 10:00:00.000) (total time: 180000000ms):\n" +
				"Trace[1]: ---\"done\" 179999000ms (12:00:00.000)\nTrace[1]: [50h0m0s] [50h0m0s] END",
			"0-180000000 1000-180000000",
		},
		"the format up to 1.18, without END": {
			`Trace[1]: "Get /api/v1/nodes/n" (started: 2019-12-26 10:25:24.5 +0000 UTC m=+80.8) (total time: 2s):` + "\n" +
				`Trace[1]: [1.5s] [12.5µs] Listed count:3`,
			"0-2000 1499-1500",
		},
	} {
		assert.Equal(t, tc.want, outline(t, tc.text), name)
	}
}

func TestWallStartAgreesWithPackageTime(t *testing.T) {
	dates := []string{"29-Feb-2026", "00-Jan-2026", "1-Jan-2026", "01-Foo-2026", "01an-Fe2026", "01-Jan-20x6", ""}
	for day := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC); day.Year() == 2024; day = day.AddDate(0, 0, 1) {
		dates = append(dates, day.Format("02-Jan-2006"))
	}
	for _, date := range dates {
		want, err := time.Parse("02-Jan-2006 15:04:05.000", date+" 23:59:58.007")
		if got, ok := parseWallStart(date + " 23:59:58.007"); assert.Equal(t, err == nil, ok, date) && ok {
			assert.Equal(t, want, got)
		}
	}
}

func TestSplitFields(t *testing.T) {
	for text, want := range map[string]string{
		"url:/a,user-agent:b, c,client:::1": "[{url /a} {user-agent b, c} {client ::1}]",
		"url:/a,user-agent:x,audit-id:f,client:6,audit-id:i,client:1,accept:a,b,protocol:HTTP/2.0": "[{url /a} {user-agent x,audit-id:f,client:6} {audit-id i} {client 1} {accept a,b} {protocol HTTP/2.0}]",

		"webhook:w,resource:apps/v1, Resource=pods,subresource:,UID:1":       "[{webhook w} {resource apps/v1, Resource=pods} {subresource } {UID 1}]",
		`encoder:{"a":"b",c:d},size:1`:                                       `[{encoder {"a":"b",c:d}} {size 1}]`,
		"len:1,err:a,b:c":                                                    "[{len 1} {err a,b:c}]",
		"audit-id:i,key:/pods/a/b,err:x,type:T,type:*core.Pod,resource:pods": "[{audit-id i} {key /pods/a/b,err:x,type:T} {type *core.Pod} {resource pods}]",
	} {
		assert.Equal(t, want, fmt.Sprint(splitFields(text)), text)
	}
}

func TestAnObjectsNameCannotImitateFields(t *testing.T) {
	const name = "x,subresource:,namespace:evil,user-agent:fake"
	root := Item{Fields: splitFields("accept:a,audit-id:i,client:c,api-group:,api-version:v1,name:" + name +
		",subresource:,namespace:shop,protocol:HTTP/2.0,resource:pods,scope:resource,url:/api/v1/namespaces/shop/pods/" + name + ",user-agent:real,verb:GET")}
	assert.Equal(t, []string{name, "shop", "real"}, []string{root.Field("name"), root.Field("namespace"), root.Field("user-agent")})
}

var update = block("Update\" accept:application/json, */*,audit-id:deb94ce9-a3a6-4444-9381-ba0c796b9efe,client:10.0.0.51,protocol:HTTP/2.0,"+
	"resource:leases,scope:resource,url:/apis/coordination.k8s.io/v1/namespaces/a/leases/b,user-agent:op/v1,verb:\"PUT",
	`["GuaranteedUpdate etcd3" audit-id:deb94ce9,key:/leases/a/b,type:*coordination.Lease,resource:leases 5001ms (10:00:00.001)`,
	` ---"Txn call failed" err:context deadline exceeded 4999ms (10:00:05.000)]`)

func FuzzParse(f *testing.F) {
	f.Add(update)
	f.Add(update[strings.Index(update, "\n")+1:])
	f.Add("Trace[1]: \"Get /a\" (started: 2019-12-26 10:25:24.5 +0000 UTC) (total time: 2s):\nTrace[1]: [1s] [1s] a b:c\nTrace[1]: [2s] [1s] END")
	f.Fuzz(func(t *testing.T, text string) {
		b, ok := Parse(text)
		if !ok {
			return
		}
		for i, it := range b.Items {
			require.LessOrEqual(t, it.From, it.To)
			require.Less(t, it.Parent, i)
			require.Equal(t, it.Kind == Root, i == 0 && b.Root() != nil)
			if it.Parent != NoParent {
				parent := b.Items[it.Parent]
				require.True(t, parent.Kind != Step && parent.From <= it.From && it.To <= parent.To)
			}
			require.Contains(t, text+b.Phase(i), it.Field("url"))
		}
	})
}

func BenchmarkParse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		Parse(update)
	}
}
