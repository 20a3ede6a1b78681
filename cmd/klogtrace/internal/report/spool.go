package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
)

// maxUnspooled is how much a spool holds before it takes a temporary file.
const maxUnspooled = 4 << 20

// spool keeps text that waits to be written, which can be as large as the input. Where no file can be made, it keeps it in memory.
type spool struct {
	file *os.File
	// tail follows the written bytes that file has.
	tail    []byte
	written int64
	// hasNoFile says that none could be made.
	hasNoFile bool
	err       error
}

// part is a place in a spool.
type part struct {
	offset, length int64
}

func (s *spool) add(text []byte) part {
	p := part{s.written + int64(len(s.tail)), int64(len(text))}
	s.tail = append(s.tail, text...)
	if len(s.tail) >= maxUnspooled && s.open() {
		_, err := s.file.Write(s.tail)
		s.fail(err)
		s.written, s.tail = s.written+int64(len(s.tail)), s.tail[:0]
	}
	return p
}

func (s *spool) open() bool {
	if s.file != nil || s.hasNoFile {
		return !s.hasNoFile
	}
	file, err := os.CreateTemp("", "klogtrace-*")
	if err != nil {
		s.hasNoFile = true
		return false
	}
	// With no name, the file cannot outlive the process. Windows refuses, and leaves it to close.
	_ = os.Remove(file.Name())
	s.file = file
	return true
}

func (s *spool) fail(err error) {
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("using a temporary file: %w", err))
	}
}

func (s *spool) reader(p part) io.Reader {
	if p.offset < s.written {
		return io.NewSectionReader(s.file, p.offset, p.length)
	}
	return bytes.NewReader(s.tail[p.offset-s.written:][:p.length])
}

func (s *spool) close() error {
	if s.file == nil {
		return nil
	}
	closed, removed := s.file.Close(), os.Remove(s.file.Name())
	if errors.Is(removed, os.ErrNotExist) {
		return closed
	}
	return cmp.Or(closed, removed)
}
