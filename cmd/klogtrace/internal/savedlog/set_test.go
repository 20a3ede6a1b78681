package savedlog

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle/bundletest"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestAnArchiveKeepsItsLogsAndNothingElse(t *testing.T) {
	noise := make([]byte, 6<<20) // more than a spool keeps in memory
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	other, log := base64.StdEncoding.EncodeToString(noise), logtest.Capture(t, "1.34.3-v2")
	var set Set
	archive := bundletest.Tar(t, map[string]string{"a.txt": other, "b.log": log, "c.txt": other})
	require.NoError(t, set.Open(t.Context(), []string{"-"}, strings.NewReader(archive)))
	require.Len(t, set.Logs, 1)
	assert.Equal(t, set.Logs[0].Size, set.packed.Len())
	stats, err := set.Logs[0].Decode(t.Context(), decode.Options{Emit: func(*decode.Entry) {}})
	require.NoError(t, err)
	assert.Equal(t, logtest.Decode(log).Stats.Records, stats.Records)
	require.NoError(t, set.Close())
}

func TestFilesOfALogComeOldestFirst(t *testing.T) {
	const pod = "pods/ns_p_0a/c/"
	for _, names := range [][]string{
		{"a.log.2.zst", "a.log.1.gz", "a.log"},
		{"logs/previous.log", "logs/current.log"},
		{"podlogs/ns-p-previous", "podlogs/ns-p"},
		{"a.previous.txt", "a.txt"},
		{pod + "2.log.20260101-000000.gz", pod + "2.log", pod + "10.log"},
	} {
		var want Series
		var newestFirst []*Log
		for _, name := range names {
			want = append(want, &Log{Name: name})
			newestFirst = append([]*Log{{Name: name}}, newestFirst...)
		}
		assert.Equal(t, []Series{want}, join(newestFirst, nil), names)
	}
	assert.Len(t, join([]*Log{{Name: "logs/1.log"}, {Name: "logs/2.log"}}, nil), 2)
}

func FuzzSet(f *testing.F) {
	f.Add(record + block)
	f.Add("==== START logs for container kube-apiserver of pod a/b ====\n" + block)
	f.Add(bundletest.Tar(f, map[string]string{"a.log.1": block, "a.log": record + block, "b": block}))
	f.Fuzz(func(t *testing.T, input string) {
		set := Set{limits: bundle.Limits{Depth: 4, Entries: 50, Ratio: 10, Grace: 1 << 20}}
		if set.Open(t.Context(), []string{"-"}, strings.NewReader(input)) != nil {
			return
		}
		require.NotEmpty(t, set.Logs)
		for _, log := range set.Logs {
			if _, err := read(t.Context(), log); err != nil {
				require.ErrorContains(t, err, log.String())
			}
		}
	})
}
