# Needs Go and make. Tools are built on first use, each from its own module under tools/.
TOOLS   := $(CURDIR)/.tools
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)
SOURCES := go.mod go.sum $(shell find receiver processor connector internal cmd -type f ! -name '*_test.go' ! -path '*/testdata/*' ! -path '*/logtest/*')
FUZZTIME ?= 5m

export LOG

.PHONY: build run demo test e2e bench fuzz lint vet generate clean

build: bin/otelcol-klogtrace bin/klogtrace

run: build
	@sh scripts/run.sh

demo: bin/klogtrace .tools/jaeger
	@sh scripts/demo.sh

test:
	go test ./...

# Also needs Linux, micromamba, chromium and promtool.
e2e: build .tools/jaeger .tools/victoria-logs .tools/conda .tools/helm
	go test -C test -count 1 -timeout 40m -v ./e2e

bench: build
	go test -C test -timeout 60m -run '^$$' -bench . -benchtime 1x ./bench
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
	.tools/biome/bin/biome lint --error-on-warnings

vet:
	go vet ./...
	go vet -C test ./...

generate: .tools/mdatagen
	PATH="$(TOOLS):$$PATH" go generate ./...

clean:
	rm -rf bin _build .tools klogtrace-out

bin/klogtrace: $(SOURCES)
	go build -trimpath -ldflags '-X main.version=$(VERSION)' -o $@ ./cmd/klogtrace

bin/otelcol-klogtrace: builder-config.yaml .tools/builder $(SOURCES)
	.tools/builder --config builder-config.yaml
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
