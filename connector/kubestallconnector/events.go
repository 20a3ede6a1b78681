package kubestallconnector

import (
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/incident/lease"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/postmortem"
)

const incidentEvent, stallEvent, leaseEvent = "kube.incident", "kube.stall", "kube.lease.at_risk"

// events gives one record for each incident, one for each stall, and one for each lease that was at risk or likely lost.
func events(findings []finding, now time.Time) plog.Logs {
	logs := plog.NewLogs()
	for _, f := range findings {
		group := logs.ResourceLogs().AppendEmpty()
		f.resource.CopyTo(group.Resource())
		scope := group.ScopeLogs().AppendEmpty()
		scope.Scope().SetName(metadata.ScopeName)

		add := func(name string, at time.Time, grave bool, body string) pcommon.Map {
			record := scope.LogRecords().AppendEmpty()
			record.SetEventName(name)
			record.SetTimestamp(pcommon.NewTimestampFromTime(at))
			record.SetObservedTimestamp(pcommon.NewTimestampFromTime(now))
			record.SetSeverityNumber(plog.SeverityNumberWarn)
			if grave {
				record.SetSeverityNumber(plog.SeverityNumberError)
			}
			record.SetSeverityText(strings.ToUpper(record.SeverityNumber().String()))
			record.Body().SetStr(body)
			traceID, spanID := f.ids()
			record.SetTraceID(traceID)
			record.SetSpanID(spanID)
			if f.stall != nil {
				putCause(record.Attributes(), &f.whole.Diagnosis)
			}
			return record.Attributes()
		}
		if i := f.whole; f.isIncident {
			postmortem.PutIncident(add(incidentEvent, i.End, i.Severity == explain.Critical, describeIncident(i)), i)
		}
		if f.stall != nil && !f.continues {
			putStall(add(stallEvent, f.stall.End, len(lostLeases(f.stall)) > 0, describeStall(f)), f)
		}
		for _, g := range f.leases {
			if g.Verdict() != lease.Delayed {
				putLease(add(leaseEvent, g.Unanswered().End, g.IsLost(), describeLease(g)), g)
			}
		}
	}
	return logs
}

func putLease(attrs pcommon.Map, g *lease.Gap) {
	attrs.PutStr(attr.NamespaceName, g.Lease.Namespace)
	attrs.PutStr(attr.LeaseName, g.Lease.Name)
	attrs.PutStr(attr.LeasePurpose, g.Purpose())
	attrs.PutStr(attr.LeaseVerdict, explain.StallVerdict(g))
	attrs.PutInt(attr.LeaseUnansweredMS, g.Unanswered().Duration().Milliseconds())
	postmortem.PutNames(attrs, attr.StallClients, pick.Sorted(map[string]bool{g.Tries.Client: true}))
}

func describeIncident(i *explain.Incident) string {
	text := fmt.Sprintf("A %s incident of %.1f s. Likely cause: %s.", i.Severity, i.Duration().Seconds(), i.Label())
	if lost := namesOf(i.Lost()); len(lost) > 0 {
		text += " Lost or likely lost: " + plaintext.Some(lost, 3) + "."
	}
	return text
}

func describeStall(f finding) string {
	s := f.stall
	text := fmt.Sprintf("The API server stalled for %.1f s, which hit %s. Likely cause: %s.",
		s.Duration().Seconds(), plaintext.Count(s.Requests, "request"), f.whole.Label())
	if s.Estimated {
		text += " Only time-out lines show it, so its times are estimates."
	}
	return text
}

func describeLease(g *lease.Gap) string {
	text := fmt.Sprintf("Lease %s was %s: no good answer for %.1f s, against a deadline of %v.",
		g.Lease.FullName(), strings.ReplaceAll(explain.StallVerdict(g), "_", " "), g.Unanswered().Duration().Seconds(), g.Deadline.Length)
	if g.Ending == lease.Refused && g.Unrenewed.IsZero() {
		text += " The log names no holder, so a standby looks the same."
	}
	return text
}
