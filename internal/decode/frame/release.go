package frame

import (
	"bytes"
	"slices"
)

// SettleTicks is how long a record that may be whole waits for another line.
const SettleTicks = 2

// Flush sends on everything that is held, finished or not.
func (f *Framer) Flush() {
	if !f.tail.empty() {
		f.finish(&f.tail)
	}
	for len(f.fragments) > 0 || len(f.waiting) > 0 {
		if len(f.fragments) > 0 {
			f.finishFragment(f.fragments[0])
		} else {
			f.closeBlock(f.waiting[0])
		}
	}
	f.closeAll()
}

// Tick tells the Framer that some time has passed, with all input so far written.
// A record that may be whole is sent on after two ticks without a line, and
// one that is known to be unfinished after patience ticks.
func (f *Framer) Tick(patience int) {
	// Whatever is released here has waited its time, and must not start again further on.
	expired := f.tickTail(patience)
	for _, fr := range slices.Clone(f.fragments) {
		fr.age++
		if fr.age >= patience {
			f.finishFragment(fr)
			expired = true
		}
	}
	if d := f.document; d != nil {
		d.age++
		if d.age >= patience {
			f.dropDocument(lastReplay)
			expired = true
		}
	}
	// The line being written may be the next of an open record.
	writing := !f.tail.empty() || len(f.fragments) > 0 || f.document != nil
	for _, a := range f.assemblers {
		if !a.open {
			continue
		}
		a.age++
		wait := SettleTicks
		if a.unfinished() || writing {
			wait = patience
		}
		if a.age >= wait || expired && (a == f.recent || !a.unfinished()) {
			f.expire(a)
		}
	}
}

// expire closes the source's record, but not a block that a stray line inside it goes on to open.
func (f *Framer) expire(a *assembler) {
	if a.block == nil {
		f.close(a)
	} else {
		f.closeBlock(a)
	}
}

func (f *Framer) tickTail(patience int) (finished bool) {
	tail := &f.tail
	if tail.empty() {
		return false
	}
	tail.age++
	if tail.age >= patience || tail.age >= SettleTicks && bytes.HasSuffix(tail.buf, []byte("] END")) {
		f.finish(tail)
		return true
	}
	if tail.age == SettleTicks && tail.owner == nil {
		l := tail.line
		l.Text = string(tail.buf)
		sent := f.drainFlat(l, len(l.Text))
		tail.buf = slices.Delete(tail.buf, 0, sent)
	}
	return false
}

func (a *assembler) unfinished() bool {
	if b := a.block; b != nil {
		// Once another record has come, the block's own lines are not just late.
		return b.strayRecords == 0
	}
	return a.inValue
}

// Settle sends on at once each record that shows no sign of further lines.
func (f *Framer) Settle() {
	for _, a := range f.assemblers {
		if a.open && a.block == nil && !a.expectsMore() {
			f.close(a)
		}
	}
}

// Held returns about how many bytes are waiting.
func (f *Framer) Held() int {
	n := len(f.tail.buf)
	if f.document != nil {
		n += f.document.size + 1
	}
	for _, fr := range f.fragments {
		n += len(fr.buf) + 1
	}
	for _, a := range f.assemblers {
		switch {
		case a.block != nil:
			const perLine = 128
			n += a.block.size + len(a.block.lines)*perLine
		case a.open:
			n += len(a.first) + len(a.lines) + 1
		}
	}
	return n
}

func (f *Framer) checkHeld(written int) {
	f.sinceCheck += written
	if f.sinceCheck < maxHeld/2 {
		return
	}
	f.sinceCheck = 0
	if f.Held() > maxHeld {
		for len(f.fragments) > 0 {
			f.finishFragment(f.fragments[0])
		}
		f.closeAll()
	}
}

// HeldOrigins yields the Origin of each line that can still start a record.
func (f *Framer) HeldOrigins(yield func(uint64)) {
	for _, l := range f.documentLines() {
		yield(l.Origin)
	}
	for _, fr := range f.fragments {
		yield(fr.line.Origin)
	}
	for _, a := range f.assemblers {
		if a.open {
			yield(a.record.Origin)
		}
		if a.block != nil {
			for i := range a.block.lines {
				if l := &a.block.lines[i]; !l.own {
					yield(l.Origin)
				}
			}
		}
	}
}
