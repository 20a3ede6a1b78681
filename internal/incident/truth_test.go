package incident_test

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func parseTime(t *testing.T, text string) time.Time {
	t.Helper()
	at, err := time.Parse(time.RFC3339Nano, text)
	require.NoError(t, err)
	return at
}

func TestInjectedStallsAreFoundAndNoOthers(t *testing.T) {
	for _, table := range logtest.Glob(t, "captures/*/stalls.tsv") {
		capture := path.Base(path.Dir(table))
		t.Run(capture, func(t *testing.T) {
			log := logtest.Decode(logtest.Capture(t, capture))
			incidents := logtest.Analyse(unset, log).Incidents
			left, causes := stalls(incidents), stallCauses(incidents)
			all := slices.Clone(left)
			for _, row := range logtest.Table(t, table) {
				start, end := parseTime(t, row["start"]), parseTime(t, row["end"])
				var found []*explain.Stall
				left = slices.DeleteFunc(left, func(s *explain.Stall) bool {
					overlaps := s.Start.Before(end) && s.End.After(start)
					if overlaps {
						found = append(found, s)
					}
					return overlaps
				})
				if log.Stats.Blocks == 0 || end.Sub(start) < 2*time.Second {
					continue
				}
				require.Len(t, found, 1, row)
				assert.Equal(t, storage, causes[slices.Index(all, found[0])], row)
				assert.WithinDuration(t, start, found[0].Start, 2*time.Second)
				assert.WithinDuration(t, end, found[0].End, time.Second)
			}
			assert.Empty(t, left)
		})
	}
}

func TestLikelyLostIsWhatRealComponentsLost(t *testing.T) {
	for capture, estimated := range map[string]bool{"1.34.3-electors": false, "1.34.3-electors-default": true} {
		var want []string
		for _, row := range logtest.Table(t, "captures/"+capture+"/lost.tsv") {
			want = append(want, row["namespace"]+"/"+row["lease"])
		}
		findings := logtest.Analyse(unset, logtest.Decode(logtest.Capture(t, capture))).Incidents
		assert.ElementsMatch(t, want, leasesWith(lease.LikelyLost, findings), capture)
		for _, s := range stalls(findings) {
			assert.Equal(t, estimated, s.Estimated, capture)
		}
	}
}

func TestLeaseThatWaitedOutAStallIsOnlyAtRisk(t *testing.T) {
	findings := logtest.Analyse(unset, logtest.Decode(logtest.Capture(t, "1.34.3-electors"))).Incidents
	assert.Contains(t, leasesWith(lease.AtRisk, findings), "shop/patient-widget-operator")
}

func TestSamples(t *testing.T) {
	for _, name := range logtest.Glob(t, "samples/*.txt") {
		findings := logtest.Analyse(unset, logtest.Decode(logtest.Read(t, name))).Incidents
		if name != logtest.StallSample {
			assert.Empty(t, leasesWith(lease.LikelyLost, findings), name)
			continue
		}
		assert.Subset(t, leasesWith(lease.LikelyLost, findings), []string{"kube-system/kube-controller-manager", "kube-system/kube-scheduler"})
		worst := slices.MaxFunc(stalls(findings), func(a, b *explain.Stall) int { return a.Requests - b.Requests })
		assert.Equal(t, parseTime(t, "2026-04-07T09:43:11.816Z"), worst.Start.Truncate(time.Millisecond))
		assert.WithinDuration(t, parseTime(t, "2026-04-07T09:43:30.075Z"), worst.End, 5*time.Millisecond)
		assert.Equal(t, storage, stallCauses(findings)[slices.Index(stalls(findings), worst)])
		assert.Equal(t, 36, worst.Requests)
	}
}

func TestSampleLosesTheSameLeasesWithoutItsBlocks(t *testing.T) {
	log := logtest.Unflatten(logtest.Read(t, logtest.StallSample))
	want := leasesWith(lease.LikelyLost, analyse(log))
	assert.Len(t, want, 9)
	assert.Equal(t, want, leasesWith(lease.LikelyLost, analyse(logtest.Without(log, "Trace["))))
}

func TestOpeningCallsAreBlamedOnTheirWebhooks(t *testing.T) {
	for _, capture := range []string{"1.20.3-default", "1.31.4-v2", "1.34.3-v2", "1.34.3-v2-json", "1.34.3-electors"} {
		var blamed []string
		for _, r := range logtest.Analyse(unset, logtest.Decode(logtest.Capture(t, capture))).Requests {
			if r.Phase() == "admission" {
				name, _, _ := strings.Cut(r.Webhook, ".")
				blamed = append(blamed, name)
			}
		}
		assert.ElementsMatch(t, []string{"slow", "deny", "hang"}, blamed, capture)
	}
}
