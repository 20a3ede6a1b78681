package cloudexport

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"
)

var (
	errNotJSON   = errors.New("expected a JSON object, found other text")
	errBadJSON   = errors.New("an event is not valid JSON")
	errCutObject = errors.New("the line ends before the event does")
)

// listKeys name the member in which an envelope holds its events.
var listKeys = [...]string{cloudWatchList, azureList, queryResultsList, subscriptionList}

// jsonScanner finds the objects in JSON lines, in arrays and in envelopes, of any size and number.
// Unlike encoding/json, it holds one event at most, and goes on after damage.
type jsonScanner struct {
	r  *bufio.Reader
	at place // of the last byte read

	// list is the key of the envelope that is open or was last, if any.
	list       string
	inEnvelope bool
	// envelope is its text without its events, and listed is their number.
	envelope string
	listed   int64
	// openArrays does not count an envelope's list. outerArrays is how many lie around the envelope.
	openArrays, outerArrays int

	buf []byte
}

// piece is an object, or text that is damaged.
type piece struct {
	text   string
	at     place
	damage error
}

func newJSONScanner(r io.Reader) *jsonScanner {
	return &jsonScanner{r: bufio.NewReader(r), at: place{line: 1}}
}

// next returns io.EOF at the end of a complete export. With any error, the piece holds the text that was cut off.
func (s *jsonScanner) next() (piece, error) {
	for {
		b, err := s.readByte()
		p := piece{at: s.at}
		switch {
		case errors.Is(err, io.EOF) && (s.openArrays > 0 || s.inEnvelope):
			return p, io.ErrUnexpectedEOF
		case err != nil:
			return p, err
		case b <= ' ', strings.IndexByte(","+joinMark, b) >= 0:
		case b == '[' && s.inEnvelope && s.list == queryResultsList: // an event is a list of fields
			s.buf = append(s.buf[:0], b)
			s.listed++
			_, err := s.scanObject(&p)
			return p, err
		case b == '[':
			s.openArrays++
		case b == ']' && s.inEnvelope && s.openArrays == s.outerArrays:
			// What follows the list, such as a page's token, holds no event.
			s.inEnvelope, s.buf = false, s.buf[:0]
			_, err := s.scanObject(&p)
			if err != nil || p.damage != nil {
				return p, err
			}
			s.envelope += "]" + p.text
		case b == ']' && s.openArrays > 0:
			s.openArrays--
		case b == '{':
			s.buf = append(s.buf[:0], b)
			opened, err := s.scanObject(&p)
			if !opened {
				return p, err
			}
		default:
			s.buf = append(s.buf[:0], b)
			return s.scanJunk(p)
		}
	}
}

func (s *jsonScanner) readByte() (byte, error) {
	b, err := s.r.ReadByte()
	if err == nil && b == '\n' {
		s.at = place{line: s.at.line + 1}
	} else if err == nil {
		s.at.column++
	}
	return b, err
}

// scanObject reads to the end of the object that is open, or else reports that it opened a list of events.
func (s *jsonScanner) scanObject(p *piece) (openedList bool, err error) {
	var inString, escaped bool
	for depth := 1; depth > 0 && p.damage == nil; {
		if inString && !escaped {
			s.copyString()
		}
		var b byte
		b, err = s.readByte()
		if err != nil {
			break
		}
		s.buf = append(s.buf, b)
		switch {
		case len(s.buf) >= maxEvent:
			p.damage = errTooLong
		case b == '\n' && (inString || s.at.line == p.at.line+1 && s.nextLineStartsAgain()):
			p.damage = errCutObject
		case escaped:
			escaped = false
		case b == '"':
			inString = !inString
		case inString:
			escaped = b == '\\'
		case b == '[' && depth == 1 && s.opensList():
			return true, nil
		case b == '{', b == '[':
			depth++
		case b == '}', b == ']':
			depth--
		}
	}
	p.text = string(s.buf)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return false, err
}

// copyString takes at once what is buffered of a string, which is nearly all of an export. It stops before anything that scanObject must see.
func (s *jsonScanner) copyString() {
	text, _ := s.r.Peek(max(min(s.r.Buffered(), maxEvent-len(s.buf)-1), 0))
	n := 0
	for n+1 < len(text) && text[n] != '"' && text[n] != '\n' && text[n+1] != '\n' {
		if text[n] == '\\' {
			n++
		}
		n++
	}
	s.buf, s.at.column = append(s.buf, text[:n]...), s.at.column+n
	_, _ = s.r.Discard(n) // they are buffered
}

func (s *jsonScanner) nextLineStartsAgain() bool {
	next, _ := s.r.Peek(1) // an error shows again at the next read
	return string(next) == "{"
}

// opensList looks at the key before the bracket that ends buf.
func (s *jsonScanner) opensList() bool {
	before := bytes.TrimRight(s.buf[:len(s.buf)-1], " \t\r\n:")
	for _, key := range listKeys {
		if bytes.HasSuffix(before, []byte(`"`+key+`"`)) {
			s.list, s.inEnvelope, s.outerArrays = key, true, s.openArrays
			s.envelope, s.listed = string(s.buf), 0
			return true
		}
	}
	return false
}

func (s *jsonScanner) scanJunk(p piece) (piece, error) {
	b, err := s.readByte()
	for err == nil && b != '\n' {
		s.buf = append(s.buf, b)
		if len(s.buf) >= maxEvent {
			break
		}
		b, err = s.readByte()
	}
	p.text, p.damage = string(s.buf), errNotJSON
	if errors.Is(err, io.EOF) {
		err = nil // the next call finds the end
	}
	return p, err
}
