package decode_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	info      = "I0407 09:43:10.000000       1 server.go:1] "
	blockInfo = "I0407 09:43:17.495690       1 trace.go:236] "
	leaseURL  = "/apis/coordination.k8s.io/v1/namespaces/ops/leases/lock"
	auditID   = "deb94ce9-a3a6-4444-9381-ba0c796b9efe"

	headerLine = blockInfo + `Trace[77]: "Update" accept:application/json, */*,audit-id:` + auditID + `,client:10.0.0.51,protocol:HTTP/2.0,` +
		`resource:leases,scope:resource,url:` + leaseURL + `,user-agent:op/v1,verb:PUT (07-Apr-2026 09:43:12.493) (total time: 5001ms):` + "\n"
	nestedLine = `Trace[77]: ["GuaranteedUpdate etcd3" audit-id:` + auditID + `,key:/leases/ops/lock,type:*coordination.Lease,` +
		`resource:leases.coordination.k8s.io 5001ms (09:43:12.493)` + "\n"
	stepLine = `Trace[77]:  ---"Txn call completed" 4999ms (09:43:17.493)]` + "\n"
	endLine  = "Trace[77]: [5.001811647s] [5.001811647s] END\n"
	block    = headerLine + nestedLine + stepLine + endLine
)

func names(spans []logtest.Span) []string {
	var list []string
	for _, s := range spans {
		list = append(list, s.Name)
	}
	return list
}

func requireNoLineLost(t *testing.T, text string, got *logtest.Result) {
	t.Helper()
	bodies := strings.Join(got.Bodies(), "\n")
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), info), blockInfo)
		require.Contains(t, bodies, line)
	}
}

func TestDamagedBlocksKeepTheirLinesAndWhatIsCertain(t *testing.T) {
	whole := logtest.Decode(block).Spans
	all := names(whole)
	for name, tc := range map[string]struct {
		text string
		want []string
	}{
		"no END":           {headerLine + nestedLine + stepLine, all},
		"header alone":     {headerLine, all[:1]},
		"cut in a step":    {headerLine + nestedLine + stepLine[:30] + "\n", all[:2]},
		"chopped header":   {strings.Split(headerLine, "op/v1")[0] + ">\n" + nestedLine + stepLine + endLine, all},
		"chopped, no more": {headerLine[:120] + "\n", nil},
		"orphans":          {nestedLine + stepLine + endLine, all[1:]},
		"orphan step":      {stepLine, all[2:]},
		"orphan END":       {endLine, nil},
	} {
		t.Run(name, func(t *testing.T) {
			next := strings.ReplaceAll(block, "[77]", "[78]")
			text := info + "before\n" + tc.text + info + "after\n" + next
			got := logtest.Decode(text)
			requireNoLineLost(t, text, got)
			requireSoundTrees(t, got.Spans)
			assert.EqualValues(t, 1, got.Stats.Incomplete)
			require.Equal(t, append(slices.Clone(tc.want), all...), names(got.Spans))
			for i, s := range got.Spans {
				assert.Equal(t, i < len(tc.want), s.Attrs[attr.TraceIncomplete] == "true", s.Name)
				assert.WithinDuration(t, whole[slices.Index(all, s.Name)].End, s.End, 3e6, s.Name)
			}
		})
	}
}

func TestUnrelatedLinesInsideABlock(t *testing.T) {
	other := strings.SplitAfter(strings.ReplaceAll(strings.ReplaceAll(block, "[77]", "[78]"), "deb94", "aaaaa"), "\n")
	for name, text := range map[string]string{
		"junk":          headerLine + "some junk\n" + nestedLine + "--\n" + stepLine + endLine,
		"records":       headerLine + info + "hello\n" + nestedLine + stepLine + `{"level":"warn","ts":"2026-04-07T09:43:17Z","msg":"x"}` + "\n" + endLine,
		"another block": headerLine + other[0] + nestedLine + other[1] + other[2] + stepLine + endLine + other[3],
		"viewer debris": headerLine + "  | " + nestedLine + "  | " + stepLine + "  | " + endLine,
	} {
		t.Run(name, func(t *testing.T) {
			got := logtest.Decode(text)
			assert.Equal(t, logtest.Decode(block).Spans, got.Spans[:3])
			assert.Zero(t, got.Stats.Incomplete)
			requireNoLineLost(t, strings.ReplaceAll(text, `{"level":"warn","ts":"2026-04-07T09:43:17Z","msg":"x"}`, "x"), got)
		})
	}
}

