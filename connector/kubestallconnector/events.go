package kubestallconnector

import (
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/klogtrace/klogtrace/connector/kubestallconnector/internal/metadata"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/stall"
)

const stallEvent, leaseEvent = "kube.stall", "kube.lease.at_risk"

// events gives one record for each stall, and one for each lease that was at risk or likely lost.
func events(findings []stall.Finding, now time.Time) plog.Logs {
	logs := plog.NewLogs()
	for _, f := range findings {
		group := logs.ResourceLogs().AppendEmpty()
		f.Server.Resource.CopyTo(group.Resource())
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
			if f.Stall != nil {
				traceID, spanID := incidentIDs(f)
				record.SetTraceID(traceID)
				record.SetSpanID(spanID)
				putCause(record.Attributes(), f.Stall.Cause)
			}
			return record.Attributes()
		}
		if f.Stall != nil {
			putStall(add(stallEvent, f.Stall.End, len(lostLeases(f.Stall)) > 0, describeStall(f.Stall)), f.Stall)
		}
		for _, lease := range f.Leases() {
			if lease.Verdict != stall.Delayed {
				putLease(add(leaseEvent, lease.Since.Add(lease.Unanswered), lease.Verdict == stall.LikelyLost, describeLease(lease)), lease)
			}
		}
	}
	return logs
}

func putLease(attrs pcommon.Map, lease *stall.Lease) {
	attrs.PutStr(attr.NamespaceName, lease.Namespace)
	attrs.PutStr(attr.LeaseName, lease.Name)
	attrs.PutStr(attr.LeasePurpose, lease.Purpose)
	attrs.PutStr(attr.LeaseVerdict, lease.Verdict)
	attrs.PutInt(attr.LeaseUnansweredMS, lease.Unanswered.Milliseconds())
	putNames(attrs, attr.StallClients, stall.Clients(lease.Requests))
}

func describeStall(s *stall.Stall) string {
	text := fmt.Sprintf("The API server stalled for %.1f s, which hit %s. Likely cause: %s.",
		s.End.Sub(s.Start).Seconds(), plaintext.Count(len(s.Requests), "request"), s.Cause)
	if s.Estimated {
		text += " Only time-out lines show it, so its times are estimates."
	}
	return text
}

func describeLease(lease *stall.Lease) string {
	text := fmt.Sprintf("Lease %s/%s was %s: no good answer for %.1f s, against a deadline of %v.",
		lease.Namespace, lease.Name, strings.ReplaceAll(lease.Verdict, "_", " "), lease.Unanswered.Seconds(), lease.Deadline)
	if lease.Verdict == stall.LikelyLost {
		text += " The log names no holder, so a standby looks the same."
	}
	return text
}
