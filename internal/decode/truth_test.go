package decode_test

import (
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/ptrace"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestSamples(t *testing.T) {
	var all logtest.Output
	for _, name := range logtest.Glob(t, "samples/*.txt") {
		got := logtest.Decode(logtest.Read(t, name))
		assert.Empty(t, got.Warnings, name)
		assert.Zero(t, got.Stats.Incomplete+got.Stats.Unparsed, name)
		all.Spans, all.Records = append(all.Spans, got.Spans...), append(all.Records, got.Records...)
	}
	assert.Len(t, all.Records, 1787)
	assert.Len(t, all.Items("root"), 236)
	assert.Len(t, all.Items("nested"), 117)
	assert.Len(t, all.Items("step"), 230)
	assert.Len(t, all.FailedTraces(), 23)
	leases := 0
	for _, root := range all.Items("root") {
		if root.Attrs[attr.LeaseName] != "" {
			leases++
		}
	}
	assert.Equal(t, 172, leases)
	for _, r := range all.Records {
		require.Equal(t, 2026, r.Time.Year(), r.Body)
	}
	requireSoundTrees(t, all.Spans)
}

// requireSoundTrees checks that ids are unique, and that each parent exists and encloses its children.
func requireSoundTrees(tb testing.TB, spans []logtest.Span) {
	tb.Helper()
	byID := map[string]logtest.Span{}
	for _, s := range spans {
		require.NotContains(tb, byID, s.ID)
		byID[s.ID] = s
	}
	for _, s := range spans {
		require.False(tb, s.End.Before(s.Start), "%+v", s)
		if s.Parent != "" {
			parent, ok := byID[s.Parent]
			require.True(tb, ok, "%+v has no parent", s)
			require.Equal(tb, parent.TraceID, s.TraceID)
			require.False(tb, s.Start.Before(parent.Start) || s.End.After(parent.End), "%+v is outside %+v", s, parent)
		}
	}
}

func TestEveryCapturedBlockIsWhole(t *testing.T) {
	for _, name := range logtest.Glob(t, "captures/*/apiserver.log.gz") {
		t.Run(path.Dir(name), func(t *testing.T) {
			text := logtest.Read(t, name)
			got := logtest.Decode(text)
			assert.Len(t, got.Items("root"), strings.Count(text, "(total time: "))
			assert.Zero(t, got.Stats.Incomplete)
			requireSoundTrees(t, got.Spans)
		})
	}
}

func TestBlocksAgreeWithTheAuditLog(t *testing.T) {
	for _, name := range logtest.Glob(t, "captures/*/audit.tsv") {
		t.Run(path.Dir(name), func(t *testing.T) {
			events := map[string]map[string]string{}
			for _, row := range logtest.Table(t, name) {
				events[row["audit_id"]] = row
			}
			got := logtest.Decode(logtest.Read(t, path.Dir(name)+"/apiserver.log.gz"))
			failed := got.FailedTraces()
			checked := 0
			for _, root := range got.Items("root") {
				id := root.Attrs[attr.AuditID]
				if id == "" {
					continue
				}
				event := events[id]
				require.NotNil(t, event, id)
				checked++
				if !strings.HasPrefix(id, "chosen-by-client") {
					assert.Equal(t, strings.ReplaceAll(id, "-", ""), root.TraceID)
				}
				assert.Equal(t, event["namespace"], root.Attrs[attr.NamespaceName], id)
				if event["verb"] != "create" { // a create's name is not in its URL
					assert.Equal(t, event["name"], root.Attrs[attr.ObjectName], id)
				}
				received, err := time.Parse(time.RFC3339, event["received"])
				require.NoError(t, err)
				assert.WithinDuration(t, received, root.Start, time.Second, id)

				code, err := strconv.Atoi(event["code"])
				require.NoError(t, err)
				if code < 400 || code >= 500 {
					assert.Equal(t, code >= 500, failed[root.TraceID], "%s ended with %d", id, code)
				}
			}
			assert.Greater(t, checked, 25)
		})
	}
}

func TestSpansAgreeWithNativeTracing(t *testing.T) {
	traces, err := new(ptrace.JSONUnmarshaler).UnmarshalTraces([]byte(logtest.Read(t, "captures/1.34.3-v2-otlp/native-spans.json.gz")))
	require.NoError(t, err)
	var native logtest.Output
	native.AddTraces(traces)

	ours := logtest.Decode(logtest.Capture(t, "1.34.3-v2-otlp")).Items("root", "nested")
	near := 0
	for _, s := range ours {
		off := time.Hour
		for _, n := range native.Spans {
			if n.Name == s.Attrs[attr.TraceName] && n.Attrs["audit-id"] == s.Attrs[attr.AuditID] && n.Attrs["UID"] == s.Attrs["UID"] {
				off = min(off, max(n.Start.Sub(s.Start).Abs(), n.End.Sub(s.End).Abs()))
			}
		}
		if off <= 10*time.Millisecond {
			near++
		} else {
			t.Logf("%s (%s) is off by %v", s.Name, s.Attrs[attr.AuditID], off)
		}
	}
	t.Logf("%d of %d spans are within 10 ms at both ends", near, len(ours))
	assert.GreaterOrEqual(t, float64(near)/float64(len(ours)), 0.94)
}

// In 1.19 to 1.21 a step's clock prints 00 for its seconds. The last step of a Get ends as the request does.
func TestStepsWithoutSeconds(t *testing.T) {
	got := logtest.Decode(logtest.Capture(t, "1.20.3-default"))
	ends := map[string]time.Time{}
	for _, root := range got.Items("root") {
		ends[root.ID] = root.End
	}
	checked := 0
	for _, step := range got.Items("step") {
		if step.Name == "About to write a response" || step.Name == "Transaction committed" {
			assert.WithinDuration(t, ends[step.Parent], step.End, 100*time.Millisecond)
			checked++
		}
	}
	assert.Greater(t, checked, 15)
}
