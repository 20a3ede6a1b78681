package unwrap

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// rsyslog writes control characters in octal.
var octalEscapes = strings.NewReplacer("#012", "\n", "#011", "\t")

// peelSyslog reads "DATE HOST TAG[PID]: TEXT". The date may be in any locale or any of
// journalctl's output modes: only its last word, a time or the zone after one, is looked at.
func peelSyslog(l *Line) bool {
	end := strings.Index(l.Text[:min(len(l.Text), maxPrefixLen)], "]:")
	if end < 0 {
		return peelKernel(l)
	}
	date, unit := cutLast(l.Text[:end], ' ')
	tag, pid, _ := strings.Cut(unit, "[")
	if tag == "" || strings.HasSuffix(tag, "Trace") || strings.Contains(date, `="`) || !isNumber(pid) {
		return false
	}
	source := tag
	if earlier, host := cutLast(date, ' '); !isTime(host) {
		source, date = l.Text[len(earlier)+len(" "):end-len(pid)-len("[")], earlier
	}
	earlier, last := cutLast(date, ' ')
	if _, beforeZone := cutLast(earlier, ' '); !isTime(last) && !isTime(beforeZone) {
		return false
	}
	if klog.IndexHeader(l.Text[:end+len("]")]) >= 0 {
		return false
	}

	if t, ok := klog.ParseTimestamp(last); ok {
		l.Time = t
	}
	l.addSource(source)
	l.Stream = join(l.Stream, pid)
	l.Prefix = l.Text[:end+len("]:")]
	l.Text = strings.TrimPrefix(l.Text[len(l.Prefix):], " ")
	if strings.Contains(l.Text, "#01") {
		l.Text = octalEscapes.Replace(l.Text)
	}
	return true
}

// peelKernel reads "DATE HOST kernel: TEXT", which has no process id.
func peelKernel(l *Line) bool {
	const tag = " kernel: "
	end := strings.Index(l.Text[:min(len(l.Text), maxPrefixLen/4)], tag)
	if end < 0 {
		return false
	}
	date, host := cutLast(l.Text[:end], ' ')
	_, last := cutLast(date, ' ')
	if !isTime(last) || klog.IndexHeader(l.Text[:end]) >= 0 {
		return false
	}
	if t, ok := klog.ParseTimestamp(last); ok {
		l.Time = t
	}
	l.addSource(host + " kernel")
	l.Prefix, l.Text = l.Text[:end+len(tag)-1], l.Text[end+len(tag):]
	return true
}

// isTime matches a word that holds hh:mm:ss, or seconds and microseconds.
func isTime(word string) bool {
	if at := strings.IndexByte(word, ':'); at > 0 {
		return len(word) >= at+len(":04:05") && word[at+3] == ':' && isNumber(word[at-1:at]) && isNumber(word[at+1:at+3])
	}
	seconds, micros, _ := strings.Cut(strings.Trim(word, "[]"), ".")
	return isNumber(seconds) && len(micros) == 6 && isNumber(micros)
}

func isNumber(s string) bool {
	return s != "" && skipDigits(s) == ""
}

func skipDigits(s string) string {
	for s != "" && s[0] >= '0' && s[0] <= '9' {
		s = s[1:]
	}
	return s
}
