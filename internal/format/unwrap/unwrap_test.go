package unwrap

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const payload = "I0407 09:43:17.138769       1 a.go:1] x"

// wrapped maps a line to its text, source, stream and time once one wrapper is off.
var wrapped = map[string]string{
	"2026-04-07T09:43:17.1Z stdout P a b":                                    "a b||stdout|09:43:17 partial",
	"2026-04-07T18:43:17+09:00 stderr F":                                     "|||09:43:17",
	`{"log":"a\n","stream":"stderr","time":"2026-04-07T09:43:17Z"}`:          "a|||09:43:17",
	`{"log":"a","stream":"stderr","kubernetes":{"pod_name":"p"}}`:            "a|p||",
	`{"message":"a","podName":"p","containerName":"c"}`:                      "a|p c||",
	"avril 07 09:43:17 n1 k3s[12]: a#012#011b":                               "a\n\tb|n1 k3s|12|",
	"Apr 07 09:43:17 k3s[12]: a":                                             "a|k3s|12|",
	`time="2026-04-07 09:43:17" msg="a" component=api stream=stderr`:         "a|api||09:43:17",
	"ERROR 2026-04-07T09:43:17Z [name: api] " + payload:                      payload + "|name api||09:43:17",
	"Apr  7 09:43:17 n1 kube-apiserver: " + payload:                          payload + "|n1 kube-apiserver||",
	`time="2026-04-07T09:43:17Z" level=fatal msg="leaderelection lost"`:      "whole",
	`{"level":"warn","ts":"2026-04-07T09:43:17Z","msg":"m","stream":"grpc"}`: "whole",
	`said "` + payload + `"`:                                                 "whole",
}

func TestPeel(t *testing.T) {
	for text, want := range wrapped {
		l, got := Line{Text: text}, "whole"
		if Peel(&l) || new(Prefixes).Peel(&l) {
			got = fmt.Sprintf("%s|%s|%s|", l.Text, l.Source, l.Stream)
			if !l.Time.IsZero() {
				got += l.Time.UTC().Format(time.TimeOnly)
			}
			if l.Partial {
				got += " partial"
			}
		}
		assert.Equal(t, want, got, text)
	}
}

func TestPrefixIsRememberedForLinesWithoutAMark(t *testing.T) {
	var prefixes Prefixes
	require.True(t, prefixes.Peel(&Line{Text: "9 api-1 | " + payload}))
	l := Line{Text: "10 api-2 | \tmain.go:1"}
	require.True(t, prefixes.Peel(&l))
	assert.Equal(t, []string{"\tmain.go:1", "api-2"}, []string{l.Text, l.Source})
}

func TestMendLeavesOtherTextAsItIs(t *testing.T) {
	for _, text := range []string{
		"10\u00a0kB sent",
		"\x1b[32mready\x1b[0m",
		payload + " asked for /a\u00a0b/\x1b[31m",
		"Trace[7]: \"Get\" url:/\x1b[,user-agent:a\u00a0b",
	} {
		assert.Equal(t, text, Mend(text))
	}
}

func TestWithoutColoursKeepsAllOtherBytes(t *testing.T) {
	for _, text := range []string{"\ta\tb", "a\xffb\x90c caf\xe9", "url:/\x1b],client:a (total time: 5ms):"} {
		assert.Equal(t, text, WithoutColours("\x1b[01;31m\x1b[K"+text+"\x1b[m"))
	}
}

func FuzzPeel(f *testing.F) {
	f.Add("\x1b[31mTrace\x1b[m[7]:\u00a0[1s] [1s] END")
	for text := range wrapped {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if mended := Mend(text); mended != text {
			require.True(t, IsPayload(mended), "only klog may be changed")
		}
		var prefixes Prefixes
		for range 2 {
			if l := (Line{Text: text}); Peel(&l) || prefixes.Peel(&l) {
				require.NotEqual(t, text, l.Text, "peeling must make progress")
			} else {
				require.Equal(t, Line{Text: text}, l)
			}
		}
	})
}

func BenchmarkPeel(b *testing.B) {
	for name, text := range map[string]string{
		"cri":     "2026-04-07T09:43:17.138812345Z stderr F " + payload,
		"docker":  `{"log":"` + payload + `\n","stream":"stderr","time":"2026-04-07T09:43:17.138812345Z"}`,
		"journal": "Apr 07 09:43:17 n1 k3s[12]: " + payload,
		"colour":  "\x1b[32mkube-apiserver-n1\x1b[0m \x1b[36mkube-apiserver\x1b[0m " + payload,
		"stern":   "kube-apiserver-n1 kube-apiserver " + payload,
	} {
		b.Run("form="+name, func(b *testing.B) {
			b.ReportAllocs()
			var prefixes Prefixes
			for b.Loop() {
				if l := (Line{Text: text}); !Peel(&l) {
					prefixes.Peel(&l)
				}
			}
		})
	}
}
