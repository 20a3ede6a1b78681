# Needs Go and make. Tools are built on first use, each from its own module under tools/.
TOOLS   := $(CURDIR)/.tools
VERSION := $(shell sed -n 's/^  version: //p' builder-config.yaml)
SOURCES := go.mod go.sum $(shell find receiver processor connector internal cmd -type f ! -name '*_test.go' ! -path '*/testdata/*' ! -path '*/logtest/*')
FUZZTIME ?= 5m
PLATFORMS := linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64
DIST := dist

export LOG

.PHONY: build run demo test e2e bench fuzz lint vet generate release release-check clean FORCE

build: bin/otelcol-klogtrace bin/klogtrace

run: build
	@sh scripts/run.sh

demo: bin/klogtrace .tools/jaeger
	@sh scripts/demo.sh

test:
	go test ./...
	go test -C test ./electors

# Also needs Linux, micromamba, chromium, promtool and jq.
e2e: build .tools/jaeger .tools/victoria-logs .tools/conda .tools/helm
	go test -C test -count 1 -timeout 40m -v ./e2e

bench: build
	go test -C test -timeout 120m -run '^$$' -bench . -benchtime 1x ./bench
	go test -run '^$$' -bench . -benchmem -cpu 1 ./...

# By default, most of the time on long inputs goes into shrinking them.
fuzz:
	@grep -rHo '^func Fuzz[A-Za-z]*' internal cmd | while IFS=': ' read -r file _ target; do \
		go test "./$${file%/*}" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x || exit; \
	done

# Also needs micromamba, for the linter of the report page's script.
lint: .tools/golangci-lint .tools/biome
	.tools/golangci-lint run ./...
	cd test && ../.tools/golangci-lint run ./...
	cd tools/image && ../../.tools/golangci-lint run ./...
	.tools/biome/bin/biome lint --error-on-warnings

# The builds keep the command portable, since .ci/run makes no release for other systems.
vet:
	go vet ./...
	go vet -C test ./...
	go vet -C tools/image ./...
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 go build -trimpath -o /dev/null ./cmd/klogtrace
	CGO_ENABLED=0 GOOS=darwin GOARCH=arm64 go build -trimpath -o /dev/null ./cmd/klogtrace

# Also needs micromamba, for Helm.
generate: .tools/mdatagen .tools/esbuild .tools/helm
	PATH="$(TOOLS):$$PATH" go generate ./...
	sh scripts/manifest.sh

# Also needs GNU tar and coreutils, and zip for Windows.
release: .tools/builder
	sh scripts/release.sh '$(VERSION)' '$(abspath $(DIST))' $(PLATFORMS)

# Too long for .ci/run: "make e2e" does the same for this machine's platform alone. Also needs Linux and unzip.
release-check: release
	RELEASE_DIR='$(abspath $(DIST))' RELEASE_VERSION='$(VERSION)' RELEASE_PLATFORMS='$(PLATFORMS)' \
		go test -C test -count 1 -v -run '^TestRelease$$' ./e2e

clean:
	rm -rf bin _build dist .tools klogtrace-out

# Rewritten only when VERSION differs, so that the programs are rebuilt only then.
_build/version: FORCE
	@mkdir -p _build
	@echo '$(VERSION)' | cmp -s - $@ || echo '$(VERSION)' >$@

# Without cgo, as ocb builds, so that the two share compiled packages.
bin/klogtrace: _build/version $(SOURCES)
	CGO_ENABLED=0 go build -trimpath -ldflags '-X main.version=$(VERSION)' -o $@ ./cmd/klogtrace

bin/otelcol-klogtrace: builder-config.yaml _build/version .tools/builder $(SOURCES)
	env 'dist.version=$(VERSION)' .tools/builder --config builder-config.yaml
	mkdir -p bin
	mv _build/otelcol-klogtrace $@

.tools/conda:
	micromamba create -q -y -p "$(TOOLS)/conda" -c conda-forge --override-channels \
		kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd docker-compose

.tools/helm:
	micromamba create -q -y -p "$(TOOLS)/helm" -c conda-forge --override-channels kubernetes-helm=4.2.0

.tools/biome:
	micromamba create -q -y -p "$(TOOLS)/biome" -c conda-forge --override-channels biome=2.4.10

.tools/%: tools/%/go.mod
	go build -C tools/$* -o "$(TOOLS)/$*" tool
	@touch $@
