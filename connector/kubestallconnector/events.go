package kubestallconnector

import (
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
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
			if f.stall != nil {
				traceID, spanID := incidentIDs(f)
				record.SetTraceID(traceID)
				record.SetSpanID(spanID)
				putCause(record.Attributes(), f.Diagnosis)
			}
			return record.Attributes()
		}
		if i := f.incident; i != nil {
			putIncident(add(incidentEvent, i.End, i.Severity == incident.Critical, describeIncident(i)), i)
		}
		if f.stall != nil && !f.continues {
			putStall(add(stallEvent, f.stall.End, len(lostLeases(f.stall)) > 0, describeStall(f)), f)
		}
		for _, lease := range f.leases {
			if lease.Verdict != incident.Delayed {
				putLease(add(leaseEvent, lease.End, lease.Verdict == incident.LikelyLost, describeLease(lease)), lease)
			}
		}
	}
	return logs
}

func putLease(attrs pcommon.Map, lease *incident.Lease) {
	attrs.PutStr(attr.NamespaceName, lease.Namespace)
	attrs.PutStr(attr.LeaseName, lease.Name)
	attrs.PutStr(attr.LeasePurpose, lease.Purpose)
	attrs.PutStr(attr.LeaseVerdict, lease.Verdict)
	attrs.PutInt(attr.LeaseUnansweredMS, lease.Duration().Milliseconds())
	putNames(attrs, attr.StallClients, incident.Clients(lease.Requests))
}

func describeStall(f finding) string {
	s := f.stall
	text := fmt.Sprintf("The API server stalled for %.1f s, which hit %s. Likely cause: %s.",
		s.Duration().Seconds(), plaintext.Count(len(s.Requests), "request"), f.Label())
	if s.Estimated {
		text += " Only time-out lines show it, so its times are estimates."
	}
	return text
}

func describeLease(lease *incident.Lease) string {
	text := fmt.Sprintf("Lease %s/%s was %s: no good answer for %.1f s, against a deadline of %v.",
		lease.Namespace, lease.Name, strings.ReplaceAll(lease.Verdict, "_", " "), lease.Duration().Seconds(), lease.Deadline.Length)
	if lease.Verdict == incident.LikelyLost && len(lease.Lines) == 0 {
		text += " The log names no holder, so a standby looks the same."
	}
	return text
}
