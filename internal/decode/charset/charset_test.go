package charset

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// texts maps a file to its text.
var texts = map[string]string{
	"":                                   "",
	"a":                                  "a",
	"a\xff\x00\n":                        "a\xff\x00\n",
	"\xef\xbbx":                          "\xef\xbbx",
	"\uFEFF":                             "",
	"\uFEFFa\xff\n\uFEFFb":               "a\xff\n\uFEFFb",
	"\xff\xfe":                           "",
	"\xff\xfea\x00\x3d\xd8\x00\xde":      "a😀",
	"\xfe\xff\x00a\xd8\x3d\xde\x00":      "a😀",
	"\xff\xfea\x00\xff\xfeb\x00":         "a\uFEFFb",
	"\xff\xfea\x00\n":                    "a",
	"\xfe\xff" + strings.Repeat("NN", 9): strings.Repeat("\u4e4e", 9),
}

func restore(t *testing.T, state string) Decoder {
	var d Decoder
	require.NoError(t, json.Unmarshal([]byte(state), &d))
	return d
}

func TestDecoderResumesAtAnyByte(t *testing.T) {
	for file, want := range texts {
		for cut := range len(file) + 1 {
			var first Decoder
			got := string(first.Decode([]byte(file[:cut])))
			assert.LessOrEqual(t, len(first.Held), 3)
			state, err := json.Marshal(first)
			require.NoError(t, err)

			second := restore(t, string(state))
			got += string(second.Decode([]byte(file[cut:])))
			assert.Equal(t, want, got, "%q cut at %d", file, cut)
		}
	}
}

func TestStatesOfCheckpointFormat1Resume(t *testing.T) {
	check := func(state, rest, want string) {
		d := restore(t, state)
		assert.Empty(t, d.Decode(nil), state)
		assert.Equal(t, want, string(d.Decode([]byte(rest))), state)
	}
	check(`{"name":"utf-8"}`, "\xff\xfea", "\xff\xfea")
	check(`{"held":"/w=="}`, "\xfea\x00", "a")
	check(`{"name":"utf-16le"}`, "a\x00", "a")
	check(`{"name":"utf-16le","held":"YQ=="}`, "\x00b\x00", "ab")
	check(`{"name":"utf-16le","held":"PdgA"}`, "\xdeb\x00", "😀b")
	check(`{"name":"utf-16be","held":"2D0="}`, "\xde\x00\x00b", "😀b")
}

func TestReader(t *testing.T) {
	for file, want := range texts {
		assert.NoError(t, iotest.TestReader(NewReader(strings.NewReader(file)), []byte(want)), "%q", file)
	}
}

// A bufio.Reader gives an error only to the first who asks, which may be a Peek.
func TestReaderRepeatsAnError(t *testing.T) {
	r := NewReader(iotest.TimeoutReader(strings.NewReader("one")))
	text, err := io.ReadAll(r)
	require.ErrorIs(t, err, iotest.ErrTimeout)
	assert.Equal(t, "one", string(text))

	_, err = io.ReadAll(r)
	require.ErrorIs(t, err, iotest.ErrTimeout)
}
