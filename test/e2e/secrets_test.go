package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/logtest"
	"github.com/klogtrace/klogtrace/test/internal/process"
)

// startEchoingWebhook returns the configuration of a slow webhook that repeats each ConfigMap, in the way that its name says.
func startEchoingWebhook(t *testing.T) string {
	t.Helper()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(600 * time.Millisecond)
		body, _ := io.ReadAll(r.Body) // with none, the test finds no secret in the log
		request := gjson.GetBytes(body, "request")
		object := logtest.JSON(request.Get("object").Raw)
		review := `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":` + request.Get("uid").Raw + `,%s}}`
		w.Header().Set("Content-Type", "application/json")
		switch request.Get("name").Str {
		case "text":
			w.Header().Set("Content-Type", "text/plain")
			w.WriteHeader(http.StatusInternalServerError)
			fmt.Fprint(w, request.Get("object").Raw)
		case "status":
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","code":400,"message":%s}`, object)
		case "denied":
			fmt.Fprintf(w, review, `"allowed":false,"status":{"message":`+object+`}`)
		default:
			patch := base64.StdEncoding.EncodeToString([]byte(`[{"op":"add","path":"/data/added","value":"` + logtest.Planted + `"}]`))
			fmt.Fprintf(w, review, `"allowed":true,"patchType":"JSONPatch","patch":"`+patch+`"`)
		}
	}))
	t.Cleanup(server.Close)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return fmt.Sprintf(`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: echo}, webhooks: [{
  name: echo.example.test, admissionReviewVersions: [v1], sideEffects: None, clientConfig: {url: %q, caBundle: %q},
  rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}]}`, server.URL, base64.StdEncoding.EncodeToString(authority))
}

// plantSecrets sends the secret to a real server in each way that gets it logged, and returns a token that the server issued.
func (c *controlPlane) plantSecrets(t *testing.T) (token string) {
	t.Helper()
	must := func(args ...string) string {
		out, err := c.kubectl(t, args...)
		require.NoError(t, err, out)
		return strings.TrimSpace(out)
	}
	refused := func(args ...string) bool {
		out, err := c.kubectl(t, args...)
		return err != nil && strings.Contains(out, logtest.Planted)
	}
	literal := "--from-literal=key=" + logtest.Planted
	must("apply", "-f", logtest.WriteFile(t, "webhook.yaml", startEchoingWebhook(t)))
	process.Await(t, "the webhook", func() bool { return refused("create", "configmap", "text", literal, "--dry-run=server") })
	require.True(t, refused("create", "configmap", "status", literal))
	require.True(t, refused("create", "configmap", "denied", literal))
	must("create", "configmap", "patched", literal)
	require.True(t, refused("patch", "configmap", "patched", "-p", `{"metadata":{"labels":{"a":"`+logtest.Planted+`!"}}}`))
	require.True(t, refused("patch", "configmap", "patched", "-p", `{"data":{"key":["`+logtest.Planted+`"]}}`))
	require.True(t, refused("apply", "--server-side", "--validate=false", "-f", logtest.WriteFile(t, "bad.yaml",
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: patched}, data: {key: [`+logtest.Planted+`]}}`)))
	_, err := c.kubectl(t, "get", "--raw", "/api/v1/namespaces/default/pods/p/exec?command=echo&command="+logtest.Planted)
	require.Error(t, err)

	must("create", "serviceaccount", "robot")
	token = must("create", "token", "robot")
	must("get", "namespaces") // the server logs a request after it has answered
	return token
}

func TestNoSecretOfARealServerLeavesTheNode(t *testing.T) {
	policy := logtest.WriteFile(t, "policy.yaml", "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: RequestResponse}]")
	cluster := startControlPlane(t, "-v=3", "--audit-log-path=-", "--audit-policy-file="+policy)
	token := cluster.plantSecrets(t)
	cluster.apiserver.Kill()
	log, err := os.ReadFile(cluster.apiserver.LogPath)
	require.NoError(t, err)
	require.Contains(t, string(log), token)

	assertClean := func(t *testing.T, text string) {
		t.Helper()
		for _, secret := range []string{logtest.Planted, token} {
			if at := strings.Index(text, secret); at >= 0 {
				assert.Fail(t, "a secret came out", text[max(at-600, 0):at+len(secret)])
			}
		}
	}
	for _, args := range [][]string{{"convert", "--out=-"}, {"report", "--format=json"}, {"report", "--format=html"}} {
		assertClean(t, process.Run(t, t.TempDir(), nil, process.Built(t, "bin/klogtrace"), append(args, cluster.apiserver.LogPath)...))
	}
	t.Run("shipped", func(t *testing.T) {
		eachRoute(t, func(t *testing.T, start func(string, *logtest.Backend) route) {
			backend := logtest.NewBackend(t, nil)
			r := start(cluster.apiserver.LogPath, backend)
			process.Await(t, "the last request", func() bool {
				got := fmt.Sprint(backend.Output())
				return strings.Contains(got, "Patch configmaps") && (!r.hasLogs || strings.Contains(got, "/robot/token"))
			})
			assertClean(t, fmt.Sprint(backend.Output()))
		})
	})
}
