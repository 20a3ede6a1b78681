package status_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
)

func FuzzRead(f *testing.F) {
	f.Add(`{"items":[{"status":{"containerStatuses":[{"restartCount":1,"lastState":{"terminated":{"finishedAt":"2026-04-07T12:00:00Z"}}}]}},{"status":"a"}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var objects status.Objects
		objects.Read("pods.json", strings.NewReader(text))
		for _, r := range objects.Restarts {
			require.Positive(t, r.Count)
			require.False(t, r.FinishedAt.IsZero())
		}
	})
}
