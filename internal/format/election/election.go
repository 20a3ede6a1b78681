// Package election recognises what client-go's leader election logs, as free text up to 1.34 and structured after.
package election

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// Kind says what a client reports.
type Kind uint8

const (
	// None is any other message.
	None Kind = iota
	// Campaigning is the start of a client's wait for the lease.
	Campaigning
	// Acquired says that it leads from now on.
	Acquired
	// Renewed says that it still does.
	Renewed
	// Waiting says that another holds the lease.
	Waiting
	// RequestFailed is one request for the lease that failed.
	RequestFailed
	// GaveUp says that it could not renew within its deadline, and no longer leads.
	GaveUp
)

// Message is what one line says. Lease has no name if the line gives none.
type Message struct {
	Kind  Kind
	Lease apipath.Target
}

// phrases start each message, in tools/leaderelection/leaderelection.go. Their first letter's case changed in 1.35.
var phrases = []struct {
	text string
	kind Kind
}{
	{"attempting to acquire leader lease", Campaigning},
	{"successfully acquired lease", Acquired},
	{"successfully renewed lease", Renewed},
	{"failed to acquire lease", Waiting},
	{"failed to renew lease", GaveUp},
	{"error retrieving resource lock", RequestFailed},
	{"error retrieving lease lock", RequestFailed},
	{"error initially creating le", RequestFailed},
	{"failed to update lock", RequestFailed},
	{"failed to update lease optimistically", RequestFailed},
	{"failed to release l", RequestFailed},
}

// Parse reads a message. lock is the value of its "lock" pair, if it has one.
func Parse(text, lock string) Message {
	const lowerCase = 0x20
	for _, phrase := range phrases {
		if text == "" || text[0]|lowerCase != phrase.text[0] || !strings.HasPrefix(text[1:], phrase.text[1:]) {
			continue
		}
		if lock == "" {
			lock, _, _ = strings.Cut(strings.TrimLeft(text[len(phrase.text):], " "), " ")
		}
		return Message{phrase.kind, leaseOf(strings.TrimRight(lock, ".:,\n"))}
	}
	// A kubelet says this too, but names no lock.
	if text == "Failed to update lease" && lock != "" {
		return Message{RequestFailed, leaseOf(lock)}
	}
	return Message{}
}

func leaseOf(lock string) apipath.Target {
	namespace, name, _ := strings.Cut(lock, "/")
	if !apipath.IsName(namespace) || !apipath.IsName(name) {
		return apipath.Target{}
	}
	return apipath.Lease(namespace, name)
}
