package incident

import (
	"fmt"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Outcomes of an analysis.
const (
	OutcomeIncident     = "incident"
	OutcomeClear        = "clear"
	OutcomeInconclusive = "inconclusive"
)

// Unwatched returns a sentence for each part of the input in which a stall could have passed unseen.
// The outcome can be clear only if there is none.
func (a *Analyzer) Unwatched() []string {
	var dated, blind []string
	for _, s := range a.Servers() {
		if s.covered.Start.IsZero() {
			continue
		}
		dated = append(dated, s.Name)
		if !s.showsSlow {
			blind = append(blind, s.Name)
		}
	}
	switch {
	case len(dated) == 0:
		return []string{"No line has a time. Give kube-apiserver's whole log, with the header of each record."}
	case len(blind) > 0:
		return []string{fmt.Sprintf("No Trace block or request log from %s, so there is less to go on: only time-outs show a stall, "+
			"and its times are estimates. From Kubernetes 1.31, blocks need -v=2 or --vmodule=trace=2.", plaintext.Some(blind, 3))}
	default:
		return nil
	}
}
