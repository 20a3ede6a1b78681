package savedlog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle"
	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/internal/plaintext"
	"github.com/klogtrace/klogtrace/internal/spool"
)

// maxNamed bounds the logs, and the errors, that are named one by one. The rest are counted.
const maxNamed = 40

// Set is all the logs on a command line. It must be closed, even if Open fails.
type Set struct {
	// Series holds the Logs again, each with its rotated files.
	Logs   []*Log
	Series []Series
	// Notes say what was read and skipped. Missing names the logs that a dump should have held.
	Notes, Missing []string
	// Objects are those of the lists that lay beside the logs.
	Objects status.Objects
	// Damage is what could not be read of a folder, an archive or a dump.
	Damage []error
	// Progress counts the bytes that were searched for logs.
	Progress atomic.Int64

	limits bundle.Limits
	// packed has the logs that were found in archives and dumps.
	packed spool.Spool
}

// Close releases the temporary files.
func (s *Set) Close() error {
	err := s.packed.Close()
	for _, log := range s.Logs {
		err = errors.Join(err, log.Close())
	}
	return err
}

// Open finds the logs that the arguments lead to, and those in what Logs has already. "-" is stdin.
func (s *Set) Open(ctx context.Context, arguments []string, stdin io.Reader) error {
	for _, name := range distinct(arguments) {
		log := &Log{Name: name, argument: name}
		if !isFolder(name) {
			var err error
			if log, err = Open(ctx, name, stdin); err != nil {
				return err
			}
		}
		s.Logs = append(s.Logs, log)
	}
	if err := spoolTogether(s.Logs); err != nil {
		return err
	}
	named := slices.Clone(s.Logs)
	if err := s.expand(ctx); err != nil {
		return err
	}
	if len(s.Logs) == 0 {
		return JoinErrors(append(s.Damage, errors.New("nothing to read. "+strings.Join(slices.Concat(s.Notes, s.Missing, s.Objects.Gaps.Missing, s.Objects.Gaps.Lacking), " "))))
	}
	err := s.arrange(ctx)
	s.listFound(named)
	return err
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return name != "-" && err == nil && info.IsDir()
}

// distinct leaves out what is named twice, by whatever path.
func distinct(arguments []string) (kept []string) {
	var seen []os.FileInfo
	for _, name := range arguments {
		info, err := os.Stat(name)
		isFile := name != "-" && err == nil
		if slices.Contains(kept, name) || isFile && slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			continue
		}
		if isFile {
			seen = append(seen, info)
		}
		kept = append(kept, name)
	}
	return kept
}

// expand replaces each folder, archive and dump with the logs in it.
func (s *Set) expand(ctx context.Context) error {
	var logs []*Log
	for _, log := range s.Logs {
		inFolder := log.given == nil && isFolder(log.Name)
		if !inFolder && !log.holdsOthers(ctx) {
			logs = append(logs, log)
			continue
		}
		found, err := s.search(ctx, log, inFolder)
		if err := errors.Join(err, log.Close()); err != nil {
			return err
		}
		logs = append(logs, found...)
	}
	s.Logs = logs
	return context.Cause(ctx)
}

func (l *Log) holdsOthers(ctx context.Context) (holds bool) {
	_ = l.peek(ctx, func(raw io.Reader) error { // an error shows again when the log is decoded
		holds = bundle.Holds(raw)
		return nil
	})
	return holds
}

// arrange drops copies, and joins rotated files.
func (s *Set) arrange(ctx context.Context) (err error) {
	openings := map[*Log]opening{}
	if len(s.Logs) > 1 {
		for _, log := range s.Logs {
			log.set, openings[log] = s, log.opening(ctx)
		}
	}
	copies := findCopies(ctx, s.Logs, openings)
	for log := range copies {
		err = errors.Join(err, log.Close())
	}
	if len(copies) > 0 {
		s.Notes = append(s.Notes, fmt.Sprintf("Left out as a copy of another: %s.", plaintext.Count(len(copies), "log")))
	}
	s.Series = join(slices.DeleteFunc(s.Logs, func(log *Log) bool { return copies[log] }), openings)
	s.Logs = slices.Concat(s.Series...)
	return errors.Join(err, context.Cause(ctx))
}

// listFound notes the logs that the user did not name.
func (s *Set) listFound(named []*Log) {
	found := slices.DeleteFunc(slices.Clone(s.Logs), func(log *Log) bool { return slices.Contains(named, log) })
	for _, log := range found[:min(len(found), maxNamed)] {
		line := "  read " + log.String()
		if log.isPart && log.Container.Name != "" {
			line += strings.TrimRight(": "+log.Container.Name+" "+log.Container.Pod, " ")
		}
		s.Notes = append(s.Notes, line)
	}
	if len(found) > maxNamed {
		s.Notes = append(s.Notes, fmt.Sprintf("  and %d more", len(found)-maxNamed))
	}
}

// JoinErrors is errors.Join on one line.
func JoinErrors(errs []error) error {
	if len(errs) == 0 {
		return nil
	}
	joined := errs[0]
	for _, err := range errs[1:min(len(errs), maxNamed)] {
		joined = fmt.Errorf("%w; %w", joined, err)
	}
	if len(errs) > maxNamed {
		return fmt.Errorf("%w; and %d more", joined, len(errs)-maxNamed)
	}
	return joined
}
