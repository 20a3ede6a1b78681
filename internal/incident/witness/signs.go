package witness

import (
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/format/election"
	"github.com/klogtrace/klogtrace/internal/format/etcd"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// slowApply is the length from which one of etcd's slow requests counts. It warns from 100 ms, which healthy members often pass.
const slowApply = time.Second

func (r *reader) addSign(sign evidence.Sign) {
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

	var sign evidence.Sign
	elected := election.Parse(said, pair("lock"))
	switch version, isVersion := strings.CutPrefix(said, "Version: "); {
	case elected.Kind != election.None:
		sign = electorSign(elected, strings.TrimSpace(said+" "+pair("err")+pair("error")))
	case isHeartbeatError(said) && heartbeatOf(body).Name != "":
		sign = evidence.Sign{Kind: evidence.ElectorFailed, Lease: heartbeatOf(body), Error: innermost(body)}
	case markedNode(said, pair) != "":
		sign = evidence.Sign{Kind: evidence.NodeMarked, Lease: apipath.Lease(apipath.NodeLeaseNamespace, strings.Clone(markedNode(said, pair)))}
	case strings.HasPrefix(said, "Requested to terminate"):
		sign.Kind, sign.Name = evidence.ElectorStopping, evidence.BySignal
	case strings.HasPrefix(said, "Stopping and waiting for non leader election"):
		sign.Kind = evidence.ElectorStopping
	case !r.Source.IsServer():
	case pair(attr.WebhookName) != "":
		sign = webhookSign(pair(attr.WebhookName), pair(attr.ErrorType), body)
	case strings.Contains(body, "that is not an metav1.Status") && strings.Contains(body, "context canceled"):
		sign.Kind, sign.Error = evidence.ClientLeft, "context canceled"
	case fault == etcd.NoFault && pair("logger") == "etcd-client" && strings.Contains(body, "code = DeadlineExceeded"):
		sign.Kind = evidence.EtcdCallExpired
	case strings.HasPrefix(said, "etcd") && strings.Contains(said, " check failed: "):
		sign.Kind = evidence.ProbeExpired
	case isVersion && minorOf(version) > 0:
		r.Minor = minorOf(version)
		if strings.HasSuffix(pair(attr.CodeFilePath), "server.go") {
			sign.Kind = evidence.ServerStarted
		}
	case containsAny(said, "Shutting down kubernetes service endpoint reconciler", "Shutting down autoregister controller"):
		sign.Kind = evidence.ServerStopping
	}
	if isKnown := r.readProblem(record, said, &sign); !isKnown && sign.Kind == 0 && fault == etcd.NoFault {
		r.addError(record, said)
	}
	if sign.Kind != 0 {
		sign.Fact = r.factOf(record)
		r.addSign(sign)
	}
}

var signByFault = map[etcd.Fault]evidence.SignKind{
	etcd.TimedOut: evidence.EtcdError, etcd.OtherFault: evidence.EtcdError,
	etcd.NoSpace: evidence.EtcdNoSpace, etcd.NoLeader: evidence.EtcdNoLeader, etcd.LeaderChanged: evidence.EtcdLeaderChanged,
}

func (r *reader) addFault(fact evidence.Fact, fault etcd.Fault, quoted string) {
	if fault == etcd.TimedOut {
		fact.Start = fact.End.Add(-etcd.RequestTimeout)
	}
	r.addSign(evidence.Sign{Fact: fact, Kind: signByFault[fault], Error: quoted})
}

var signByReport = map[etcd.Kind]evidence.SignKind{
	etcd.SlowSync: evidence.SlowSync, etcd.SlowApply: evidence.SlowApply, etcd.SlowSQL: evidence.SlowSQL, etcd.Stopping: evidence.EtcdStopping,
	etcd.Starting: evidence.EtcdStarted, etcd.LateHeartbeat: evidence.LateHeartbeat,
	etcd.LostLeader: evidence.LeaderLost, etcd.ElectedLeader: evidence.LeaderElected, etcd.AlarmNoSpace: evidence.EtcdNoSpace,
}

func (r *reader) readEtcd(record *taggedRecord, report etcd.Report) {
	if r.keep.Ordinary && report.Kind == etcd.SlowApply && report.Took < slowApply {
		r.MildApplies = append(r.MildApplies, evidence.Between(record.at.AsTime().Add(-report.Took), record.at.AsTime()))
	}
	if (report.Kind == etcd.SlowApply || report.Kind == etcd.LateHeartbeat) && report.Took < slowApply {
		return
	}
	sign := evidence.Sign{Fact: r.factOf(record), Kind: signByReport[report.Kind], Name: strings.Clone(report.Leader), Member: strings.Clone(report.Member)}
	sign.Term = strings.Clone(report.Term)
	sign.Start = sign.End.Add(-report.Took)
	if report.Kind == etcd.AlarmNoSpace {
		sign.Error = "NOSPACE"
	}
	r.addSign(sign)
	if report.Previous != "" {
		sign.Kind, sign.Name = evidence.LeaderLost, strings.Clone(report.Previous)
		r.addSign(sign)
	}
}

var signByElection = map[election.Kind]evidence.SignKind{
	election.Campaigning: evidence.ElectorStarted, election.Acquired: evidence.ElectorAcquired, election.RequestFailed: evidence.ElectorFailed, election.GaveUp: evidence.ElectorGaveUp,
}

func electorSign(m election.Message, said string) evidence.Sign {
	sign := evidence.Sign{Kind: signByElection[m.Kind], Lease: m.Lease, Error: innermost(strings.TrimSuffix(said, ", falling back to slow path"))}
	// A failed request's error quotes its URL.
	if at := strings.Index(said, "/api"); at >= 0 {
		uri, _, _ := strings.Cut(strings.ReplaceAll(said[at:], `"`, " "), " ")
		path, query := apipath.SplitURI(strings.TrimSuffix(uri, ":"))
		if target, _ := apipath.ParseURL(path); target.CanBeLock() {
			sign.Lease, sign.Timeout = apipath.Lease(target.Namespace, target.Name), timeoutOf(query)
		}
	}
	if sign.Lease.Name == "" && sign.Kind != evidence.ElectorFailed {
		return evidence.Sign{}
	}
	sign.Lease = apipath.Lease(strings.Clone(sign.Lease.Namespace), strings.Clone(sign.Lease.Name))
	return sign
}

func webhookSign(name, errorType, body string) evidence.Sign {
	sign := evidence.Sign{Kind: evidence.WebhookBlamed, Name: name, Error: innermost(body), Closed: strings.Contains(body, "failing closed ")}
	switch {
	case strings.Contains(body, "failed to call webhook: context "):
		return evidence.Sign{} // the request was over before the call was sent, so the webhook had no part in it
	case errorType == attr.ErrorWebhookDenied:
		return evidence.Sign{Kind: evidence.WebhookRejected, Name: name}
	case errorType == attr.ErrorWebhookFailed:
		sign.Kind = evidence.WebhookFailed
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
