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

// followRotations decodes each new file with the decoder of the file before it,
// so that a block or a line that the rotation cut comes out whole.
func (s *fileSet) followRotations(ctx context.Context) {
	var arrived []*file
	for _, f := range s.files {
		if f.isNew() {
			arrived = append(arrived, f)
		}
	}
	slices.SortStableFunc(arrived, func(a, b *file) int { return logfile.CompareAge(a.path, b.path) })

	for n, f := range arrived {
		for i, old := range slices.Backward(s.files) {
			related := !old.isNew() && logfile.SameLog(old.path, f.path)
			if related && (logfile.CompareAge(old.path, f.path) < 0 || hasMoved(old, arrived[n:])) {
				f.decoder = old.decoder
				f.decoder.NextFile()
				s.files = slices.Delete(s.files, i, i+1)
				break
			}
		}
		s.decode(ctx, f)
		s.file(ctx, f.id, 0) // so that the next file finds this one first
	}
}

// hasMoved reports whether a file was renamed after its last write, which leaves its path out of date.
func hasMoved(old *file, arrived []*file) bool {
	info, err := os.Stat(old.path)
	return err != nil || info.Size() == 0 || slices.ContainsFunc(arrived, func(f *file) bool { return f.path == old.path })
}
