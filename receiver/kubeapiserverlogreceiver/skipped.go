package kubeapiserverlogreceiver

import (
	"bytes"
	"crypto/sha256"
	"os"
	"slices"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/matcher"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

// skippedFile is what `start_at: end` passes over in a plain file. fileconsumer makes no call for such a file
// until it grows, so it has no cursor, and its gzip would pass for a new file. It is stored in checkpoints.
type skippedFile struct {
	// Digest is the SHA-256 of its first fingerprintSize bytes, or of all Size if those are fewer.
	Digest []byte `json:"digest"`
	Size   int64  `json:"size"`
}

// skippedFiles holds at most maxFiles.
type skippedFiles []skippedFile

// findSkipped must run before the first poll, so that it counts no more than fileconsumer skips.
func findSkipped(criteria matcher.Criteria) (skippedFiles, error) {
	files, err := matcher.New(criteria)
	if err != nil {
		return nil, err
	}
	paths, _ := files.MatchFiles() // fileCheck warns if there are none, or one cannot be read
	paths = slices.DeleteFunc(paths, logfile.IsGzip)

	var skipped skippedFiles
	for _, path := range paths[:min(len(paths), maxFiles)] {
		start, err := readStart(path)
		if err != nil || start == "" {
			continue
		}
		size := int64(len(start))
		if size == fingerprintSize {
			info, err := os.Stat(path)
			if err != nil {
				continue
			}
			size = info.Size()
		}
		digest := sha256.Sum256([]byte(start))
		skipped = append(skipped, skippedFile{Digest: digest[:], Size: size})
	}
	return skipped, nil
}

// claim returns how many bytes were skipped of a file that begins with tokens, if fileconsumer is starting over
// in its gzip, and else 0. The file is then forgotten, since its cursor takes over.
func (s *skippedFiles) claim(path string, tokens [][]byte) int64 {
	if !logfile.IsGzip(path) {
		return 0
	}
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	start := firstBytes(tokens, fingerprintSize)
	for i, skipped := range *s {
		if info.Size() < skipped.Size && skipped.matches(start) {
			*s = slices.Delete(*s, i, i+1)
			return skipped.Size
		}
	}
	return 0
}

func (f skippedFile) matches(start []byte) bool {
	digest := sha256.Sum256(start[:min(int64(len(start)), f.Size)])
	return bytes.Equal(digest[:], f.Digest)
}
