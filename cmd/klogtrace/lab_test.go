package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/report"
	"github.com/klogtrace/klogtrace/internal/format/audit"
	"github.com/klogtrace/klogtrace/internal/incident/explain"
	"github.com/klogtrace/klogtrace/internal/logtest"
)

const upkeep = "v1.33-upkeep"

var (
	faultRecordings = []string{"v1.29-default", "v1.33-default", "v1.34-verbose"}
	witnesses       = map[string]string{"every log": "*", "audit": "audit", "apiserver": "kube-apiserver"}
)

// logs holds the text of a cluster's files, by NODE/NAME.
type logs map[string]string

func recorded(t *testing.T, recording, witness string) logs {
	t.Helper()
	files := logs{}
	for _, name := range logtest.Glob(t, "lab/"+recording+"/logs/*/"+witness+".log.gz") {
		files[path.Base(path.Dir(name))+"/"+strings.TrimSuffix(path.Base(name), ".gz")] = logtest.Read(t, name)
	}
	return files
}

func (l logs) save(t *testing.T) (paths []string) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range slices.Sorted(maps.Keys(l)) {
		file := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o750))
		require.NoError(t, os.WriteFile(file, []byte(l[name]), 0o600))
		paths = append(paths, file)
	}
	return paths
}

func (l logs) report(t *testing.T) gjson.Result {
	t.Helper()
	return reportJSON(t, append(l.save(t), "--year", "2026")...)
}

// each returns the logs with every file's text changed.
func (l logs) each(change func(name, text string) string) logs {
	changed := logs{}
	for name, text := range l {
		changed[name] = change(name, text)
	}
	return changed
}

func incidentsIn(t *testing.T, got gjson.Result) (incidents []report.Incident) {
	t.Helper()
	fractions := regexp.MustCompile(`"deadline_seconds": [\d.]+,`) // Seconds can only be written
	require.NoError(t, json.Unmarshal([]byte(fractions.ReplaceAllString(got.Get("incidents").Raw, "")), &incidents))
	return incidents
}

// verdicts has a line for each incident above minor.
func verdicts(t *testing.T, got gjson.Result) (lines []string) {
	t.Helper()
	for _, i := range incidentsIn(t, got) {
		if i.Severity != explain.Minor {
			lines = append(lines, fmt.Sprint(i.Severity, " ", i.Cause, "/", i.Reason, " ", i.Culprits, " ", lostIn(i)))
		}
	}
	return lines
}

var timeOfDay = regexp.MustCompile(`[ T][0-2]\d:[0-5]\d:[0-5]\d`)

// shifted moves each time of day in text. No recording is near midnight.
func shifted(text string, by time.Duration) string {
	return timeOfDay.ReplaceAllStringFunc(text, func(found string) string {
		at, _ := time.Parse(time.TimeOnly, found[1:])
		return found[:1] + at.Add(by).Format(time.TimeOnly)
	})
}

