package traceblock

import (
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

const (
	markerOpen = "Trace["
	// maxLength keeps sums of printed lengths far from overflow.
	maxLength = 10 * 365 * 24 * time.Hour
)

// Marker returns the "Trace[N]:" that starts line, or "". Every line of a block starts with the same one.
func Marker(line string) string {
	if !strings.HasPrefix(line, markerOpen) {
		return ""
	}
	end := len(markerOpen)
	for end < len(line) && line[end] >= '0' && line[end] <= '9' {
		end++
	}
	if digits := end - len(markerOpen); digits == 0 || digits > 18 || !strings.HasPrefix(line[end:], "]:") {
		return ""
	}
	return line[:end+len("]:")]
}

// Opens reports whether line, which starts with marker, is a block's header.
func Opens(line, marker string) bool {
	return strings.HasPrefix(line[len(marker):], ` "`)
}

// Ends reports whether line finishes with the END of marker's block, and gives the total printed there.
func Ends(line, marker string) (time.Duration, bool) {
	if !strings.HasSuffix(trimEnd(line), "] END") {
		return 0, false
	}
	_, last, found := cutLast(line, marker)
	total, _, message, ok := cutOffsets(trimEnd(last))
	return total, found && ok && message == "END"
}

// HeaderTail is the "(START) (total time: TOTAL):" that ends a header.
type HeaderTail struct {
	Start time.Time
	Total time.Duration
	// Old marks the format up to 1.18, which prints a zone and may leave out END.
	Old bool
}

// CutHeaderTail splits the tail off the last line of a header.
func CutHeaderTail(line string) (before string, tail HeaderTail, ok bool) {
	line, ok = strings.CutSuffix(trimEnd(line), "):")
	if !ok {
		return "", HeaderTail{}, false
	}
	line, total, hasTotal := cutLast(line, ") (total time: ")
	before, start, hasStart := cutLast(line, " (")
	if !hasTotal || !hasStart {
		return "", HeaderTail{}, false
	}
	tail.Total, ok = parseLength(total)
	if !ok || tail.Total < 0 {
		return "", HeaderTail{}, false
	}
	start, tail.Old = strings.CutPrefix(start, "started: ")
	if tail.Old {
		tail.Start, ok = parseZonedStart(start)
	} else {
		tail.Start, ok = parseWallStart(start)
	}
	return before, tail, ok && klog.InRange(tail.Start)
}

// parseWallStart reads "02-Jan-2006 15:04:05.000". time.Parse would be a fifth of the cost of a block.
func parseWallStart(s string) (time.Time, bool) {
	const months = "-Jan-Feb-Mar-Apr-May-Jun-Jul-Aug-Sep-Oct-Nov-Dec-"
	date, clockText, _ := strings.Cut(s, " ")
	clock, ok := klog.ParseClock(clockText)
	if !ok || len(date) != len("02-Jan-2006") {
		return time.Time{}, false
	}
	day, dayErr := strconv.Atoi(date[:2])
	year, yearErr := strconv.Atoi(date[7:])
	month := strings.Index(months, date[2:7])
	start := time.Date(year, time.Month(month/len("-Jan")+1), day, 0, 0, 0, 0, time.UTC)
	return start.Add(clock), dayErr == nil && yearErr == nil && month%len("-Jan") == 0 && start.Day() == day
}

// parseZonedStart reads time.Time's String form up to its numeric offset; the zone's name adds nothing.
func parseZonedStart(s string) (time.Time, bool) {
	words := strings.SplitN(s, " ", 4)
	t, err := time.Parse("2006-01-02 15:04:05.999999999 -0700", strings.Join(words[:min(len(words), 3)], " "))
	return t, err == nil
}

// UnnumberedStart returns the start of a block in the form before 2017, which has no marker and gives no spans.
func UnnumberedStart(text string) (time.Time, bool) {
	if !strings.HasPrefix(text, `Trace "`) {
		return time.Time{}, false
	}
	_, start, _ := strings.Cut(text, `" (started `)
	t, ok := parseZonedStart(start)
	return t, ok && klog.InRange(t)
}

// EndsItem reports whether line finishes as a step or a nested trace does.
func EndsItem(line string) bool {
	_, _, ok := cutItemTail(line)
	return ok
}

// itemTail is the "Nms (15:04:05.000)" that ends an item, and the brackets after it.
type itemTail struct {
	length, clock time.Duration
	closes        int
}

func cutItemTail(line string) (before string, tail itemTail, ok bool) {
	const clockLen = len("ms (15:04:05.000)")
	line = trimEnd(line)
	unclosed := strings.TrimRight(line, "]")
	tail.closes = len(line) - len(unclosed)
	at := len(unclosed) - clockLen
	if at < 0 || !strings.HasPrefix(unclosed[at:], "ms (") || !strings.HasSuffix(unclosed, ")") {
		return "", itemTail{}, false
	}
	tail.clock, ok = klog.ParseClock(unclosed[at+len("ms (") : len(unclosed)-1])
	before, millis, _ := cutLast(unclosed[:at], " ")
	n, err := strconv.ParseInt(millis, 10, 64)
	if limit := maxLength.Milliseconds(); !ok || err != nil || n > limit || n < -limit {
		return "", itemTail{}, false
	}
	tail.length = time.Duration(n) * time.Millisecond
	return before, tail, true
}

// cutOffsets reads "[SINCE START] [SINCE PREVIOUS] MESSAGE": an END line, or a step up to 1.18.
func cutOffsets(s string) (sinceStart, sincePrevious time.Duration, message string, ok bool) {
	s, ok = strings.CutPrefix(strings.TrimLeft(s, " "), "[")
	if !ok {
		return 0, 0, "", false
	}
	first, s, _ := strings.Cut(s, "] [")
	second, message, found := strings.Cut(s, "] ")
	sinceStart, ok = parseLength(first)
	sincePrevious = sinceStart
	if ok && second != first { // END repeats it
		sincePrevious, ok = parseLength(second)
	}
	return sinceStart, sincePrevious, message, found && ok && sinceStart >= 0
}

func parseLength(s string) (time.Duration, bool) {
	d, err := time.ParseDuration(s)
	if err != nil {
		// A copy in another character set garbles the one unit that is not ASCII.
		if unit := strings.IndexFunc(s, func(r rune) bool { return r > 'z' || r == '?' }); unit > 0 && strings.HasSuffix(s, "s") {
			d, err = time.ParseDuration(s[:unit] + "us")
		}
	}
	return d, err == nil && d.Abs() <= maxLength
}

func cutLast(s, sep string) (before, after string, ok bool) {
	// What is sought stands near the end, where this is faster than strings.LastIndex.
	for i := len(s) - len(sep); i >= 0; i-- {
		if s[i] == sep[0] && strings.HasPrefix(s[i:], sep) {
			return s[:i], s[i+len(sep):], true
		}
	}
	return "", s, false
}

func trimEnd(s string) string {
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}
