package main

import (
	"archive/tar"
	"bytes"
	"encoding/pem"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// entry is a file or a folder of a layer.
type entry struct {
	header  tar.Header
	content []byte
}

func folder(name string, owner int) entry {
	return entry{header: tar.Header{Typeflag: tar.TypeDir, Name: name + "/", Mode: 0o755, Uid: owner, Gid: owner}}
}

func file(name string, mode int64, content []byte) entry {
	return entry{tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: mode, Size: int64(len(content))}, content}
}

// baseLayer holds what all architectures share. It has no zone files, since the programs embed them.
func baseLayer(config string, modified time.Time) (v1.Layer, error) {
	configs, err := readTree(config, "etc/klogtrace", 0o644)
	if err != nil {
		return nil, err
	}
	entries := []entry{
		folder("tmp", user),
		folder("var", 0), folder("var/lib", 0), folder("var/lib/klogtrace", user),
		folder("etc", 0), folder("etc/ssl", 0), folder("etc/ssl/certs", 0),
		file("etc/ssl/certs/ca-certificates.crt", 0o644, certificates()),
	}
	return newLayer(append(entries, configs...), modified)
}

func programLayer(dir string, modified time.Time) (v1.Layer, error) {
	programs, err := readTree(dir, "usr/local/bin", 0o755)
	if err != nil {
		return nil, err
	}
	return newLayer(append([]entry{folder("usr", 0), folder("usr/local", 0)}, programs...), modified)
}

// certificates returns Mozilla's roots. The build machine's own may include private ones, which must not ship.
func certificates() (text []byte) {
	for root := range bundle.Roots() {
		if root.Constraint != nil {
			continue // PEM cannot say that a root is trusted only up to a date
		}
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
	}
	return text
}

// readTree returns dir and all in it, in lexical order, renamed to target.
func readTree(dir, target string, mode int64) (entries []entry, err error) {
	tree := os.DirFS(dir)
	err = fs.WalkDir(tree, ".", func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if found.IsDir() {
			entries = append(entries, folder(path.Join(target, name), 0))
			return nil
		}
		content, err := fs.ReadFile(tree, name)
		entries = append(entries, file(path.Join(target, name), mode, content))
		return err
	})
	return entries, err
}

func newLayer(entries []entry, modified time.Time) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	for _, e := range entries {
		e.header.ModTime = modified
		if err := writer.WriteHeader(&e.header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(e.content); err != nil {
			return nil, err
		}
	}
	if err := writer.Close(); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
