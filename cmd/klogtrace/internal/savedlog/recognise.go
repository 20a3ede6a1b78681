package savedlog

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/decode/frame"
	"github.com/klogtrace/klogtrace/internal/format/election"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
	"github.com/klogtrace/klogtrace/internal/problem"
)

// decodedHead is how much of a text is decoded in full. After it, only the pieces that hold a telltale are.
const decodedHead = 256 << 10

var telltales = []string{
	"leaderelection", "leader lease", "acquired lease", "renew lease", "election lost", "resource lock", "(total time: ", "audit.k8s.io/", "etcdserver",
	"fdatasync", "apiserver received", "post-timeout", "quota admission", "httplog.go", "calling webhook", "Slow SQL", "Starting k3s", "Starting rke2",
	"probe, will be restarted", "ut of memory: Kill", "oom-kill", "kube-node-lease",
}

var (
	// objectStart matches Kubernetes objects as YAML, JSON, a web page or "kubectl describe". A pod's status can quote its log.
	objectStart = regexp.MustCompile(`\A(?:---\r?\n)?(?:(?:- )?(?:apiVersion|kind|items|metadata):|Name: +\S|\s*<(?i:!doctype|html)|\{\s+"(?:apiVersion|kind|items|metadata)":)`)
	// controlPlaneName lets a quiet log pass, whose lines could be any program's.
	controlPlaneName = regexp.MustCompile(`(?i)(?:^|[^a-z-]|kube-system-)(?:kube-?apiserver|api-?server|etcd|kube-scheduler|(?:kube|cloud)-controller-manager|k3s)(?:$|[^a-z])`)
	// otherAudit matches must-gather's folders for the servers that extend the API.
	otherAudit = regexp.MustCompile(`/audit_logs/(?:openshift|oauth)-`)
)

func isControlPlane(c podlog.Container) bool {
	switch c.Name {
	case decode.APIServer, decode.Etcd, "kube-scheduler", "kube-controller-manager", "cloud-controller-manager", "k3s":
		return true
	default:
		return c.Name == "apiserver" && (c.Namespace == "kube-system" || strings.Contains(c.Pod, decode.APIServer))
	}
}

// recogniser looks for a record that makes a text a log of the control plane, or of an election.
type recogniser struct {
	// byName says that any parsed record is enough. isOtherPod says that one of an API server is not: many pods serve an API.
	byName, isOtherPod bool
	found              bool
	// program is set if the log is only a client's, whatever else it shows.
	program, container string
}

func newRecogniser(l *Log) *recogniser {
	if l.Container.Name == "" {
		return &recogniser{byName: controlPlaneName.MatchString(filepath.Base(l.Name))}
	}
	isOwn := isControlPlane(l.Container)
	return &recogniser{byName: isOwn, isOtherPod: !isOwn, container: l.Container.Name}
}

func (r *recogniser) look(e *decode.Entry) {
	switch {
	case r.found:
	case !r.isOtherPod && showsKill(e):
		r.found = true
	case e.Unparsed() && e.Event == nil:
	case r.byName, e.Event != nil, e.Program == decode.Etcd, !r.isOtherPod && showsServer(e):
		r.found = true
	case showsElection(e):
		r.found = true
		if r.isOtherPod {
			r.program = r.container
		}
	}
}

// showsServer accepts more than the decoder needs, since a log that is skipped cannot show its stall.
func showsServer(e *decode.Entry) bool {
	if decode.ShowsServer(e) || e.Source != "" && controlPlaneName.MatchString(e.Source) {
		return true
	}
	if e.Block != nil {
		first := &e.Block.Items[0]
		return first.IsWebhookCall() || strings.HasPrefix(first.Path(), "/api") || strings.HasPrefix(first.Name, "cacher ")
	}
	return strings.HasPrefix(e.Body, "Serving securely on") && strings.HasSuffix(e.Body, ":6443") ||
		slices.ContainsFunc(serverPhrases, func(phrase string) bool { return strings.Contains(e.Body, phrase) })
}

var serverPhrases = []string{"component=kube-apiserver", "apiserver was unable to write", "serving request timed out"}

// showsKill takes the lines of a kubelet or a journal that bear on the control plane, or on the node's own lease.
func showsKill(e *decode.Entry) bool {
	if e.Program != "kubelet" && e.Program != "kernel" && e.Program != "systemd" {
		return false
	}
	found, isKnown := problem.Find(e.Body, problem.Kubelet, problem.Host)
	return isKnown && (found.Culprit != "" || strings.Contains(e.Body, "kube-node-lease"))
}

func showsElection(e *decode.Entry) bool {
	return election.Parse(decode.MessageOf(e.Body), klog.Lookup(e.Pairs, "lock")).Kind != election.None || strings.Contains(e.Body, "election lost")
}

func isObjects(head []byte) bool {
	return objectStart.Match(head) && !bytes.Contains(head[:min(len(head), 256)], []byte(`"audit.k8s.io/`))
}

// read stops as soon as it has found such a record.
func (r *recogniser) read(ctx context.Context, name string, text *bufio.Reader) error {
	head, _ := text.Peek(headSize) // an error shows again below
	if isObjects(head) || otherAudit.MatchString(filepath.ToSlash(name)) {
		return nil
	}
	decoder := decode.New(decode.Options{Hint: anyYear, Emit: r.look})
	defer decoder.Flush()
	if export := exportIn(text); export != nil {
		return export.Read(ctx, text, func(line frame.Line) {
			if !r.found {
				decoder.WriteLine(line)
			}
		})
	}
	for read, follows := 0, false; !r.found; {
		piece, err := text.Peek(headSize)
		if end := bytes.LastIndexByte(piece, '\n'); err == nil && end >= 0 {
			piece = piece[:end+1]
		}
		tells := read < decodedHead || slices.ContainsFunc(telltales, func(word string) bool { return bytes.Contains(piece, []byte(word)) })
		if tells || follows {
			decoder.Write(piece)
		}
		read, follows = read+len(piece), tells
		_, _ = text.Discard(len(piece))
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}
