package apipath

import (
	"net/http"
	"strings"
)

// IsRiskyChange reports a write by which a person or an operator can break the control plane: to who may do what, or to what the server calls.
func IsRiskyChange(t Target, method, user string) bool {
	if method == http.MethodGet || method == "" || t.Subresource != "" {
		return false
	}
	switch t.Group {
	case "rbac.authorization.k8s.io", "admissionregistration.k8s.io", "flowcontrol.apiserver.k8s.io", "apiregistration.k8s.io", "apiextensions.k8s.io":
		// The server and its controllers keep their own defaults in order.
		return user != "system:apiserver" && !strings.HasSuffix(user, ":clusterrole-aggregation-controller")
	default:
		return false
	}
}
