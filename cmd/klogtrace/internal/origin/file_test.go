package origin

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPathNamesTheNode(t *testing.T) {
	for name, want := range map[string]string{
		"cp-1/kube-apiserver.log.gz":                "cp-1",
		"cp-1/var/log/kubernetes/audit/audit.log.1": "cp-1",
		"cp-1/audit-2026-01-02T15-04-05.000.log":    "cp-1",
		"logs/kube-apiserver-cp-1.log":              "cp-1",
		"logs/CP-1_Audit.json":                      "CP-1",
		"logs/node1.log":                            "node1",
		"logs/login-1.log":                          "login-1",
		"../apiserver.log":                          "",
		"/var/log/kube-apiserver.log":               "",
	} {
		node, _ := File{Name: name, Path: name}.locate("kube-apiserver")
		assert.Equal(t, want, node, name)
	}
}

func TestNameOfTheOnlyFileNamesNoNode(t *testing.T) {
	node, _ := File{Name: "etcd-went-wrong.log", Path: "/a", Alone: true}.locate("etcd")
	assert.Empty(t, node)
}
