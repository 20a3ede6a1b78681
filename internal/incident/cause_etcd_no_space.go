package incident

import "github.com/klogtrace/klogtrace/internal/plaintext"

// Past its quota etcd raises the NOSPACE alarm, and refuses every write until that is disarmed (etcd's op-guide/maintenance).
func fitsNoSpace(s *scene) *Diagnosis {
	full := s.signs.of(EtcdNoSpace)
	if len(full) == 0 || s.family != (family{}) {
		return nil
	}
	usual := mostCommon(full, func(s *Sign) string { return s.Error })
	return &Diagnosis{
		Evidence: []Claim{claim(linesOf(full), "etcd refused writes with %q, as %s say.", usual[0].Error, plaintext.Count(len(full), "line"))},
		Advice: []string{
			"Free the space, in this order: etcdctl compact REVISION, etcdctl defrag --cluster, etcdctl alarm disarm.",
			"Find what filled it with apiserver_storage_objects. If that is legitimate, raise etcd's --quota-backend-bytes.",
		},
	}
}
