package decode

import (
	"bytes"
	"io"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// zoneSearch is how far Survey looks for a zone. Most logs show none, so the search must end.
const zoneSearch = 4 << 20

// Survey reads ahead in a log for its year, zone and program. It stops at the first date, once it is past
// zoneSearch or has a zone. A log with no date is taken to have ended by modified.
func Survey(r io.Reader, modified time.Time) wallclock.Hint {
	var hint wallclock.Hint
	var d *Decoder
	d = New(Options{
		Hint: func() wallclock.Hint { return wallclock.Hint{NotAfter: modified} },
		Emit: func(e *Entry) {
			clock := &d.last.clock
			if !hint.Zoned && clock.Zoned {
				hint.Offset, hint.Zoned = clock.Offset, true
			}
			if hint.NotAfter.IsZero() && clock.Dated {
				hint.NotAfter = e.Time
			}
		},
	})

	buf := make([]byte, 64<<10)
	var previous []byte
	for read, follow := 0, false; hint.NotAfter.IsZero() || !hint.Zoned && read < zoneSearch; {
		n, err := io.ReadFull(r, buf)
		text := d.charset.Decode(buf[:n])
		switch {
		case read < zoneSearch || follow:
			d.framer.Write(text)
			follow = false
		case bytes.Contains(append(previous, text...), []byte("(total time: ")):
			// Only a block can give a date now, so all else is passed over unparsed.
			d.framer.Write([]byte("\n"))
			d.framer.Write(previous)
			d.framer.Write(text)
			follow = true
		}
		const longestHeader = 8 << 10
		previous = append(previous[:0], text[max(len(text)-longestHeader, 0):]...)
		read += n
		if err != nil { // whoever decodes the log reports it
			d.framer.Flush()
			break
		}
	}

	if hint.NotAfter.IsZero() {
		hint.NotAfter = modified
	}
	if len(d.histories) == 1 {
		hint.Program = d.last.program
	}
	hint.First, hint.LeapDay = d.watch.first, d.watch.leapDay
	return hint
}
