package decode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/format/etcd"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/logrus"
	"github.com/klogtrace/klogtrace/internal/format/zap"
)

// datedFormats are the grammars of lines that carry their own date. A new one needs only a row here.
var datedFormats = []struct {
	parse func(dst []klog.Pair, line string) (klog.Record, bool)
	// byEtcd, if set, tells whether etcd wrote the record.
	byEtcd func(*klog.Record) bool
}{
	{klog.ParseJSON, etcd.WroteJSON},
	{etcd.ParseText, func(*klog.Record) bool { return true }},
	{logrus.Parse, nil},
	{logrus.ParseTerminal, nil},
	{zap.ParseConsole, nil},
}

// parseDated fills in e if its Body is in one of those formats, and returns its message.
func (h *writerHistory) parseDated(e *Entry, printed *wallclock.Printed) (said string, ok bool) {
	for _, format := range datedFormats {
		rec := &h.record
		*rec, ok = format.parse(e.Pairs, e.Body)
		if !ok {
			continue
		}
		e.Severity, e.File, e.Line, e.Pairs = rec.Severity, rec.File, rec.Line, rec.Pairs
		if format.byEtcd != nil && format.byEtcd(rec) {
			e.Program = Etcd
		}
		if rec.Time.Location() == klog.NoZone {
			printed.At, _ = h.clock.WallStart(rec.Time.UTC(), 0, *printed)
		} else {
			printed.At = rec.Time.UTC()
			h.clock.Absolute(rec.Time, rec.LocalTime)
		}
		// The whole line stays, so that a line filter finds what grep would, unless JSON only wraps a message.
		if len(rec.Pairs) == 0 && e.Body[0] == '{' {
			e.Body, e.Escaped = rec.Message, true
		}
		return rec.Message, true
	}
	return "", false
}

// MessageOf returns the message in an entry's Body. It leaves out the pairs, whose values a client may have chosen.
func MessageOf(body string) string {
	if said, pairs, isQuoted := klog.CutQuoted(body); isQuoted && (pairs == "" || strings.Contains(pairs, "=")) {
		return said
	}
	if klog.StartsJSON(body) {
		return cmp.Or(gjson.Get(body, "msg").Str, gjson.Get(body, "message").Str)
	}
	for _, format := range datedFormats {
		if rec, ok := format.parse(nil, body); ok {
			return rec.Message
		}
	}
	return body
}
