package klogconnector

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/decode"
)

const (
	// Past either bound, the sources that have been quiet longest are flushed and forgotten. A control-plane node has five logs.
	maxSources, maxHeldText = 20_480, 64 << 20
	forgetAfter             = 10 * time.Minute
)

// streamSet routes records to the decoder of their source. It is not safe for concurrent use.
type streamSet struct {
	logger   *zap.Logger
	config   *Config
	decoding settings.Decoding
	counts   *counts

	byKey map[string]*serverStream
	held  int
}

func (set *streamSet) decode(from *share) *output {
	out := &output{lent: from}
	var touched []*serverStream
	var key []byte
	now := time.Now()
	var s *serverStream
	for _, resource := range from.groups {
		for _, scope := range resource.ScopeLogs().All() {
			for _, record := range scope.LogRecords().All() {
				key = set.appendKey(key[:0], record.Attributes())
				if s == nil || s.key[len(from.resourceKey):] != string(key) {
					s = set.stream(from.resourceKey+string(key), resource.Resource())
				}
				if len(s.inbox) == 0 {
					touched = append(touched, s)
				}
				s.inbox = append(s.inbox, origin{scope: scope.Scope(), record: record})
			}
		}
	}
	for _, s := range touched {
		s.heard = now
		set.step(s, out, s.readInbox)
	}
	if len(set.byKey) > maxSources || set.held > maxHeldText {
		set.shed(out)
	}
	return out
}

func (set *streamSet) appendKey(key []byte, attrs pcommon.Map) []byte {
	for _, name := range set.config.SourceAttributes {
		key = append(key, ';')
		if value, ok := attrs.Get(name); ok {
			text := value.AsString()
			key = strconv.AppendInt(key, int64(len(text)), 10)
			key = append(append(key, ':'), text...)
		}
	}
	return key
}

func (set *streamSet) stream(key string, resource pcommon.Resource) *serverStream {
	s := set.byKey[key]
	if s == nil {
		s = newServerStream(key, resource, decode.Options{Clock: set.decoding.Clock, KeepObjects: set.config.KeepObjects}, set.logger)
		set.byKey[key] = s
	}
	return s
}

func (set *streamSet) step(s *serverStream, out *output, action func()) {
	set.held -= s.held
	s.step(out, action)
	set.held += s.held
	set.counts.decoded.Add(s.decoder.Stats())
}

// shed goes well below the bounds, so that its sorting is rare.
func (set *streamSet) shed(out *output) {
	set.counts.sheds++
	set.logger.Warn("Too many sources, or too much unfinished text; the longest quiet are flushed",
		zap.Int("sources", len(set.byKey)), zap.Int("held_bytes", set.held))
	for _, s := range slices.SortedFunc(maps.Values(set.byKey), func(a, b *serverStream) int {
		return cmp.Or(a.heard.Compare(b.heard), strings.Compare(a.key, b.key))
	}) {
		if len(set.byKey) <= maxSources*3/4 && set.held <= maxHeldText*3/4 {
			return
		}
		set.forget(s, out)
	}
}

func (set *streamSet) forget(s *serverStream, out *output) {
	set.step(s, out, s.decoder.Flush)
	delete(set.byKey, s.key)
}

func (set *streamSet) tick(out *output, extraPatience int) {
	now := time.Now()
	for _, s := range set.byKey {
		if s.held > 0 {
			set.step(s, out, func() { s.decoder.Tick(set.decoding.Patience + extraPatience) })
		} else if now.Sub(s.heard) > forgetAfter {
			delete(set.byKey, s.key)
		}
	}
}

func (set *streamSet) flush(out *output) {
	for _, s := range set.byKey {
		set.forget(s, out)
	}
}
