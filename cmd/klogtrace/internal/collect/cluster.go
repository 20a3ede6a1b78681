package collect

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/incident/pick"
)

// maxLines bounds what a kubelet is asked for. Its bound on bytes alone would keep a log's start, and not its end.
const maxLines = 200_000

// cluster is one run against an API server.
type cluster struct {
	*Archive
	api *client
	// pods has those of each namespace that was listed, and chosen those whose logs are read.
	pods   map[string][]*pod
	chosen []*pod
	work   errgroup.Group
}

// FromCluster gathers what the API serves. leases are those, as [NAMESPACE/]NAME, whose contenders must not be crowded out.
// It returns an error only if nothing could be had.
func FromCluster(ctx context.Context, a *Archive, config *rest.Config, leases []string) error {
	api, err := newClient(config)
	if err != nil {
		return err
	}
	version, err := getJSON[struct{ GitVersion string }](ctx, api, "/version", nil)
	if hasStatus(err, http.StatusUnauthorized) {
		return fmt.Errorf("%s refused your credentials: %w. If they have expired, run this with --node on a control-plane node", api.base.Host, err)
	}
	if err != nil && !hasStatus(err, http.StatusForbidden) {
		return fmt.Errorf("%s: %w. If the API is down, run this with --node on a control-plane node", api.base.Host, err)
	}

	c := &cluster{Archive: a, api: api, pods: map[string][]*pod{}}
	c.work.SetLimit(atOnce)
	if err := c.chooseControlPlane(ctx); err != nil {
		return err
	}
	servers := pick.Where(c.chosen, func(p *pod) bool { return p.program().Name == decode.APIServer })
	c.chooseContenders(ctx, leases)
	nodes := c.readNodes(ctx)
	c.readEvents(ctx)

	kept := objectList[podStatus]{Kind: "PodList", Items: []podStatus{}}
	for _, p := range c.chosen {
		kept.Items = append(kept.Items, p.kept())
		c.readPod(ctx, p)
	}
	addJSON(a, "pods.json", kept)
	c.readFromNodes(ctx, servers, nodes, version.GitVersion)
	_ = c.work.Wait() // each part notes its own failure
	return context.Cause(ctx)
}

func (c *cluster) start(part func()) {
	c.work.Go(func() error {
		part()
		return nil
	})
}

// remedy says how to get what was refused.
func remedy(err error, rule string) string {
	if !hasStatus(err, http.StatusForbidden) {
		return ""
	}
	return " It takes " + rule + ", which deploy/collect-role.yaml grants."
}

func (c *cluster) podsIn(ctx context.Context, namespace string) ([]*pod, error) {
	if pods, isKnown := c.pods[namespace]; isKnown {
		return pods, nil
	}
	pods, err := list[*pod](ctx, c.api, path.Join("/api/v1/namespaces", namespace, "pods"), "")
	if err != nil {
		c.miss("The pods of %s could not be listed: %v.%s", namespace, err, remedy(err, "list on pods"))
	}
	c.pods[namespace] = pods
	return pods, err
}

func (c *cluster) chooseControlPlane(ctx context.Context) error {
	err := c.chooseIn(ctx, "kube-system")
	if err != nil && !hasStatus(err, http.StatusForbidden) {
		return fmt.Errorf("listing pods: %w. If the API cannot serve, run this with --node on a control-plane node", err)
	}
	if err != nil || len(c.chosen) > 0 {
		return nil //nolint:nilerr // a refusal is a blind spot
	}
	c.chooseOpenShifts(ctx)
	return nil
}

// chooseOpenShifts looks in the namespace that OpenShift has for each program.
func (c *cluster) chooseOpenShifts(ctx context.Context) {
	for _, program := range controlPlane {
		if c.chooseIn(ctx, "openshift-"+program) != nil || len(c.chosen) == 0 {
			return
		}
	}
}

func (c *cluster) chooseIn(ctx context.Context, namespace string) error {
	pods, err := c.podsIn(ctx, namespace)
	c.choose(pick.Where(pods, func(p *pod) bool { return p.program() != nil }))
	return err
}

