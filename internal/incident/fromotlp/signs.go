package fromotlp

import (
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/election"
	"github.com/klogtrace/klogtrace/internal/format/etcd"
	"github.com/klogtrace/klogtrace/internal/incident"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// slowApply is the length from which one of etcd's slow requests counts. It warns from 100 ms, which healthy members often pass.
const slowApply = time.Second

func (r *reader) addSign(sign incident.Sign) {
	sign.ID += uint64(sign.Kind) // one line can give a request and several signs
	r.Signs = append(r.Signs, &sign)
}

// readSign goes by a record's text, not its severity: in the JSON format a warning is an info line.
func (r *reader) readSign(record *taggedRecord) {
	attrs, body := record.attrs, record.body
	said := decode.MessageOf(body)
	pair := func(key string) string { return text(attrs, key) }
	fault, quoted := etcd.FaultIn(body)
	if fault != etcd.NoFault {
		r.addFault(r.factOf(record), fault, quoted)
	}
	if report := etcd.Read(said, pair); report.Kind != etcd.Other {
		r.readEtcd(record, report)
		return
	}

	var sign incident.Sign
	elected := election.Parse(said, pair("lock"))
	switch version, isVersion := strings.CutPrefix(said, "Version: "); {
	case elected.Kind != election.None:
		sign = electorSign(elected, strings.TrimSpace(said+" "+pair("err")))
	case strings.HasPrefix(said, "Requested to terminate"):
		sign.Kind, sign.Name = incident.ElectorStopping, incident.BySignal
	case strings.HasPrefix(said, "Stopping and waiting for non leader election"):
		sign.Kind = incident.ElectorStopping
	case !r.Source.IsServer():
	case pair(attr.WebhookName) != "":
		sign = webhookSign(pair(attr.WebhookName), pair(attr.ErrorType), body)
	case fault == etcd.NoFault && pair("logger") == "etcd-client" && strings.Contains(body, "code = DeadlineExceeded"):
		sign.Kind = incident.EtcdCallExpired
	case strings.HasPrefix(said, "etcd") && strings.Contains(said, " check failed: "):
		sign.Kind = incident.ProbeExpired
	case isVersion && minorOf(version) > 0:
		r.Minor = minorOf(version)
		if strings.HasSuffix(pair(attr.CodeFilePath), "server.go") {
			sign.Kind = incident.ServerStarted
		}
	case containsAny(said, "Shutting down kubernetes service endpoint reconciler", "Shutting down autoregister controller"):
		sign.Kind = incident.ServerStopping
	}
	if sign.Kind != 0 {
		sign.Fact = r.factOf(record)
		r.addSign(sign)
	}
}

var signByFault = map[etcd.Fault]incident.SignKind{
	etcd.TimedOut: incident.EtcdError, etcd.OtherFault: incident.EtcdError,
	etcd.NoSpace: incident.EtcdNoSpace, etcd.NoLeader: incident.EtcdNoLeader, etcd.LeaderChanged: incident.EtcdLeaderChanged,
}

func (r *reader) addFault(fact incident.Fact, fault etcd.Fault, quoted string) {
	if fault == etcd.TimedOut {
		fact.Start = fact.End.Add(-etcd.RequestTimeout)
	}
	r.addSign(incident.Sign{Fact: fact, Kind: signByFault[fault], Error: quoted})
}

var signByReport = map[etcd.Kind]incident.SignKind{
	etcd.SlowSync: incident.SlowSync, etcd.SlowApply: incident.SlowApply, etcd.SlowSQL: incident.SlowSQL, etcd.Stopping: incident.EtcdStopping,
	etcd.LostLeader: incident.LeaderLost, etcd.ElectedLeader: incident.LeaderElected, etcd.AlarmNoSpace: incident.EtcdNoSpace,
}

func (r *reader) readEtcd(record *taggedRecord, report etcd.Report) {
	if report.Kind == etcd.SlowApply && report.Took < slowApply {
		return
	}
	sign := incident.Sign{Fact: r.factOf(record), Kind: signByReport[report.Kind], Name: strings.Clone(report.Leader), Member: strings.Clone(report.Member)}
	sign.Start = sign.End.Add(-report.Took)
	if report.Kind == etcd.AlarmNoSpace {
		sign.Error = "NOSPACE"
	}
	r.addSign(sign)
	if report.Previous != "" {
		sign.Kind, sign.Name = incident.LeaderLost, strings.Clone(report.Previous)
		r.addSign(sign)
	}
}

var signByElection = map[election.Kind]incident.SignKind{
	election.Acquired: incident.ElectorAcquired, election.RequestFailed: incident.ElectorFailed, election.GaveUp: incident.ElectorGaveUp,
}

func electorSign(m election.Message, said string) incident.Sign {
	sign := incident.Sign{Kind: signByElection[m.Kind], Lease: m.Lease, Error: innermost(strings.TrimSuffix(said, ", falling back to slow path"))}
	// A failed request's error quotes its URL.
	if at := strings.Index(said, "/api"); at >= 0 {
		uri, _, _ := strings.Cut(strings.ReplaceAll(said[at:], `"`, " "), " ")
		path, query := apipath.SplitURI(strings.TrimSuffix(uri, ":"))
		if target, _ := apipath.ParseURL(path); target.CanBeLock() {
			sign.Lease, sign.Timeout = apipath.Lease(target.Namespace, target.Name), timeoutOf(query)
		}
	}
	if sign.Lease.Name == "" && sign.Kind != incident.ElectorFailed {
		return incident.Sign{}
	}
	sign.Lease = apipath.Lease(strings.Clone(sign.Lease.Namespace), strings.Clone(sign.Lease.Name))
	return sign
}

func webhookSign(name, errorType, body string) incident.Sign {
	sign := incident.Sign{Kind: incident.WebhookBlamed, Name: name, Error: innermost(body), Closed: strings.Contains(body, "failing closed ")}
	switch {
	case strings.Contains(body, "failed to call webhook: context "):
		return incident.Sign{} // the request was over before the call was sent, so the webhook had no part in it
	case errorType == attr.ErrorWebhookDenied:
		return incident.Sign{Kind: incident.WebhookRejected, Name: name}
	case errorType == attr.ErrorWebhookFailed:
		sign.Kind = incident.WebhookFailed
	}
	sign.Hung = containsAny(sign.Error, "deadline exceeded", "canceled", "imeout")
	return sign
}

// innermost returns the last of the errors that wrap each other in text.
func innermost(text string) string {
	const longest = 200
	last, _, _ := strings.Cut(text[strings.LastIndex(text, ": ")+1:], `"`)
	return plaintext.Shorten(strings.TrimSpace(last), longest)
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
