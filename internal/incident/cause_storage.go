package incident

import (
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// storageClaims returns what shows that the time went into storage, or nil if too little does.
func (s *scene) storageClaims() (claims []Claim) {
	inStorage := s.inPhase(attr.PhaseStorage)
	errors, expired := s.signs.of(etcdErrors...), s.signs.of(EtcdCallExpired)
	probes, applies := s.signs.of(ProbeExpired), s.signs.of(SlowApply)
	// A read that fails prints no step, and a write has no etcd annotation, so only some of the requests can show it.
	if len(errors)+len(expired)+len(probes)+len(applies) == 0 && len(inStorage)*4 < max(len(s.Requests), 1) {
		return nil
	}
	if len(inStorage) > 0 {
		claims = append(claims, claim(linesOf(inStorage), "%d of %d requests spent most of their time in storage.", len(inStorage), len(s.Requests)))
	}
	if usual := mostCommon(errors, func(s *Sign) string { return s.Error }); len(usual) > 0 {
		claims = append(claims, claim(linesOf(usual), "%s quoted etcd's error %q.", plaintext.Count(len(usual), "line"), usual[0].Error))
	} else if len(expired) > 0 {
		claims = append(claims, claim(linesOf(expired), "%s to etcd ran out of time.", plaintext.Count(len(expired), "call")))
	}
	if len(probes) > 0 {
		claims = append(claims, claim(linesOf(probes), "%s failed on the check of etcd.", plaintext.Count(len(probes), "health probe")))
	}
	if len(applies) > 0 {
		claims = append(claims, claim(linesOf(applies), "etcd took over 1 s for %s.", plaintext.Count(len(applies), "request")))
	}
	return claims
}

func fitsStorage(s *scene) *Diagnosis {
	claims := s.storageClaims()
	if claims == nil {
		return nil
	}
	return &Diagnosis{Evidence: claims, Advice: []string{
		"etcd's own log tells a slow disk from a lost leader. Add every member's: kubectl -n kube-system logs etcd-NODE, or journalctl -u etcd.",
		"For that time, look at etcd_disk_wal_fsync_duration_seconds and etcd_server_leader_changes_seen_total.",
	}}
}
