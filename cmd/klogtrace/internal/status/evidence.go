package status

import (
	"cmp"
	"fmt"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/problem"
)

const oomKilled = "OOMKilled"

// IsOfControlPlane reports a static pod's container.
func (r Restart) IsOfControlPlane() bool {
	return r.Container.Node() == r.Node && r.Node != ""
}

// Sentence says what the missing log would have told.
func (r Restart) Sentence() string {
	return fmt.Sprintf("%s/%s ended at %s UTC with code %d (%s), in restart %d, and the log of that run is missing. Add it: kubectl -n %s logs --previous %s -c %s.",
		r.Namespace, r.Pod, r.FinishedAt.UTC().Format(time.DateTime), r.ExitCode, cmp.Or(r.Reason, evidence.Unknown), r.Count, r.Namespace, r.Pod, r.Name)
}

// Evidence returns the known errors among them, each as the word of its node's kubelet.
func (o *Objects) Evidence() (all []*evidence.Batch) {
	for _, r := range pick.Where(o.Restarts, func(r Restart) bool { return r.Reason == oomKilled && r.IsOfControlPlane() }) {
		line := evidence.Line{File: r.File, Time: r.FinishedAt, Text: oomKilled}
		all = append(all, wordOf(r.Node, line, "out_of_memory", r.Name+" was "+oomKilled))
	}
	for _, e := range o.Events {
		if found, ok := problem.Find(e.Message, problem.Kubelet); ok {
			quote, _ := found.Facts()
			all = append(all, wordOf(e.Node, evidence.Line{File: e.File, Time: e.At, Text: quote}, found.ID, quote))
		}
	}
	return all
}

func wordOf(node string, line evidence.Line, known, quote string) *evidence.Batch {
	fact := evidence.Fact{Period: evidence.Instant(line.Time.UTC()), Line: line, Stamp: evidence.InJSON, ID: xxhash.Sum64String(quote + line.Time.String())}
	return &evidence.Batch{
		Source: evidence.Source{ID: "status|" + node, Name: node, Node: node, Program: "kubelet", IsNamed: true},
		Signs:  []*evidence.Sign{{Fact: fact, Kind: evidence.KnownError, Problem: known, Error: quote}},
	}
}
