package kubeapiserverlogreceiver

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/attrs"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/matcher"
	"go.opentelemetry.io/collector/receiver"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

const (
	// fingerprintSize is how much of its start identifies a file. The default, 1,000, can be all boilerplate.
	fingerprintSize = 4096
	// readAhead bounds what fileconsumer reads of all files before handing it over, tokensPerRead tokens at a time.
	// Larger reads cost less CPU, mostly in the garbage collector, and each MiB costs two of memory.
	readAhead, tokensPerRead, smallestToken = 8 << 20, 100, 2 << 10
	// followersReadAhead is less, since its leader's already keeps the garbage collector from running often.
	followersReadAhead = readAhead / 4
	// shutdownGrace bounds each wait at shutdown: for a poll to finish, and for held records to go out.
	shutdownGrace = time.Second
)

// fileReceiver lets fileconsumer find and follow files, and does all else itself.
// fileconsumer hands over raw bytes (read) and saves its offsets after each poll (endPoll).
// Only then is a checkpoint written, so one never counts bytes that are neither delivered nor in it.
// design.md lists what this needs of fileconsumer.
type fileReceiver struct {
	set receiver.Settings
	// written is the user's. config is the same, but for a follower.
	written, config *Config
	sender          *sender
	survey          surveyFunc
	// opened is what openState found, for this receiver and its followers.
	opened    openedState
	openState sync.Once

	manager *fileconsumer.Manager
	store   *checkpointStore
	check   *fileCheck
	// polled is signalled, if anyone waits, at the end of each poll.
	polled chan struct{}

	midPoll   atomic.Bool
	migration migration

	// turn lets one file at a time use files. Unlike a mutex, it can be waited for until a context ends.
	turn                chan struct{}
	files               *fileSet
	hasPolled, caughtUp bool
}

func newFileReceiver(set receiver.Settings, config *Config) (*fileReceiver, error) {
	sender, err := newSender(set)
	return &fileReceiver{set: set, written: config, sender: sender, survey: logfile.Survey, polled: make(chan struct{}), turn: make(chan struct{}, 1)}, err
}

// fileconsumer returns the settings that make it hand over each file's bytes as they are.
func (c *Config) fileconsumer() *fileconsumer.Config {
	files := fileconsumer.NewConfig()
	files.Criteria = matcher.Criteria{Include: c.Include, Exclude: c.Exclude}
	files.StartAt = c.StartAt
	files.Resolver = attrs.Resolver{IncludeFilePath: true}
	files.PollInterval = settings.Tick
	files.FingerprintSize = fingerprintSize
	files.InitialBufferSize = readAhead / tokensPerRead
	files.Encoding = "nop"
	files.Compression = "auto"
	files.OnTruncate = fileconsumer.OnTruncateReadWholeFile
	files.FlushPeriod = 0
	return files
}

// split leaves the real cutting to the decoder, which can keep state for each file where a split function cannot.
func (r *fileReceiver) split(data []byte, _ bool) (advance int, token []byte, err error) {
	ahead := readAhead
	if r.written.Follows != nil {
		ahead = followersReadAhead
	}
	n := min(len(data), max(ahead/tokensPerRead/max(int(r.check.files.Load()), 1), smallestToken))
	if n == 0 {
		return 0, nil, nil
	}
	return n, data[:n], nil
}

// read returns once the bytes are delivered or held, or ctx has ended.
func (r *fileReceiver) read(ctx context.Context, tokens [][]byte, attributes map[string]any, _ int64, offsets []int64) error {
	r.midPoll.Store(true)
	path := pathIn(attributes)
	hasMore := mayHaveMore(path, tokens, offsets[0])
	r.files.order.enter(ctx, path, hasMore)
	defer r.files.order.leave(path, hasMore)
	select {
	case r.turn <- struct{}{}:
		r.files.read(ctx, tokens, attributes, offsets[0], hasMore)
		<-r.turn
	case <-ctx.Done():
	}
	return nil
}

// endPoll lets time pass for what is held. It returns a checkpoint if one may be written, and says if it is new.
// No read is under way while it runs.
func (r *fileReceiver) endPoll(ctx context.Context) (saved func() checkpoint, changed bool) {
	isFirst := !r.hasPolled
	r.hasPolled = true
	// The first poll has no file open yet, and so misses one that is rotated just as it begins. The next finds that one.
	if ctx.Err() != nil || isFirst && r.files.deferred > 0 {
		return nil, false
	}
	changed = r.files.endPoll(ctx)
	if ctx.Err() != nil {
		return nil, false
	}
	changed = r.midPoll.Swap(false) || changed
	r.check.tick()
	if r.written.Follows != nil && !r.files.holding() {
		r.sender.sendHeartbeat(ctx)
	}
	if !r.caughtUp && !r.files.holding() {
		r.caughtUp = true
		total := r.files.total
		r.files.logger.Info("Caught up with the log files",
			zap.Int64("records", total.Records), zap.Int64("blocks", total.Blocks),
			zap.Int64("audit_events", total.Events),
			zap.Int64("incomplete_blocks", total.Incomplete), zap.Int64("unparsed_lines", total.Unparsed))
	}
	select {
	case r.polled <- struct{}{}:
	default:
	}
	return r.files.checkpoint, changed
}

func (r *fileReceiver) Shutdown(ctx context.Context) (err error) {
	created.remove(r)
	r.migration.stop()
	if r.manager != nil {
		r.awaitPoll(ctx)
		r.store.stop()
		err = r.manager.Stop()
	}
	graceCtx, cancel := context.WithTimeout(ctx, shutdownGrace)
	defer cancel()
	if r.manager != nil && r.config.Storage == nil {
		r.files.flush(graceCtx) // there is no checkpoint to keep what is held
	}
	err = errors.Join(err, r.sender.close(graceCtx))
	switch {
	case r.store != nil:
		return errors.Join(err, r.store.Close(ctx))
	case r.opened.client != nil:
		return errors.Join(err, r.opened.client.Close(ctx))
	default:
		return err
	}
}

// awaitPoll gives a poll that is under way a moment to end, since one that is cut short is read again.
func (r *fileReceiver) awaitPoll(ctx context.Context) {
	if !r.midPoll.Load() {
		return
	}
	select {
	case <-r.polled:
	case <-time.After(shutdownGrace):
	case <-ctx.Done():
	}
}
