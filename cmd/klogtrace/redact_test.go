package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/klogtrace/klogtrace/internal/logtest"
)

var formats = []string{"text", "markdown", "json", "html"}

// privateNames are what the recordings call their nodes, namespaces, objects, users and webhooks.
var privateNames = []string{"cp-1", "cp-2", "cp-3", "worker", "widget", "a1b2c3d4", "example", "cert", "backup", "shop", "syncer", "inject", "deploy-bot", "analytics", "builder"}

func TestNoNameSurvivesRedaction(t *testing.T) {
	for seed, recording := range faultRecordings {
		random := rand.New(rand.NewPCG(uint64(seed), 13))
		pairs := []string{"127.", "198."}
		for _, name := range privateNames {
			pairs = append(pairs, name, fmt.Sprintf("zq%xqz", random.Uint32()))
		}
		renamer, files := strings.NewReplacer(pairs...), logs{}
		for name, text := range recorded(t, recording, "*") {
			files[renamer.Replace(name)] = renamer.Replace(text)
		}
		paths := files.save(t)
		leak := regexp.MustCompile(`zq|qz|198\.\d+\.|` + t.Name())
		for _, format := range formats {
			got := succeed(t, "", append([]string{"report", "--year=2026", "--redact", "--format", format}, paths...)...).out
			got = regexp.MustCompile(`sha256-[^ ]+`).ReplaceAllString(got, "")
			require.Empty(t, leak.FindAllString(got, 3), "%s as %s", recording, format)
		}
	}
}

func TestRedactionChangesNoVerdict(t *testing.T) {
	inputs := [][]string{{logtest.Path(t, logtest.StallSample), "--deadline", "openstack/08db1feb.percona.com=1m"}}
	for _, recording := range faultRecordings {
		inputs = append(inputs, append(recorded(t, recording, "*").save(t), "--year=2026"))
	}
	const shape = `incidents.#.[start,end,severity,cause,reason,requests,culprits.#.kind,leases.#.verdict]`
	for _, args := range inputs {
		assert.JSONEq(t, reportJSON(t, args...).Get(shape).Raw, reportJSON(t, append(args, "--redact")...).Get(shape).Raw)
	}
}

func TestRedactedLineKeepsWhatIsKubernetesOwn(t *testing.T) {
	log := every(time.Second, 0, 12*time.Second, logtest.Event{
		URI: logtest.LeasePath("kube-system", "kube-scheduler"), User: "jane@corp.test", Address: "fd00::1:2", Status: 500,
		Message: "etcdserver: request timed out, for Grüße at [2001:db8:0:0:0:0:7:9]:443 in 123456789012",
	})
	got := reportJSON(t, "--redact", logtest.WriteFile(t, "audit.log", log)).Get("incidents.0.evidence.0.lines.0")
	assert.Equal(t, "file-1.kube-apiserver", got.Get("file").Str)
	for _, part := range []string{"/namespaces/kube-system/leases/kube-scheduler", `"username":"user-1"`, `["address-1"]`, "etcdserver: request timed out, for … at [address-2]:443 in …"} {
		assert.Contains(t, got.Get("text").Str, part)
	}
}

func TestPageSaysWhetherItHoldsRawLines(t *testing.T) {
	sample := logtest.Path(t, logtest.StallSample)
	assert.Contains(t, succeed(t, "", "report", "--format", "html", sample).out, "holds raw log lines")
	assert.NotContains(t, succeed(t, "", "report", "--format", "html", "--redact", sample).out, "holds raw log lines")
}

func TestRedactionMakesNoHolderOfKubectl(t *testing.T) {
	for agent, want := range map[string]string{"holder": `["likely_lost"]`, "kubectl": "[]", "kubectl.exe": "[]"} {
		log := every(time.Second, 0, 12*time.Second, logtest.Event{Agent: agent + "/v1.33.0", Status: 500})
		got := reportJSON(t, "--redact", logtest.WriteFile(t, "audit.log", log))
		assert.JSONEq(t, want, got.Get("incidents.0.leases.#.verdict").Raw, agent)
	}
}