func (c *cluster) readNodes(ctx context.Context) []node {
	nodes, err := list[node](ctx, c.api, "/api/v1/nodes", "")
	if err != nil {
		c.lack("The nodes could not be listed: %v.%s", err, remedy(err, "list on nodes"))
	}
	kept := objectList[node]{Kind: "List", Items: slices.Clone(nodes)}
	for i := range kept.Items {
		kept.Items[i].Metadata.Labels = nil
	}
	addJSON(c.Archive, "nodes.json", kept)
	return nodes
}

// readEvents keeps those of the chosen pods and of nodes. Any other can hold a workload's own words.
func (c *cluster) readEvents(ctx context.Context) {
	kept := objectList[event]{Kind: "EventList", Items: []event{}}
	namespaces := []string{"default"}
	for _, p := range c.chosen {
		namespaces = append(namespaces, p.Metadata.Namespace)
	}
	slices.Sort(namespaces)
	for _, namespace := range slices.Compact(namespaces) {
		events, err := list[event](ctx, c.api, path.Join("/api/v1/namespaces", namespace, "events"), "")
		for _, e := range events {
			isAbout := func(p *pod) bool { return p.Metadata.metadata == e.InvolvedObject.metadata }
			if !e.LastTimestamp.Before(c.since) && (e.InvolvedObject.Kind == "Node" || slices.ContainsFunc(c.chosen, isAbout)) {
				kept.Items = append(kept.Items, e)
			}
		}
		if err != nil {
			c.lack("Events could not be listed, so a kill by the kubelet may not show: %v.%s", err, remedy(err, "list on events"))
			break
		}
	}
	addJSON(c.Archive, "events.json", kept)
}

func (c *cluster) readPod(ctx context.Context, p *pod) {
	containers := p.Spec.Containers
	if program := p.program(); program != nil {
		containers = []container{*program}
	}
	for _, one := range containers {
		at := slices.IndexFunc(p.Status.ContainerStatuses, func(s containerStatus) bool { return s.Name == one.Name })
		if at < 0 && p.Status.Phase == "Pending" && p.program() == nil {
			continue
		}
		c.start(func() { c.readPodLog(ctx, p, one.Name, "current") })
		if at >= 0 && p.Status.ContainerStatuses[at].hasEndedSince(c.since) {
			c.start(func() { c.readPodLog(ctx, p, one.Name, "previous") })
		}
	}
}

func (s *containerStatus) hasEndedSince(since time.Time) bool {
	ended := s.LastState.Terminated
	return ended == nil && s.RestartCount > 0 || ended != nil && !ended.FinishedAt.Before(since)
}

// readPodLog lays it out as must-gather does.
func (c *cluster) readPodLog(ctx context.Context, p *pod, container, run string) {
	query := url.Values{
		"container": {container}, "previous": {strconv.FormatBool(run == "previous")}, "timestamps": {"true"},
		"sinceTime": {c.since.UTC().Format(time.RFC3339)}, "tailLines": {strconv.Itoa(maxLines)}, "limitBytes": {strconv.Itoa(maxLog + 1)},
	}
	name := path.Join("namespaces", p.Metadata.Namespace, "pods", p.Metadata.Name, container, container, "logs", run+".log")
	err := c.api.get(ctx, path.Join("/api/v1/namespaces", p.Metadata.Namespace, "pods", p.Metadata.Name, "log"), query, nil, func(response *http.Response) error {
		lines := &lineCounter{Reader: response.Body}
		first, err := c.addLog(name, stamped, lines, maxLog)
		if lines.count >= maxLines {
			c.miss("The %s log of %s has over %d lines, and was read only from %s UTC on.", run, p.fullName(), maxLines, first.UTC().Format(time.DateTime))
		}
		return err
	})
	switch {
	case err == nil:
	case hasStatus(err, http.StatusForbidden) && strings.Contains(err.Error(), "pods/log"):
		c.miss("The logs of the pods in %s could not be read.%s", p.Metadata.Namespace, remedy(err, "get on pods/log"))
	default:
		c.miss("The %s log of %s could not be read: %v. On %s, klogtrace collect --node has it.", run, p.fullName(), err, p.Spec.NodeName)
	}
}
