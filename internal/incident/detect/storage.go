package detect

import (
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

var etcdErrors = []evidence.SignKind{evidence.EtcdError, evidence.EtcdNoLeader, evidence.EtcdLeaderChanged}

// storageSigns are all that show time to have gone into storage.
var storageSigns = append([]evidence.SignKind{evidence.EtcdCallExpired, evidence.ProbeExpired, evidence.SlowApply}, etcdErrors...)

// addStorageWait leaves out what is slow by nature, such as a large object. Few writes show where their time went, but a lease is never large.
func (d *Detector) addStorageWait(r *evidence.Request, now time.Time) {
	if r.IsList() || r.DeletesMany() {
		return
	}
	if r.Failure == "" { // a slow answer shows that etcd was there as well as a quick one does
		d.spells.extend(key{of: answers, writer: r.Writer}, evidence.Instant(r.End), evidence.ServingGap, now).lines.Add(r.Line)
	}
	if phase := r.Phase(); r.IsSlow() && (phase == attr.PhaseStorage || phase == evidence.Unknown && (r.MayContend() || r.Abandoned)) {
		d.spells.extend(key{of: etcdWaits, writer: r.Writer}, r.Period, 0, now).addRequest(r)
	}
}

// episode is the waits, failures and signs of storage that lie together, on all servers.
type episode struct {
	*scene
	*Symptom
	parts []*spell
}

// findStorageWaits finds the episodes in which time went into storage, and says what state etcd was in.
func findStorageWaits(s *scene) (found []*Symptom) {
	stalls := pick.Where(s.madeOf(crowded), func(part *spell) bool { return part.obstacle == evidence.Unnamed })
	for _, parts := range evidence.Chains(slices.Concat(stalls, s.obstructedBy(evidence.Unnamed), s.madeOf(etcdWaits), s.signs(storageSigns...)), evidence.Skew) {
		e := episode{s, newSymptom(StorageWait, ofKinds(parts, storageSigns...)...), parts}
		e.sumUp()
		if len(e.Says) > 0 {
			e.nameState()
			found = append(found, e.Symptom)
		}
	}
	return found
}

func (e *episode) own(m matter) []*spell {
	return pick.Where(e.parts, func(part *spell) bool { return part.of == m })
}

// sumUp leaves Says empty if too little points to storage.
func (e *episode) sumUp() {
	e.take(e.own(etcdWaits)...)
	for _, part := range e.parts {
		e.Cover(part.Period)
		e.Servers, e.Noticed = e.Servers.With(part.servers...), evidence.Later(e.Noticed, part.noticed)
	}
	// These overlap, so the largest stands for all.
	for _, m := range []matter{obstructed, crowded} {
		if requests := requestsOf(e.own(m)); requests.All.Count >= e.Requests.All.Count {
			e.Requests = requests
		}
	}
	errors, applies := errorsOf(ofKinds(e.parts, etcdErrors...)), linesOf(ofKinds(e.parts, evidence.SlowApply))
	text, usual := errors.Usual()
	hasTimedOut := strings.Contains(text, "request timed out") // etcd says so only after 7 s
	e.Errors, e.Failing, e.Faint = errors.Count, errors.Count > 0, errors.Count < minBurst && applies.Count < minBurst && !hasTimedOut
	if len(ofKinds(e.parts, storageSigns...)) == 0 && !pointsToStorage(&e.Requests) {
		return
	}
	if waited := e.Requests.InStorage; waited.Count > 0 {
		e.say(waited.Lines(), "%d of %d requests spent most of their time in storage.", waited.Count, e.Requests.All.Count)
	}
	if usual.Count > 0 {
		e.say(usual.Lines(), "%s quoted etcd's error %q.", plaintext.Count(usual.Count, "line"), text)
	}
	e.sayOf(evidence.EtcdCallExpired, "call", "%s to etcd ran out of time.")
	e.sayOf(evidence.ProbeExpired, "health probe", "%s failed on the check of etcd.")
	e.sayOf(evidence.SlowApply, "request", "etcd took over 1 s for %s.")
}

// pointsToStorage allows for the requests that cannot show it: a write has no etcd annotation, and a read that fails prints no step.
// On a large cluster nearly all are the kubelets' writes, so the reads are counted by themselves too.
func pointsToStorage(t *evidence.Tally) bool {
	const leastReads = 3
	return t.InStorage.Count*4 >= max(t.All.Count, 1) || t.ReadsInStorage >= leastReads && t.ReadsInStorage*2 > t.Reads
}

func (e *episode) sayOf(kind evidence.SignKind, noun, format string) {
	if lines := linesOf(ofKinds(e.parts, kind)); lines.Count > 0 {
		e.say(lines.Lines(), format, plaintext.Count(lines.Count, noun))
	}
}
