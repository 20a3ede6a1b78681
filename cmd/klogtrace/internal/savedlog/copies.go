package savedlog

import (
	"cmp"
	"context"
	"hash/maphash"
	"io"
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// maxRivals bounds the different logs with the same first record that a log is compared with. Past it, a copy is read again.
const maxRivals = 8

var seed = maphash.MakeSeed()

// opening is how a log starts. Only logs with the same one can be copies.
type opening struct {
	isExport bool
	first    digest
}

// digest stands for a run of records, whatever wrapper they were in.
type digest struct {
	records int
	hash    uint64
}

func (d *digest) add(e *decode.Entry) {
	type link struct {
		before       uint64
		source, body string
		stamp        time.Time
	}
	next := link{before: d.hash, source: e.Source, body: e.Body}
	if !e.Unparsed() { // a wrapper may be all that shows the year
		next.stamp = e.Time.UTC().AddDate(2000-e.Time.UTC().Year(), 0, 0)
	}
	d.records, d.hash = d.records+1, maphash.Comparable(seed, next)
}

// anyYear spares a survey where the year does not matter.
func anyYear() wallclock.Hint {
	return wallclock.Hint{NotAfter: time.Date(2000, time.December, 31, 0, 0, 0, 0, time.UTC)}
}

func (l *Log) opening(ctx context.Context) (o opening) {
	_ = l.peek(ctx, func(raw io.Reader) error { // an error shows again when the log is decoded
		text, err := textOf(raw)
		if err != nil {
			return err
		}
		o.isExport = exportIn(text) != nil
		head, _ := text.Peek(headSize)
		if o.isExport {
			o.first = digest{records: 1, hash: maphash.Bytes(seed, head)}
			return nil
		}
		decoder := decode.New(decode.Options{Hint: anyYear, Emit: func(e *decode.Entry) {
			if o.first.records == 0 {
				o.first.add(e)
			}
		}})
		decoder.Write(head)
		decoder.Flush()
		return nil
	})
	return o
}

// digest covers the log's first records, up to limit. It is zero for a damaged log, which must be read so that it is named.
func (l *Log) digest(ctx context.Context, limit int) (d digest) {
	_, err := l.Decode(ctx, decode.Options{Hint: anyYear, Emit: func(e *decode.Entry) {
		if d.records < limit {
			d.add(e)
		}
	}})
	if err != nil {
		return digest{}
	}
	return d
}

// findCopies returns each log whose records are all at the start of another. Logs that are collected one after the other differ at their ends.
func findCopies(ctx context.Context, logs []*Log, openings map[*Log]opening) map[*Log]bool {
	alike := map[opening][]*Log{}
	for _, log := range logs {
		if o := openings[log]; o.first.records > 0 && log.pipe == nil {
			alike[o] = append(alike[o], log)
		}
	}
	copies := map[*Log]bool{}
	for _, group := range alike {
		if len(group) > 1 {
			markCopies(ctx, group, copies)
		}
	}
	return copies
}

func markCopies(ctx context.Context, group []*Log, copies map[*Log]bool) {
	whole := map[*Log]digest{}
	for _, log := range group {
		whole[log] = log.digest(ctx, math.MaxInt)
	}
	slices.SortStableFunc(group, func(a, b *Log) int {
		return cmp.Or(cmp.Compare(whole[b].records, whole[a].records), cmp.Compare(a.aliasRank(), b.aliasRank()))
	})
	var originals []*Log
	for _, log := range group {
		own := whole[log]
		at := slices.IndexFunc(originals, func(other *Log) bool {
			if own.records == 0 || log.Container.Pod != "" && other.Container.Pod != "" && log.Container != other.Container {
				return false
			}
			return whole[other] == own || whole[other].records > own.records && other.digest(ctx, own.records) == own
		})
		if at >= 0 {
			copies[log] = true
			originals[at].Container = cmp.Or(originals[at].Container, log.Container)
		} else if len(originals) < maxRivals {
			originals = append(originals, log)
		}
	}
}

// aliasRank is lowest for the copy to keep: /var/log/pods has the rotated files, and /var/log/containers only links to it.
func (l *Log) aliasRank() int {
	switch {
	case l.Container.Pod == "":
		return 2
	case filepath.Base(filepath.Dir(l.Name)) == "containers":
		return 1
	default:
		return 0
	}
}
