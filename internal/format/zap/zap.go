// Package zap parses the console form of go.uber.org/zap, which controller-runtime writes in development mode.
// Its JSON form is close enough to klog's for that package to read.
package zap

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// ParseConsole reads "TIME LEVEL [LOGGER] [CALLER] MESSAGE [{FIELDS}]", with tabs between. The fields are appended to dst.
func ParseConsole(dst []klog.Pair, line string) (klog.Record, bool) {
	const mostColumns = 6
	if !Starts(line) {
		return klog.Record{}, false
	}
	first, _, _ := strings.Cut(line, "\n")
	columns := strings.SplitN(first, "\t", mostColumns)
	stamp := gjson.Result{Type: gjson.String, Str: columns[0]}
	if seconds, err := strconv.ParseFloat(columns[0], 64); err == nil {
		stamp = gjson.Result{Type: gjson.Number, Num: seconds}
	}
	record := klog.Record{Severity: klog.SeverityByName(columns[1]), Pairs: dst}
	record.SetTime(stamp)
	columns = columns[2:]

	if last := columns[len(columns)-1]; len(columns) > 1 && strings.HasPrefix(last, "{") && klog.ValidJSON(last) {
		columns = columns[:len(columns)-1]
		gjson.Parse(last).ForEach(func(key, value gjson.Result) bool {
			record.Pairs = append(record.Pairs, klog.JSONPair(key, value))
			return len(record.Pairs)-len(dst) < klog.MaxPairs
		})
	}
	record.Message = columns[len(columns)-1]
	for _, column := range columns[:len(columns)-1] {
		if file, number, isCaller := klog.SplitCaller(column); isCaller {
			record.File, record.Line = file, number
		} else {
			record.Pairs = append(record.Pairs, klog.Pair{Key: "logger", Value: column})
		}
	}
	return record, !record.Time.IsZero()
}

// Starts reports whether line opens with a number or a date, and then a level, each before a tab.
func Starts(line string) bool {
	const longestStart = len("2006-01-02T15:04:05.999999999+00:00\tWARNING\t")
	if line == "" || line[0] != '1' && line[0] != '2' {
		return false
	}
	_, rest, _ := strings.Cut(line[:min(len(line), longestStart)], "\t")
	level, _, ok := strings.Cut(rest, "\t")
	return ok && klog.SeverityByName(level) != 0 && !strings.Contains(line[:min(len(line), longestStart)], "\n")
}
