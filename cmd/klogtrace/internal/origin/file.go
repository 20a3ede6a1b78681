// Package origin turns the entries of a saved log into evidence, and says whose it is.
package origin

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
	"github.com/klogtrace/klogtrace/internal/incident/evidence"
	"github.com/klogtrace/klogtrace/internal/incident/witness"
	"github.com/klogtrace/klogtrace/internal/kube/attr"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
	"github.com/klogtrace/klogtrace/internal/telemetry"
)

// File is a saved log.
type File struct {
	// Name is what the user calls it. Path is where it lies, and is empty for a pipe.
	Name, Path string
	// Alone says that it is the only one. Its name then need not tell nodes apart, and may say anything.
	Alone bool
	// Live is the name that it was written under, if that is not Name.
	Live string
	// Container wrote it, if its path or a marker says so.
	Container podlog.Container

	// node is set by Introduce, for a file that lies with the pods' logs of that node.
	node string
}

func (f File) liveName() string {
	return cmp.Or(f.Live, logfile.LiveName(f.Name))
}

// Resource describes the file's writer. The user's attributes win.
func (f File) Resource(user map[string]string) pcommon.Resource {
	resource := pcommon.NewResource()
	attrs := resource.Attributes()
	for _, pair := range [][2]string{
		{attr.K8sNamespaceName, f.Container.Namespace}, {attr.K8sPodName, f.Container.Pod}, {attr.K8sContainerName, f.Container.Name},
	} {
		if pair[1] != "" {
			attrs.PutStr(pair[0], telemetry.ValidName(pair[1]))
		}
	}
	for key, value := range telemetry.FileResource("", user).Attributes().All() {
		value.CopyTo(attrs.PutEmpty(key))
	}
	return resource
}

// kindWords say what a file or folder holds, not whose it is.
const kindWords = `kube-?apiserver|api-?server|(?:kube-)?audit|etcd|kine|(?:k3s|rke2)(?:-server)?|kubernetes|k8s|journald?|previous|current|exited|termination|kube-system|service-logs|` +
	`(?:pod|container)?logs?|var|tmp`

// endings are left out of a node's name. A folder can have one too, since it may be an archive.
var endings = regexp.MustCompile(`(\.(gz|zst|xz|tgz|tar|zip|log|txt|jsonl?))+$`)

var kindWordsAtEnds = regexp.MustCompile(`(?i)^((` + kindWords + `)([-_. ]+|$))+|([-_. ]+(` + kindWords + `))+$`)

// locate returns the node that the file's name or a folder above it names, and a key that is the same for all logs of that node.
func (f File) locate(program string) (node, key string) {
	dir, base := filepath.Split(f.liveName())
	base = endings.ReplaceAllString(base, "")
	node = kindWordsAtEnds.ReplaceAllString(strings.Replace(base, program, "log", 1), "")
	if f.Path == "" || f.Alone && node != "" {
		return "", f.Name
	}
	for dir = filepath.Clean(dir); node == "" && dir != filepath.Dir(dir) && filepath.Base(dir) != ".."; dir = filepath.Dir(dir) {
		node = nodeIn(filepath.Base(dir))
	}
	return node, filepath.Join(dir, node)
}

func nodeIn(element string) string {
	return kindWordsAtEnds.ReplaceAllString(endings.ReplaceAllString(element, ""), "")
}

// name completes a source with what the file's place says. Files are different writers' unless that, or their content, joins them.
func (f File) name(source *evidence.Source) {
	if source.IsNamed {
		return
	}
	if f.node != "" && source.Node == "" && source.IsServer() {
		part := source.Part
		*source = witness.StaticPod(source.Program, f.node)
		source.Part = part
		return
	}
	node, key := f.locate(source.Program)
	source.ID += "|" + key
	if c := f.Container; c.Name != "" && c.Namespace == "" { // only minikube's titles name a container alone
		node = "minikube"
	}
	if source.Node == "" {
		source.Node, source.Name = cmp.Or(f.node, node), f.liveName()
	}
}

// Evidence returns what a batch of the file's entries shows.
func (f File) Evidence(batch *telemetry.Batch, saved *witness.Saved) []*evidence.Batch {
	all := saved.Read(batch, f.Resource(nil), f.Name)
	for _, e := range all {
		f.name(&e.Source)
	}
	return all
}
