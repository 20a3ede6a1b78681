package decode_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func assertNoLeak(t *testing.T, got *logtest.Result, about string) {
	t.Helper()
	all := fmt.Sprint(got.Output, got.Batch.Entries())
	if at := strings.Index(all, logtest.Planted[:5]); at >= 0 {
		require.Failf(t, "a secret came out", "%s: %s", about, all[max(at-300, 0):at+5])
	}
}

func TestNothingPlantedComesOut(t *testing.T) {
	for seed := range uint64(10) {
		log := logtest.PlantedLog(seed, 10)
		got := logtest.Decode(log)
		assertNoLeak(t, got, "plain")
		assert.Len(t, got.Items("root"), 10)
		assert.Zero(t, got.Stats.Incomplete+got.Stats.Unparsed)
		for _, r := range got.Records {
			assert.True(t, r.Attrs["kube.audit.stage"] == "" || json.Valid([]byte(r.Body)), r.Body)
		}
		for name, form := range logtest.Forms() {
			assertNoLeak(t, logtest.Decode(form(log)), name)
		}
	}
}

func TestKeepObjectsKeepsThemInTheBodyAlone(t *testing.T) {
	log := logtest.PlantedLog(1, 40)
	clean, kept := logtest.Decode(log), logtest.Run{KeepObjects: true}.Decode(log)
	assert.Equal(t, clean.Spans, kept.Spans)
	require.Len(t, kept.Records, len(clean.Records))
	for i, r := range kept.Records {
		assert.Equal(t, clean.Records[i].Attrs, r.Attrs)
		if strings.Contains(r.Body, "/exec?") {
			assert.NotRegexp(t, "command=[^…]", r.Body)
		} else {
			assert.Contains(t, log, r.Body)
		}
	}
}

// A writer that pauses, a shipper's limit and a terminal all break lines at any byte.
func TestNoPieceOfAnEventLeaks(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	after := logtest.Event{ID: "next"}.String() + "a line of another program\n"
	for range 40 {
		event := logtest.PlantedEvent(random, 0)
		for cut := len(`{"kind":"Event","apiVersion":"audit.k8s.io/`); cut < len(event)-1; cut += 1 + random.IntN(40) {
			second := min(cut+random.IntN(200), len(event)-1)
			assertNoLeak(t, logtest.Decode(event[:cut]), "its start")
			assertNoLeak(t, logtest.Decode(event[:cut]+after), "its start, and the next event")
			got := logtest.Decode(event[:cut] + "\n" + event[cut:second] + "\n" + event[second:] + after)
			assertNoLeak(t, got, "three pieces")
			assert.Equal(t, "a line of another program", got.Records[len(got.Records)-1].Body)
			if cut < strings.LastIndex(event, `"requestReceivedTimestamp"`) {
				assertNoLeak(t, logtest.Decode(event[cut:]), "its end")
			}
		}
		indented := logtest.Indented(event)
		assertNoLeak(t, logtest.Decode(indented[:random.IntN(len(indented))]), "indented, and cut")
	}
}

func TestTheRestOfAnEventIsKnownAfterARestart(t *testing.T) {
	event := logtest.Event{Object: `"` + strings.Repeat(logtest.Planted, 100) + `"`}.String()
	middle := strings.Index(event, logtest.Planted) + 70
	got := logtest.Run{Feed: func(d *decode.Decoder, _ []byte) {
		d.Write([]byte(event[:middle]))
		d.Flush()
		var state decode.State
		require.NoError(t, json.Unmarshal([]byte(logtest.JSON(d.State())), &state))
		d.Restore(decode.State{})
		d.Restore(state)
		d.Write([]byte(event[middle : middle+70]))
	}}.Decode("")
	assertNoLeak(t, got, "")
	assert.Len(t, got.Records, 2)
}

func TestACrashAfterACutEventIsKept(t *testing.T) {
	const crash = "panic: out of memory\n\ngoroutine 1 [running]:"
	assert.Equal(t, crash, logtest.Decode(logtest.Event{}.String()[:200] + "\n" + crash).Records[1].Body)
}