// during keeps the lines for whose time of day keeps is true. An audit event is written at its last.
func during(text string, keeps func(clock string) bool) string {
	var kept strings.Builder
	keep := false
	for line := range strings.Lines(text) {
		stamped := line[max(strings.Index(line, `"stageTimestamp"`), 0):]
		if found := timeOfDay.FindString(stamped); found != "" && !strings.HasPrefix(line, "Trace[") {
			keep = keeps(found[1:])
		}
		if keep {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

var scores = map[string]marks{
	"every log": {Faults: 42, Found: 42, Cause: 42, Reasons: 21, Reason: 21, Culprits: 34, Culprit: 34, Losses: 68, Lost: 68},
	"audit":     {Faults: 42, Found: 42, Cause: 42, Reasons: 21, Reason: 18, Culprits: 34, Culprit: 30, Losses: 68, Lost: 67},
	"apiserver": {Faults: 42, Found: 32, Cause: 26, Reasons: 21, Reason: 11, Culprits: 34, Culprit: 12, Losses: 68, Lost: 38},
}

func TestScoreOnTheRecordings(t *testing.T) {
	for input, witness := range witnesses {
		var got marks
		for _, recording := range faultRecordings {
			got.add(faultsOf(t, recording), incidentsIn(t, recorded(t, recording, witness).report(t)))
		}
		assert.Equal(t, scores[input], got, input)
	}
}

func TestNotableEventsGiveTheSameVerdicts(t *testing.T) {
	for _, recording := range append(faultRecordings, upkeep) {
		all := recorded(t, recording, "audit")
		notable := all.each(func(_, text string) string {
			return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool {
				event, ok := audit.Parse(strings.TrimSpace(line))
				return ok && !event.IsNotable()
			}), "")
		})
		assert.Equal(t, verdicts(t, all.report(t)), verdicts(t, notable.report(t)), recording)
	}
}

func TestUpkeepIsNoFault(t *testing.T) {
	for input, witness := range witnesses {
		assert.Empty(t, verdicts(t, recorded(t, upkeep, witness).report(t)), input)
	}
	for _, witness := range []string{"*", "audit"} {
		assert.Empty(t, recorded(t, upkeep, witness).report(t).Get("blind_spots").Array(), witness)
	}
}

func TestRenamingReorderingRepeatingAndShiftingChangeNoVerdict(t *testing.T) {
	renamer := strings.NewReplacer("cp-1", "zulu", "cp-2", "alfa", "cp-3", "mike", "worker-", "box", "widget", "wagon", "example.com", "corp.test", "127.", "10.")
	unordered := func(lines []string) (words [][]string) {
		for _, line := range lines {
			words = append(words, slices.Sorted(strings.FieldsFuncSeq(renamer.Replace(line), func(r rune) bool { return strings.ContainsRune(" []{}", r) })))
		}
		return words
	}
	for seed, recording := range append(faultRecordings, upkeep) {
		random := rand.New(rand.NewPCG(uint64(seed), 12))
		original := recorded(t, recording, "*")
		want := unordered(verdicts(t, original.report(t)))

		// Each machine's clock is up to 2 s from the others'.
		changed, offsets, common := logs{}, map[string]time.Duration{}, -time.Duration(random.IntN(5*3600))*time.Second
		for _, name := range slices.Sorted(maps.Keys(original)) {
			node := path.Dir(name)
			if _, ok := offsets[node]; !ok {
				offsets[node] = common + time.Duration(random.IntN(3))*time.Second
			}
			changed[renamer.Replace(name)] = shifted(renamer.Replace(original[name]), offsets[node])
		}
		paths := changed.save(t)
		paths = append(paths, paths[:len(paths)/2]...)
		random.Shuffle(len(paths), func(i, j int) { paths[i], paths[j] = paths[j], paths[i] })
		assert.Equal(t, want, unordered(verdicts(t, reportJSON(t, append(paths, "--year", "2026")...))), "%s, with clocks at %v", recording, offsets)
	}
}

func TestPartOfAHealthyLogIsNoFault(t *testing.T) {
	whole := recorded(t, upkeep, "*")
	first := reportJSON(t, append(whole.save(t), "--year", "2026")...).Get("summary.start").Time()
	random := rand.New(rand.NewPCG(1, 12))
	for round := range 30 {
		start := first.Add(time.Duration(random.IntN(300)) * time.Second)
		from, to := start.Format(time.TimeOnly), start.Add(time.Duration(10+random.IntN(120))*time.Second).Format(time.TimeOnly)
		// In turn: only that time, or all but that time; in every file, or in one.
		inside, only := round%2 == 0, []string{"", "cp-1/audit.log", "cp-2/audit.log"}[round%3]
		part := whole.each(func(name, text string) string {
			if only != "" && name != only {
				return text
			}
			return during(text, func(clock string) bool { return (from <= clock && clock < to) == inside })
		})
		assert.Empty(t, verdicts(t, part.report(t)), "%s to %s, inside: %v, in %q", from, to, inside, only)
	}
}

func TestPolicyThatLeavesLeasesOutIsABlindSpot(t *testing.T) {
	got := recorded(t, upkeep, "audit").each(func(_, text string) string { return logtest.Without(text, "/leases") }).report(t)
	assert.Empty(t, verdicts(t, got))
	assert.Contains(t, got.Get("blind_spots").Raw, "no lease requests")
}

func TestPolicyThatLeavesOutReadsOrRenewalsIsABlindSpot(t *testing.T) {
	without := func(texts ...string) string {
		return recorded(t, upkeep, "audit").each(func(_, log string) string {
			for _, text := range texts {
				log = logtest.Without(log, text)
			}
			return log
		}).report(t).Get("blind_spots").Raw
	}
	const reads, renewals = "has no reads", "has no renewal"
	whole, writes, unrenewed := without(), without(`"verb":"get"`, `"verb":"list"`), without(`"verb":"update"`)
	assert.NotContains(t, whole+unrenewed, reads)
	assert.NotContains(t, whole+writes, renewals)
	assert.Contains(t, writes, reads)
	assert.Contains(t, unrenewed, renewals)
}

func TestEveryCitedLineIsWhereItIsSaidToBe(t *testing.T) {
	for _, recording := range faultRecordings {
		files := recorded(t, recording, "*")
		lines := map[string][]string{}
		for name, text := range files {
			lines[name] = strings.Split(text, "\n")
		}
		for _, i := range incidentsIn(t, files.report(t)) {
			require.NotEmpty(t, i.Advice)
			for _, claim := range i.Evidence {
				require.NotEmpty(t, claim.Lines, claim.Says)
				assert.LessOrEqual(t, len(claim.Lines), 5)
				for _, line := range claim.Lines {
					name := path.Base(path.Dir(line.File)) + "/" + path.Base(line.File)
					require.Contains(t, lines[name][line.Number-1], line.Text)
				}
			}
		}
	}
}
