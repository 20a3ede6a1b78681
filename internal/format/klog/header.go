// Package klog parses the records that k8s.io/klog writes, as text or as JSON.
package klog

import (
	"strings"
	"time"
)

// Severity is a record's level. The zero value means that it has none.
type Severity uint8

// Debug comes only from JSON records; klog's text format has the other four.
const (
	Debug Severity = iota + 1
	Info
	Warning
	Error
	Fatal
)

// Stamp is the time in a header: the writer's wall clock, with no year or zone.
type Stamp struct {
	Month time.Month
	Day   int
	Clock time.Duration // since midnight
}

// Header is the "Lmmdd hh:mm:ss.uuuuuu PID FILE:LINE] " that opens a text record.
type Header struct {
	Stamp Stamp
	File  string
	Line  int
	PID   int

	Severity Severity
	// Squeezed says that the padding before the PID is gone, which klog never does itself.
	Squeezed bool
}

const (
	stampLen   = len("I0102 15:04:05.000000")
	pidWidth   = 7
	maxFileLen = 256
)

var (
	severityByLetter = [256]Severity{'I': Info, 'W': Warning, 'E': Error, 'F': Fatal}
	longestMonth     = [13]int{0, 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
)

// ParseHeader splits a line into its header and the text after it.
func ParseHeader(line string) (h Header, body string, ok bool) {
	if !looksLikeStamp(line) {
		return Header{}, "", false
	}
	month, day := digits(line[1:3]), digits(line[3:5])
	clock, ok := ParseClock(line[6:stampLen])
	isDate := month >= 1 && month <= 12 && day >= 1 && day <= longestMonth[month]
	if !ok || !isDate {
		return Header{}, "", false
	}

	rest := line[stampLen:]
	for rest != "" && isPadding(rest[0]) {
		rest = rest[1:]
	}
	pid, rest, ok := strings.Cut(rest, " ")
	h.PID = digits(pid)
	if !ok || h.PID < 0 {
		return Header{}, "", false
	}
	h.Squeezed = len(line)-len(rest) < stampLen+len(" ")+pidWidth+len(" ")

	end := strings.IndexByte(rest[:min(len(rest), maxFileLen)], ']')
	if end < 0 {
		return Header{}, "", false
	}
	h.File, h.Line, ok = SplitCaller(rest[:end])
	if !ok || strings.IndexByte(h.File, ' ') >= 0 {
		return Header{}, "", false
	}
	h.Severity = severityByLetter[line[0]]
	h.Stamp = Stamp{Month: time.Month(month), Day: day, Clock: clock}
	return h, strings.TrimPrefix(rest[end+1:], " "), true
}

// HasHeader reports whether line starts with a header.
func HasHeader(line string) bool {
	_, _, ok := ParseHeader(line)
	return ok
}

// IndexHeader returns the offset of the first header in s, or -1.
func IndexHeader(s string) int {
	const firstColon = len("I0102 15")
	for at := firstColon; at < len(s); at++ {
		next := strings.IndexByte(s[at:], ':')
		if next < 0 {
			break
		}
		at += next
		if from := s[at-firstColon:]; looksLikeStamp(from) && HasHeader(from) {
			return at - firstColon
		}
	}
	return -1
}

func looksLikeStamp(s string) bool {
	return len(s) > stampLen && s[5] == ' ' && severityByLetter[s[0]] != 0 && isPadding(s[stampLen])
}

func isPadding(c byte) bool {
	return c == ' ' || c == '\t'
}

// ParseClock reads "15:04:05." and one to nine more digits as the time since midnight.
func ParseClock(s string) (time.Duration, bool) {
	const whole = len("15:04:05.")
	hasShape := len(s) > whole && s[2] == ':' && s[5] == ':' && s[8] == '.'
	if !hasShape {
		return 0, false
	}
	hour, minute, second, nanos := digits(s[:2]), digits(s[3:5]), digits(s[6:8]), digits(s[whole:])
	if hour|minute|second|nanos < 0 || hour > 23 || minute > 59 || second > 59 {
		return 0, false
	}
	for range whole + 9 - len(s) {
		nanos *= 10
	}
	return time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(nanos), true
}

// SplitCaller reads "FILE:LINE".
func SplitCaller(caller string) (file string, line int, ok bool) {
	colon := strings.LastIndexByte(caller, ':')
	if colon <= 0 {
		return "", 0, false
	}
	line = digits(caller[colon+1:])
	return caller[:colon], line, line >= 0
}

// digits returns the value of one to nine decimal digits, or -1.
func digits(s string) int {
	if s == "" || len(s) > 9 {
		return -1
	}
	n := 0
	for i := range len(s) {
		d := s[i] - '0'
		if d > 9 {
			return -1
		}
		n = n*10 + int(d)
	}
	return n
}
