package decode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/format/election"
	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/format/message"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

// Programs that an Entry can name.
const (
	APIServer = "kube-apiserver"
	Etcd      = "etcd"
	// someClient takes part in an election, but only its file's name can say what it is.
	someClient = "client"
	kubelet    = "kubelet"
	kubeProxy  = "kube-proxy"
)

// controllers are the programs that are known by their lease, which has the same name.
var controllers = [...]string{"kube-scheduler", "kube-controller-manager", "cloud-controller-manager"}

// Names are what is known of a log's writer from outside its lines.
type Names struct {
	Container, File string
}

// NamesOf returns the names in a log file's path.
func NamesOf(path string) Names {
	if path == "" {
		return Names{}
	}
	return Names{Container: podlog.ParsePath(path).Name, File: validText(filepath.Base(path))}
}

// learnProgram looks in a parsed record, whose message is said, for what wrote it. A sign of the server is final,
// since k3s and its like run every component in that one process.
func (h *writerHistory) learnProgram(e *Entry, said string) {
	elected := election.Parse(said, klog.Lookup(e.Pairs, "lock"))
	switch {
	case showsServer(e, said), strings.HasPrefix(elected.Lease.Name, "leader-election-controller"):
		h.program = APIServer
	case e.Program == Etcd:
		h.program = cmp.Or(h.program, Etcd)
	case elected.Lease.Name != "":
		h.program = cmp.Or(controllerIn(elected.Lease.Name), someClient)
	case elected.Kind != election.None:
		h.program = cmp.Or(h.program, someClient)
	case strings.HasPrefix(said, "Starting Kubernetes Scheduler"):
		h.program = cmp.Or(h.program, "kube-scheduler")
	case h.program == "":
		h.program = programBySource[e.File]
	}
}

// programBySource has source files that one program alone logs from. These print their version in the server's words.
var programBySource = map[string]string{
	"kubelet.go": kubelet, "kubelet_node_status.go": kubelet, "pod_workers.go": kubelet, "container_manager_linux.go": kubelet,
	"proxier.go": kubeProxy, "server_others.go": kubeProxy, "server_linux.go": kubeProxy,
}

// serverMessages start lines that only an API server, or a process around one, writes.
var serverMessages = [...]string{
	"quota admission added evaluator", "external host was not specified", "apiserver received an error", "Slow SQL", "Starting k3s", "Starting rke2",
}

// ShowsServer reports whether only an API server, or a process around one, writes such an entry.
func ShowsServer(e *Entry) bool {
	return showsServer(e, MessageOf(e.Body))
}

func showsServer(e *Entry, said string) bool {
	if e.Block != nil {
		root := e.Block.Root()
		return root != nil && (root.IsRequest() || root.IsEtcdCall())
	}
	for _, start := range serverMessages {
		if strings.HasPrefix(said, start) {
			return true
		}
	}
	return strings.HasPrefix(e.Message.Path, "/api") || e.Message.Kind == message.WebhookFailed
}

// programOf returns "" for the server's own log, and for one that shows nothing else.
func (d *Decoder) programOf(h *writerHistory, isKlog bool) string {
	if h.program == APIServer {
		return ""
	}
	if h.program == Etcd && !isKlog {
		return Etcd
	}
	container := d.options.Names.Container
	if strings.HasPrefix(h.name, "pod/") { // kubectl logs --prefix
		container = h.name[strings.LastIndexByte(h.name, '/')+1:]
	}
	if strings.Contains(container+h.name, "apiserver") && neighbourIn(h.name) == "" || strings.Contains(h.name, " k3s") {
		return ""
	}
	named := cmp.Or(container, neighbourIn(h.name), controllerIn(h.name), controllerIn(h.program), controllerIn(d.options.Names.File))
	switch {
	case named != "":
		return named
	case h.program == someClient:
		named, _, _ = strings.Cut(d.options.Names.File, ".")
		return named
	case h.program == kubelet, h.program == kubeProxy:
		return h.program
	default:
		return ""
	}
}

// neighbours share a journal or a log group with the server.
var neighbours = [...]string{"kernel", "systemd", kubelet, "containerd", "crio", "authenticator"}

// neighbourIn takes a journal's "HOST TAG", or a stream's "PROGRAM-ID".
func neighbourIn(source string) string {
	tag, _, _ := strings.Cut(source[strings.LastIndexByte(source, ' ')+1:], "-")
	if slices.Contains(neighbours[:], tag) {
		return tag
	}
	return ""
}

func controllerIn(name string) string {
	for _, controller := range controllers {
		if strings.Contains(name, controller) {
			return controller
		}
	}
	return ""
}
