package order

import (
	"github.com/cespare/xxhash/v2"
)

// maxSeen is how many facts, at least, are remembered in order to ignore their repeats.
const maxSeen = 250_000

// Seen remembers the latest facts. Its zero value has seen none.
type Seen struct {
	young, older map[uint64]struct{}
}

// Repeats reports whether the item came before. A run may come any number of times.
func (s *Seen) Repeats(item Item) bool {
	if item.Run != nil {
		return false
	}
	f := item.fact()
	key := xxhash.Sum64String(f.Writer.ID) ^ f.ID
	_, isYoung := s.young[key]
	_, isOld := s.older[key]
	if isYoung || isOld {
		return true
	}
	if s.young == nil || len(s.young) >= maxSeen {
		s.older, s.young = s.young, map[uint64]struct{}{}
	}
	s.young[key] = struct{}{}
	return false
}
