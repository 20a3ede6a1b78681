package cloudexport

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// run is a sorted sequence of events in a runFile.
type run struct {
	offset, size int64
}

// runFile is a temporary file, made when it is first written. Each event in it is
// eventWords numbers (time, position and the lengths of four strings), then the strings.
type runFile struct {
	file *os.File
	size int64
}

const (
	eventWords = 7
	wordSize   = 8
	bufferSize = 64 << 10
)

func fileError(err error) error {
	return fmt.Errorf("sorting the export needs a temporary file (TMPDIR says where): %w", err)
}

// write appends a run of the events that fill puts.
func (f *runFile) write(fill func(put func(event) error) error) (run, error) {
	if f.file == nil {
		file, err := os.CreateTemp("", "klogtrace-sort-*")
		if err != nil {
			return run{}, fileError(err)
		}
		f.file = file
	}
	written := run{offset: f.size}
	w := bufio.NewWriterSize(io.NewOffsetWriter(f.file, f.size), bufferSize)
	var buf []byte
	err := fill(func(e event) error {
		buf = appendEvent(buf[:0], &e)
		written.size += int64(len(buf))
		_, err := w.Write(buf)
		return err
	})
	if err := w.Flush(); err != nil { // it repeats an error from Write
		return run{}, fileError(err)
	}
	f.size += written.size
	return written, err
}

func appendEvent(buf []byte, e *event) []byte {
	for _, word := range [eventWords]int64{
		e.time.Unix(), int64(e.time.Nanosecond()), e.position,
		int64(len(e.source)), int64(len(e.stream)), int64(len(e.id)), int64(len(e.text)),
	} {
		buf = binary.LittleEndian.AppendUint64(buf, uint64(word)) //nolint:gosec // read undoes it
	}
	return append(append(append(append(buf, e.source...), e.stream...), e.id...), e.text...)
}

// read returns a function that gives each event of r, and then io.EOF.
func (f *runFile) read(r run) func() (event, error) {
	in := bufio.NewReaderSize(io.NewSectionReader(f.file, r.offset, r.size), bufferSize)
	head := make([]byte, eventWords*wordSize)
	word := func(i int) int64 { return int64(binary.LittleEndian.Uint64(head[i*wordSize:])) } //nolint:gosec // see appendEvent
	return func() (event, error) {
		if _, err := io.ReadFull(in, head); errors.Is(err, io.EOF) {
			return event{}, io.EOF
		} else if err != nil {
			return event{}, fileError(err)
		}
		body := make([]byte, word(3)+word(4)+word(5)+word(6))
		if _, err := io.ReadFull(in, body); err != nil {
			return event{}, fileError(err)
		}
		e, rest := event{time: time.Unix(word(0), word(1)).UTC(), position: word(2)}, string(body)
		e.source, rest = rest[:word(3)], rest[word(3):]
		e.stream, rest = rest[:word(4)], rest[word(4):]
		e.id, e.text = rest[:word(5)], rest[word(5):]
		return e, nil
	}
}

func (f *runFile) remove() error {
	if f.file == nil {
		return nil
	}
	return errors.Join(f.file.Close(), os.Remove(f.file.Name()))
}
