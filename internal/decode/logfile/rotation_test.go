package logfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCompareAge(t *testing.T) {
	for _, oldestFirst := range [][]string{
		{"0.log.20260101-000000.gz", "0.log.20260102-000000", "0.log"},
		{"audit-2025-12-31T23-59-59.999.log.gz", "audit-2026-01-02T15-04-05.000.log", "audit.log"},
		{"audit-2026-01-02T15-04-05.000.gz", "audit"},
		{"a.log.10.gz", "a.log.2.gz", "a.log.1", "a.log"},
	} {
		for i := range oldestFirst[1:] {
			assert.Negative(t, CompareAge(oldestFirst[i], oldestFirst[i+1]))
			assert.True(t, SameLog(oldestFirst[i], oldestFirst[i+1]))
		}
	}
	assert.False(t, SameLog("apiserver-1", "apiserver-2"))
}
