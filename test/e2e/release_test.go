package e2e

import (
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

const hostPlatform = runtime.GOOS + "/" + runtime.GOARCH

// release is what "make release" left in dir.
type release struct {
	dir, version string
	platforms    []string
}

// releaseToCheck returns the one that "make release-check" names, or builds one for this machine alone.
func releaseToCheck(t *testing.T) release {
	t.Helper()
	if dir := os.Getenv("RELEASE_DIR"); dir != "" {
		return release{dir, os.Getenv("RELEASE_VERSION"), strings.Fields(os.Getenv("RELEASE_PLATFORMS"))}
	}
	r := release{t.TempDir(), "9.8.7-rc.1", []string{hostPlatform}}
	process.Run(t, logtest.Root(t), nil, "make", "release", "DIST="+r.dir, "VERSION="+r.version, "PLATFORMS="+hostPlatform)
	return r
}

// archive returns the name of a program's archive.
func (r release) archive(program, platform string) string {
	name := program + "_" + r.version + "_" + strings.ReplaceAll(platform, "/", "_")
	if strings.HasPrefix(platform, "windows/") {
		return name + ".zip"
	}
	return name + ".tar.gz"
}

// unpack returns a new folder with what an archive holds.
func (r release) unpack(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	if filepath.Ext(name) == ".zip" {
		process.Run(t, dir, nil, "unzip", "-q", filepath.Join(r.dir, name))
		return dir
	}
	process.Run(t, dir, nil, "tar", "-xf", filepath.Join(r.dir, name))
	return dir
}

func TestBuiltProgramsPrintTheManifestsVersion(t *testing.T) {
	stated := regexp.MustCompile(`(?m)^  version: (\S+)$`).FindSubmatch(contentOf(t, process.Built(t, "builder-config.yaml")))
	require.NotNil(t, stated)
	for _, program := range []string{"klogtrace", "otelcol-klogtrace"} {
		assertVersion(t, process.Built(t, "bin/"+program), string(stated[1]))
	}
}

func TestRelease(t *testing.T) {
	r := releaseToCheck(t)
	var names, linux []string
	for _, platform := range r.platforms {
		programs := []string{"klogtrace"}
		if strings.HasPrefix(platform, "linux/") {
			programs = append(programs, "otelcol-klogtrace")
			linux = append(linux, platform)
		}
		for _, program := range programs {
			names = append(names, r.archive(program, platform))
			t.Run(r.archive(program, platform), func(t *testing.T) { r.checkArchive(t, program, platform) })
		}
	}
	if len(linux) > 0 {
		image := "klogtrace_" + r.version + "_oci.tar"
		names = append(names, image)
		t.Run(image, func(t *testing.T) { r.checkImage(t, ociLayout(r.unpack(t, image)), linux) })
	}

	names = append(names, "klogtrace_"+r.version+"_krew.yaml")
	r.checkKrew(t, names[len(names)-1])

	assert.ElementsMatch(t, append(names, "checksums.txt"), filesUnder(t, r.dir))
	checked := process.Run(t, r.dir, []string{"LC_ALL=C"}, "sha256sum", "--check", "--strict", "checksums.txt")
	assert.ElementsMatch(t, names, strings.Fields(strings.ReplaceAll(checked, ": OK", "")))
}

func (r release) checkKrew(t *testing.T, name string) {
	t.Helper()
	platforms := yamlDocuments(t, string(contentOf(t, filepath.Join(r.dir, name))))[0].Get("spec.platforms").Array()
	require.Len(t, platforms, len(r.platforms))
	for n, platform := range platforms {
		archive := r.archive("klogtrace", r.platforms[n])
		assert.Equal(t, archive, path.Base(platform.Get("uri").Str))
		assert.Contains(t, string(contentOf(t, filepath.Join(r.dir, "checksums.txt"))), platform.Get("sha256").Str+"  "+archive)
		assert.FileExists(t, filepath.Join(r.unpack(t, archive), platform.Get("bin").Str))
	}
}

func (r release) checkArchive(t *testing.T, program, platform string) {
	t.Helper()
	dir := r.unpack(t, r.archive(program, platform))
	copied := []string{"LICENSE", "README.md"}
	if program == "otelcol-klogtrace" {
		for _, name := range filesUnder(t, process.Built(t, "config")) {
			copied = append(copied, "config/"+name)
		}
	}
	if strings.HasPrefix(platform, "windows/") {
		program += ".exe"
	}
	require.ElementsMatch(t, append(copied, program), filesUnder(t, dir))
	for _, name := range copied {
		assert.Equal(t, string(contentOf(t, process.Built(t, name))), string(contentOf(t, filepath.Join(dir, name))), name)
	}
	r.checkProgram(t, filepath.Join(dir, program), platform)
}

func (r release) checkProgram(t *testing.T, path, platform string) {
	t.Helper()
	assert.Equal(t, platform, platformOf(t, path))
	if platform == hostPlatform {
		assertVersion(t, path, r.version)
	}
}

func assertVersion(t *testing.T, program, version string) {
	t.Helper()
	printed := process.Run(t, t.TempDir(), nil, program, "--version")
	assert.Regexp(t, "^"+filepath.Base(program)+" (version )?"+regexp.QuoteMeta(version)+"\n$", printed)
}

// platformOf reads a program's platform from its format and header.
func platformOf(t *testing.T, path string) string {
	t.Helper()
	if file, err := elf.Open(path); err == nil {
		defer file.Close()
		assert.Nil(t, file.Section(".interp"), "%s must be static, since the image has no C library", path)
		return "linux/" + map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}[file.Machine]
	}
	if file, err := macho.Open(path); err == nil {
		defer file.Close()
		return "darwin/" + map[macho.Cpu]string{macho.CpuAmd64: "amd64", macho.CpuArm64: "arm64"}[file.Cpu]
	}
	file, err := pe.Open(path)
	require.NoError(t, err, "%s is not ELF, Mach-O or PE", path)
	defer file.Close()
	return "windows/" + map[uint16]string{pe.IMAGE_FILE_MACHINE_AMD64: "amd64", pe.IMAGE_FILE_MACHINE_ARM64: "arm64"}[file.Machine]
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

// filesUnder returns the paths, from dir, of all but folders.
func filesUnder(t *testing.T, dir string) (names []string) {
	t.Helper()
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}
