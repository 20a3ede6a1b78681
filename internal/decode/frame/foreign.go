package frame

import (
	"strings"
	"unicode/utf8"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/zap"
)

// isForeign reports whether a line with no header was plainly written by something other than klog.
func isForeign(line string) bool {
	for _, start := range [...]string{"Flag --", "==> ", "==== ", "Log file created at: ", "[restful] ", "time=", "-- ", "raft20", "Error: "} {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	isOtherJSON := strings.HasPrefix(line, `{"`) && strings.Contains(line, `"msg":`)
	return isOtherJSON || klog.StartsJSON(line) || isBinary(line) || startsWithDate(line) || zap.Starts(line)
}

// startsWithDate matches "2006-01-02" and "2006/01/02", with which other loggers start their lines.
func startsWithDate(line string) bool {
	hasYear := len(line) > len("2006-01-02") && strings.HasPrefix(line, "20")
	return hasYear && line[4] == line[7] && (line[4] == '-' || line[4] == '/')
}

// StartsCrash reports whether line opens a report of the Go runtime.
func StartsCrash(line string) bool {
	if strings.HasPrefix(line, "SIG") {
		signal, _, ok := strings.Cut(line, ": ")
		return ok && !strings.Contains(signal, " ")
	}
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

// looksLikeContinuation reports whether no program would start a message as line starts.
func looksLikeContinuation(line string) bool {
	return strings.IndexByte(" \t,}])", line[0]) >= 0 ||
		strings.HasPrefix(line, "[-]") || strings.HasPrefix(line, "[+]") || strings.HasPrefix(line, "goroutine ")
}

// expectsMore reports whether the record is of a kind that usually has further lines.
func (a *assembler) expectsMore() bool {
	body := a.record.Text
	switch {
	case a.inValue || a.record.Rest:
		return true
	case strings.HasPrefix(body, `"`) && a.findShape() == structured:
		return false
	case len(a.lines) > 0 || a.findShape() == stack:
		return true
	default:
		return strings.Contains(body, " check failed: ") || strings.HasSuffix(body, "{") || strings.HasSuffix(body, "[")
	}
}

func isBinary(line string) bool {
	return strings.IndexByte(line, 0) >= 0
}

func isDamaged(text string) bool {
	return isBinary(text) || !utf8.ValidString(text)
}
