// Package collect gathers a control plane's logs from a cluster, or from one of its nodes, into an archive. It only reads.
package collect

import (
	"archive/tar"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/internal/spool"
)

// The bytes that are read of one pod's log or one journal, and of one server's audit logs. The latest are kept.
const maxLog, maxAudit = 64 << 20, 512 << 20

// Archive is a tar that is being written. It is safe for concurrent use.
type Archive struct {
	// Logs and Bytes count what has been read so far.
	Logs, Bytes atomic.Int64

	since time.Time
	mu    sync.Mutex
	tar   *tar.Writer
	gaps  status.Gaps
	err   error
}

// NewArchive returns one that keeps the lines from that time on.
func NewArchive(w io.Writer, since time.Time) *Archive {
	return &Archive{since: since, tar: tar.NewWriter(w)}
}

// miss notes what could hide an incident.
func (a *Archive) miss(format string, args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.gaps.Missing = append(a.gaps.Missing, fmt.Sprintf(format, args...))
}

// lack notes a witness that would have said more. The logs that are there decide whether the outcome can be clear.
func (a *Archive) lack(format string, args ...any) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.gaps.Lacking = append(a.gaps.Lacking, fmt.Sprintf(format, args...))
}

// Close ends the archive with what could not be had, and returns that.
func (a *Archive) Close() (status.Gaps, error) {
	for _, sentences := range []*[]string{&a.gaps.Missing, &a.gaps.Lacking} {
		slices.Sort(*sentences)
		*sentences = slices.Compact(*sentences)
	}
	a.gaps.Kind = status.GapsKind
	addJSON(a, "collected.json", a.gaps)
	return a.gaps, cmp.Or(a.err, a.tar.Close())
}

func addJSON[T any](a *Archive, name string, value T) {
	var text spool.Spool
	defer text.Close()
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	text.Fail(encoder.Encode(value))
	a.add(name, &text)
}

func (a *Archive) add(name string, text *spool.Spool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.err = cmp.Or(a.err, text.Err())
	if a.err == nil {
		a.err = a.tar.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: text.Len(), ModTime: time.Now()})
	}
	if a.err == nil {
		_, a.err = io.Copy(a.tar, io.NewSectionReader(text, 0, text.Len()))
	}
}
