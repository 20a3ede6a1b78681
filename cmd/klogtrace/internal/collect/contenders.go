package collect

import (
	"context"
	"slices"
	"strings"

	"github.com/klogtrace/klogtrace/internal/incident/pick"
	"github.com/klogtrace/klogtrace/internal/kube/apipath"
)

// maxPods bounds those whose logs are read.
const maxPods = 300

// chooseContenders adds the pod that holds each election's lease, and the other replicas of its workload.
func (c *cluster) chooseContenders(ctx context.Context, wanted []string) {
	leases, err := list[lease](ctx, c.api, "/apis/coordination.k8s.io/v1/leases", "")
	if err != nil {
		c.miss("The leases could not be listed, so the logs of their holders are missing: %v.%s", err, remedy(err, "list on leases"))
	}
	addJSON(c.Archive, "leases.json", objectList[lease]{Kind: "LeaseList", Items: leases})

	isWanted := func(l lease) bool { return slices.ContainsFunc(wanted, l.target().IsNamed) }
	elections := slices.DeleteFunc(leases, func(l lease) bool { return l.target().LeasePurpose() != apipath.LeaderElection })
	others := pick.Where(elections, func(l lease) bool { return !isWanted(l) })
	for _, l := range slices.Concat(pick.Where(elections, isWanted), others) {
		c.choose(c.contendersOf(ctx, l))
	}
	for _, name := range wanted {
		c.chooseByNamespace(ctx, name, elections)
	}
}

func (l *lease) target() apipath.Target {
	return apipath.Lease(l.Metadata.Namespace, l.Metadata.Name)
}

func (c *cluster) choose(pods []*pod) {
	for _, p := range pods {
		switch {
		case slices.ContainsFunc(c.chosen, func(other *pod) bool { return other.fullName() == p.fullName() }):
		case len(c.chosen) == maxPods:
			c.miss("Over %d pods contend for leases, and the logs of the rest were not read. --lease picks those that come first.", maxPods)
		default:
			c.chosen = append(c.chosen, p)
		}
	}
}

// contendersOf goes by the holder's identity, which starts with its host name. Unless it is on its node's network, that is its pod's.
func (c *cluster) contendersOf(ctx context.Context, l lease) []*pod {
	host, _, _ := strings.Cut(l.Spec.HolderIdentity, "_")
	if l.Metadata.Namespace == "kube-system" && slices.Contains(controlPlane, l.Metadata.Name) {
		return nil
	}
	pods, _ := c.podsIn(ctx, l.Metadata.Namespace) // it has noted that
	if found := replicasOf(host, pods); len(found) > 0 {
		return found
	}
	if host != "" && !strings.ContainsAny(host, `,=\ `) {
		elsewhere, _ := list[*pod](ctx, c.api, "/api/v1/pods", "metadata.name="+host) // a role for some namespaces cannot ask that
		for _, p := range elsewhere {
			pods, _ := c.podsIn(ctx, p.Metadata.Namespace)
			return replicasOf(host, pods)
		}
	}
	// A lease that was released, or whose holder goes by its node, is often named after its workload.
	return pick.Where(pods, func(p *pod) bool { return strings.Contains(l.Metadata.Name, p.workload()) })
}

// replicasOf also finds those of a pod that is gone, by the start of its name.
func replicasOf(name string, pods []*pod) []*pod {
	var workload string
	for _, p := range pods {
		if p.Metadata.Name == name {
			workload = p.workload()
			break
		}
		if strings.HasPrefix(name, p.workload()+"-") && p.Metadata.GenerateName != "" && len(p.workload()) > len(workload) {
			workload = p.workload()
		}
	}
	return pick.Where(pods, func(p *pod) bool { return p.workload() == workload })
}

// chooseByNamespace is for a lease that was asked for, and leads to no pod. One that was never acquired does not even exist.
func (c *cluster) chooseByNamespace(ctx context.Context, name string, leases []lease) {
	namespace, _, hasNamespace := strings.Cut(name, "/")
	if at := slices.IndexFunc(leases, func(l lease) bool { return l.target().IsNamed(name) }); at >= 0 {
		if slices.Contains(controlPlane, leases[at].Metadata.Name) || len(c.contendersOf(ctx, leases[at])) > 0 {
			return
		}
		namespace, hasNamespace = leases[at].Metadata.Namespace, true
	}
	if !hasNamespace {
		c.lack("No lease is called %s. For one that was never acquired, give its namespace too.", name)
		return
	}
	pods, _ := c.podsIn(ctx, namespace) // it has noted that
	c.choose(pods)
}
