package deliver

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

func TestHeaderForms(t *testing.T) {
	check := func(want http.Header, args ...string) {
		got, err := ParseHeaders(args)
		require.NoError(t, err, args)
		assert.Equal(t, want, got, args)
	}
	check(http.Header{"Authorization": {"Basic YQ=="}}, "authorization: Basic YQ==")
	check(http.Header{"X-Url": {"a:b;c=d"}}, "X-Url=a:b;c=d")
	check(http.Header{"X": {"1", "2"}}, "X:1", "X=2")
	check(http.Header{"X": {""}, "Y": {""}, "Z": nil}, "X;", "Y=", "Z:")
	check(http.Header{"X": {"1"}, "Y": {"2"}}, "@"+logtest.WriteFile(t, "headers", "X: 1\r\n\r\nY=2\n"))
	check(http.Header{}, "@"+logtest.WriteFile(t, "headers", strings.Repeat("\n", 64<<10)))
}

func TestBadHeaderIsNotQuoted(t *testing.T) {
	for arg, want := range map[string]string{
		"hunter2":                 "must be 'Name: value' or NAME=VALUE",
		"Authorization hunter2==": "must be 'Name: value'",
		": hunter2":               "must be 'Name: value'",
		"X;hunter2":               "must be 'Name: value'",
		"X: hunter2\nY: hunter2":  "X has a line break",
		"@" + t.TempDir():         "is a directory",
		"@" + t.TempDir() + "/no": "no such file",
		"@" + logtest.WriteFile(t, "headers", "X: 1\nhunter2\n"):              "headers, line 2: must be",
		"@" + logtest.WriteFile(t, "headers", strings.Repeat("\n", 64<<10+1)): "is larger than 64 KiB",
	} {
		_, err := ParseHeaders([]string{arg})
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
