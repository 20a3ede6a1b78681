package frame_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode/frame"
)

// restarted returns a new Framer that goes on from h's stored state.
func restarted(t *testing.T, h *harness) *harness {
	stored, err := json.Marshal(h.State())
	require.NoError(t, err)
	var state frame.State
	require.NoError(t, json.Unmarshal(stored, &state))

	next := newHarness()
	next.records = h.records
	next.Restore(state)
	return next
}

func TestARestartAtAnyByteChangesNoRecord(t *testing.T) {
	log := join(
		info+"a", "b",
		info+"not flat "+info+"c",
		info+`"d" k=<`, "\té", " >",
		info+opening, info+"stray", step, end,
		pod(1)+criPart+info+"\xc3", pod(1)+criFull+"\xa9",
	)
	// A checkpoint keeps no count of lines.
	unnumbered := func(records []frame.Record) []frame.Record {
		for i := range records {
			records[i].Origin = 0
		}
		return records
	}
	want := unnumbered(framed(log))
	require.Len(t, want, 6)
	for at := range len(log) {
		h := newHarness()
		h.Write([]byte(log[:at]))
		h = restarted(t, h)
		h.write(log[at:])
		h.Flush()
		require.Equal(t, want, unnumbered(h.records), "after %q", log[:at])
	}
}

func TestStateKeepsItsStoredForm(t *testing.T) {
	h := newHarness()
	h.write(info+"sent", info+opening, end, "web | "+timestamp+"stdout P a")
	h.Write([]byte("b"))
	stored, err := json.Marshal(h.State())
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"lines": [{"text": "YQ==", "source": "web", "stream": "stdout", "prefix": "web | ",
			"time": "2026-04-07T09:43:17Z", "partial": true, "wrappers": 2}],
		"tail": "Yg==",
		"lined": true
	}`, string(stored))
}

func TestStateIsACopy(t *testing.T) {
	h := newHarness()
	h.Write([]byte("a"))
	state := h.State()
	h.Write([]byte("\nb"))
	assert.Equal(t, "a", string(state.Tail))
}

func TestRestoreDropsWhatWasHeld(t *testing.T) {
	h := newHarness()
	h.Write([]byte(join(info+opening, pod(1)+criPart+"a", "b")))
	h.Restore(frame.State{Tail: []byte("c")})
	h.Flush()
	assert.Equal(t, []string{"c"}, texts(h.records))
}
