// Package logrus parses the text lines of sirupsen/logrus, which k3s, RKE2 and kine write.
package logrus

import (
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/klog"
)

// Parse reads `time="…" level=info msg="…"`. Its further fields are appended to dst.
func Parse(dst []klog.Pair, line string) (klog.Record, bool) {
	if !strings.HasPrefix(line, "time=") {
		return klog.Record{}, false
	}
	record := klog.Record{Pairs: dst}
	whole := klog.EachField(line, func(key, value string) {
		switch {
		case key == "time":
			record.Time, _ = klog.ParseTimestamp(value)
			record.LocalTime = record.Time.Location() != klog.NoZone
		case key == "level":
			record.Severity = klog.SeverityByName(value)
		case key == "msg":
			record.Message = value
		case len(record.Pairs)-len(dst) < klog.MaxPairs:
			record.Pairs = append(record.Pairs, klog.Pair{Key: key, Value: value})
		}
	})
	return record, whole && record.Severity != 0 && !record.Time.IsZero()
}
