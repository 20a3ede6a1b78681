package incident

import (
	"net/http"
	"slices"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

func fitsAnything(s *scene) *Diagnosis {
	if s.isLoop() {
		return s.loopDiagnosis()
	}
	if refused := filter(s.Requests, (*Request).wasTurnedAway); len(refused)*2 > len(s.Requests) {
		return refusalDiagnosis(mostCommon(refused, func(r *Request) string { return http.StatusText(r.Status) }))
	}
	d := &Diagnosis{Evidence: []Claim{claim(append(linesOf(s.Requests), linesOf(s.Incident.signs)...), "The logs do not show where the time went.")}}
	if !slices.ContainsFunc(s.Servers, func(w *Writer) bool { return w.audited.near(s.Period, 0) }) {
		d.Advice = append(d.Advice, "The audit log would show whether requests arrived, and where they waited. Add each server's, from its --audit-log-path.")
	}
	d.Advice = append(d.Advice,
		"etcd's log would show whether storage was slow: kubectl -n kube-system logs etcd-NODE. From 1.31, --vmodule=trace=2 makes the server log each slow step.",
		"If those show nothing, look at the server's CPU and memory for that time.")
	return d
}

// refusalDiagnosis takes requests that have one status.
func refusalDiagnosis(refused []*Request) *Diagnosis {
	status := refused[0].Status
	advice := "Read responseStatus.message in their audit events. It names the rule, the policy or the webhook that refused them."
	if status == http.StatusUnauthorized {
		advice = `Check the clients' certificates and tokens, and the clocks. The server's own log says why, after "Unable to authenticate the request".`
	}
	got := claim(linesOf(refused), "%s for leases got %d %s.", plaintext.Count(len(refused), "request"), status, http.StatusText(status))
	d := &Diagnosis{Evidence: []Claim{got}, Advice: []string{advice}}
	if client := refused[0].process(); all(refused, func(r *Request) bool { return r.process() == client }) {
		d.Culprits = []Culprit{{ClientCulprit, client.String()}}
	}
	return d
}
