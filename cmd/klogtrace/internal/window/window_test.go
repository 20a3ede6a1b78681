package window

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var moment = time.Date(2026, 4, 7, 14, 40, 0, 0, time.UTC)

func TestTimesAsPeopleTypeThem(t *testing.T) {
	for _, text := range []string{
		"2026-04-07T14:40:00Z", "2026-04-07t14:40:00.000z", "2026-04-07T16:40:00+02:00", "2026-04-07 14:40", " 2026-4-7  14:40:00 UTC", "2026/04/07 09:40 -0500",
		"2026-04-07 16:40 UTC+02", "7.4.2026 14:40", "7 Apr 2026 14:40", "april 7, 2026 at 2:40 pm", "Apr 7 2026 2:40PM GMT", "2026-04-07_14:40", "2h",
	} {
		first, last, err := Parse(text, moment.Add(2*time.Hour))
		require.NoError(t, err, text)
		assert.True(t, first.Equal(moment) && last.Equal(moment), "%s gave %v", text, first)
	}
}

func TestDateAloneIsTheWholeDay(t *testing.T) {
	first, last, err := Parse("2026-04-07", moment)
	require.NoError(t, err)
	assert.Equal(t, "since 2026-04-07 00:00:00 and until 2026-04-07 23:59:59 UTC", Window{first, last}.String())
}

func TestAmbiguousTimeNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"04/07/2026 14:40": "its day or its month first", "14:40": "a date with its year", "2026-04-07 14:40 CST": "an offset for a zone", "Apr 7": "its year",
	} {
		_, _, err := Parse(text, moment)
		require.ErrorContains(t, err, want, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2026-04-07 14:40 +02:00")
	f.Fuzz(func(t *testing.T, text string) {
		if first, last, err := Parse(text, moment); err == nil {
			require.False(t, last.Before(first))
		}
	})
}
