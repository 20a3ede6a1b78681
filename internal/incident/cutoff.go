package incident

import (
	"cmp"
	"slices"
)

// A write that is given up inside a webhook call names no webhook. But the call is cut off with it, and that has a line.
// A webhook that hangs all day has such lines all day, so one of them beside one write proves little.

// blameCallsCutOff sets nearHook on one server's requests.
func blameCallsCutOff(requests []*Request, signs signList) {
	hung := signList(filter(signs, func(s *Sign) bool { return s.Hung }))
	for _, r := range requests {
		r.nearHook = ""
	}
	if len(hung) == 0 {
		return
	}
	hookOf := func(r *Request) string { return cmp.Or(r.heldBy(), hung.cutOffWith(r)) }
	// A webhook's rules go by resource, so it holds up most of the writes to one, or none.
	for _, b := range findBursts(filter(requests, (*Request).mayHaveHung), byResource, failureGap, 1) {
		usual := mostCommon(b.facts, hookOf)
		if len(usual)*2 <= len(b.facts) {
			continue
		}
		hook := hookOf(usual[0])
		for _, r := range usual {
			r.nearHook = hook
		}
	}
}

// mayHaveHung reports a write that was given up. Its block may show only the storage call, from inside which an update calls its webhooks.
func (r *Request) mayHaveHung() bool {
	return r.counts() && !r.isRead() && !r.IsInternal() && r.Abandoned && r.mayHaveWaited()
}

// cutOffWith names the webhook whose call hung until the request's end, unless the audit log gives that call to another request.
func (l signList) cutOffWith(r *Request) string {
	near := l.within(Instant(r.End), together)
	for _, call := range near {
		isItsEvent := func(s *Sign) bool { return s.Kind == WebhookAudited && s.Name == call.Name }
		if !slices.ContainsFunc(near, isItsEvent) {
			return call.Name
		}
	}
	return ""
}
