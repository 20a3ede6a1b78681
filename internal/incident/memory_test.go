package incident_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

// bounded is an Analyzer with a bound on its memory, and what it has reported.
type bounded struct {
	*incident.Analyzer
	found        []*incident.Incident
	bounds       map[incident.Bound]bool
	dictionaries int
}

func newBounded(bytes int) *bounded {
	b := &bounded{bounds: map[incident.Bound]bool{}}
	b.Analyzer = incident.NewAnalyzer(incident.Options{
		Memory: incident.Memory{Bytes: bytes, NewDictionary: func(sample []byte) incident.Dictionary {
			b.dictionaries++
			return s2.MakeDict(sample, nil)
		}},
		Found: func(i *incident.Incident) { b.found = append(b.found, i) },
		Bound: func(bound incident.Bound) { b.bounds[bound] = true },
	})
	return b
}

func (b *bounded) feed(log string) {
	logtest.Decode(log).Feed(b.Analyzer, time.Time{})
}

// failingCrowd is the audit log of ten clients that time out together.
func failingCrowd(start time.Duration) string {
	var log strings.Builder
	for n := range 10 {
		log.WriteString(logtest.Event{
			URI: logtest.LeasePath("a", fmt.Sprint("l", n)), Agent: fmt.Sprint("client", n), Start: start + time.Duration(n)*ms, Took: 10 * second,
			Status: 504, Message: "Timeout: " + strings.Repeat("it took long, ", 60),
		}.String())
	}
	return log.String()
}

func claimsOf(incidents []*incident.Incident) (claims [][]incident.Claim) {
	for _, i := range incidents {
		claims = append(claims, i.Claims())
	}
	return claims
}

func TestALogInOrderLosesNothingToTheBoundOnMemory(t *testing.T) {
	// At four minutes, each incident mentions the one before.
	for _, apart := range []time.Duration{4 * time.Minute, 10 * time.Minute} {
		t.Run(apart.String(), func(t *testing.T) { checkNothingIsLost(t, apart) })
	}
}

func checkNothingIsLost(t *testing.T, apart time.Duration) {
	t.Helper()
	for bytes, judgesEarly := range map[int]bool{5 << 20: false, 1 << 20: true} {
		whole, tight := newBounded(0), newBounded(bytes)
		for n := range 150 {
			log := failingCrowd(time.Duration(n) * apart)
			whole.feed(log)
			tight.feed(log)
		}
		assert.Equal(t, judgesEarly, len(tight.found) > 0, bytes)
		whole.Flush()
		tight.Flush()
		require.Len(t, whole.found, 150)
		assert.Equal(t, describe(whole.found), describe(tight.found), bytes)
		assert.Equal(t, claimsOf(whole.found), claimsOf(tight.found), bytes)
		assert.Positive(t, tight.dictionaries)
		assert.Empty(t, tight.bounds)
	}
}

func TestEvidenceOfATimeThatWasJudgedIsSaidToBeLate(t *testing.T) {
	b := newBounded(1 << 20)
	for n := 0; len(b.found) == 0; n++ {
		b.feed(failingCrowd(time.Duration(n) * 10 * time.Minute))
	}
	b.feed(logtest.Line(-time.Hour, "before all that was judged"))
	require.Empty(t, b.bounds)
	b.feed(logtest.Line(time.Minute, "in the midst of it"))
	assert.Equal(t, map[incident.Bound]bool{incident.BoundMemory: true}, b.bounds)
}

func TestIncidentThatFillsTheMemoryAloneIsCutAndSaysSo(t *testing.T) {
	b := newBounded(1 << 20)
	for n := range 150 {
		b.feed(failingCrowd(time.Duration(n) * 100 * ms))
	}
	assert.NotEmpty(t, b.found)
	assert.Equal(t, map[incident.Bound]bool{incident.BoundMemory: true, incident.BoundIncidentMemory: true}, b.bounds)
}

func TestAHoleIsStillSaidOnceItsTimeWasLetGo(t *testing.T) {
	b := newBounded(1 << 20)
	b.feed(busy(0, time.Minute) + busy(5*time.Minute, 6*time.Minute))
	for n := range 300 {
		b.feed(failingCrowd(time.Duration(n+1) * 10 * time.Minute))
	}
	b.Flush()
	require.NotEmpty(t, b.Unwatched())
	assert.Contains(t, b.Unwatched()[0], "has nothing from 2026-04-07 12:01:00 to 2026-04-07 12:05:00")
}

func TestAGapInRenewalsThatBeganInAJudgedTimeIsSaid(t *testing.T) {
	renewal := func(lease string, at time.Duration) string {
		return logtest.Event{URI: logtest.LeasePath("b", lease), Start: at}.String()
	}
	b := newBounded(1 << 20)
	b.feed(renewal("lapsed", 0))
	var at time.Duration
	for len(b.found) == 0 {
		at += 10 * time.Minute
		b.feed(renewal("steady", at) + failingCrowd(at))
	}
	b.feed(renewal("steady", at+time.Minute) + renewal("new", at+time.Minute))
	require.Empty(t, b.bounds)
	b.feed(renewal("lapsed", at+time.Minute))
	assert.Equal(t, map[incident.Bound]bool{incident.BoundMemory: true}, b.bounds)
}

func TestOver100000LapsedLeasesAreSaid(t *testing.T) {
	b := newBounded(16 << 20)
	renewed := 0
	for ; len(b.bounds) == 0 && renewed < 110_000; renewed++ {
		at := incident.Instant(logtest.Noon.Add(time.Duration(renewed) * 4 * second))
		pulse := incident.Pulse{Fact: incident.Fact{Period: at}, Renews: true, Lease: apipath.Lease("a", fmt.Sprint(renewed))}
		b.Add(&incident.Evidence{Audited: at, Pulses: []incident.Pulse{pulse}}, time.Time{})
	}
	assert.InDelta(t, 101_500, renewed, 1500)
}
