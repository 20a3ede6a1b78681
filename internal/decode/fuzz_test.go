package decode_test

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func FuzzDecode(f *testing.F) {
	log := info + `"Failed" err=<` + "\n\ta\n > n=1\n" + block +
		`E0407 09:43:17.495807       1 timeout.go:142] post-timeout activity - time-elapsed: 1.6ms, PUT "` + leaseURL + `" result: <nil>` + "\n"
	f.Add(log, uint64(0))
	for _, form := range logtest.Forms() {
		f.Add(form(log), uint64(1))
	}
	f.Add(someEvents()+logtest.Indented(someEvents()), uint64(2))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		got := logtest.Decode(text)
		require.Equal(t, got.Output, logtest.Run{Feed: feedInPieces(t, seed, false)}.Decode(text).Output)
		ids := map[string]bool{}
		for _, s := range got.Spans {
			ids[s.ID] = true
			require.False(t, s.End.Before(s.Start))
			require.True(t, s.Parent == "" || ids[s.Parent])
		}
		for _, text := range allText(&got.Output) {
			require.True(t, utf8.ValidString(text), "%q", text)
		}
	})
}

func allText(out *logtest.Output) (texts []string) {
	add := func(attrs map[string]string, more ...string) {
		texts = append(texts, more...)
		for key, value := range attrs {
			texts = append(texts, key, value)
		}
	}
	for _, s := range out.Spans {
		add(s.Attrs, s.Name, s.Error)
	}
	for _, r := range out.Records {
		add(r.Attrs, r.Body)
	}
	return texts
}
