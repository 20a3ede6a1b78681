package decode_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/klog/v2"
	"k8s.io/utils/trace"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// captureKlog sends the real klog to a buffer until the test ends.
func captureKlog(t *testing.T) *bytes.Buffer {
	t.Helper()
	t.Cleanup(klog.CaptureState().Restore)
	flags := flag.NewFlagSet("klog", flag.PanicOnError)
	klog.InitFlags(flags)
	require.NoError(t, flags.Parse([]string{"-v=2", "-logtostderr=false", "-one_output", "-stderrthreshold=FATAL"}))
	var buf bytes.Buffer
	klog.SetOutput(&buf)
	return &buf
}

var localZone = logtest.Run{Clock: wallclock.Settings{Zone: time.Local}}

// truth is a trace or a step as it really ran.
type truth struct {
	name, note, failure string
	parent              int
	start, end          time.Time
	// exact is false for a trace whose end nothing after it shows.
	exact bool
}

type treeMaker struct {
	random *rand.Rand
	items  []truth
}

var awkward = []string{"plain", "a, b: c", `say "hi"`, "x] [y", "two\nlines", "12ms (00:00:00.000)", "é☃", "{a,b:c}", "Trace[1]: x"}

func (m *treeMaker) sleep() {
	time.Sleep(time.Duration(5+m.random.IntN(1<<(4+m.random.IntN(14))))*time.Millisecond + time.Duration(m.random.IntN(1e6)))
}

func (m *treeMaker) add(parent int, start time.Time) (int, trace.Field) {
	note := awkward[m.random.IntN(len(awkward))]
	name := fmt.Sprintf("%s %d", awkward[m.random.IntN(len(awkward))], len(m.items))
	m.items = append(m.items, truth{name: name, note: note, parent: parent, start: start, exact: true})
	return len(m.items) - 1, trace.Field{Key: "note", Value: note}
}

func (m *treeMaker) fill(tr *trace.Trace, self, depth int) {
	m.sleep()
	baseline, lastNested := m.items[self].start, -1
	for range m.random.IntN(5) {
		if depth > 0 && m.random.IntN(2) == 0 {
			i, field := m.add(self, time.Now())
			m.fill(tr.Nest(m.items[i].name, field), i, depth-1)
			baseline, lastNested = time.Now(), i
			continue
		}
		m.sleep()
		i, field := m.add(self, baseline)
		fields := []trace.Field{field, {Key: "err", Value: nil}}
		if m.random.IntN(12) == 0 {
			fields[1].Value = errors.New("broke, badly:\n very")
			for up := i; up >= 0; up = m.items[up].parent {
				m.items[up].failure = "broke, badly:\n very"
			}
		}
		tr.Step(m.items[i].name, fields...)
		baseline, lastNested, m.items[i].end = time.Now(), -1, time.Now()
	}
	if m.random.IntN(2) == 0 {
		m.sleep()
	}
	if lastNested >= 0 {
		m.items[lastNested].exact = false
	}
	tr.Log()
	m.items[self].end = time.Now()
}

func TestRandomTreesSurviveTheRealLibraries(t *testing.T) {
	log := captureKlog(t)
	for seed := range uint64(300) {
		synctest.Test(t, func(t *testing.T) {
			log.Reset()
			m := treeMaker{random: rand.New(rand.NewPCG(seed, 0))}
			// Many trees then run over midnight.
			time.Sleep(time.Until(time.Date(2024, time.December, 31, 23, 59, m.random.IntN(60), 0, time.Local)))
			_, field := m.add(-1, time.Now())
			m.fill(trace.New(m.items[0].name, field), 0, int(seed%7))

			run := localZone
			run.Feed = feedInPieces(t, seed, false)
			got := run.Decode(log.String())
			require.Len(t, got.Records, 1, "seed %d\n%s", seed, log)
			require.Len(t, got.Spans, len(m.items), "seed %d\n%s", seed, log)
			requireSoundTrees(t, got.Spans)
			const truncation = 3 * time.Millisecond
			for i, want := range m.items {
				s, where := got.Spans[i], fmt.Sprintf("seed %d, %q\n%s", seed, want.name, log)
				require.Equal(t, []string{want.name, want.note, want.failure}, []string{s.Name, s.Attrs["note"], s.Error}, where)
				require.Empty(t, s.Attrs[attr.TraceIncomplete], where)
				require.WithinDuration(t, want.start, s.Start, truncation, where)
				if want.parent >= 0 {
					require.Equal(t, got.Spans[want.parent].ID, s.Parent, where)
				}
				if want.exact {
					require.WithinDuration(t, want.end, s.End, truncation, where)
				} else {
					require.WithinDuration(t, got.Spans[want.parent].End, s.End, truncation, where)
				}
			}
		})
	}
}

func TestRecordsFromTheRealKlog(t *testing.T) {
	log := captureKlog(t)
	synctest.Test(t, func(t *testing.T) {
		klog.Warning("two\nlines")
		klog.ErrorS(errors.New("first\n\n > second"), "It \"broke\"", "pod", klog.KRef("shop", "web-0"), "n", 3, "ratio", 0.5,
			"ok", true, "none", nil, "list", []string{"a b", "c=d e"}, "ips", map[string]string{"IPv4": "10.0.0.1 x=y"},
			"bytes", []byte{0, 0xff}, "more", "x\ny", "two words", 1, "last", time.Second)
		klog.Info(`"quoted" but not structured`)

		run := localZone
		run.Clock.Year = time.Now().Year()
		got := run.Decode(log.String())
		require.Len(t, got.Records, 3)
		assert.Equal(t, []string{"WARN", "two\nlines"}, []string{got.Records[0].Severity, got.Records[0].Body})
		assert.True(t, time.Now().Equal(got.Records[0].Time))
		assert.Len(t, got.Records[2].Attrs, 3, "only the header's")

		attrs := got.Logs.ResourceLogs().At(0).ScopeLogs().At(0).LogRecords().At(1).Attributes().AsRaw()
		delete(attrs, attr.ProcessPID)
		delete(attrs, attr.CodeLineNumber)
		assert.Equal(t, map[string]any{
			attr.CodeFilePath: "library_test.go", "err": "first\n\n > second", "pod": "shop/web-0", "n": int64(3), "ratio": 0.5,
			"ok": true, "none": nil, "list": []any{"a b", "c=d e"}, "ips": map[string]any{"IPv4": "10.0.0.1 x=y"},
			"bytes": "\x00\uFFFD", "more": "x\ny", "two words": int64(1), "last": "1s",
			attr.NamespaceName: "shop", attr.ObjectName: "web-0", attr.APIResource: "pods",
		}, attrs)
	})
}
