package zap

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

var messageByLine = map[string]string{
	"2025-06-02T13:05:51Z\tINFO\tstarting":                  "starting",
	"1.7e+09\terror\tsetup\tmain.go:7\tproblem\t{\"a\": 1}": "problem",
	"2025-06-02T13:05:51Z\tINFO\t{}":                        "{}",
}

func TestParseConsole(t *testing.T) {
	for line, want := range messageByLine {
		record, ok := ParseConsole(nil, line)
		assert.True(t, ok, line)
		assert.Equal(t, want, record.Message)
	}
	for _, line := range []string{"", "2025-06-02T13:05:51Z\tINFO", "2025\tLOUD\ta", "2025-13-02T13:05:51Z\tINFO\ta"} {
		_, ok := ParseConsole(nil, line)
		assert.False(t, ok, line)
	}
}

func FuzzParseConsole(f *testing.F) {
	for line := range messageByLine {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if record, ok := ParseConsole(nil, line); ok {
			require.NotZero(t, record.Severity)
			require.True(t, klog.InRange(record.Time))
		}
	})
}
