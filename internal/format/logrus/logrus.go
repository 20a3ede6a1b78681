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

var severityByStart = map[string]klog.Severity{
	"TRAC": klog.Debug, "DEBU": klog.Debug, "INFO": klog.Info, "WARN": klog.Warning, "ERRO": klog.Error, "FATA": klog.Fatal, "PANI": klog.Fatal,
}

// ParseTerminal reads "WARN[TIME] MESSAGE  key=value", as standalone kine writes it once its colours are gone.
func ParseTerminal(dst []klog.Pair, line string) (klog.Record, bool) {
	const levelLen = len("WARN")
	if len(line) <= levelLen || line[levelLen] != '[' {
		return klog.Record{}, false
	}
	stamp, rest, _ := strings.Cut(line[levelLen+1:], "] ")
	record := klog.Record{Severity: severityByStart[line[:levelLen]], Message: strings.TrimSpace(rest), Pairs: dst}
	record.Time, _ = klog.ParseTimestamp(stamp)
	if at := strings.LastIndex(rest, "  "); at >= 0 && strings.Contains(rest[at:], "=") {
		record.Message = strings.TrimSpace(rest[:at])
		klog.EachField(strings.TrimSpace(rest[at:]), func(key, value string) {
			if len(record.Pairs)-len(dst) < klog.MaxPairs {
				record.Pairs = append(record.Pairs, klog.Pair{Key: key, Value: value})
			}
		})
	}
	return record, record.Severity != 0 && !record.Time.IsZero()
}
