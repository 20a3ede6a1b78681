// Command image writes what deploy/Dockerfile describes as an OCI image layout, with no container engine.
// scripts/release.sh runs it.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// user is the id of the user and the group that the programs run as.
const user = 10001

type release struct {
	version          string
	created          time.Time
	programs, config string
}

func main() {
	var r release
	flag.StringVar(&r.version, "version", "", "the image's tag and version label")
	flag.StringVar(&r.programs, "programs", "", "a folder with a folder of programs for each architecture, named as GOARCH is")
	flag.StringVar(&r.config, "config", "", "the folder that becomes /etc/klogtrace")
	created := flag.Int64("created", 0, "the time of the image and its files, in seconds since 1970")
	out := flag.String("out", "", "the folder to write")
	flag.Parse()
	r.created = time.Unix(*created, 0).UTC()

	if err := r.write(*out); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func (r release) write(out string) error {
	if r.version == "" || r.programs == "" || r.config == "" || out == "" {
		return errors.New("-version, -programs, -config and -out are required")
	}
	index, err := r.index()
	if err != nil {
		return err
	}
	folder, err := layout.Write(out, empty.Index)
	if err != nil {
		return err
	}
	// The index is nested so that one tag names all architectures.
	return folder.AppendIndex(index, layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": r.version}))
}

func (r release) index() (v1.ImageIndex, error) {
	architectures, err := os.ReadDir(r.programs)
	if err != nil {
		return nil, err
	}
	base, err := baseLayer(r.config, r.created)
	if err != nil {
		return nil, err
	}
	var images []mutate.IndexAddendum
	for _, architecture := range architectures {
		platform := &v1.Platform{OS: "linux", Architecture: architecture.Name()}
		image, err := r.image(platform, base)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", platform, err)
		}
		images = append(images, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	return mutate.AppendManifests(empty.Index, images...), nil
}

func (r release) image(platform *v1.Platform, base v1.Layer) (v1.Image, error) {
	programs, err := programLayer(filepath.Join(r.programs, platform.Architecture), r.created)
	if err != nil {
		return nil, err
	}
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err = mutate.ConfigFile(image, r.configFile(platform))
	if err != nil {
		return nil, err
	}
	history := v1.History{Created: v1.Time{Time: r.created}, CreatedBy: "make release"}
	return mutate.Append(image, mutate.Addendum{Layer: base, History: history}, mutate.Addendum{Layer: programs, History: history})
}

func (r release) configFile(platform *v1.Platform) *v1.ConfigFile {
	return &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		Created:      v1.Time{Time: r.created},
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			User:       fmt.Sprintf("%d:%d", user, user),
			Env:        []string{"PATH=/usr/local/bin"},
			Entrypoint: []string{"/usr/local/bin/otelcol-klogtrace"},
			Cmd:        []string{"--config=/etc/klogtrace/jaeger.yaml"},
			Labels: map[string]string{
				"org.opencontainers.image.title":       "klogtrace",
				"org.opencontainers.image.description": "OpenTelemetry Collector for kube-apiserver logs",
				"org.opencontainers.image.licenses":    "Apache-2.0",
				"org.opencontainers.image.version":     r.version,
				"org.opencontainers.image.created":     r.created.Format(time.RFC3339),
			},
		},
	}
}
