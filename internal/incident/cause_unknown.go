package incident

import "slices"

func fitsAnything(s *scene) *Diagnosis {
	if s.isLoop() {
		return s.loopDiagnosis()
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
