package savedlog

import (
	"context"
	"io"
	"sync"
)

// pipeLookahead is how far a pipe, which cannot be read twice, is searched for its year.
const pipeLookahead = 32 << 20

// newPipe opens and reads on another goroutine, since either can block for ever, and a signal interrupts neither.
func newPipe(ctx context.Context, open func() (io.Reader, error)) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(context.Cause(ctx)) })
	go func() {
		source, err := open()
		if err == nil {
			_, err = io.Copy(w, source)
		}
		w.CloseWithError(err)
	}()
	return r
}

// IsPipe reports whether the log can be decoded only once.
func (l *Log) IsPipe() bool {
	return l.pipe != nil
}

// Spool copies a pipe, so that it can be decoded twice. Close releases it.
func (l *Log) Spool() error {
	if l.pipe == nil {
		return nil
	}
	size, err := io.Copy(&l.spool, l.pipe)
	l.pipe, l.given, l.Size = nil, &l.spool, size
	return l.wrap(err)
}

// spoolTogether drains several pipes at once, since one writer may fill them in any order.
func spoolTogether(logs []*Log) error {
	var pipes []*Log
	for _, log := range logs {
		if log.pipe != nil {
			pipes = append(pipes, log)
		}
	}
	if len(pipes) < 2 {
		return nil
	}
	results := make(chan error, len(pipes))
	var copying sync.WaitGroup
	for _, log := range pipes {
		copying.Go(func() { results <- log.Spool() })
	}
	copying.Wait()
	for range pipes {
		if err := <-results; err != nil {
			return err
		}
	}
	return nil
}

// Close releases what Spool took.
func (l *Log) Close() error {
	return l.spool.Close()
}
