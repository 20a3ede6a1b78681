package kubeapiserverlogreceiver

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/stanza/fileconsumer/attrs"
	"go.uber.org/zap"

	"github.com/klogtrace/klogtrace/internal/collector/settings"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
)

const (
	// maxFiles bounds the decoders kept. Past it, the longest quiet file is flushed and forgotten.
	maxFiles = 512
	// maxDeferred bounds the bytes of new files that wait for the files before them.
	maxDeferred = 24 << 20
)

// file is one log file's decoder.
type file struct {
	id, path string
	decoder  *decode.Decoder
	// origin is that of the path in described.
	origin    origin
	described string
	// deferred is a new file's first bytes. They wait until the file before it has been read to its end.
	deferred [][]byte
	// restored is the checkpoint's state. It waits for the first poll, when pipelines can take records.
	restored *decode.State
	// offset is where in the file the decoder began.
	offset int64
	// taken is where the text that was last read ends.
	taken int64
	// hasMore says that this poll may bring more of it.
	hasMore   bool
	lookahead lookahead
	// abandoned says that the writer had been silent for force_flush_period when the file was read.
	abandoned bool
}

func (f *file) isNew() bool {
	return f.decoder == nil && f.restored == nil
}

// fileSet decodes the files that fileconsumer reads. It is not safe for concurrent use.
type fileSet struct {
	logger   *zap.Logger
	config   *Config
	decoding settings.Decoding
	sender   *sender
	survey   surveyFunc
	// isFollower says that another receiver counts the same records.
	isFollower bool
	total      decode.Stats

	files    []*file // least recently read first
	deferred int
	// sinceFollowed counts the bytes that were read since followRotations.
	sinceFollowed int
	skipped       skippedFiles
	// order alone is safe for concurrent use.
	order fileOrder
}

func pathIn(attributes map[string]any) string {
	path, _ := attributes[attrs.LogFilePath].(string)
	return path
}

func (s *fileSet) read(ctx context.Context, tokens [][]byte, attributes map[string]any, offset int64, hasMore bool) {
	path := pathIn(attributes)
	c := loadCursor(attributes, path, tokens, offset, &s.skipped)
	defer c.store(attributes)
	if c.Binary {
		return
	}

	start := c.Taken
	fresh := make([][]byte, 0, len(tokens))
	for _, token := range tokens {
		unseen := c.take(token)
		if len(unseen) > 0 {
			fresh = append(fresh, unseen)
		}
	}
	if len(fresh) == 0 {
		return
	}
	f := s.file(ctx, c.ID, start)
	f.path, f.taken, f.hasMore = path, c.Taken, hasMore
	info, err := os.Stat(path)
	f.abandoned = err == nil && time.Since(info.ModTime()) > s.config.ForceFlushPeriod

	f.deferred = append(f.deferred, fresh...)
	s.deferred += int(c.Taken - start)
	s.sinceFollowed += int(c.Taken - start)
	if !f.isNew() || f.offset > 0 || !s.hasRelatives(f) {
		s.decode(ctx, f)
	}
	// In so long a poll every file has shown itself, so the new ones need not wait for its end.
	if max(s.sinceFollowed, s.deferred) > maxDeferred {
		s.followRotations(ctx)
	}
	if f.isNew() && s.deferred > maxDeferred {
		s.decode(ctx, f)
	}
}

// file returns the file with the given id, as the most recently read.
func (s *fileSet) file(ctx context.Context, id string, offset int64) *file {
	f := &file{id: id, offset: offset}
	if i := slices.IndexFunc(s.files, func(f *file) bool { return f.id == id }); i >= 0 {
		f = s.files[i]
		s.files = slices.Delete(s.files, i, i+1)
	} else if len(s.files) >= maxFiles {
		s.with(ctx, s.files[0], (*decode.Decoder).Flush)
		s.files = slices.Delete(s.files, 0, 1)
	}
	s.files = append(s.files, f)
	return f
}

func (s *fileSet) decode(ctx context.Context, f *file) {
	s.with(ctx, f, func(*decode.Decoder) {})
}

// with gives the file's decoder its deferred bytes, calls step, and delivers what came of both.
func (s *fileSet) with(ctx context.Context, f *file, step func(*decode.Decoder)) {
	options := decode.Options{
		Clock: s.decoding.Clock, KeepObjects: s.config.KeepObjects, AsLines: s.config.Output == linesOutput,
		Names: decode.NamesOf(f.path),
		Hint:  func() wallclock.Hint { return s.hint(ctx, f) },
		Emit: func(e *decode.Entry) {
			if s.sender.add(e) {
				s.send(ctx, f)
			}
		},
		Warn: func(w decode.Warning) {
			s.logger.Warn("Check the log file: "+w.String(), zap.String("path", f.path))
		},
	}
	if f.decoder == nil {
		f.decoder = decode.New(options)
	} else {
		f.decoder.SetOptions(options)
	}
	if f.restored != nil {
		f.decoder.Restore(*f.restored)
		f.restored = nil
	}
	for i, token := range f.deferred {
		if ctx.Err() == nil {
			f.decoder.Write(token)
		}
		s.deferred -= len(token)
		f.deferred[i] = nil
	}
	f.deferred = nil
	step(f.decoder)
	s.send(ctx, f)
	stats := f.decoder.Stats()
	s.total.Add(stats)
	if !s.isFollower {
		s.sender.count(ctx, stats)
	}
}

func (s *fileSet) send(ctx context.Context, f *file) {
	if len(s.sender.batch.Entries()) == 0 {
		return
	}
	if f.described != f.path {
		f.origin, f.described = s.config.originOf(f.path), f.path
	}
	s.sender.send(ctx, f.origin)
}

// endPoll decodes the new files, lets time pass for the others, and reports whether any state changed.
func (s *fileSet) endPoll(ctx context.Context) (changed bool) {
	for _, f := range s.files {
		f.hasMore = false
	}
	s.order.endPoll()
	s.followRotations(ctx)
	for _, f := range s.files {
		held := f.decoder.Held()
		if held == 0 {
			continue
		}
		patience := s.decoding.Patience
		if f.abandoned {
			patience = frame.SettleTicks
		}
		s.with(ctx, f, func(d *decode.Decoder) { d.Tick(patience) })
		changed = changed || f.decoder.Held() != held
	}
	return changed
}

func (s *fileSet) holding() bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return f.decoder.Held() > 0 })
}

func (s *fileSet) flush(ctx context.Context) {
	for _, f := range s.files {
		s.with(ctx, f, (*decode.Decoder).Flush)
	}
}

func (s *fileSet) checkpoint() checkpoint {
	saved := checkpoint{Version: checkpointVersion, Files: make([]savedFile, len(s.files)), Skipped: s.skipped}
	for i, f := range s.files {
		saved.Files[i] = savedFile{ID: f.id, Path: f.path, Decoder: f.decoder.State()}
	}
	return saved
}

func (s *fileSet) restore(saved checkpoint) {
	s.skipped = saved.Skipped
	for _, entry := range saved.Files {
		s.files = append(s.files, &file{id: entry.ID, path: entry.Path, restored: &entry.Decoder})
	}
}
