#!/bin/sh
# Usage: release.sh VERSION FOLDER OS/ARCH...
# Leaves the archives, the image and their checksums in FOLDER, an absolute path. "make release" runs it.
set -eu

version=$1
dist=$2
shift 2
case $version in
'' | [!0-9A-Za-z]* | *[!0-9A-Za-z._-]*)
	echo "make release: VERSION must also do as an image's tag, as 1.2.3 or 1.2.3-rc.1 does: $version" >&2
	exit 1
	;;
esac
if [ $# -eq 0 ]; then
	echo "make release: PLATFORMS must name a platform, such as linux/amd64" >&2
	exit 1
fi

# Times, order, owners and modes are fixed, so that the same commit gives the same bytes.
# Without git the time is the start of 1980, the earliest that zip can hold.
epoch=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || echo 315532800)}
home=https://github.com/klogtrace/klogtrace
export CGO_ENABLED=0 LC_ALL=C TZ=UTC

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
mkdir -p "$work/out" "$work/programs" _build

# pack FOLDER ENDING archives what a folder of $work holds.
pack() (
	archive=$work/out/$1.$2
	cd "$work/$1"
	chmod -R u=rwX,go=rX .
	find . -exec touch -d "@$epoch" {} +
	case $2 in
	zip) zip -qX "$archive" -- * ;;
	*) tar --create --auto-compress --file "$archive" --format=ustar --sort=name --owner=0 --group=0 --numeric-owner -- * ;;
	esac
)

for platform in "$@"; do
	os=${platform%/*}
	arch=${platform#*/}
	echo "Building for $platform"

	command=klogtrace_${version}_${os}_$arch
	mkdir "$work/$command"
	GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$work/$command/" ./cmd/klogtrace
	cp LICENSE README.md "$work/$command"
	if [ "$os" = windows ]; then pack "$command" zip; else pack "$command" tar.gz; fi
	if [ "$os" != linux ]; then continue; fi

	distro=otelcol-$command
	mkdir "$work/$distro" "$work/programs/$arch"
	env GOOS="$os" GOARCH="$arch" dist.version="$version" dist.output_path=_build/release .tools/builder --config builder-config.yaml
	mv _build/release/otelcol-klogtrace "$work/$distro"
	cp -R LICENSE README.md config "$work/$distro"
	pack "$distro" tar.gz
	mv "$work/$command/klogtrace" "$work/$distro/otelcol-klogtrace" "$work/programs/$arch"
done

if [ -n "$(ls "$work/programs")" ]; then
	image=klogtrace_${version}_oci
	go run -C tools/image -trimpath . -version "$version" -created "$epoch" -programs "$work/programs" -config "$PWD/config" -out "$work/$image"
	pack "$image" tar
fi

# krew installs the command as kubectl-klogtrace.
(
	cd "$work/out"
	printf 'apiVersion: krew.googlecontainertools.github.com/v1alpha2\nkind: Plugin\nmetadata: {name: klogtrace}\nspec:\n  version: v%s\n' "$version"
	printf '  homepage: %s\n  shortDescription: Say what broke a control plane, and why\n  platforms:\n' "$home"
	for platform in "$@"; do
		os=${platform%/*}
		arch=${platform#*/}
		archive=$(ls "klogtrace_${version}_${os}_$arch".*)
		printf '    - selector: {matchLabels: {os: %s, arch: %s}}\n      uri: %s/releases/download/v%s/%s\n' "$os" "$arch" "$home" "$version" "$archive"
		printf '      sha256: "%s"\n      bin: %s\n' "$(sha256sum "$archive" | cut -d ' ' -f 1)" "$(if [ "$os" = windows ]; then echo klogtrace.exe; else echo klogtrace; fi)"
	done
) >"$work/krew.yaml"
mv "$work/krew.yaml" "$work/out/klogtrace_${version}_krew.yaml"

# Only now is the last release replaced, so a build that fails leaves it whole.
(cd "$work/out" && sha256sum -- * >"$work/checksums.txt")
mkdir -p "$dist"
rm -f "$dist"/klogtrace_* "$dist"/otelcol-klogtrace_*
mv "$work"/out/* "$work/checksums.txt" "$dist"
cat "$dist/checksums.txt"
