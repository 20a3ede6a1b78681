package collect

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klogtrace/klogtrace/cmd/klogtrace/internal/status"
	"github.com/klogtrace/klogtrace/internal/decode"
	"github.com/klogtrace/klogtrace/internal/kube/podlog"
)

type metadata struct {
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
}

// podStatus is all that is kept of a pod.
type podStatus struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		NodeName string `json:"nodeName"`
	} `json:"spec"`
	Status struct {
		Phase             string            `json:"phase"`
		ContainerStatuses []containerStatus `json:"containerStatuses"`
	} `json:"status"`
}

type containerStatus struct {
	Name         string `json:"name"`
	RestartCount int    `json:"restartCount"`
	LastState    struct {
		Terminated *status.Ending `json:"terminated,omitempty"`
	} `json:"lastState"`
}

// pod has what is read of one to find its logs.
type pod struct {
	podStatus
	Metadata struct {
		metadata
		GenerateName string
		Labels       map[string]string
	} `json:"metadata"`
	Spec struct {
		NodeName   string
		Containers []container
		Volumes    []struct {
			Name     string
			HostPath struct{ Path string }
		}
	} `json:"spec"`
}

type container struct {
	Name          string
	Command, Args []string
	VolumeMounts  []struct{ Name, MountPath string }
}

func (p *pod) kept() podStatus {
	kept := p.podStatus
	kept.Metadata, kept.Spec.NodeName = p.Metadata.metadata, p.Spec.NodeName
	return kept
}

func (p *pod) fullName() string {
	return p.Metadata.Namespace + "/" + p.Metadata.Name
}

// workload is the same for the replicas of one, across a roll-out.
func (p *pod) workload() string {
	name := strings.TrimSuffix(p.Metadata.GenerateName, p.Metadata.Labels["pod-template-hash"]+"-")
	return cmp.Or(strings.TrimSuffix(name, "-"), p.Metadata.Name)
}

var controlPlane = []string{decode.APIServer, decode.Etcd, "kube-scheduler", "kube-controller-manager", "cloud-controller-manager"}

// program returns the container of a control plane's static pod, or nil for any other pod.
func (p *pod) program() *container {
	for i, c := range p.Spec.Containers {
		isStatic := podlog.Container{Namespace: p.Metadata.Namespace, Pod: p.Metadata.Name, Name: c.Name}.Node() != ""
		if slices.Contains(controlPlane, c.Name) && (isStatic || p.Metadata.Labels["component"] == c.Name) {
			return &p.Spec.Containers[i]
		}
	}
	return nil
}

// auditPath returns the server's --audit-log-path as a path on its node, or "-" or "" as the flag has it.
func (p *pod) auditPath(server *container) string {
	inside := auditFlagIn(strings.Join(slices.Concat(server.Command, server.Args), " "))
	if inside == "" && strings.HasPrefix(p.Metadata.Namespace, "openshift-") {
		return "/var/log/kube-apiserver/audit.log" // its flags are in a file
	}
	onNode, longest := inside, 0
	for _, mount := range server.VolumeMounts {
		rest, isUnder := strings.CutPrefix(inside+"/", strings.TrimSuffix(mount.MountPath, "/")+"/")
		for _, volume := range p.Spec.Volumes {
			if isUnder && volume.Name == mount.Name && volume.HostPath.Path != "" && len(mount.MountPath) > longest {
				onNode, longest = path.Join(volume.HostPath.Path, rest), len(mount.MountPath)
			}
		}
	}
	return onNode
}

type lease struct {
	Metadata metadata `json:"metadata"`
	Spec     struct {
		HolderIdentity       string `json:"holderIdentity,omitempty"`
		LeaseDurationSeconds int    `json:"leaseDurationSeconds,omitempty"`
		LeaseTransitions     int    `json:"leaseTransitions,omitempty"`
		AcquireTime          string `json:"acquireTime,omitempty"`
		RenewTime            string `json:"renewTime,omitempty"`
	} `json:"spec"`
}

type node struct {
	Metadata struct {
		Name   string            `json:"name"`
		Labels map[string]string `json:"labels,omitempty"`
	} `json:"metadata"`
	Status struct {
		Conditions []struct {
			Type               string `json:"type"`
			Status             string `json:"status"`
			Reason             string `json:"reason"`
			LastTransitionTime string `json:"lastTransitionTime"`
		} `json:"conditions"`
	} `json:"status"`
}

func (n *node) hasLabel(key string) bool {
	_, has := n.Metadata.Labels[key]
	return has
}

func (n *node) isOfControlPlane() bool {
	return slices.ContainsFunc([]string{"control-plane", "master", "etcd"}, func(role string) bool { return n.hasLabel("node-role.kubernetes.io/" + role) })
}

type event struct {
	Reason         string    `json:"reason"`
	Message        string    `json:"message"`
	LastTimestamp  time.Time `json:"lastTimestamp,omitzero"`
	InvolvedObject struct {
		Kind string `json:"kind"`
		metadata
	} `json:"involvedObject"`
	Source struct {
		Host string `json:"host,omitempty"`
	} `json:"source"`
}
