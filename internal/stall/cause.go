package stall

import (
	"fmt"
	"maps"
	"slices"

	"github.com/klogtrace/klogtrace/internal/format/traceblock"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Kinds of cause, besides Unknown.
const (
	CauseStorage = "storage"
	CauseWebhook = "webhook"
)

// Cause is the likely reason for a stall.
type Cause struct {
	Kind    string
	Webhook string
	// Evidence holds sentences for a person.
	Evidence []string
}

func (c Cause) String() string {
	switch c.Kind {
	case CauseStorage:
		return "storage (etcd)"
	case CauseWebhook:
		return "webhook " + c.Webhook
	default:
		return Unknown
	}
}

// cause weighs a stall's requests, which all waited for webhook if that is set, and the lines around them.
func (s *Server) cause(stall *Stall, webhook string) Cause {
	inStorage, storageErrors, webhookErrors := 0, 0, map[string]int{}
	for _, r := range stall.Requests {
		if r.Phase() == traceblock.PhaseStorage {
			inStorage++
		}
	}
	for _, e := range s.evidence {
		switch {
		case e.at.Before(stall.Start) || e.at.After(stall.End.Add(release)):
		case e.webhook == "":
			storageErrors++
		default:
			webhookErrors[e.webhook]++
		}
	}

	total := len(stall.Requests)
	cause := Cause{Kind: Unknown, Webhook: webhook}
	say := func(when bool, format string, args ...any) {
		if when {
			cause.Evidence = append(cause.Evidence, fmt.Sprintf(format, args...))
		}
	}
	// A read that fails prints no step, so only some of a storage stall's requests can show it.
	if webhook == "" && (inStorage*4 >= total || storageErrors > 0) {
		cause.Kind = CauseStorage
		say(inStorage > 0, "%d of %d requests spent most of their time in storage", inStorage, total)
		say(storageErrors > 0, "%s from etcd or its client", plaintext.Count(storageErrors, "error"))
		return cause
	}
	if webhook == "" && stall.Estimated {
		for _, name := range slices.Sorted(maps.Keys(webhookErrors)) {
			if webhookErrors[name] > max(webhookErrors[cause.Webhook], 1) {
				cause.Webhook = name
			}
		}
	}
	if cause.Webhook != "" {
		cause.Kind = CauseWebhook
	}
	say(webhook != "", "all %d requests spent most of their time calling it", total)
	say(webhookErrors[cause.Webhook] > 0, "%s to it failed", plaintext.Count(webhookErrors[cause.Webhook], "call"))
	say(cause.Kind == Unknown, "the log does not show where the time went; look at the server's CPU and memory")
	return cause
}
