package evidence

import (
	"time"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Share says how much of its deadline an election client sends as ?timeout=. Of two that are seen, the later in this list counts.
type Share uint8

const (
	// unknownClient is taken to send half, as most do.
	unknownClient Share = iota
	// half is what client-go's resourcelock.NewFromKubeconfig and controller-runtime send. Both name themselves in the user agent.
	half
	// halfOrWhole is that of a client that made its lock in another way.
	halfOrWhole
	whole
)

// longestHalf is more than a client of halfOrWhole is known to send as a half. OpenShift's library-go sends its whole 107 s or 240 s.
const longestHalf = time.Minute

// ShareOf takes a client's user agent, and the N of the version 1.N in it.
func ShareOf(userAgent string, minor int) Share {
	const lastWholeMinor = 20
	isOld, program := minor > 0 && minor <= lastWholeMinor, apipath.ProgramOf(userAgent)
	switch {
	case userAgent == "":
		return unknownClient
	case isOld && program == Scheduler:
		return whole
	case isOld && program == Manager, !apipath.IsElector(userAgent):
		return halfOrWhole
	default:
		return half
	}
}

// Deadlines returns the shortest and the longest that a client's time-out can stand for.
func (s Share) Deadlines(timeout time.Duration) (least, most time.Duration) {
	switch {
	case s == whole, s != half && timeout > longestHalf:
		return timeout, timeout
	case s == halfOrWhole:
		return timeout, 2 * timeout
	default:
		return 2 * timeout, 2 * timeout
	}
}
