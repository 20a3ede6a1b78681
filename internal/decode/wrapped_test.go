package decode_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestALineBreakThatNoServerPrintsIsWarnedOf(t *testing.T) {
	const (
		header = "I0407 09:43:12.000000       1 a.go:1] "
		opens  = `Trace[7]: "Get" url:/api/v1/namespaces/shop/pods/a`
		closes = " (07-Apr-2026 09:43:11.000) (total time: 1000ms):\nTrace[7]: [1s] [1s] END\n"
	)
	for text, want := range map[string]bool{
		opens + "\nb" + closes:              true,
		"GET \"/apis/a\nb\" result: 1\n":    true,
		"\"HTTP\" URI=\"/a\nb\" resp=200\n": true,
		opens + closes:                      false,
		"said \"a\\\"\"\nand more\n":        false,
		"a stray \"\n\tand a stack\n":       false,
		"a stray \"\n":                      false,
	} {
		assert.Equal(t, want, slices.Contains(logtest.Decode(header+text).Warnings, decode.WrappedLines), text)
	}
}
