package bundle

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"

	"github.com/klogtrace/klogtrace/internal/decode/charset"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

var (
	// kubectl's pkg/cmd/clusterinfo/clusterinfo_dump.go writes these around each log. It adds no
	// newline to a log that lacks its last, so an END marker can follow text on the same line.
	kubectlStart = regexp.MustCompile(`(?m)^==== START logs for container (\S+) of pod ([^\s/]+)/(\S+) ====\r?$`)
	kubectlEnd   = regexp.MustCompile(`==== END logs for container \S+ of pod \S+ ====\r?\n?$`)
	// Its stream starts with the nodes, as JSON or YAML. The first marker can be megabytes away.
	kubectlNodes = regexp.MustCompile(`(?m)^    "kind": "NodeList",\r?$|\AapiVersion: v1\r?\nitems:`)

	// minikube heads each part with a title, which for a container has its id. Older versions start each line with a star.
	minikubeTitle = regexp.MustCompile(`^(?:\* )?==> (?:(\S+) \["?[0-9a-f]{12,64}"?\]|.+) <==\r?\n?$`)
	minikubeSign  = regexp.MustCompile(`(?m)^(?:\* )?==> (?:Audit|Last Start|container status|\S+ \["?[0-9a-f]{12,64}"?\]) <==\r?$`)
)

var errNoEnd = errors.New("the dump ends inside a log, before its END line")

func isMinikube(text []byte) bool {
	return bytes.Contains(text, []byte(" <==")) && minikubeSign.Match(text)
}

func startsWithNodes(text []byte) bool {
	const reach = 1 << 10 // room for a warning of kubectl's
	text = text[:min(len(text), reach)]
	return (bytes.HasPrefix(text, []byte("apiVersion")) || bytes.Contains(text, []byte("NodeList"))) && kubectlNodes.Match(text)
}

func isDump(head []byte) bool {
	text := new(charset.Decoder).Decode(head)
	return bytes.Contains(text, []byte("==== START")) && kubectlStart.Match(text) || startsWithNodes(text) || isMinikube(text)
}

// dump visits each container's part. Text that no marker names may be a log too, in a dump that was cut or added to.
// minikube's other parts are never one: its account of the last start quotes the containers' logs.
func (w *Walker) dump(ctx context.Context, m Member, r io.Reader, head []byte) error {
	text := new(charset.Decoder).Decode(head)
	parts := &splitter{lines: bufio.NewReaderSize(r, headSize), titled: isMinikube(text)}
	m.IsPart, m.OnDisk, m.IsObjects = true, false, startsWithNodes(text)
	for mayBeLog := true; ; mayBeLog = !parts.titled || m.Container.Name != "" {
		m.LinesBefore = parts.line
		if err := w.settle(ctx, m.Name, w.part(m, parts, mayBeLog)); err != nil {
			return err
		}
		if parts.err != nil {
			return nil //nolint:nilerr // part has reported it
		}
		m.Container, m.IsObjects = parts.advance(), false
	}
}

func (w *Walker) part(m Member, parts *splitter, mayBeLog bool) (err error) {
	if err := w.enter(m.depth, 1); err != nil {
		return err
	}
	taken := false
	if mayBeLog {
		taken, err = w.Visit(m, parts)
	}
	_, rest := io.Copy(io.Discard, parts)
	if m.Size = parts.size; !taken && m.Size > 0 {
		w.skip(m)
	}
	switch {
	case err != nil:
		return err
	case rest == nil && parts.err != nil && m.Container.Pod != "":
		return errNoEnd
	default:
		return rest
	}
}

// splitter reads a dump up to its next marker.
type splitter struct {
	lines  *bufio.Reader
	titled bool
	// line counts the lines read, and size the bytes of this part.
	line uint64
	size int64

	pending  []byte
	midLine  bool
	atMarker bool
	next     podlog.Container
	err      error
}

// advance moves past the marker, and returns the container that it names, if any.
func (s *splitter) advance() podlog.Container {
	next := s.next
	s.next, s.atMarker, s.size = podlog.Container{}, false, 0
	return next
}

func (s *splitter) Read(p []byte) (n int, err error) {
	for n < len(p) {
		if len(s.pending) > 0 {
			copied := copy(p[n:], s.pending)
			n, s.pending = n+copied, s.pending[copied:]
			continue
		}
		if s.atMarker {
			return n, io.EOF
		}
		if s.err != nil {
			return n, s.err
		}
		s.readLine()
	}
	return n, nil
}

func (s *splitter) readLine() {
	line, err := s.lines.ReadSlice('\n')
	isTooLong := errors.Is(err, bufio.ErrBufferFull)
	s.pending = s.cutMarker(line)
	s.size += int64(len(s.pending))
	s.midLine = isTooLong
	if err == nil {
		s.line++
	}
	if !isTooLong && !s.atMarker {
		s.err = err
	}
}

// cutMarker returns what of the line is not a marker.
func (s *splitter) cutMarker(line []byte) []byte {
	if !bytes.HasSuffix(bytes.TrimRight(line, "\r\n"), []byte("==")) {
		return line
	}
	if s.titled {
		if match := minikubeTitle.FindSubmatch(line); match != nil && !s.midLine {
			s.atMarker, s.next = true, podlog.Container{Name: string(match[1])}
			return nil
		}
		return line
	}
	if match := kubectlStart.FindSubmatch(line); match != nil && !s.midLine {
		s.atMarker, s.next = true, podlog.Container{Name: string(match[1]), Namespace: string(match[2]), Pod: string(match[3])}
		return nil
	}
	if at := kubectlEnd.FindIndex(line); at != nil {
		s.atMarker = true
		return line[:at[0]]
	}
	return line
}
