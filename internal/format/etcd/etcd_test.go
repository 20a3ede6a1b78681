package etcd

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

var messageByLine = map[string]string{
	"2020-07-16 11:26:11.500238 W | wal: slow":      "wal: slow",
	"raft2020/07/16 11:26:11 INFO: a became leader": "a became leader",
}

func TestParseText(t *testing.T) {
	for line, want := range messageByLine {
		record, ok := ParseText(nil, line)
		assert.True(t, ok, line)
		assert.Equal(t, want, record.Message)
	}
	for _, line := range []string{"", "raft", "2020-07-16 11:26:11.500238 X | a", "2020-13-16 11:26:11.500238 W | a", "raft2020/07/16 11:26:11 a: b"} {
		_, ok := ParseText(nil, line)
		assert.False(t, ok, line)
	}
}

func FuzzParseText(f *testing.F) {
	for line := range messageByLine {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if record, ok := ParseText(nil, line); ok {
			require.NotZero(t, record.Severity)
			require.True(t, klog.InRange(record.Time))
		}
	})
}
