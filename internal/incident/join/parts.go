package join

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/incident/evidence"
)

// sideBySide is how long two parts must both show a server at work to be two servers'. Rotated files only touch.
const sideBySide = time.Minute

// Parts finds the parts of an audit log that are one server's after all, such as rotated files that were joined in the wrong order.
// It takes writers in order of name, and returns the one that each of those parts now belongs to.
func Parts(writers []*evidence.Writer) map[*evidence.Writer]*evidence.Writer {
	owners, servers := map[*evidence.Writer]*evidence.Writer{}, map[string][]*evidence.Writer{}
	for _, part := range writers {
		for _, w := range servers[part.ID] {
			if owners[part] == nil && (part.Loopback.IsZero() || part.Loopback.Overlap(w.Loopback) < sideBySide) {
				owners[part] = w
				w.Learn(&evidence.Batch{Stamped: part.Stamped, Loopback: part.Loopback, Shown: part.Shown(0)})
			}
		}
		if owners[part] == nil {
			servers[part.ID] = append(servers[part.ID], part)
		}
	}
	return owners
}
