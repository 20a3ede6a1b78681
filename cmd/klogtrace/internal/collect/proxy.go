package collect

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/internal/decode/logfile"
)

// A kubelet serves its node's /var/log, and with enableSystemLogQuery its journal, through the API's nodes/proxy.

const servedFolder = "/var/log/"

const refusedProxy = "The nodes' own logs could not be read, so there is no audit log or journal. A standby then looks like a holder, and nothing shows what changed." +
	" It takes get on nodes/proxy, which deploy/collect-role.yaml can grant; or run klogtrace collect --node on each control-plane node."

func (c *cluster) readFromNodes(ctx context.Context, servers []*pod, nodes []node, version string) {
	var names []string
	for _, p := range servers {
		names = append(names, p.Spec.NodeName)
		c.start(func() { c.readAudit(ctx, p.Spec.NodeName, p.auditPath(p.program())) })
	}
	for _, n := range nodes {
		if n.isOfControlPlane() {
			names = append(names, n.Metadata.Name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		c.start(func() { c.readJournal(ctx, name, serviceOf(version)) })
	}
	if len(servers) == 0 {
		c.lack("%s", withoutServers(version, nodes))
	}
}

// withoutServers says where the servers' logs are, if no pod has them.
func withoutServers(version string, nodes []node) string {
	const then = " Then give klogtrace report that file too."
	switch {
	case strings.Contains(version, "-eks-"):
		return "EKS keeps the servers' logs. Turn on its api and audit logs, and run: aws logs tail /aws/eks/CLUSTER/cluster --since 3h > eks.txt." + then
	case strings.Contains(version, "-gke."):
		return `GKE keeps the servers' logs. Turn on those of its control plane, and run: gcloud logging read 'resource.type="k8s_control_plane_component"' --format=json > gke.json.` + then
	case slices.ContainsFunc(nodes, func(n node) bool { return n.hasLabel("kubernetes.azure.com/cluster") }):
		return "AKS keeps the servers' logs. Turn on kube-apiserver and kube-audit, and run: az monitor log-analytics query --workspace GUID --analytics-query AKSAudit --timespan PT3H > aks.json." + then
	default:
		return "No pod of kube-apiserver was found. Run klogtrace collect --node on each node that runs one, which also has its audit log."
	}
}

// fromNode takes a path under servedFolder. JoinPath keeps the slash at a folder's end.
func (c *cluster) fromNode(ctx context.Context, node, file string, query url.Values, header http.Header, use func(*http.Response) error) error {
	return c.api.get(ctx, "/api/v1/nodes/"+node+"/proxy/logs/"+file, query, header, use)
}

func (c *cluster) readAudit(ctx context.Context, node, onNode string) {
	file, isServed := strings.CutPrefix(onNode, servedFolder)
	switch {
	case onNode == "-": // it is in the pod's log
	case onNode == "":
		c.lack("The server on %s writes no audit log, which is the best witness. docs/audit.md says how to turn it on.", node)
	case !isServed:
		c.lack("The audit log of %s lies outside %s, where a kubelet does not serve it. Run klogtrace collect --node there.", node, servedFolder)
	default:
		c.noteProxy(c.readAuditFiles(ctx, node, file), "The audit log of "+node)
	}
}

func (c *cluster) noteProxy(err error, what string) {
	if hasStatus(err, http.StatusForbidden) {
		c.lack(refusedProxy)
	} else if err != nil {
		c.lack("%s could not be read: %v. Run klogtrace collect --node there.", what, err)
	}
}

// readAuditFiles goes back from the live file through the rotated ones, until they reach far enough.
func (c *cluster) readAuditFiles(ctx context.Context, node, live string) error {
	room, first := int64(maxAudit), time.Time{}
	for files, n := []string{live}, 0; n < len(files); n++ {
		// The server would otherwise be asked for the whole file, and its start would use up the room.
		tail := http.Header{"Range": {"bytes=-" + strconv.FormatInt(room, 10)}}
		err := c.fromNode(ctx, node, files[n], nil, tail, func(response *http.Response) (err error) {
			isWhole := response.StatusCode == http.StatusOK || strings.HasPrefix(response.Header.Get("Content-Range"), "bytes 0-")
			if !isWhole && strings.HasSuffix(files[n], ".gz") { // its end cannot be read alone
				room = 0
				return nil
			}
			first, err = c.addTail(path.Join(node, renamed("audit", files[n], live)), plain, response.Body, isWhole, room)
			room -= max(response.ContentLength, 0)
			return err
		})
		if err != nil && !hasStatus(err, http.StatusRequestedRangeNotSatisfiable) || !first.IsZero() && first.Before(c.since) {
			return err
		}
		if room <= 0 {
			c.lack("The audit log of %s is over %d MiB, and was read only from %s UTC on.", node, maxAudit>>20, first.UTC().Format(time.DateTime))
			return nil
		}
		if n == 0 {
			files = append(files, c.rotatedOf(ctx, node, live)...)
		}
	}
	return nil
}

// renamed gives a log a stem that says what it is, and keeps what tells a rotated file's age.
func renamed(stem, file, live string) string {
	ending := path.Ext(live)
	age := strings.TrimSuffix(strings.TrimPrefix(path.Base(file), strings.TrimSuffix(path.Base(live), ending)), ".gz")
	return stem + strings.Replace(age, ending, ".log", 1)
}

// link matches a file in the listing of Go's file server.
var link = regexp.MustCompile(`<a href="([\w.-]+)">`)

// rotatedOf returns the newest first.
func (c *cluster) rotatedOf(ctx context.Context, node, live string) (files []string) {
	folder, _ := path.Split(live)
	err := c.fromNode(ctx, node, folder, nil, nil, func(response *http.Response) error {
		listing, err := io.ReadAll(io.LimitReader(response.Body, 4<<20))
		for _, match := range link.FindAllSubmatch(listing, -1) {
			if file := folder + string(match[1]); file != live && logfile.SameLog(file, live) {
				files = append(files, file)
			}
		}
		return err
	})
	c.noteProxy(err, "The rotated audit logs of "+node)
	slices.SortFunc(files, func(a, b string) int { return logfile.CompareAge(b, a) })
	return files
}

var errNoJournal = errors.New("no journal")

// serviceOf returns the unit in which a distribution runs its kubelet.
func serviceOf(version string) string {
	switch {
	case strings.Contains(version, "k3s"):
		return "k3s"
	case strings.Contains(version, "rke2"):
		return "rke2-server"
	default:
		return "kubelet"
	}
}

func (c *cluster) readJournal(ctx context.Context, node, service string) {
	query := url.Values{"query": {service}, "sinceTime": {c.since.UTC().Format(time.RFC3339)}, "tailLines": {"100000"}}
	err := c.fromNode(ctx, node, "", query, nil, func(response *http.Response) error {
		if strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") { // the listing of its folder
			return errNoJournal
		}
		_, err := c.addLog(path.Join(node, "journal.log"), stamped, response.Body, maxLog)
		return err
	})
	if errors.Is(err, errNoJournal) {
		c.lack("A kubelet serves no journal, so a kill on its node may not show. Set its enableSystemLogQuery, or run klogtrace collect --node there.")
		return
	}
	c.noteProxy(err, "The journal of "+node)
}
