package process

import (
	"slices"
	"testing"
)

// Ports are where a node's collector listens, and the variables that tell it so.
type Ports struct {
	Env                      []string
	StallMetrics, OwnMetrics string
}

// NodePorts picks free ports of 127.0.0.1 for a node's collector.
func NodePorts(tb testing.TB) Ports {
	tb.Helper()
	stall, own := FreePort(tb), FreePort(tb)
	return Ports{
		Env:          []string{"LISTEN_HOST=127.0.0.1", "HEALTH_PORT=" + FreePort(tb), "METRICS_PORT=" + stall, "OWN_METRICS_PORT=" + own},
		StallMetrics: "http://127.0.0.1:" + stall + "/metrics",
		OwnMetrics:   "http://127.0.0.1:" + own + "/metrics",
	}
}

// Node is the distro as config/ sets it up for a control-plane node. It keeps its state between starts.
type Node struct {
	Ports
	Configs   []string
	variables []string
}

// NewNode prepares the named file of config/ to read logFiles from their beginning.
func NewNode(tb testing.TB, config, logFiles string, env ...string) *Node {
	tb.Helper()
	return &Node{
		Ports:     NodePorts(tb),
		Configs:   []string{Built(tb, "config/"+config), "yaml:receivers::kube_apiserver_log::start_at: beginning"},
		variables: append([]string{"LOG_FILES=" + logFiles, "STATE_DIR=" + tb.TempDir()}, env...),
	}
}

// Start returns once the distro is ready.
func (n *Node) Start(tb testing.TB) *Process {
	tb.Helper()
	p := Collector(tb, slices.Concat(n.variables, n.Env), n.Configs...)
	p.AwaitLog("Everything is ready")
	return p
}
