package incident

import (
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// A member warns of each sync of its write-ahead log that takes over 1 s (etcd's wal.go). Only the one with the slow disk does,
// while all of them log slow requests. "leader failed to send out heartbeat" blames the disk too, but a pause causes it as well.
func fitsSlowDisk(s *scene) *Diagnosis {
	syncs := s.signs.of(SlowSync)
	if len(syncs) == 0 || s.areStray(syncs) {
		return nil
	}
	// One sync may be slow anywhere, so a member with far fewer than the worst is not blamed.
	memberOf := func(s *Sign) string { return s.Writer.Label() }
	worst := mostCommon(syncs, memberOf)
	var blamed signList
	for _, own := range groupBy(syncs, memberOf) {
		if len(own)*2 > len(worst) {
			blamed = append(blamed, own...)
		}
	}
	members := distinct(blamed, memberOf)
	where := plaintext.Some(members, 3)
	d := &Diagnosis{Advice: []string{
		"Check the disk of etcd on " + where + ": iostat -x 1, and etcd_disk_wal_fsync_duration_seconds, whose 99th percentile should stay under 10 ms.",
		"Give etcd a fast disk of its own, away from images and logs. Until then, etcdctl move-leader takes the lead off a slow member.",
	}}
	for _, member := range members {
		d.Culprits = append(d.Culprits, Culprit{EtcdMemberCulprit, member})
	}
	d.Evidence = append(d.Evidence, claim(linesOf(blamed), "%s of etcd's log took over 1 s on %s, the longest %s.",
		plaintext.Count(len(blamed), "sync"), where, seconds(longest(blamed))))
	d.Evidence = append(d.Evidence, s.storageClaims()...)
	return d
}

// kine, which stands in for etcd in k3s, logs each statement that takes over 1 s (its drivers/generic and metrics packages).
func fitsSlowSQL(s *scene) *Diagnosis {
	statements := s.signs.of(SlowSQL)
	if len(statements) == 0 || s.areStray(statements) {
		return nil
	}
	slow := claim(linesOf(statements), "kine logged %s, the longest of %s.", plaintext.Count(len(statements), "slow SQL statement"), seconds(longest(statements)))
	return &Diagnosis{Evidence: append([]Claim{slow}, s.storageClaims()...), Advice: []string{
		"Check the database's disk and size (for SQLite, state.db under /var/lib/rancher/k3s/server/db), and that kine's COMPACT lines keep up.",
		"If it stays slow, move the database to a faster disk, or use embedded etcd (--cluster-init).",
	}}
}

// areStray reports slow operations that fill under a tenth of an incident in which nothing else points to storage.
func (s *scene) areStray(slow signList) bool {
	var total time.Duration
	for _, sign := range slow {
		total += sign.Duration()
	}
	return len(s.Requests)+len(s.outages) > 0 && total*10 < s.Duration() && s.storageClaims() == nil
}

func longest(signs signList) time.Duration {
	return slices.MaxFunc(signs, func(a, b *Sign) int { return int(a.Duration() - b.Duration()) }).Duration()
}
