package main

import (
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const (
	// grace is how long after a fault its victims give up, and lingering how long etcd can stay slow.
	grace, lingering = 5 * time.Second, 15 * time.Second
)

// fault is one that was injected, with the leases that were really lost in it.
type fault struct {
	evidence.Period
	cause, reason, culprit string
	lost                   map[string]bool
}

// marks count what a report got right and wrong.
type marks struct {
	Faults, Found, Cause                       int
	Reasons, Reason, Culprits, Culprit         int
	Losses, Lost                               int
	Wrong, Splits, FalseLosses, FalseIncidents int
}

func faultsOf(t *testing.T, recording string) (faults []*fault) {
	t.Helper()
	at := func(text string) time.Time {
		parsed, err := time.Parse(time.RFC3339Nano, text)
		require.NoError(t, err)
		return parsed
	}
	table := func(name string) []map[string]string {
		return logtest.Table(t, path.Join("lab", recording, "truth", name))
	}
	for _, row := range table("faults.tsv") {
		if row["cause"] != "none" {
			faults = append(faults, &fault{evidence.Period{Start: at(row["start"]), End: at(row["end"])}, row["cause"], row["reason"], row["culprit"], map[string]bool{}})
		}
	}
	addLoss := func(when, lease string) {
		for _, f := range slices.Backward(faults) {
			if !at(when).Before(f.Start) {
				f.lost[lease] = true
				return
			}
		}
	}
	for _, row := range table("lost.tsv") {
		addLoss(row["time"], row["namespace"]+"/"+row["lease"])
	}
	for _, row := range table("nodes.tsv") {
		if row["ready"] != "True" {
			addLoss(row["time"], "kube-node-lease/"+row["node"])
		}
	}
	return faults
}

func (f *fault) overlap(i report.Incident) time.Duration {
	end := f.End.Add(grace)
	return min(i.End.Sub(i.Start.Time), i.End.Sub(f.Start), end.Sub(i.Start.Time), end.Sub(f.Start))
}

// add gives each incident to the fault that it overlaps most. One above minor that overlaps none is false.
func (m *marks) add(faults []*fault, incidents []report.Incident) {
	own := map[*fault][]report.Incident{}
	for _, i := range incidents {
		f := slices.MaxFunc(faults, func(a, b *fault) int { return int(a.overlap(i) - b.overlap(i)) })
		lingers := slices.ContainsFunc(faults, func(f *fault) bool { return i.Start.After(f.End) && i.Start.Sub(f.End) < lingering })
		if f.overlap(i) >= 0 {
			own[f] = append(own[f], i)
		} else if i.Severity != explain.Minor && !lingers {
			m.FalseIncidents++
		}
	}
	for _, f := range faults {
		m.addLeases(f, own[f])
		m.addDiagnosis(f, own[f])
	}
}

func (m *marks) addLeases(f *fault, incidents []report.Incident) {
	claimed := map[string]bool{}
	for _, i := range incidents {
		for _, lease := range lostIn(i) {
			claimed[lease] = true
		}
	}
	m.Losses += len(f.lost)
	for lease := range claimed {
		count(&m.Lost, f.lost[lease])
		count(&m.FalseLosses, !f.lost[lease])
	}
}

func lostIn(i report.Incident) (leases []string) {
	for _, l := range i.Leases {
		if l.Verdict == lease.Lost || l.Verdict == lease.LikelyLost {
			leases = append(leases, l.Namespace+"/"+l.Name)
		}
	}
	slices.Sort(leases)
	return leases
}

func (m *marks) addDiagnosis(f *fault, incidents []report.Incident) {
	hasReason, hasCulprit := f.cause == "storage" || f.cause == "server", f.culprit != "-" && !strings.Contains(f.culprit, ",")
	m.Faults++
	count(&m.Reasons, hasReason)
	count(&m.Culprits, hasCulprit)
	if len(incidents) == 0 {
		return
	}
	serious := slices.DeleteFunc(slices.Clone(incidents), func(i report.Incident) bool { return i.Severity == explain.Minor })
	byOverlap := func(a, b report.Incident) int { return int(f.overlap(a) - f.overlap(b)) }
	if len(serious) == 0 {
		serious = []report.Incident{slices.MaxFunc(incidents, byOverlap)}
	}
	chief := slices.MaxFunc(serious, byOverlap)
	culprit := f.culprit[strings.LastIndexAny(f.culprit, "/:")+1:]
	named := slices.ContainsFunc(chief.Culprits, func(c report.Culprit) bool { return strings.Contains(c.Name, culprit) })
	wrongCause := slices.ContainsFunc(serious, func(i report.Incident) bool { return i.Cause != f.cause && i.Cause != evidence.Unknown })

	m.Found++
	count(&m.Splits, len(serious) > 1)
	count(&m.Cause, chief.Cause == f.cause)
	count(&m.Reason, hasReason && chief.Reason == f.reason)
	count(&m.Culprit, hasCulprit && named && len(chief.Culprits) <= 2)
	count(&m.Wrong, wrongCause || hasReason && chief.Reason != f.reason && chief.Reason != "")
}

func count(n *int, holds bool) {
	if holds {
		*n++
	}
}
