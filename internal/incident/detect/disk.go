package detect

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// fatalSync outlasts the time-out of an election client's request.
const fatalSync = 5 * time.Second

// A member warns of each sync of its write-ahead log that takes over 1 s (etcd's wal.go). Only the one with the slow disk does,
// while all of them log slow requests. "leader failed to send out heartbeat" blames the disk too, but a pause causes it as well.
func findSlowSyncs(s *scene) (found []*Symptom) {
	for _, parts := range evidence.Chains(s.signs(evidence.SlowSync), errorGap) {
		byMember := pick.Groups(parts, writerOf)
		worst := slices.MaxFunc(byMember, func(a, b []*spell) int { return linesOf(a).Count - linesOf(b).Count })
		// One sync may be slow anywhere, so a member with far fewer than the worst is not blamed.
		blamed := slices.Concat(pick.Where(byMember, func(own []*spell) bool { return linesOf(own).Count*2 > linesOf(worst).Count })...)
		members, syncs := pick.Names(blamed, func(part *spell) string { return part.writer.Label() }), linesOf(blamed)
		d := slowOperations(SlowSync, parts)
		d.Failing = syncs.Count > 1 && longest(blamed) >= fatalSync
		for _, member := range members {
			d.Culprits = append(d.Culprits, Culprit{EtcdMemberCulprit, member})
		}
		d.say(syncs.Lines(), "%s of etcd's log took over 1 s on %s, the longest %s.",
			plaintext.Count(syncs.Count, "sync"), plaintext.Some(members, 3), evidence.Seconds(longest(blamed)))
		found = append(found, d)
	}
	return found
}

// kine, which stands in for etcd in k3s, logs each statement that takes over 1 s (its drivers/generic and metrics packages).
func findSlowSQL(s *scene) (found []*Symptom) {
	for _, parts := range evidence.Chains(s.signs(evidence.SlowSQL), errorGap) {
		d, statements := slowOperations(SlowSQL, parts), linesOf(parts)
		d.say(statements.Lines(), "kine logged %s, the longest of %s.", plaintext.Count(statements.Count, "slow SQL statement"), evidence.Seconds(longest(parts)))
		found = append(found, d)
	}
	return found
}

func slowOperations(kind Kind, parts []*spell) *Symptom {
	s := newSymptom(kind, parts...)
	for _, part := range parts {
		s.Busy += part.busy
	}
	return s
}

func longest(parts []*spell) (length time.Duration) {
	for _, part := range parts {
		length = max(length, part.longest)
	}
	return length
}

// Past its quota etcd raises the NOSPACE alarm, and refuses every write until that is disarmed (etcd's op-guide/maintenance).
func findNoSpace(s *scene) (found []*Symptom) {
	for _, parts := range evidence.Chains(append(s.signs(evidence.EtcdNoSpace), s.obstructedBy(evidence.FullStore)...), errorGap) {
		full, errors := newSymptom(NoSpace, parts...), errorsOf(parts)
		if errors.Count == 0 {
			errors = full.Requests.Failed
		}
		text, usual := errors.Usual()
		full.Obstacle, full.Failing = evidence.FullStore, true
		full.say(usual.Lines(), "etcd refused writes with %q, in %s.", text, plaintext.Count(usual.Count, "line"))
		found = append(found, full)
	}
	return found
}
