package decode_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestEveryFormGivesTheSameSpans(t *testing.T) {
	for _, capture := range []string{"1.34.3-v2", "1.17.5-default"} {
		clean := logtest.Capture(t, capture)
		want := logtest.Decode(clean)
		for name, form := range logtest.Forms() {
			t.Run(capture+"/"+name, func(t *testing.T) {
				got := logtest.Decode(form(clean))
				require.Equal(t, want.Spans, got.Spans)
				assert.Empty(t, got.Warnings)
				assert.InDelta(t, len(want.Records), len(got.Records), 1, "a prompt adds a record")
				assert.Equal(t, want.Records[len(want.Records)-1].Time, got.Records[len(got.Records)-1].Time)
			})
		}
	}
}

func TestWrappersLeaveMultiLineRecordsAsTheyWere(t *testing.T) {
	clean := logtest.Capture(t, "1.34.3-v4")
	want := logtest.Decode(clean)
	for _, name := range []string{"cri with partial lines", "docker json", "journal", "journal json", "stern", "k0s in a journal", "minikube", "utf-16le"} {
		t.Run(name, func(t *testing.T) {
			got := logtest.Decode(logtest.Forms()[name](clean))
			require.Equal(t, want.Spans, got.Spans)
			require.Equal(t, want.Records, got.Records)
		})
	}
}

func TestSamplesWithTheirNewlinesGiveTheSameSpans(t *testing.T) {
	sample := logtest.Read(t, logtest.StallSample)
	restored := logtest.Unflatten(sample)
	require.Greater(t, strings.Count(restored, "\n"), 500)
	assert.Equal(t, logtest.Decode(sample).Spans, logtest.Decode(restored).Spans)
}

func TestFlattenedLineLongerThanTheBuffer(t *testing.T) {
	sample := logtest.Read(t, logtest.StallSample)
	one := logtest.Decode(sample)
	const copies = 40
	got := logtest.Decode("pasted from a ticket: " + strings.Repeat(sample+" ", copies))
	require.Len(t, got.Records, 1+copies*len(one.Records))
	assert.Equal(t, "pasted from a ticket:", got.Records[0].Body)
	for i, r := range got.Records[1:] {
		require.Equal(t, one.Records[i%len(one.Records)].Body, strings.TrimSpace(r.Body))
	}
	assert.Len(t, got.Spans, copies*len(one.Spans))
	assert.Empty(t, got.Warnings)
}

// feedInPieces cuts the text at random. With restart set, it also goes through a checkpoint at each cut.
func feedInPieces(tb testing.TB, seed uint64, restart bool) func(*decode.Decoder, []byte) {
	tb.Helper()
	random := rand.New(rand.NewPCG(seed, 1))
	return func(d *decode.Decoder, text []byte) {
		for len(text) > 0 {
			n := min(len(text), 1+random.IntN(1<<random.IntN(14)))
			d.Write(text[:n])
			text = text[n:]
			if restart {
				stored, err := json.Marshal(d.State())
				require.NoError(tb, err)
				var state decode.State
				require.NoError(tb, json.Unmarshal(stored, &state))
				d.Restore(state)
			}
		}
	}
}

func TestOutputDoesNotDependOnReadsOrRestarts(t *testing.T) {
	clean := logtest.Capture(t, "1.34.3-v2")
	logs := map[string]string{
		"clean":  clean,
		"v4":     logtest.Capture(t, "1.34.3-v4"),
		"json":   logtest.Capture(t, "1.34.3-v2-json"),
		"old":    logtest.Capture(t, "1.17.5-default"),
		"sample": logtest.Read(t, logtest.StallSample),
	}
	for _, name := range []string{"cri with partial lines", "k0s in a journal", "utf-16le", "stern", "crlf"} {
		logs[name] = logtest.Forms()[name](clean)
	}
	for name, text := range logs {
		t.Run(name, func(t *testing.T) {
			want := logtest.Decode(text).Output
			for seed := range uint64(3) {
				got := logtest.Run{Feed: feedInPieces(t, seed, seed == 0)}.Decode(text)
				require.Equal(t, want, got.Output, "seed %d", seed)
			}
		})
	}
}

func TestMixedSourcesStayApart(t *testing.T) {
	first, second := logtest.Capture(t, "1.34.3-v2"), logtest.Capture(t, "1.31.4-v2")
	want := logtest.Output{Spans: append(logtest.Decode(first).Spans, logtest.Decode(second).Spans...)}
	for name, prefixes := range map[string][3]string{
		"kubectl": {"[pod/api-1/api] ", "[pod/api-2/api] ", "[pod/etcd-1/etcd] "},
		"journal": {"Dec 25 10:00:00 n1 k3s[1]: ", "Dec 25 10:00:00 n1 k3s[2]: ", "Dec 25 10:00:00 n1 systemd[1]: "},
		"stern":   {"api-1 api ", "api-2 api ", "api-3 api "},
	} {
		t.Run(name, func(t *testing.T) {
			sources := [][]string{strings.SplitAfter(first, "\n"), strings.SplitAfter(second, "\n"), nil}
			for range 500 {
				sources[2] = append(sources[2], "Started a unit.\n")
			}
			random := rand.New(rand.NewPCG(7, 7))
			var mixed strings.Builder
			for len(sources[0])+len(sources[1]) > 0 {
				if i := random.IntN(3); len(sources[i]) > 0 {
					if line := sources[i][0]; line != "" {
						mixed.WriteString(prefixes[i] + line)
					}
					sources[i] = sources[i][1:]
				}
			}
			got := logtest.Decode(mixed.String())
			require.Equal(t, want.SortedSpans(), got.SortedSpans())
			source, _ := got.Traces.ResourceSpans().At(0).Resource().Attributes().Get(attr.LogSource)
			assert.Regexp(t, `^(pod/api-[12]/api|n1 k3s|api-[12] api)$`, source.Str())
		})
	}
}
