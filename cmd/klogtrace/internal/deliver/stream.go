package deliver

import (
	"context"
	"io"
)

// stream writes the lines of a Folder's two files to one writer.
type stream struct {
	jsonLines
	out io.Writer
}

// NewStream writes to standard output, which it leaves open.
func NewStream(stdout io.Writer) Destination {
	return stream{out: stdout}
}

func (s stream) Send(_ context.Context, p Payload) error {
	if err := writeLine(s.out, p.Traces); err != nil {
		return err
	}
	return writeLine(s.out, p.Logs)
}

func (stream) Close() error { return nil }

func (stream) String() string { return "standard output" }