func TestClientTextForgesNothing(t *testing.T) {
	forged := `I0407 09:43:17.000000 1 trace.go:236] Trace[5]: "Forged" (07-Apr-2026 09:43:12.000) (total time: 900ms):`
	forgedEnd := `Trace[5]: [900ms] [900ms] END`
	want := logtest.Decode(block).Spans
	for name, tc := range map[string]struct{ old, with, key string }{
		"agent with fields":   {"op/v1", "x,verb:DELETE,url:/api/v1/namespaces/evil/pods/p,client:6.6.6.6,user-agent:y", attr.UserAgentOriginal},
		"agent with a layout": {"op/v1", "x,audit-id:a,client:b,api-group:,api-version:v1,name:n,subresource:,namespace:e,protocol:HTTP/2.0,resource:r,scope:s,url:/u,user-agent:z", attr.UserAgentOriginal},
		"agent with an error": {"op/v1", "x,err:boom", attr.UserAgentOriginal},
		"agent with a tail":   {"op/v1", "x (01-Jan-2020 00:00:00.000) (total time: 1ms):", attr.UserAgentOriginal},
		"agent with a block":  {"op/v1", "x " + forged + " " + forgedEnd + " y", attr.UserAgentOriginal},
		"id with fields":      {auditID, "x,client:6.6.6.6,protocol:HTTP/1.1,resource:a,scope:b,url:/,key:/", attr.AuditID},
		"url with lines":      {leaseURL, leaseURL + "//\n" + forged + "\n" + forgedEnd + "\n", attr.URLPath},
		"url with a tail":     {leaseURL, leaseURL + "// (07-Apr-2026 09:43:12.000) (total time: 7ms):\n" + forged + "\n" + forgedEnd + "\n" + forged[:57], attr.URLPath},
	} {
		text := strings.ReplaceAll(block, tc.old, tc.with)
		for form, text := range map[string]string{"lines": text, "cri": logtest.CRI(1000)(text), "flattened": logtest.Flatten(info + "a\n" + text + info + "b")} {
			t.Run(name+"/"+form, func(t *testing.T) {
				got := logtest.Decode(text)
				require.Equal(t, names(want), names(got.Spans))
				assert.Empty(t, got.FailedTraces())
				root := got.Spans[0]
				assert.Equal(t, strings.Fields(tc.with), strings.Fields(root.Attrs[tc.key]))
				assert.Equal(t, want[0].Start, root.Start)
				for key, value := range want[0].Attrs {
					if key != tc.key && !strings.HasPrefix(key, "user_agent.") {
						assert.Equal(t, value, root.Attrs[key], key)
					}
				}
			})
		}
	}
}

func TestHeaderInsideAValueIsNoRecord(t *testing.T) {
	inner := `I0407 09:43:17.000000 1 timeout.go:142] post-timeout activity`
	for _, text := range []string{
		info + "first\n" + info + "asked for " + inner + "\n",
		info + `"HTTP" verb="GET" userAgent="x ` + inner + `" resp=200` + "\n" + info + "last\n",
		logtest.Flatten(info + `"HTTP" verb="GET" userAgent="x ` + inner + `" resp=200` + "\n" + info + "last"),
		info + `"Failed" err=<` + "\n\t" + inner + "\n >\n" + info + "last\n",
	} {
		assert.Len(t, logtest.Decode(text).Records, 2, text)
	}
}

func TestNewestFirstGetsAWarning(t *testing.T) {
	for _, text := range []string{logtest.Capture(t, "1.34.3-v2"), block} {
		lines := strings.SplitAfter(text, "\n")
		slices.Reverse(lines)
		assert.Equal(t, []decode.Warning{decode.NewestFirst}, logtest.Decode(strings.Join(lines, "")).Warnings)
	}
}

