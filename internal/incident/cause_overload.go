package incident

import (
	"net/http"
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Priority and Fairness queues what passes a priority level's share, and answers 429 past that (the Kubernetes docs on flow control).
// A stalled etcd fills those queues too, so this needs etcd to be answering.
func fitsOverload(s *scene) *Diagnosis {
	refused := filter(s.Requests, func(r *Request) bool { return r.Status == http.StatusTooManyRequests })
	queued := s.inPhase(attr.PhaseQueue)
	flood := s.flood()
	crowdedOut := len(refused)+len(queued) >= minBurst && (len(refused)+len(queued))*2 >= len(s.Requests)
	if !crowdedOut && flood == nil || s.etcdWasStuck() {
		return nil
	}

	var d Diagnosis
	if len(refused) > 0 {
		d.Evidence = append(d.Evidence, claim(linesOf(refused), "%s got 429 Too Many Requests.", plaintext.Count(len(refused), "request")))
	}
	if len(queued) > 0 {
		d.Evidence = append(d.Evidence, claim(linesOf(queued), "%s spent most of their time in the queues of Priority and Fairness.", plaintext.Count(len(queued), "request")))
	}
	if flood != nil {
		d.Evidence = append(d.Evidence, claim(linesOf(flood), "%d LISTs of %s were slow or cut off, against %d other requests.", len(flood), flood[0].Resource(), len(s.Requests)-len(flood)))
	}
	d.Advice = []string{"The audit log names who sent the most. apiserver_flowcontrol_rejected_requests_total shows which priority level was full."}
	if most := mostCommon(s.Requests, (*Request).sender); len(most)*2 > len(s.Requests) && most[0].sender() != Unknown {
		sender := most[0].sender()
		d.Culprits = []Culprit{{ClientCulprit, sender}}
		d.Evidence = append(d.Evidence, claim(linesOf(most), "%s sent %d of the %d requests that were slow or failed.", sender, len(most), len(s.Requests)))
		d.Advice = []string{"Slow down " + sender + ": it should watch or use an informer, page its LISTs with limit, and back off at 429."}
	}
	d.Advice = append(d.Advice, "Give the sender a FlowSchema with a small priority level of its own, and send operators' lease requests to the leader-election level.")
	return &d
}

// flood returns one sender's LISTs, if they are most of the incident and kept coming.
func (s *scene) flood() []*Request {
	if s.isLoop() {
		return nil
	}
	lists := filter(s.Requests, (*Request).isList)
	if own := mostCommon(filter(lists, (*Request).IsSlow), (*Request).sender); len(own)*2 > len(s.Requests) && keptComing(own) {
		return own
	}
	// Time-out lines name no sender. But only one client's requests are all alike, and dropped in the same second.
	same := mostCommon(filter(lists, (*Request).Estimated), func(r *Request) string { return r.Target.Namespace + "/" + r.Resource() })
	if len(same) >= floodSize && len(same)*2 > len(s.Requests) && same[len(same)-1].End.Sub(same[0].End) <= time.Second {
		return same
	}
	return nil
}

func (s *scene) etcdWasStuck() bool {
	_, blackout := s.blackout()
	waitedInVain := filter(s.Requests, func(r *Request) bool {
		return r.Abandoned && r.Duration() >= longOverlap && r.Phase() != attr.PhaseQueue
	})
	return len(s.signs.of(etcdErrors...)) >= minBurst || blackout > s.Duration()/2 && len(waitedInVain)+len(s.signs.of(ProbeExpired)) > 1 && s.storageClaims() != nil
}
