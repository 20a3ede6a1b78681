package logfile

import (
	"cmp"
	"regexp"
	"strings"
)

// rotatedName matches kubelet's 0.log.20260102-150405.gz, and logrotate's a.log.1 and a.log-20260102.
var rotatedName = regexp.MustCompile(`^(.*\.log)[.-](\d[\d-]*)(?:\.gz)?$`)

// auditName matches the server's own audit-2026-01-02T15-04-05.000.log, as lumberjack names it.
var auditName = regexp.MustCompile(`^(.*)-(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d\.\d{3})(\.\w+)??(?:\.gz)?$`)

// split returns the name that a file was written under, and the suffix that rotation gave it.
func split(path string) (live, suffix string) {
	if match := rotatedName.FindStringSubmatch(path); match != nil {
		return match[1], match[2]
	}
	if match := auditName.FindStringSubmatch(path); match != nil {
		return match[1] + match[3], match[2]
	}
	return path, ""
}

// CompareAge orders the files of one log, oldest first.
func CompareAge(a, b string) int {
	const dateLen = len("20060102")
	_, a = split(a)
	_, b = split(b)
	switch {
	case a == "" || b == "":
		return cmp.Compare(len(b), len(a))
	case len(a) >= dateLen || len(b) >= dateLen:
		return strings.Compare(a, b)
	default: // logrotate's numbers grow with age
		return cmp.Or(cmp.Compare(len(b), len(a)), strings.Compare(b, a))
	}
}

// LiveName returns the name that a file was written under.
func LiveName(path string) string {
	live, _ := split(path)
	return live
}

// SameLog reports whether two files hold parts of one log.
func SameLog(a, b string) bool {
	return LiveName(a) == LiveName(b)
}
