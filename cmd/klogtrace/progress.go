package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/savedlog"
	"github.com/klogtrace/klogtrace/internal/decode"
)

const (
	progressEvery = 500 * time.Millisecond
	eraseLine     = "\r\x1b[K"
)

// progress keeps one line up to date on a terminal. Input that is read within progressEvery shows none.
type progress struct {
	console console
	done    chan struct{}
	ticking sync.WaitGroup

	mu    sync.Mutex
	shown bool
}

func startProgress(c console, logs []*savedlog.Log) *progress {
	for _, log := range logs {
		log.Progress.Store(0)
	}
	return showProgress(c, func() string { return progressLine(logs) })
}

func showProgress(c console, line func() string) *progress {
	p := &progress{console: c, done: make(chan struct{})}
	if file, ok := c.err.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.ticking.Go(func() {
			for {
				select {
				case <-p.done:
					return
				case <-time.After(progressEvery):
					p.show(line())
				}
			}
		})
	}
	return p
}

func progressLine(logs []*savedlog.Log) string {
	var read, size int64
	for _, log := range logs {
		read, size = read+log.Progress.Load(), size+log.Size
	}
	if size == 0 || read > size {
		return fmt.Sprintf("read %d MB", read/1e6)
	}
	return fmt.Sprintf("read %d of %d MB (%d%%)", read/1e6, size/1e6, read*100/size)
}

func (p *progress) show(line string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown || line != "" {
		fmt.Fprint(p.console.err, eraseLine, line)
	}
	p.shown = line != ""
}

func (p *progress) warn(log *savedlog.Log, w decode.Warning) {
	p.show("")
	p.console.notice("warning: %s: %s", log, w)
}

func (p *progress) stop() {
	close(p.done)
	p.ticking.Wait()
	p.show("")
}
