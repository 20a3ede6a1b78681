package klogconnector

import (
	"cmp"
	"strings"
	"time"
	"unicode/utf8"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/secret"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
)

// origin is the incoming record in which an entry began.
type origin struct {
	scope  pcommon.InstrumentationScope
	record plog.LogRecord
}

// clone returns a copy that outlives the request.
func (o origin) clone() origin {
	copied := origin{scope: pcommon.NewInstrumentationScope(), record: plog.NewLogRecord()}
	o.scope.CopyTo(copied.scope)
	o.record.CopyTo(copied.record)
	return copied
}

// serverStream decodes the records of one source: a resource, with one set of values for source_attributes.
type serverStream struct {
	key      string
	resource pcommon.Resource
	decoder  *decode.Decoder
	heard    time.Time
	held     int

	// inbox is the current request's records, numbered from next. kept holds the earlier ones that are still needed.
	inbox []origin
	next  uint64
	kept  map[uint64]origin
	part  *part
}

func newServerStream(key string, resource pcommon.Resource, options decode.Options, logger *zap.Logger) *serverStream {
	s := &serverStream{key: key, resource: pcommon.NewResource()}
	resource.CopyTo(s.resource)
	if container, ok := resource.Attributes().Get(attr.K8sContainerName); ok {
		options.Names.Container = container.AsString()
	}
	options.Hint = s.hint
	options.Emit = func(e *decode.Entry) { s.part.add(e, s.origin(e.Origin)) }
	options.Warn = func(w decode.Warning) { logger.Warn("Check the log: "+w.String(), zap.String("source", key)) }
	s.decoder = decode.New(options)
	return s
}

func (s *serverStream) origin(number uint64) origin {
	if number >= s.next {
		return s.inbox[number-s.next]
	}
	return s.kept[number]
}

// step runs action, and adds what the decoder emits meanwhile to out.
func (s *serverStream) step(out *output, action func()) {
	s.part = newPart(s.resource, len(s.inbox))
	action()
	out.add(s.part)

	kept := map[uint64]origin{}
	s.decoder.HeldOrigins(func(number uint64) {
		if number < s.next {
			kept[number] = s.kept[number]
		} else if _, done := kept[number]; !done {
			kept[number] = s.origin(number).clone()
		}
	})
	s.next += uint64(len(s.inbox))
	s.kept, s.inbox, s.part = kept, nil, nil
	s.held = s.decoder.Held()
}

func (s *serverStream) readInbox() {
	for i, o := range s.inbox {
		text, ok := s.textOf(o.record.Body())
		if !ok {
			s.decoder.Settle()
			s.part.pass(o)
			continue
		}
		line := frame.Line{Origin: s.next + uint64(i), Alone: true}
		line.Text = text
		if o.record.Timestamp() != 0 {
			line.Time = o.record.Timestamp().AsTime()
		}
		s.decoder.WriteLine(line)
	}
	// What is accepted and still held is lost in a crash, so as little as possible is.
	s.decoder.Settle()
}

// textOf returns a body's text, or false if it surely is no record of ours, nor a part of one.
func (s *serverStream) textOf(body pcommon.Value) (string, bool) {
	if body.Type() == pcommon.ValueTypeMap {
		_, hasTime := body.Map().Get("ts")
		_, hasMessage := body.Map().Get("msg")
		text := body.AsString()
		return text, hasTime && hasMessage || audit.Starts(text) || secret.IsIn(text)
	}
	if body.Type() != pcommon.ValueTypeStr && body.Type() != pcommon.ValueTypeBytes {
		return "", false
	}
	text := bodyText(body)
	trimmed := strings.TrimSpace(text)
	if trimmed == "" {
		return text, text != "" && s.decoder.Held() > 0
	}
	if len(text) <= decode.MaxBody && strings.IndexByte(trimmed, '\n') < 0 && utf8.ValidString(text) {
		return text, true
	}
	// The decoder would cut a foreign record into its lines, or into parts, or mend its bytes.
	for _, mark := range [...]string{"Trace[", `"ts":`, "auditID"} {
		if strings.Contains(text, mark) {
			return text, true
		}
	}
	return text, klog.IndexHeader(text) >= 0 || s.decoder.Awaits(text) || secret.IsIn(text)
}

func bodyText(body pcommon.Value) string {
	if body.Type() == pcommon.ValueTypeBytes {
		return string(body.Bytes().AsRaw())
	}
	return body.AsString()
}

// hint looks ahead in the current request, and else goes by when its first record was written or read.
func (s *serverStream) hint() wallclock.Hint {
	if len(s.inbox) == 0 {
		return wallclock.Hint{NotAfter: s.heard}
	}
	first := s.inbox[0].record
	seen := s.heard
	if at := cmp.Or(first.Timestamp(), first.ObservedTimestamp()); at != 0 {
		seen = at.AsTime()
	}
	var text strings.Builder
	for _, o := range s.inbox {
		text.WriteString(bodyText(o.record.Body()))
		text.WriteByte('\n')
	}
	return decode.Survey(strings.NewReader(text.String()), seen).ReadAt(seen)
}
