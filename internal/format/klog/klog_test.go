package klog

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	httpLine = `I1225 09:51:16.617391   30165 httplog.go:134] "HTTP" verb="GET" URI="/api/v1/nodes?timeout=5s" latency="4.8s" apf_iseats=1 resp=504`
	jsonLine = `{"ts":1798192214733.0015,"logger":"UnhandledError","caller":"filters/timeout.go:140","msg":"Post-timeout activity","method":"GET","result":null}`
)

func TestParseHeader(t *testing.T) {
	h, body, ok := ParseHeader("W0229 23:59:58.000007 1234567 dir/a.go:12] x] y")
	require.True(t, ok)
	assert.Equal(t, Header{Severity: Warning, Stamp: Stamp{time.February, 29, 24*time.Hour - 2*time.Second + 7*time.Microsecond}, PID: 1234567, File: "dir/a.go", Line: 12}, h)
	assert.Equal(t, "x] y", body)

	h, body, ok = ParseHeader("F0101 00:00:00.000000 1 ???:1]")
	assert.True(t, ok && h.Squeezed && body == "")

	for _, line := range []string{
		"", "X0101 00:00:00.000000 1 a.go:1] x", "I1301 00:00:00.000000 1 a.go:1] x", "I0230 00:00:00.000000 1 a.go:1] x",
		"I0101 24:00:00.000000 1 a.go:1] x", "I0101 00:00:00.000000 a.go:1] x", "I0101 00:00:00.000000 1 a.go] x", "I0101 00:00:00.000000 1 a b:1] x",
	} {
		assert.False(t, HasHeader(line), line)
	}
}

func TestAppendPairs(t *testing.T) {
	for body, want := range map[string]string{
		`"m"`:                                    "m []",
		`"m" a="x \"y\"" b=1`:                    `m [{a x "y" false} {b 1 true}]`,
		`"m" old=map[a:b c=d] n=<nil> s=a b e=`:  "m [{old map[a:b c=d] true} {n <nil> true} {s a b true} {e  true}]",
		"\"m\" e=<\n\ta\n\t >\n > z=1 k=<\n\tb":  "m [{e a\n > false} {z 1 true} {k b false}]",
		`"m" err=< first second > logger="Here"`: "m [{err first second false} {logger Here false}]",
		`"m" cut="abc`:                           `m [{cut "abc true}]`,
		`"quoted" words`:                         "free text",
		`plain a=1`:                              "free text",
	} {
		got := "free text"
		if message, pairs, ok := AppendPairs(nil, body); ok {
			got = fmt.Sprint(message, " ", pairs)
		}
		assert.Equal(t, want, got, body)
	}
}

func TestParseJSON(t *testing.T) {
	for line, want := range map[string]string{
		jsonLine: "2026-12-25T09:50:14.733002Z 4 filters/timeout.go:140 Post-timeout activity 3",
		`{"ts":1798192214733,"msg":"plain\n","v":2}`:                                    "2026-12-25T09:50:14.733Z 2 :0 plain 0",
		`{"level":"warn","ts":"2026-12-25T18:48:54.478273+0900","msg":"m","attempt":0}`: "2026-12-25T09:48:54.478273Z 3 :0 m 1",
		`{"level":"error","ts":1729748297.5,"msg":"m"}`:                                 "2024-10-24T05:38:17.5Z 4 :0 m 0",
		`{"msg":"no time"}`:   "",
		`{"ts":1,"msg":"cut"`: "",
	} {
		var got string
		if r, ok := ParseJSON(nil, line); ok {
			got = fmt.Sprintf("%s %d %s:%d %s %d", r.Time.UTC().Format(time.RFC3339Nano), r.Severity, r.File, r.Line, r.Message, len(r.Pairs))
		}
		assert.Equal(t, want, got, line)
	}
}

func FuzzText(f *testing.F) {
	f.Add(httpLine)
	f.Add("E0101 00:00:00.000000 1 a.go:1] \"m\" err=<\n\ta\n > b={\"c\":[1]} d=\"\\xff\"")
	f.Fuzz(func(t *testing.T, line string) {
		_, body, ok := ParseHeader(line)
		require.Equal(t, ok, IndexHeader(line) == 0)
		require.True(t, strings.HasSuffix(line, body))
		message, pairs, _ := AppendPairs(nil, strings.ToValidUTF8(body, "?"))
		require.LessOrEqual(t, len(pairs), MaxPairs)
		require.True(t, utf8.ValidString(fmt.Sprint(message, pairs)))
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(jsonLine)
	f.Add(`{"level":"warn","ts":"2026-12-25T18:48:54.478273+0900","msg":"\ud83d"}`)
	f.Fuzz(func(t *testing.T, line string) {
		if r, ok := ParseJSON(nil, strings.ToValidUTF8(line, "?")); ok {
			require.True(t, InRange(r.Time))
			require.True(t, utf8.ValidString(fmt.Sprint(r.Message, r.File, r.Pairs)))
		}
	})
}

func BenchmarkParseHeader(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		ParseHeader(httpLine)
	}
}

func BenchmarkAppendPairs(b *testing.B) {
	_, body, _ := ParseHeader(httpLine)
	b.ReportAllocs()
	var pairs []Pair
	for b.Loop() {
		_, pairs, _ = AppendPairs(pairs[:0], body)
	}
}

func BenchmarkParseJSON(b *testing.B) {
	b.ReportAllocs()
	var record Record
	for b.Loop() {
		record, _ = ParseJSON(record.Pairs[:0], jsonLine)
	}
}
