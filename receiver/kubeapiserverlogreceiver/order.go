package kubeapiserverlogreceiver

import (
	"context"
	"sync"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

const (
	// headStart is how long a file with a backlog waits for the others of its poll to show themselves.
	headStart = 20 * time.Millisecond
	// longestFetch is how long a file is waited for between two reads. One that was moved away may have ended unseen.
	longestFetch = time.Second
)

// fileOrder makes the files of one log come oldest first, where fileconsumer reads them side by side.
type fileOrder struct {
	mu sync.Mutex
	// unfinished holds, by path, the files that have more to give in this poll.
	unfinished map[string]*unfinishedFile
}

type unfinishedFile struct {
	// fetching is when its last read returned, or zero during a read.
	fetching time.Time
	finished chan struct{}
}

// mayHaveMore takes one read of a file. Only its last read in a poll is short, but that one can be full too.
func mayHaveMore(path string, tokens [][]byte, offset int64) bool {
	if len(tokens) < tokensPerRead {
		return false
	}
	for _, token := range tokens {
		offset += int64(len(token))
	}
	return !logfile.EndsAt(path, offset)
}

// enter begins a read. It returns once no older file of the same log has more to give, or ctx has ended.
func (o *fileOrder) enter(ctx context.Context, path string, hasMore bool) {
	isFirst := o.note(path, time.Time{})
	if isFirst && hasMore {
		time.Sleep(headStart)
	}
	for older := o.olderThan(path); older != nil && ctx.Err() == nil; older = o.olderThan(path) {
		select {
		case <-older.finished:
		case <-time.After(longestFetch):
		case <-ctx.Done():
		}
	}
}

// leave ends a read.
func (o *fileOrder) leave(path string, hasMore bool) {
	if hasMore {
		o.note(path, time.Now())
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if f := o.unfinished[path]; f != nil { // a removed file shares its path with the next
		close(f.finished)
		delete(o.unfinished, path)
	}
}

// endPoll takes every file to be finished.
func (o *fileOrder) endPoll() {
	o.mu.Lock()
	defer o.mu.Unlock()
	clear(o.unfinished)
}

func (o *fileOrder) note(path string, fetching time.Time) (isFirst bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if f := o.unfinished[path]; f != nil {
		f.fetching = fetching
		return false
	}
	if o.unfinished == nil {
		o.unfinished = map[string]*unfinishedFile{}
	}
	o.unfinished[path] = &unfinishedFile{fetching, make(chan struct{})}
	return true
}

// olderThan returns an older file of the same log that has more to give, or nil.
func (o *fileOrder) olderThan(path string) *unfinishedFile {
	o.mu.Lock()
	defer o.mu.Unlock()
	for other, f := range o.unfinished {
		isAway := !f.fetching.IsZero() && time.Since(f.fetching) >= longestFetch
		if other != path && !isAway && logfile.SameLog(other, path) && logfile.CompareAge(other, path) < 0 {
			return f
		}
	}
	return nil
}
