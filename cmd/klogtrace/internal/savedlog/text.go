package savedlog

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/bundle"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

// headSize is how much text shows whether a log is a cloud's export.
const headSize = 64 << 10

// Text with more than manyLines lines is refused if they average under shortLine bytes.
// A line costs far more than a byte does, and a small gzip can hold a billion.
const manyLines, shortLine = 1_000_000, 4

var errEmptyLines = fmt.Errorf("not a log: it has over %d lines, and nearly all are empty", manyLines)

// textOf returns a log's bytes as UTF-8, with room to peek at headSize of them.
func textOf(raw io.Reader) (*bufio.Reader, error) {
	text, err := unbufferedTextOf(raw)
	if err != nil {
		return nil, err
	}
	return bufio.NewReaderSize(text, headSize), nil
}

func unbufferedTextOf(raw io.Reader) (io.Reader, error) {
	plain, err := bundle.Decompress(raw)
	if err != nil {
		return nil, err
	}
	text, err := logfile.Text(plain)
	if err != nil {
		return nil, err
	}
	return &lineGuard{text: text}, nil
}

type lineGuard struct {
	text        io.Reader
	lines, size int64
}

func (g *lineGuard) Read(p []byte) (int, error) {
	if g.lines > manyLines && g.size < shortLine*g.lines {
		return 0, errEmptyLines
	}
	n, err := g.text.Read(p)
	g.lines += int64(bytes.Count(p[:n], []byte("\n")))
	g.size += int64(n)
	return n, err
}
