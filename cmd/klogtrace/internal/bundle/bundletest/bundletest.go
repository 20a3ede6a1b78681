// Package bundletest builds archives for tests, from the text of each file by its path.
package bundletest

import (
	"archive/tar"
	"archive/zip"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/require"
)

// Tar returns a tar of the files, in the order of their names.
func Tar(tb testing.TB, files map[string]string) string {
	tb.Helper()
	var out strings.Builder
	archive := tar.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		require.NoError(tb, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o600, Size: int64(len(files[name]))}))
		_, err := io.WriteString(archive, files[name])
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return out.String()
}

// Zip returns a zip of the files, in the order of their names.
func Zip(tb testing.TB, files map[string]string) string {
	tb.Helper()
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		w, err := archive.Create(name)
		require.NoError(tb, err)
		_, err = io.WriteString(w, files[name])
		require.NoError(tb, err)
	}
	require.NoError(tb, archive.Close())
	return out.String()
}

// Zstd compresses text.
func Zstd(tb testing.TB, text string) string {
	tb.Helper()
	encoder, err := zstd.NewWriter(nil)
	require.NoError(tb, err)
	return string(encoder.EncodeAll([]byte(text), nil))
}
