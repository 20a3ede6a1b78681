package collect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

// auditPaths are where the distributions that the chart knows keep the audit log: kubeadm's usual two, RKE2, k3s, OpenShift and Talos.
var auditPaths = []string{
	"/var/log/kubernetes/*audit*.log", "/var/log/kubernetes/*/*audit*.log",
	"/var/lib/rancher/rke2/server/logs/audit.log", "/var/lib/rancher/k3s/server/logs/audit.log",
	"/var/log/kube-apiserver/audit.log", "/var/log/audit/kube/kube-apiserver.log",
}

var hostName = regexp.MustCompile(`^\w[\w.-]*`)

var auditFlag = regexp.MustCompile(`audit-log-path[= ]["']?([^\s"',]+)`)

func auditFlagIn(text string) string {
	if match := auditFlag.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// disk is one run on a node.
type disk struct {
	*Archive
	root, node string
}

// FromNode gathers the same from the disk and journal of a control-plane node, whose file system lies at root.
func FromNode(ctx context.Context, a *Archive, root string) error {
	d := &disk{Archive: a, root: root}
	if _, err := os.ReadDir(d.at("/var/log")); err != nil {
		return fmt.Errorf("%w; --root must name the top of a node's file system", err)
	}
	if _, err := os.ReadDir(d.at("/var/log/pods")); errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w; run this as root", err)
	}
	containers := d.glob("/var/log/pods/*/*/*.log*")
	d.node = d.name(containers)
	for _, file := range containers {
		if ctx.Err() != nil {
			break
		}
		if inside, ok := d.isWanted(file); ok {
			d.read(path.Join(d.node, inside), stamped, file, maxLog)
		}
	}
	d.readSeries(ctx, "/var/log/k3s.log", "k3s", maxLog)
	d.readAudit(ctx)
	d.readJournal(ctx)
	if a.Logs.Load() == 0 && ctx.Err() == nil {
		return fmt.Errorf("found no log of a control plane since %s UTC under %s", a.since.UTC().Format(time.DateTime), root)
	}
	d.lack("This is of the node %s alone. The logs of other control-plane nodes, and of the holders that run elsewhere, would say more.", d.node)
	return context.Cause(ctx)
}

func (d *disk) at(onNode string) string {
	return filepath.Join(d.root, filepath.FromSlash(onNode))
}

// glob returns paths under the root, whose own name is no pattern.
func (d *disk) glob(pattern string) (files []string) {
	found, _ := fs.Glob(os.DirFS(d.root), strings.TrimPrefix(pattern, "/")) // a flag that is no pattern matches nothing
	for _, file := range found {
		if !strings.HasSuffix(file, ".tmp") {
			files = append(files, d.at(file))
		}
	}
	return files
}

// name prefers the one that Kubernetes knows the node by.
func (d *disk) name(containers []string) string {
	for _, file := range containers {
		if c := podlog.ParsePath(file); c.Name == decode.APIServer && c.Node() != "" {
			return c.Node()
		}
	}
	written, _ := os.ReadFile(d.at("/etc/hostname")) // it has none then
	return cmp.Or(hostName.FindString(string(written)), "node")
}

// isWanted takes the control plane's containers, and any other whose log shows an election. It returns the file's name in the archive.
func (d *disk) isWanted(file string) (string, bool) {
	c := podlog.ParsePath(file)
	inside, err := filepath.Rel(d.at("/var/log"), strings.TrimSuffix(file, ".gz"))
	return filepath.ToSlash(inside), err == nil && (c.Node() != "" && slices.Contains(controlPlane, c.Name) || d.mentionsElection(file))
}

// mentionsElection does not search a file that is too old to be read.
func (d *disk) mentionsElection(name string) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.ModTime().Before(d.since) {
		return false
	}
	text, _ := io.ReadAll(io.LimitReader(file, maxLog)) // what was read is enough
	return bytes.Contains(text, []byte("leaderelection")) || bytes.Contains(text, []byte("leader lease")) || bytes.Contains(text, []byte("election lost"))
}

// read keeps the end of a file that is too long, and returns how much it took.
func (d *disk) read(name string, kind logKind, source string, most int64) int64 {
	file, err := os.Open(source)
	if err != nil {
		d.miss("%v.", err)
		return 0
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.ModTime().Before(d.since) {
		return 0
	}
	skipped := max(info.Size()-most, 0)
	first, err := d.addTail(name, kind, io.NewSectionReader(file, skipped, most), skipped == 0, most)
	switch {
	case err != nil:
		d.miss("%s could not be read to its end: %v.", source, err)
	case skipped > 0 && first.After(d.since):
		d.lack("%s is too long, and was read only from %s UTC on.", source, first.UTC().Format(time.DateTime))
	}
	return info.Size() - skipped
}

// readSeries takes a log and its rotated files, the newest first.
func (d *disk) readSeries(ctx context.Context, onNode, stem string, room int64) {
	live := d.at(onNode)
	files := slices.DeleteFunc(d.glob(path.Dir(onNode)+"/*"), func(file string) bool { return !logfile.SameLog(file, live) })
	slices.SortFunc(files, func(a, b string) int { return logfile.CompareAge(b, a) })
	for _, file := range files {
		if room > 0 && ctx.Err() == nil {
			room -= d.read(path.Join(d.node, renamed(stem, filepath.ToSlash(file), onNode)), plain, file, room)
		}
	}
}

func (d *disk) readAudit(ctx context.Context) {
	var patterns []string
	for _, settings := range []string{"/etc/kubernetes/manifests/kube-apiserver.yaml", "/etc/rancher/k3s/config.yaml", "/etc/rancher/rke2/config.yaml"} {
		text, _ := os.ReadFile(d.at(settings)) // each distribution has one at most
		if flag := auditFlagIn(string(text)); path.IsAbs(flag) {
			patterns = append(patterns, flag)
		}
	}
	for _, pattern := range append(patterns, auditPaths...) {
		for _, file := range d.glob(pattern) {
			if onNode, err := filepath.Rel(d.root, logfile.LiveName(file)); err == nil {
				d.readSeries(ctx, "/"+filepath.ToSlash(onNode), "audit", maxAudit)
				return
			}
		}
	}
	d.lack("No audit log was found on %s, which is the best witness. docs/audit.md says how to turn it on. If it lies elsewhere, give klogtrace report its path too.", d.node)
}

func (d *disk) readJournal(ctx context.Context) {
	args := []string{"--no-pager", "--quiet", "--utc", "--output=short-iso-precise", "--lines=" + fmt.Sprint(maxLines), "--since=@" + fmt.Sprint(d.since.Unix())}
	if filepath.Clean(d.root) != "/" {
		args = append(args, "--root="+d.root)
	}
	args = append(args, "_TRANSPORT=kernel", "+", "_PID=1")
	for _, unit := range slices.Concat(controlPlane, []string{"kubelet", "k3s", "rke2-server", "kine"}) {
		args = append(args, "+", "_SYSTEMD_UNIT="+unit+".service")
	}
	ctx, stop := context.WithTimeout(ctx, endWithin)
	defer stop()
	command := exec.CommandContext(ctx, "journalctl", args...) //nolint:gosec // no shell reads the arguments
	out, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		if _, err = d.addLog(path.Join(d.node, "journal.log"), stamped, out, maxLog); err != nil {
			stop()
		}
		err = cmp.Or(err, command.Wait())
	}
	if err != nil {
		d.lack("The journal of %s could not be read, so a kill there may not show: %v.", d.node, err)
	}
}
