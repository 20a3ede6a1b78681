package incident

import "hash/maphash"

// maxSeen is how many facts, at least, are remembered in order to ignore their repeats.
const maxSeen = 500_000

// seenSet remembers the latest maxSeen to 2*maxSeen facts.
type seenSet struct {
	seed         maphash.Seed
	young, older map[uint64]bool
}

// add reports whether the fact is new.
func (s *seenSet) add(source string, id uint64) bool {
	key := maphash.String(s.seed, source) ^ id
	if s.young[key] || s.older[key] {
		return false
	}
	if s.young == nil || len(s.young) >= maxSeen {
		s.young, s.older = map[uint64]bool{}, s.young
	}
	s.young[key] = true
	return true
}
