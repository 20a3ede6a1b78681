package witness_test

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func savedEvidence(t *testing.T, log string, keep witness.Keep) *evidence.Batch {
	t.Helper()
	saved := witness.Saved{Keep: keep}
	all := saved.Read(&logtest.Decode(log).Batch, pcommon.NewResource(), "")
	require.Len(t, all, 1)
	return all[0]
}

// findings is what an analysis makes of evidence, less the line numbers, which only a saved log has.
type findings struct {
	incidents []*explain.Incident
	requests  []*evidence.Request
	signs     []*evidence.Sign
}

func analyse(all ...*evidence.Batch) (f findings) {
	saved := incident.NewSaved(incident.Options{
		Found: func(i *explain.Incident) { f.incidents = append(f.incidents, i) },
		Request: func(r *evidence.Request) {
			r.Proof, r.IsProven = r.ProofOfFailure(), false
			f.requests = append(f.requests, r)
		},
		Sign: func(s *evidence.Sign) { f.signs = append(f.signs, s) },
	})
	for _, e := range all {
		dropLineNumbers(e)
		saved.Add(e)
	}
	_, _ = saved.Finish() // it has too little to need a file
	return f
}

func dropLineNumbers(e *evidence.Batch) {
	for _, r := range slices.Concat(e.Requests, e.Ordinary) {
		r.Line.Number, r.Proof.Number = 0, 0
		for i := range r.Lines {
			r.Lines[i].Number = 0
		}
	}
	for _, s := range e.Signs {
		s.Line.Number = 0
	}
	for i := range e.Pulses {
		e.Pulses[i].Line.Number = 0
	}
}

func TestASavedAuditLogShowsWhatASentOneDoes(t *testing.T) {
	keep := witness.Keep{Detail: true, Ordinary: true}
	for _, name := range []string{"lab/v1.33-default/logs/cp-2/audit.log.gz", "bench/audit.log.gz"} {
		log := logtest.Read(t, name)
		decoded := logtest.Decode(log)
		spans, records := witness.Spans(decoded.Traces.ResourceSpans().At(0), keep), witness.Records(decoded.Logs.ResourceLogs().At(0), keep)
		saved := savedEvidence(t, log, keep)

		want, got := analyse(spans, records), analyse(saved)
		require.NotEmpty(t, got.incidents, name)
		require.Len(t, got.requests, len(want.requests), name)
		for n, r := range want.requests {
			require.Equal(t, r, got.requests[n], name)
		}
		assert.Equal(t, want.signs, got.signs, name)
		assert.Equal(t, records.Ordinary, saved.Ordinary, name)
		assert.Equal(t, records.Pulses, saved.Pulses, name)
		require.Len(t, got.incidents, len(want.incidents), name)
		for i, found := range got.incidents {
			assert.Equal(t, want.incidents[i].Claims(), found.Claims(), name)
		}
	}
}

func TestAQuoteIsBoundedAndEndsWithAWholeCharacter(t *testing.T) {
	const bound = 1500
	for _, agent := range []string{strings.Repeat("é", bound), "x" + strings.Repeat("é", bound)} {
		event := logtest.Event{Agent: agent, Took: time.Second}.String()
		quote := savedEvidence(t, event, witness.Keep{}).Requests[0].Line.Text
		assert.True(t, strings.HasPrefix(event, quote))
		assert.True(t, utf8.ValidString(quote))
		assert.Contains(t, []int{bound - 1, bound}, len(quote))
	}
}

func TestTimeoutIsReadFromAnyQuery(t *testing.T) {
	for query, want := range map[string]time.Duration{
		"timeout=5s": 5 * time.Second, "timeout=5s&a=b": 5 * time.Second, "a=b&timeout=5s": 5 * time.Second, "timeout=5%73": 5 * time.Second,
		"timeout=2h": evidence.NoTimeout, "a_timeout=5s": evidence.NoTimeout, "": evidence.NoTimeout,
	} {
		event := logtest.Event{URI: "/api/v1/pods?" + query}
		assert.Equal(t, want, savedEvidence(t, event.String(), witness.Keep{Ordinary: true}).Ordinary[0].Timeout, query)
	}
}

func TestABatchHasNoPulseOfTheOneBefore(t *testing.T) {
	var saved witness.Saved
	leasesIn := func(names ...string) (leases []string) {
		var log strings.Builder
		for _, name := range names {
			log.WriteString(logtest.Event{URI: logtest.LeasePath("a", name)}.String())
		}
		for _, e := range saved.Read(&logtest.Decode(log.String()).Batch, pcommon.NewResource(), "") {
			for _, p := range e.Pulses {
				leases = append(leases, p.Lease.Name)
			}
		}
		return leases
	}
	assert.Equal(t, []string{"one", "two"}, leasesIn("one", "two"))
	assert.Empty(t, leasesIn())
	assert.Equal(t, []string{"three"}, leasesIn("three"))
}

func TestOnlyAnEventsStatusCanQuoteEtcd(t *testing.T) {
	const noLeader = "etcdserver: no leader"
	const google = `{"insertId":"x","timestamp":"2026-04-07T12:00:05Z","protoPayload":{"serviceName":"k8s.io",` +
		`"methodName":"io.k8s.core.v1.pods.list","resourceName":"core/v1/pods","status":{"code":13,"message":"` + noLeader + `"}}}` + "\n"
	for name, c := range map[string]struct {
		event string
		signs int
	}{
		"in the status":           {logtest.Event{Status: 500, Message: noLeader}.String(), 1},
		"in the status of GKE":    {google, 1},
		"after a long user agent": {logtest.Event{Status: 500, Message: noLeader, Agent: strings.Repeat("x", 2000)}.String(), 1},
		"in the user agent":       {logtest.Event{Status: 429, Agent: noLeader}.String(), 0},
		"in a refusal":            {logtest.Event{Status: 400, Message: noLeader}.String(), 0},
	} {
		sent := witness.Records(logtest.Decode(c.event).Logs.ResourceLogs().At(0), witness.Keep{})
		assert.Len(t, sent.Signs, c.signs, name)
		assert.Len(t, savedEvidence(t, c.event, witness.Keep{}).Signs, c.signs, name)
	}
}
