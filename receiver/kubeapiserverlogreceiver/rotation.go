package kubeapiserverlogreceiver

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

// hasRelatives reports whether another file of the same log is known, or may be read in this poll.
func (s *fileSet) hasRelatives(f *file) bool {
	if slices.ContainsFunc(s.files, func(other *file) bool { return other != f && logfile.SameLog(other.path, f.path) }) {
		return true
	}
	entries, _ := os.ReadDir(filepath.Dir(f.path)) // unreadable means none that can be seen
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		return entry.Name() != filepath.Base(f.path) && logfile.SameLog(entry.Name(), filepath.Base(f.path))
	})
}

// followRotations decodes each new file with the decoder of the file before it, once that has been read to its end.
// So a block or a line that the rotation cut comes out whole.
func (s *fileSet) followRotations(ctx context.Context) {
	s.sinceFollowed = 0
	var arrived []*file
	for _, f := range s.files {
		if f.restored != nil {
			s.decode(ctx, f)
		}
		if f.isNew() {
			arrived = append(arrived, f)
		}
	}
	slices.SortStableFunc(arrived, func(a, b *file) int { return logfile.CompareAge(a.path, b.path) })

	for n, f := range arrived {
		old := s.predecessor(f, arrived[n:])
		if old != nil && old.hasMore || s.order.olderThan(f.path) != nil {
			continue
		}
		if old != nil {
			f.decoder = old.decoder
			f.decoder.NextFile()
			s.files = slices.DeleteFunc(s.files, func(other *file) bool { return other == old })
		}
		s.decode(ctx, f)
		s.file(ctx, f.id, 0) // so that the next file finds this one first
	}
}

// predecessor returns the file that the new file f continues, or nil. arrived are f and the new files after it.
func (s *fileSet) predecessor(f *file, arrived []*file) *file {
	for _, old := range slices.Backward(s.files) {
		related := !old.isNew() && logfile.SameLog(old.path, f.path)
		if related && (logfile.CompareAge(old.path, f.path) < 0 || hasMoved(old, arrived)) {
			return old
		}
	}
	return nil
}

// hasMoved reports whether a file was renamed after its last write, which leaves its path out of date.
func hasMoved(old *file, arrived []*file) bool {
	info, err := os.Stat(old.path)
	return err != nil || info.Size() == 0 || slices.ContainsFunc(arrived, func(f *file) bool { return f.path == old.path })
}
