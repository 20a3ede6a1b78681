package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/incident/explain"
)

// outlines is verdicts without the culprits, whose names go with those of the files.
func outlines(t *testing.T, got gjson.Result) (lines []string) {
	t.Helper()
	for _, i := range incidentsIn(t, got) {
		if i.Severity != explain.Minor {
			lines = append(lines, fmt.Sprint(i.Severity, " ", i.Cause, "/", i.Reason, " ", lostIn(i)))
		}
	}
	return lines
}

func TestAClockThatIsOffIsCorrectedAndNamed(t *testing.T) {
	for _, recording := range faultRecordings {
		original := recorded(t, recording, "*")
		for _, by := range []time.Duration{90 * time.Second, 15 * time.Second} {
			got := original.each(func(name, text string) string {
				if path.Dir(name) != "cp-2" {
					return text
				}
				return shifted(text, by)
			}).report(t)
			assert.Equal(t, verdicts(t, original.report(t)), verdicts(t, got), "%s, %v", recording, by)
			assert.Contains(t, got.Get("blind_spots").Raw, fmt.Sprint("The clock of cp-2 is ", by.Abs()), recording)
		}
	}
}

func TestKlogInLocalTimeIsCorrectedAndNamed(t *testing.T) {
	header := regexp.MustCompile(`(?m)^[IWEF]\d{4} \d\d:\d\d:\d\d`)
	for _, recording := range faultRecordings {
		original := recorded(t, recording, "*")
		got := original.each(func(_, text string) string {
			return header.ReplaceAllStringFunc(text, func(found string) string { return shifted(found, -5*time.Hour) })
		}).report(t)
		assert.Equal(t, verdicts(t, original.report(t)), verdicts(t, got), recording)
		assert.Contains(t, got.Get("blind_spots").Raw, "5h0m0s behind UTC", recording)
	}
}

func TestAuditLogsGiveTheSameIncidentsHoweverTheyWereSaved(t *testing.T) {
	reorder := func(files logs, change func([]string)) logs {
		return files.each(func(_, text string) string {
			lines := slices.Collect(strings.Lines(text))
			change(lines)
			return strings.Join(lines, "")
		})
	}
	random, controlPlane := rand.New(rand.NewPCG(1, 44)), regexp.MustCompile(`"sourceIPs":\["[^"]*"\],"userAgent":"kube-(scheduler|controller-manager)`)
	for _, recording := range faultRecordings {
		original, joined := recorded(t, recording, "audit"), ""
		for _, name := range slices.Sorted(maps.Keys(original)) {
			joined += original[name]
		}
		for way, files := range map[string]logs{
			"joined":       {"audit.log": joined},
			"newest first": reorder(original, slices.Reverse),
			"in no order":  reorder(original, func(lines []string) { random.Shuffle(len(lines), reflect.Swapper(lines)) }),
			"on loopback": original.each(func(_, text string) string {
				return controlPlane.ReplaceAllString(text, `"sourceIPs":["127.0.0.1"],"userAgent":"kube-$1`)
			}),
		} {
			assert.Equal(t, outlines(t, original.report(t)), outlines(t, files.report(t)), "%s, %s", recording, way)
		}
	}
}
