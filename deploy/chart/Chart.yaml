apiVersion: v2
name: klogtrace
description: Turns the logs of a Kubernetes control plane into OpenTelemetry traces, logs and stall metrics
type: application
version: 0.3.0
