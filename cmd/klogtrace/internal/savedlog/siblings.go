package savedlog

import (
	"context"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

// sameOccasion is how far apart the dates of logs can be that were named one by one, and still share a year and a zone.
const sameOccasion = 31 * 24 * time.Hour

// survey returns what the log itself shows. If that is no date, NotAfter is the time of its last change.
func (l *Log) survey(ctx context.Context) wallclock.Hint {
	if l.surveyed != nil {
		return *l.surveyed
	}
	hint := wallclock.Hint{NotAfter: l.modified}
	isPipe := l.pipe != nil
	_ = l.peek(ctx, func(raw io.Reader) error { // an error shows again when the log is decoded
		text, err := textOf(raw)
		if err != nil {
			return err
		}
		if export := exportIn(text); export != nil && !export.Undated {
			return nil
		}
		if isPipe {
			hint = decode.Survey(io.LimitReader(text, pipeLookahead), l.modified)
		} else {
			hint = decode.Survey(text, l.modified)
		}
		return nil
	})
	l.surveyed = &hint
	return hint
}

// hint adds to the log's survey the year and zone that it lacks, from the siblings that lie nearest to it.
func (l *Log) hint(ctx context.Context) wallclock.Hint {
	own := l.survey(ctx)
	isDated := !own.NotAfter.Equal(l.modified)
	if l.set == nil || isDated && own.Zoned || !isDated && own.First.Month == 0 {
		return own
	}
	hint, dateFrom, zoneFrom := own, -1, -1
	for _, sibling := range l.set.Logs {
		shown := sibling.survey(ctx)
		if sibling == l || shown.NotAfter.Equal(sibling.modified) {
			continue
		}
		start := own.NotAfter
		if !isDated {
			start = l.startNear(own, shown.NotAfter)
		}
		if sibling.argument != l.argument && start.Sub(shown.NotAfter).Abs() > sameOccasion {
			continue
		}
		nearness := sharedFolders(l.Name, sibling.Name)
		if !isDated && nearness > dateFrom {
			hint.NotAfter, dateFrom = start, nearness
		}
		switch {
		case own.Zoned || !shown.Zoned:
		case nearness > zoneFrom:
			hint.Offset, hint.Zoned, zoneFrom = shown.Offset, true, nearness
		case nearness == zoneFrom && shown.Offset != hint.Offset: // siblings that disagree show nothing
			hint.Offset, hint.Zoned = 0, false
		}
	}
	return hint
}

// startNear puts the log's first record in the year that brings it nearest to date, but not after the file was last changed.
func (l *Log) startNear(own wallclock.Hint, date time.Time) time.Time {
	const halfYear, zones = 183 * 24 * time.Hour, 24 * time.Hour
	latest := date.Add(halfYear)
	if l.modified.After(date) && l.modified.Add(zones).Before(latest) {
		latest = l.modified.Add(zones)
	}
	start := time.Date(latest.Year(), own.First.Month, own.First.Day, 0, 0, 0, 0, time.UTC).Add(own.First.Clock)
	if start.After(latest) {
		return start.AddDate(-1, 0, 0)
	}
	return start
}

func sharedFolders(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return strings.Count(filepath.ToSlash(a[:n]), "/")
}
