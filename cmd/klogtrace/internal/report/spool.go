package report

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	// maxUnspooled is how much a spool holds before it takes a temporary file.
	maxUnspooled = 4 << 20
	// maxFileless bounds what it holds where no such file can be made or written.
	maxFileless = 1 << 30
)

// spool keeps text that waits to be read again, which can be as large as the input. What no file takes stays in memory.
type spool struct {
	file *os.File
	// tail follows the written bytes that file has.
	tail    []byte
	written int64
	// fileErr is why no more goes to a file. err is set once text is lost.
	fileErr, err error
}

// part is a place in a spool.
type part struct {
	offset, length int64
}

func (s *spool) add(text []byte) part {
	p := part{s.written + int64(len(s.tail)), int64(len(text))}
	if len(s.tail) > maxFileless {
		s.fail(fmt.Errorf("%w, and over %d MiB do not stay in memory; set TMPDIR to a folder with room", s.fileErr, maxFileless>>20))
		return part{}
	}
	s.tail = append(s.tail, text...)
	if len(s.tail) >= maxUnspooled && s.fileErr == nil {
		s.fileErr = s.writeTail()
	}
	return p
}

func (s *spool) writeTail() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "klogtrace-*")
		if err != nil {
			return err
		}
		// With no name, the file cannot outlive the process. Windows refuses, and leaves it to close.
		_ = os.Remove(file.Name())
		s.file = file
	}
	if _, err := s.file.Write(s.tail); err != nil {
		// Give back the room that the rest of the machine may need.
		return errors.Join(err, s.file.Truncate(s.written))
	}
	s.written, s.tail = s.written+int64(len(s.tail)), s.tail[:0]
	return nil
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
