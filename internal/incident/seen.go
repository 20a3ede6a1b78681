package incident

import (
	"hash/maphash"
	"maps"
	"slices"
)

// maxSeen is how many facts, at least, are remembered in order to ignore their repeats.
const maxSeen = 500_000

// seenSet remembers the latest maxSeen to 2*maxSeen facts.
type seenSet struct {
	seed  maphash.Seed
	young map[uint64]bool
	// older is sorted, which takes a quarter of a map's memory.
	older []uint64
}

// add reports whether the fact is new.
func (s *seenSet) add(source string, id uint64) bool {
	key := maphash.String(s.seed, source) ^ id
	if _, isOld := slices.BinarySearch(s.older, key); isOld || s.young[key] {
		return false
	}
	if s.young == nil || len(s.young) >= maxSeen {
		s.older = slices.AppendSeq(make([]uint64, 0, len(s.young)), maps.Keys(s.young))
		slices.Sort(s.older)
		s.young = map[uint64]bool{}
	}
	s.young[key] = true
	return true
}
