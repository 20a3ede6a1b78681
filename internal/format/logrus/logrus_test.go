package logrus

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

var messageByLine = map[string]string{
	`time="2025-02-08T22:34:40+01:00" level=info msg="a \"b\"" k=v`: `a "b"`,
	`time="2025-02-08 22:34:40" level=fatal msg=word`:               "word",
}

func TestParse(t *testing.T) {
	for line, want := range messageByLine {
		record, ok := Parse(nil, line)
		assert.True(t, ok, line)
		assert.Equal(t, want, record.Message)
	}
	for _, line := range []string{"", `time=soon level=info msg=a`, `time="2025-02-08T22:34:40Z" level=loud`, `time="2025-02-08T22:34:40Z" level=info and more`} {
		_, ok := Parse(nil, line)
		assert.False(t, ok, line)
	}
}

func FuzzParse(f *testing.F) {
	for line := range messageByLine {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if record, ok := Parse(nil, line); ok {
			require.NotZero(t, record.Severity)
			require.True(t, klog.InRange(record.Time))
		}
	})
}
