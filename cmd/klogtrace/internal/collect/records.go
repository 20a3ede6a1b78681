package collect

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/decode/wallclock"
	"github.com/klogtrace/klogtrace/internal/spool"
)

// logKind says whether a log's lines come with a time of their own before them, which is kept for its year and zone.
type logKind bool

const plain, stamped logKind = false, true

// errTooLong says that a log went on past the bytes that are read of it.
var errTooLong = errors.New("it is too long, and its end is missing")

// addLog keeps a log's records with no secrets, also of one that breaks off. It returns the time of the first that it read.
func (a *Archive) addLog(name string, kind logKind, log io.Reader, most int64) (first time.Time, err error) {
	w := &recordWriter{archive: a, kind: kind}
	defer w.text.Close()
	w.decoder = decode.New(decode.Options{AsLines: true, Emit: w.put, Hint: func() wallclock.Hint { return wallclock.Hint{NotAfter: time.Now()} }})
	read, err := io.Copy(w, io.LimitReader(log, most+1))
	w.decoder.Flush()
	if w.text.Len() > 0 {
		w.text.Add([]byte("\n"))
		a.add(name, &w.text)
		a.Logs.Add(1)
	}
	if read > most {
		return w.first, errTooLong
	}
	return w.first, err
}

// recordWriter passes a log through the decoder, which is what finds the secrets in it.
type recordWriter struct {
	archive *Archive
	kind    logKind
	decoder *decode.Decoder
	text    spool.Spool
	first   time.Time
	// keeps is of the record whose parts are coming.
	keeps bool
}

func (w *recordWriter) Write(p []byte) (int, error) {
	w.decoder.Write(p)
	w.archive.Bytes.Add(int64(len(p)))
	return len(p), w.text.Err()
}

// put ends the line before it, and leaves its own open for a long record's next part.
func (w *recordWriter) put(e *decode.Entry) {
	w.first = cmp.Or(w.first, e.Time)
	if e.Part <= 1 {
		isSure := (w.kind == stamped || e.Event != nil) && !e.Time.IsZero() // a plain line's zone is only a guess
		w.keeps = !isSure || !e.Time.Before(w.archive.since)
	}
	if !w.keeps {
		return
	}
	lead := "\n" + w.prefixOf(e)
	switch {
	case w.text.Len() == 0:
		w.text.Add([]byte(lead[1:]))
	case e.Part <= 1:
		w.text.Add([]byte(lead))
	}
	w.text.Add([]byte(strings.ReplaceAll(e.Body, "\n", lead)))
}

// prefixOf is that of "kubectl logs --timestamps", or of a journal.
func (w *recordWriter) prefixOf(e *decode.Entry) string {
	if w.kind == plain || e.Time.IsZero() {
		return ""
	}
	stamp := e.Time.UTC().Format("2006-01-02T15:04:05.000000Z07:00 ")
	if e.Source == "" {
		return stamp
	}
	return stamp + e.Source + "[0]: "
}

// lineCounter counts the lines that pass through it.
type lineCounter struct {
	io.Reader
	count int
}

func (l *lineCounter) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.count += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// addTail takes a file that may be compressed, or its end. The line that this cuts is left out, since it can be the middle of a secret.
func (a *Archive) addTail(name string, kind logKind, file io.Reader, isWhole bool, most int64) (time.Time, error) {
	if isWhole {
		text, err := logfile.Text(file)
		if err != nil {
			return time.Time{}, err
		}
		return a.addLog(name, kind, text, most)
	}
	lines := bufio.NewReader(file)
	for {
		if _, err := lines.ReadSlice('\n'); !errors.Is(err, bufio.ErrBufferFull) {
			return a.addLog(name, kind, lines, most)
		}
	}
}
