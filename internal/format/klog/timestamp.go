package klog

import "time"

// NoZone is the location of a timestamp that was printed without one.
var NoZone = time.FixedZone("no zone", 0)

// ParseTimestamp reads RFC 3339, also with a space for the T, without the colon in its offset, or with no offset.
func ParseTimestamp(s string) (time.Time, bool) {
	if len(s) < len(time.DateTime) || s[4] != '-' || s[10] != 'T' && s[10] != ' ' {
		return time.Time{}, false
	}
	if s[10] == ' ' {
		s = s[:10] + "T" + s[11:]
	}
	isSign := func(fromEnd int) bool { return s[len(s)-fromEnd] == '+' || s[len(s)-fromEnd] == '-' }
	var t time.Time
	var err error
	switch {
	case s[len(s)-1] == 'Z' || isSign(len("+00:00")):
		t, err = time.Parse(time.RFC3339, s)
	case isSign(len("+0000")):
		t, err = time.Parse("2006-01-02T15:04:05Z0700", s)
	default:
		t, err = time.ParseInLocation("2006-01-02T15:04:05", s, NoZone)
	}
	if err != nil || !InRange(t) {
		return time.Time{}, false
	}
	return t, true
}

// InRange reports whether OTLP, which counts nanoseconds from 1970, can carry t.
func InRange(t time.Time) bool {
	const year2200 = 7258118400
	return t.Unix() >= 0 && t.Unix() < year2200
}
