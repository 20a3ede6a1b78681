package kubeapiserverlogreceiver

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/matcher"
	"go.uber.org/zap"
)

// checkEvery is the number of polls between checks.
const checkEvery = 25

// fileCheck warns of what fileconsumer passes over in silence: a pattern that matches nothing,
// a file that cannot be read, and a file that starts as another does.
type fileCheck struct {
	logger   *zap.Logger
	patterns map[string]*matcher.Matcher
	polls    int
	// files is how many the last check found.
	files atomic.Int64
	// standing holds the problems that the last check found, so that each is logged once.
	standing map[problem]bool
}

type problem struct {
	message, path, cause string
}

func newFileCheck(logger *zap.Logger, config *Config) (*fileCheck, error) {
	check := &fileCheck{logger: logger, patterns: map[string]*matcher.Matcher{}}
	for _, pattern := range config.Include {
		m, err := matcher.New(matcher.Criteria{Include: []string{pattern}, Exclude: config.Exclude})
		if err != nil {
			return nil, err
		}
		check.patterns[pattern] = m
	}
	return check, nil
}

func (c *fileCheck) tick() {
	c.polls++
	if c.polls%checkEvery == 0 {
		c.run()
	}
}

func (c *fileCheck) run() {
	found := map[problem]bool{}
	pathByStart := map[string]string{}
	for _, pattern := range slices.Sorted(maps.Keys(c.patterns)) {
		paths, _ := c.patterns[pattern].MatchFiles() // its error only says that there are none
		if len(paths) == 0 {
			found[problem{"No file matches; waiting for one", pattern, whyNoMatch(pattern)}] = true
		}
		for _, path := range paths {
			start, err := readStart(path)
			twin, seen := pathByStart[start]
			switch {
			case err != nil:
				found[problem{"Cannot read a log file", path, err.Error()}] = true
			case seen && twin != path && start != "":
				found[problem{
					"Two files begin with the same bytes, so one is skipped as a duplicate; if they differ, give each its own receiver",
					path, "same start as " + twin,
				}] = true
			default:
				pathByStart[start] = path
			}
		}
	}
	for p := range found {
		if !c.standing[p] {
			c.logger.Warn(p.message, zap.String("path", p.path), zap.String("cause", p.cause))
		}
	}
	c.standing = found
	c.files.Store(int64(len(pathByStart)))
}

func whyNoMatch(pattern string) string {
	dir := filepath.Dir(pattern)
	for strings.ContainsAny(dir, "*?[{") {
		dir = filepath.Dir(dir)
	}
	if _, err := os.ReadDir(dir); err != nil {
		return err.Error()
	}
	if info, err := os.Stat(pattern); err == nil && info.IsDir() {
		return "it is a directory"
	}
	return "no such file, or it is excluded"
}

func readStart(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, fingerprintSize))
	return string(start), err
}
