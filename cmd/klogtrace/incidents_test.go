package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

func convertedFolder(t *testing.T, args ...string) *logtest.Output {
	t.Helper()
	out := t.TempDir()
	succeed(t, "", append([]string{"convert", "--out", out}, args...)...)
	return logtest.ReadFolder(t, out)
}

func TestConvertWritesEachIncidentOfTheReportAsATrace(t *testing.T) {
	args := []string{"--year", "2026", logtest.Path(t, "lab/v1.33-field/logs")}
	incidents, got := reportJSON(t, args...).Get("incidents").Array(), convertedFolder(t, args...)
	require.Len(t, pick.Groups(got.Incidents, func(s logtest.Span) string { return s.TraceID }), len(incidents))
	for _, incident := range incidents {
		spans := pick.Where(got.Incidents, func(s logtest.Span) bool { return s.TraceID == incident.Get("id").Str })
		require.NotEmpty(t, spans)
		root, steps, gaps := spans[0], []string{}, []string{}
		assert.Equal(t, []string{"Incident", "", incident.Get("cause").Str}, []string{root.Name, root.Parent, root.Attrs[attr.IncidentCause]})
		assert.Len(t, pick.Groups(spans, func(s logtest.Span) string { return s.ID }), len(spans))
		for _, s := range spans[1:] {
			assert.True(t, s.Parent == root.ID && s.End.After(s.Start) && !s.Start.Before(root.Start) && !s.End.After(root.End), s.Name)
			if name := s.Attrs[attr.LeaseName]; name != "" {
				gaps = append(gaps, name)
			} else {
				steps = append(steps, s.Attrs[attr.IncidentSays])
			}
		}
		assert.JSONEq(t, incident.Get("chain.#.says").Raw, logtest.JSON(steps))
		assert.JSONEq(t, incident.Get(`leases.#(verdict%"*lost")#.name`).Raw, logtest.JSON(gaps))
	}
}

func TestAnIncidentLinksToItsRequestsAlsoWhenShifted(t *testing.T) {
	for _, flags := range [][]string{nil, {"--shift-to-now"}} {
		got := convertedFolder(t, append(flags, logtest.Path(t, logtest.StallSample))...)
		roots := pick.Where(got.Incidents, func(s logtest.Span) bool { return s.Attrs[attr.IncidentSeverity] == "critical" })
		require.Len(t, roots, 1)
		require.NotEmpty(t, roots[0].Links)
		for _, link := range roots[0].Links {
			at := slices.IndexFunc(got.Spans, func(s logtest.Span) bool { return s.TraceID+s.ID == link })
			require.GreaterOrEqual(t, at, 0, link)
			assert.WithinRange(t, got.Spans[at].End, roots[0].Start, roots[0].End)
		}
	}
}
