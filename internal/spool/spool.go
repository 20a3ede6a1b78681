// Package spool keeps bytes that wait to be read again, in a temporary file once they are many.
package spool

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

// Spool can grow as large as the input. What no file takes stays in memory.
type Spool struct {
	file *os.File
	// tail follows the written bytes that file has.
	tail    []byte
	written int64
	// fileErr is why no more goes to a file. err is set once text is lost.
	fileErr, err error
}

// Part is a place in a spool.
type Part struct {
	offset, length int64
}

// Add keeps a copy of text.
func (s *Spool) Add(text []byte) Part {
	p := Part{s.written + int64(len(s.tail)), int64(len(text))}
	if len(s.tail) > maxFileless {
		s.Fail(fmt.Errorf("%w, and over %d MiB do not stay in memory; set TMPDIR to a folder with room", s.fileErr, maxFileless>>20))
		return Part{}
	}
	s.tail = append(s.tail, text...)
	if len(s.tail) >= maxUnspooled && s.fileErr == nil {
		s.fileErr = s.writeTail()
	}
	return p
}

// Write is Add for an io.Writer.
func (s *Spool) Write(text []byte) (int, error) {
	s.Add(text)
	return len(text), s.err
}

// Len counts the bytes that it has.
func (s *Spool) Len() int64 {
	return s.written + int64(len(s.tail))
}

// Truncate drops all but the first bytes.
func (s *Spool) Truncate(size int64) {
	if size < s.written {
		s.written, s.tail = size, s.tail[:0]
		s.Fail(s.file.Truncate(size))
	}
	s.tail = s.tail[:size-s.written]
}

// ReadAt reads across parts.
func (s *Spool) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < s.written {
		if n, err = s.file.ReadAt(p[:min(int64(len(p)), s.written-offset)], offset); err != nil {
			return n, err
		}
	}
	if from := offset + int64(n) - s.written; from >= 0 && from < int64(len(s.tail)) {
		n += copy(p[n:], s.tail[from:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (s *Spool) writeTail() error {
	if s.file == nil {
		file, err := os.CreateTemp("", "klogtrace-*")
		if err != nil {
			return err
		}
		// With no name, the file cannot outlive the process. Windows refuses, and leaves it to close.
		_ = os.Remove(file.Name())
		s.file = file
	}
	if _, err := s.file.WriteAt(s.tail, s.written); err != nil {
		// Give back the room that the rest of the machine may need.
		return errors.Join(err, s.file.Truncate(s.written))
	}
	s.written, s.tail = s.written+int64(len(s.tail)), s.tail[:0]
	return nil
}

// Err says why text was lost, if any was.
func (s *Spool) Err() error {
	return s.err
}

// Fail notes an error in using the spool, unless it is nil.
func (s *Spool) Fail(err error) {
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("using a temporary file: %w", err))
	}
}

// Reader reads a part again.
func (s *Spool) Reader(p Part) io.Reader {
	if p.offset < s.written {
		return io.NewSectionReader(s.file, p.offset, p.length)
	}
	return bytes.NewReader(s.tail[p.offset-s.written:][:p.length])
}

// Close removes the file, if there is one.
func (s *Spool) Close() error {
	if s.file == nil {
		return nil
	}
	closed, removed := s.file.Close(), os.Remove(s.file.Name())
	s.file = nil
	if errors.Is(removed, os.ErrNotExist) {
		return closed
	}
	return cmp.Or(closed, removed)
}
