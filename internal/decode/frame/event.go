package frame

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// MaxEvent is the most of an audit event, or of a list of them, that is held. Its times come last, so it must be read whole.
// etcd takes objects of 1.5 MiB, and an event can hold two of them as JSON.
const MaxEvent = 16 << 20

// limitOf returns how much of a line is held.
func limitOf(start []byte) int {
	if startsEvent(start) {
		return MaxEvent
	}
	return MaxRecord
}

// startsEvent knows an event in any wrapper. A header further on in its line is text in one of its objects.
func startsEvent(start []byte) bool {
	const searched = 16 << 10
	start = start[:min(len(start), searched)]
	isAudit := bytes.Contains(start, []byte("audit.k8s.io/v1")) || bytes.Contains(start, []byte(`"auditID"`))
	return isAudit && !klog.HasHeader(string(start))
}

// startEvent sends on an audit event or a piece of one, which no later line continues.
func (f *Framer) startEvent(l *Line) {
	f.lined = f.lined || !l.whole
	f.start(l, &klog.Header{}, l.Text)
	if !l.cut {
		f.close(f.recent)
	}
}

// document is JSON over many lines, as jq prints it. Only its end can show whether it holds audit events.
type document struct {
	lines  []Line
	closer string
	size   int
	age    int
}

var closers = map[string]string{"{": "}", "[": "]"}

// How often a line can be routed again and still open a document. That keeps the work linear.
const lastReplay = 2

// openDocument takes a line that is only an opening bracket.
func (f *Framer) openDocument(l *Line) bool {
	opener := strings.TrimSpace(l.Text)
	if opener != "{" && opener != "[" || l.replays >= lastReplay || f.document != nil {
		return false
	}
	if a := f.find(l); a != nil && a.open && a.inValue {
		return false
	}
	f.document = &document{lines: []Line{*l}, closer: l.Text[:strings.IndexAny(l.Text, "{[")] + closers[opener]}
	return true
}

// offerToDocument gives l to the open document, if it has the same writer and as many wrappers.
func (f *Framer) offerToDocument(l *Line) bool {
	d := f.document
	first := &d.lines[0]
	if l.depth != first.depth || l.Source != first.Source || l.Stream != first.Stream {
		return false
	}
	if l.cut || klog.HasHeader(l.Text) || strings.HasPrefix(l.Text, `{"`) {
		f.dropDocument(lastReplay)
		return false
	}
	const perLine = 128
	d.lines = append(d.lines, *l)
	d.size += len(l.Text) + perLine
	d.age = 0
	switch {
	case strings.TrimRight(l.Text, ", \t") == d.closer:
		f.closeDocument()
	case d.size > MaxEvent: // the events in a long list can still be found one by one
		d.lines[0].replays = lastReplay
		f.dropDocument(1)
	}
	return true
}

func (f *Framer) closeDocument() {
	var text, compact bytes.Buffer
	for i := range f.document.lines {
		text.WriteString(f.document.lines[i].Text)
	}
	if json.Compact(&compact, bytes.TrimRight(text.Bytes(), ", \t")) != nil || !audit.Starts(compact.String()) {
		f.dropDocument(lastReplay)
		return
	}
	event := f.document.lines[0]
	event.Text, event.Escaped, f.document = compact.String(), true, nil
	f.startEvent(&event)
}

// dropDocument routes the document's lines again, as the plain lines that they are.
func (f *Framer) dropDocument(replays uint8) {
	lines := f.document.lines
	f.document = nil
	for i := range lines {
		lines[i].replays += replays
		f.route(&lines[i])
	}
}

func (f *Framer) documentLines() []Line {
	if f.document == nil {
		return nil
	}
	return f.document.lines
}
