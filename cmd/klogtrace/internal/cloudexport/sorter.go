package cloudexport

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/lanrat/extsort"
)

const (
	// maxHeld is how many bytes of events are sorted in memory. A larger export goes through a temporary file.
	maxHeld = 16 << 20
	// maxSlice is the most text that extsort gets as one item. It counts items, so only this bounds its bytes.
	maxSlice = 1 << 10
	// queued is how many slices wait on their way to extsort, and on their way back.
	queued = 256
)

// sorter puts events in the order of their timestamps.
type sorter struct {
	limit int
	held  []event
	size  int
	// backward is the direction of ties. The events that are held decide it for all.
	backward bool

	// These lead to extsort and back, once limit is reached.
	input   chan event
	sorted  <-chan event
	failure <-chan error
}

func (s *sorter) add(ctx context.Context, e event) {
	if s.input != nil {
		s.sendInSlices(e)
		return
	}
	s.held = append(s.held, e)
	s.size += e.size()
	if s.size >= s.limit {
		s.moveToDisk(ctx)
	}
}

func (s *sorter) compare(a, b event) int {
	tie := cmp.Compare(a.position, b.position)
	if s.backward {
		tie = -tie
	}
	return cmp.Or(a.time.Compare(b.time), tie, cmp.Compare(b.toCome, a.toCome))
}

func (s *sorter) moveToDisk(ctx context.Context) {
	s.backward = tiesRunBackward(s.held)
	s.input = make(chan event, queued)
	var disk *extsort.GenericSorter[event]
	disk, s.sorted, s.failure = extsort.Generic(s.input, unmarshalEvent, marshalEvent, s.compare, &extsort.Config{
		ChunkSize:          s.limit / maxSlice,
		NumWorkers:         1,
		SortedChanBuffSize: queued,
		TempFilesDir:       os.TempDir(), // left empty, it would prefer /var/tmp to TMPDIR
	})
	go func() {
		disk.Sort(ctx)
		for range s.input { // a sort that failed reads no more, and add must not block
		}
	}()
	for _, e := range s.held {
		s.sendInSlices(e)
	}
	s.held = nil
}

func (s *sorter) sendInSlices(e event) {
	for rest := e.text; ; {
		e.toCome = max(len(rest)-maxSlice, 0)
		cut := len(rest) - e.toCome
		e.text, rest = rest[:cut], rest[cut:]
		s.input <- e
		if rest == "" {
			return
		}
	}
}

// drain passes on every event in order. It must be called, since it also ends extsort's work.
func (s *sorter) drain(ctx context.Context, put func(event)) error {
	if s.input != nil {
		return s.drainDisk(ctx, put)
	}
	s.backward = tiesRunBackward(s.held)
	slices.SortFunc(s.held, s.compare)
	for _, e := range s.held {
		if ctx.Err() != nil {
			break
		}
		put(e)
	}
	return context.Cause(ctx)
}

func (s *sorter) drainDisk(ctx context.Context, put func(event)) error {
	close(s.input)
	var text strings.Builder
	for e := range s.sorted {
		text.WriteString(e.text)
		if e.toCome == 0 {
			e.text = text.String()
			text.Reset()
			put(e)
		}
	}
	if err := <-s.failure; err != nil && ctx.Err() == nil {
		return fmt.Errorf("sorting the export needs a temporary file (TMPDIR says where): %w", err)
	}
	return context.Cause(ctx)
}

// marshalEvent writes nine numbers, then four strings. JSON would change invalid bytes.
func marshalEvent(e event) ([]byte, error) {
	var zoneless int64
	if e.zoneless {
		zoneless = 1
	}
	data, err := binary.Append(nil, binary.LittleEndian, []int64{
		e.time.Unix(), int64(e.time.Nanosecond()), e.position, int64(e.toCome),
		int64(len(e.source)), int64(len(e.stream)), int64(len(e.id)), int64(e.lineNumber), zoneless,
	})
	return append(data, e.source+e.stream+e.id+e.text...), err
}

func unmarshalEvent(data []byte) (event, error) {
	numbers := make([]int64, 9)
	n, err := binary.Decode(data, binary.LittleEndian, numbers)
	e := event{time: time.Unix(numbers[0], numbers[1]).UTC(), position: numbers[2], toCome: int(numbers[3]), lineNumber: int(numbers[7])}
	e.zoneless = numbers[8] == 1
	rest := string(data[n:])
	e.source, rest = rest[:numbers[4]], rest[numbers[4]:]
	e.stream, rest = rest[:numbers[5]], rest[numbers[5]:]
	e.id, e.text = rest[:numbers[6]], rest[numbers[6]:]
	return e, err
}