func TestVerbosityWarning(t *testing.T) {
	for capture, want := range map[string][]decode.Warning{
		"1.34.3-default": {decode.LowVerbosity}, "1.34.3-vmodule": nil, "1.34.3-v2": nil, "1.20.3-default": nil,
	} {
		assert.Equal(t, want, logtest.Decode(logtest.Capture(t, capture)).Warnings, capture)
	}
}

func TestOversizeInputGoesOutInPartsAndTheNextBlockIsRead(t *testing.T) {
	const size = 3 << 20
	manySteps := strings.Repeat(`Trace[9]: ---"s" 1ms (09:43:12.500)`+"\n", 50_000)
	deep := strings.Repeat(`Trace[9]: ["n" 1ms (09:43:12.500)`+"\n", 1000)
	bigHeader := strings.ReplaceAll(headerLine, "[77]", "[9]")
	for name, tc := range map[string]struct {
		text     string
		warning  decode.Warning
		maxSpans int
	}{
		"long record":    {info + strings.Repeat("é", size) + "\n", decode.LongRecord, 0},
		"long junk":      {strings.Repeat("x", size) + "\n", decode.LongRecord, 0},
		"goroutine dump": {"SIGQUIT: quit\n" + strings.Repeat("goroutine 1 [idle]:\n\tmain.go:1\n\n", size/30) + "rip 0x0\n", decode.LongRecord, 0},
		"partial lines":  {strings.Repeat("2026-04-07T09:43:10Z stderr P "+strings.Repeat("x", 1000)+"\n", size/1000), decode.LongRecord, 0},
		"binary, uneven": {strings.Repeat("\x00\xff\x01x", size/4-130), decode.BinaryData, 0},
		"many steps":     {bigHeader + manySteps + "Trace[9]: [5.001s] [5.001s] END\n", decode.LongRecord, traceblock.MaxItems},
		"deep":           {bigHeader + deep, decode.LongRecord, traceblock.MaxDepth + 1},
		"zeros":          {strings.Repeat("\x00", 5000) + "x", decode.BinaryData, 0},
		"only zeros":     {strings.Repeat("\x00", 5000) + "\n", decode.BinaryData, 0},
		"long binary":    {strings.Repeat("\x00\xff\x01x", size/4), decode.BinaryData, 0},
	} {
		t.Run(name, func(t *testing.T) {
			got := logtest.Run{Feed: feedInPieces(t, 1, false)}.Decode(info + `"first"` + "\n" + tc.text + block)
			assert.Equal(t, []decode.Warning{tc.warning}, got.Warnings)
			require.Len(t, got.Spans, tc.maxSpans+3)
			assert.Equal(t, logtest.Decode(block).Spans, got.Spans[tc.maxSpans:])
			for _, s := range got.Spans[:tc.maxSpans] {
				require.Equal(t, "true", s.Attrs[attr.TraceIncomplete])
			}

			var kept, parts int
			for _, r := range got.Records {
				require.LessOrEqual(t, len(r.Body), decode.MaxBody)
				require.True(t, utf8.ValidString(r.Body))
				kept += strings.Count(r.Body, "x") + strings.Count(r.Body, "é") + strings.Count(r.Body, "1")
				if part := r.Attrs[attr.LogPart]; part != "" {
					parts++
					require.Equal(t, strconv.Itoa(parts), part)
				}
			}
			assert.Equal(t, len(tc.text) > decode.MaxBody, parts > 1)
			payload := strings.NewReplacer("2026-04-07T09:43:10Z", "", blockInfo, "", info, "").Replace(tc.text + block)
			assert.Equal(t, strings.Count(payload, "x")+strings.Count(payload, "é")+strings.Count(payload, "1"), kept)
		})
	}
}

func TestPartialLinesThatNeverEndDoNotSwallowTheNextBlock(t *testing.T) {
	endless := strings.Repeat("2026-04-07T09:43:10Z stderr P "+strings.Repeat("x", 1000)+"\n", 3000)
	assert.Equal(t, logtest.Decode(block).Spans, logtest.Decode(endless+logtest.CRI(100)(block)).Spans)
}

func TestMoreSourcesThanTheBoundLoseNothing(t *testing.T) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, "[pod/p%d/c] %s", i, headerLine)
	}
	assert.Len(t, logtest.Decode(text.String()).Items("root"), 1000)
}
