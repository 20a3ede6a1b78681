package klog

import (
	"math"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Record is a line that carries its own date: klog's JSON format, or another logger's.
type Record struct {
	Time time.Time
	// LocalTime says that Time was printed as text, in the writer's own zone.
	LocalTime bool
	Severity  Severity
	File      string
	Line      int
	Message   string
	Pairs     []Pair
}

// maxJSONBrackets bounds the depth to which validation can recurse.
const maxJSONBrackets = 10_000

// ValidJSON reports whether s is one JSON value of a size that is safe to walk.
func ValidJSON(s string) bool {
	if len(s) > maxJSONBrackets && strings.Count(s, "[")+strings.Count(s, "{") > maxJSONBrackets {
		return false
	}
	return gjson.Valid(s)
}

// StartsJSON reports whether s opens as klog's, zap's and slog's encoders open a record.
func StartsJSON(s string) bool {
	return strings.HasPrefix(s, `{"ts":`) || strings.HasPrefix(s, `{"level":"`) || strings.HasPrefix(s, `{"time":"`) && strings.Contains(s, `"level":"`)
}

// ParseJSON reads an object that has a time and a message, under the names that the common loggers give them. Its other members are appended to dst.
func ParseJSON(dst []Pair, line string) (Record, bool) {
	if !strings.HasPrefix(line, "{") || !ValidJSON(line) {
		return Record{}, false
	}
	// Only errors lack "v" (component-base/logs/json, from 1.23).
	rec := Record{Severity: Error, Pairs: dst}
	var hasMessage, hasLevel bool
	gjson.Parse(line).ForEach(func(key, value gjson.Result) bool {
		switch {
		case (key.Str == "ts" || key.Str == "time" || key.Str == "timestamp") && rec.Time.IsZero():
			rec.SetTime(value)
		case (key.Str == "msg" || key.Str == "message") && !hasMessage:
			rec.Message, hasMessage = strings.TrimRight(value.String(), "\n"), true
		case key.Str == "caller" && rec.File == "" && isCaller(value.Str):
			rec.File, rec.Line, _ = SplitCaller(value.Str)
		case (key.Str == "level" && !hasMessage || key.Str == "severity" && !hasLevel) && SeverityByName(value.Str) != 0:
			rec.Severity, hasLevel = SeverityByName(value.Str), true
		case key.Str == "v" && value.Type == gjson.Number:
			if !hasLevel {
				rec.Severity = Info
			}
		case len(rec.Pairs)-len(dst) < MaxPairs:
			rec.Pairs = append(rec.Pairs, JSONPair(key, value))
		}
		return true
	})
	return rec, hasMessage && !rec.Time.IsZero()
}

// JSONPair makes a pair of an object's member.
func JSONPair(key, value gjson.Result) Pair {
	if value.Type == gjson.String {
		return Pair{Key: key.Str, Value: value.Str}
	}
	return Pair{Key: key.Str, Value: value.Raw, Bare: true}
}

func isCaller(s string) bool {
	_, _, ok := SplitCaller(s)
	return ok
}

// SeverityByName reads a level as zap and logrus spell it. It returns zero for any other word.
func SeverityByName(name string) Severity {
	return severityByName[strings.ToLower(name)]
}

var severityByName = map[string]Severity{
	"trace": Debug, "debug": Debug, "info": Info, "warn": Warning, "warning": Warning, "error": Error,
	"dpanic": Fatal, "panic": Fatal, "fatal": Fatal,
}

// SetTime reads ISO 8601, Kubernetes' milliseconds or zap's seconds. Anything else gives no time.
func (r *Record) SetTime(ts gjson.Result) {
	r.Time = jsonTime(ts)
	r.LocalTime = ts.Type == gjson.String && r.Time.Location() != NoZone
}

func jsonTime(ts gjson.Result) time.Time {
	const (
		leastMillis = 1e11 // 1973 as milliseconds, the year 5138 as seconds
		mostMillis  = 7e12 // the year 2191
	)
	if ts.Type == gjson.String {
		t, _ := ParseTimestamp(ts.Str)
		return t
	}
	millis := ts.Num
	if millis < leastMillis {
		millis *= 1000
	}
	if !(millis > 0 && millis <= mostMillis) {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(millis * 1000))).UTC()
}
