# Nodes with the roles and taints that each distribution gives them, or suggests for a dedicated server.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: kubeadm, labels: {node-role.kubernetes.io/control-plane: ""}}
    spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}]}
    status: &room {allocatable: {cpu: "2", memory: 4Gi, pods: "110"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: k3s, labels: {node-role.kubernetes.io/control-plane: "true", node-role.kubernetes.io/master: "true"}}
    spec: {taints: [{key: CriticalAddonsOnly, value: "true", effect: NoExecute}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: rke2, labels: {node-role.kubernetes.io/control-plane: "true", node-role.kubernetes.io/etcd: "true"}}
    spec: {taints: [{key: node-role.kubernetes.io/control-plane, effect: NoSchedule}, {key: node-role.kubernetes.io/etcd, effect: NoExecute}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: rke2-etcd, labels: {node-role.kubernetes.io/etcd: "true"}}
    spec: {taints: [{key: node-role.kubernetes.io/etcd, effect: NoExecute}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: openshift, labels: {node-role.kubernetes.io/control-plane: "", node-role.kubernetes.io/master: ""}}
    spec: {taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: openshift-old, labels: {node-role.kubernetes.io/master: ""}}
    spec: {taints: [{key: node-role.kubernetes.io/master, effect: NoSchedule}]}
    status: *room
  - apiVersion: v1
    kind: Node
    metadata: {name: worker, labels: {node-role.kubernetes.io/worker: ""}}
    status: *room
