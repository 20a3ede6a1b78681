package bundle

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"

	"github.com/klogtrace/klogtrace/internal/spool"
)

func isTar(head []byte) bool {
	const magicAt = 257
	magic := string(head[min(len(head), magicAt):min(len(head), magicAt+len("ustar  \x00"))])
	return strings.HasPrefix(magic, "ustar\x00") || magic == "ustar  \x00"
}

func isZip(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("PK\x05\x06"))
}

func startsZip(r io.ReaderAt) bool {
	var magic [4]byte
	_, err := r.ReadAt(magic[:], 0)
	return err == nil && isZip(magic[:])
}

// inner describes a file of the archive m. No name can lead out of the archive's own.
func (m Member) inner(name string, info fs.FileInfo) Member {
	inner := Member{
		Name:     m.Name + path.Clean("/"+strings.ReplaceAll(name, `\`, "/")),
		Modified: info.ModTime(), Size: info.Size(), depth: m.depth + 1,
	}
	// Tools that leave out the date write 1970 or 1980.
	if inner.Modified.Year() <= 1980 {
		inner.Modified = m.Modified
	}
	return inner
}

func (w *Walker) tar(ctx context.Context, m Member, r io.Reader) error {
	archive := tar.NewReader(r)
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			_, err = io.Copy(io.Discard, r) // a compressed stream has its checksum at the end
			return err
		}
		if err != nil {
			return err
		}
		inner := m.inner(header.Name, header.FileInfo())
		switch {
		case header.Typeflag == tar.TypeGNUSparse || header.PAXRecords["GNU.sparse.major"]+header.PAXRecords["GNU.sparse.size"] != "":
			err = w.member(ctx, inner, w.expanding(ctx, archive))
		case header.Typeflag == tar.TypeReg:
			err = w.member(ctx, inner, archive)
		default:
			err = w.enter(inner.depth, 1)
		}
		if err := w.settle(ctx, inner.Name, err); err != nil {
			return err
		}
	}
}

// zipStream copies the zip first, since its index is at its end.
func (w *Walker) zipStream(ctx context.Context, m Member, r io.Reader) error {
	var copied spool.Spool
	size, err := io.Copy(&copied, r)
	if err == nil {
		err = w.zip(ctx, m, &copied, size)
	}
	return errors.Join(err, copied.Close())
}

func (w *Walker) zip(ctx context.Context, m Member, r io.ReaderAt, size int64) error {
	archive, err := zip.NewReader(r, size)
	if err != nil {
		return fmt.Errorf("the zip's index, which is at its end, is missing or damaged: %w", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstdOptions...))
	if err := w.enter(m.depth+1, len(archive.File)); err != nil {
		return err
	}
	for _, file := range archive.File {
		if !file.Mode().IsRegular() {
			continue
		}
		inner := m.inner(file.Name, file.FileInfo())
		if err := w.settle(ctx, inner.Name, w.zipped(ctx, inner, file)); err != nil {
			return err
		}
	}
	return nil
}

func (w *Walker) zipped(ctx context.Context, m Member, file *zip.File) error {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return errors.New("it is encrypted")
	}
	r, err := file.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	return w.content(ctx, m, w.expanding(ctx, r))
}
