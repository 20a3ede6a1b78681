package election

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

func TestParse(t *testing.T) {
	lease := apipath.Lease("a", "l.example.com")
	for _, tc := range []struct {
		text, lock string
		want       Message
	}{
		{"attempting to acquire leader lease a/l.example.com...", "", Message{Campaigning, lease}},
		{"Attempting to acquire leader lease...", "a/l.example.com", Message{Campaigning, lease}},
		{"successfully acquired lease a/l.example.com\n", "", Message{Acquired, lease}},
		{"failed to renew lease a/l.example.com: context canceled", "", Message{GaveUp, lease}},
		{"Failed to renew lease", "a/l.example.com", Message{GaveUp, lease}},
		{"Failed to update lock: etcdserver: request timed out", "", Message{Kind: RequestFailed}},
		{"Failed to update lease", "a/l.example.com", Message{RequestFailed, lease}},
		{"Failed to update lease", "", Message{}},
		{"Starting apiserver lease garbage collector", "", Message{}},
	} {
		assert.Equal(t, tc.want, Parse(tc.text, tc.lock), tc.text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("failed to renew lease a/l: timed out", "")
	f.Add("Failed to renew lease", "a/l")
	f.Fuzz(func(t *testing.T, text, lock string) {
		if lease := Parse(text, lock).Lease; lease.Name != "" {
			require.Contains(t, text+lock, lease.Namespace+"/"+lease.Name)
		}
	})
}
