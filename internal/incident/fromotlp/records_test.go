package fromotlp_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/incident/fromotlp"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func savedEvidence(t *testing.T, log string, keep fromotlp.Keep) *incident.Evidence {
	t.Helper()
	all := fromotlp.SavedRecords(logtest.Decode(log).Batch.Entries(), pcommon.NewResource(), "", keep)
	require.Len(t, all, 1)
	return all[0]
}

func TestSavedRecordsShowWhatSentOnesDo(t *testing.T) {
	log, keep := logtest.Read(t, "lab/v1.33-default/logs/cp-2/audit.log.gz"), fromotlp.Keep{Ordinary: true}
	saved := savedEvidence(t, log, keep)
	require.NotEmpty(t, saved.Requests)
	for _, r := range append(saved.Requests, saved.Ordinary...) {
		r.Line.Number = 0
	}
	for _, s := range saved.Signs {
		s.Line.Number = 0
	}
	for i := range saved.Pulses {
		saved.Pulses[i].Line.Number = 0
	}
	assert.Equal(t, fromotlp.Records(logtest.Decode(log).Logs.ResourceLogs().At(0), keep), saved)
}

func TestTimeoutIsReadFromAnyQuery(t *testing.T) {
	for query, want := range map[string]time.Duration{
		"timeout=5s": 5 * time.Second, "timeout=5s&a=b": 5 * time.Second, "a=b&timeout=5s": 5 * time.Second, "timeout=5%73": 5 * time.Second,
		"timeout=2h": incident.NoTimeout, "a_timeout=5s": incident.NoTimeout, "": incident.NoTimeout,
	} {
		event := logtest.Event{URI: "/api/v1/pods?" + query}
		assert.Equal(t, want, savedEvidence(t, event.String(), fromotlp.Keep{Ordinary: true}).Ordinary[0].Timeout, query)
	}
}
