# Runs config/jaeger.yaml on each control-plane node. Set the image and JAEGER_URL.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: klogtrace
  namespace: kube-system
  labels: {app.kubernetes.io/name: klogtrace}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: klogtrace}
  template:
    metadata:
      labels: {app.kubernetes.io/name: klogtrace}
    spec:
      nodeSelector: {node-role.kubernetes.io/control-plane: ""}
      tolerations:
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      priorityClassName: system-node-critical # the log matters most when the node is under pressure
      automountServiceAccountToken: false # it never calls the API server
      enableServiceLinks: false
      containers:
        - name: klogtrace
          image: klogtrace
          imagePullPolicy: IfNotPresent
          args: [--config=/etc/klogtrace/jaeger.yaml]
          env:
            - {name: JAEGER_URL, value: "http://jaeger.observability.svc:4318"}
            - {name: GOMEMLIMIT, value: 160MiB}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            - {name: LISTEN_HOST, value: "0.0.0.0"} # the pod's own network, for the kubelet's probe and for Prometheus
          ports:
            - {name: health, containerPort: 13133}
            - {name: stall-metrics, containerPort: 8889}
            - {name: own-metrics, containerPort: 8888}
          readinessProbe:
            httpGet: {path: /, port: health}
          resources:
            requests: {cpu: 20m, memory: 128Mi}
            limits: {cpu: 500m, memory: 320Mi}
          securityContext:
            runAsUser: 0 # the kubelet's logs are root's; with no capabilities it can only read and write what root owns
            runAsGroup: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: logs, mountPath: /var/log/pods, readOnly: true}
            - {name: audit, mountPath: /var/log/kubernetes, readOnly: true}
            - {name: state, mountPath: /var/lib/klogtrace}
      volumes:
        - {name: logs, hostPath: {path: /var/log/pods, type: Directory}}
        - {name: audit, hostPath: {path: /var/log/kubernetes, type: DirectoryOrCreate}} # the folder of --audit-log-path
        - {name: state, hostPath: {path: /var/lib/klogtrace, type: DirectoryOrCreate}}
