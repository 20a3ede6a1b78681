package logtest

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Planted is the secret in the logs of this file. A piece of it is enough to find a leak.
const Planted = "hunter2"

// plantedValues are what an object can hold to mislead whoever takes it out.
var plantedValues = []string{
	Planted,
	`"}},"requestReceivedTimestamp":"` + Planted,
	`{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"` + Planted + `"}`,
	"a\nI0407 12:00:00.000000 1 a.go:1] " + Planted,
	Planted + ` \`,
	strings.Repeat(Planted+"é", 40),
}

// PlantedObject returns a Secret as JSON.
func PlantedObject(random *rand.Rand) string {
	data := map[string]string{}
	for i := range 1 + random.IntN(3) {
		data[fmt.Sprint("key", i)] = plantedValues[random.IntN(len(plantedValues))]
	}
	return `{"kind":"Secret","stringData":` + JSON(data) + `,"items":[{"token":"` + Planted + `"}]}`
}

// refusal is an error of the server's that quotes a request.
type refusal struct {
	status  int
	message string
}

func plantedRefusal(random *rand.Rand) refusal {
	const failedCall = `Internal error occurred: failed calling webhook "hook.test": failed to call webhook: `
	object := PlantedObject(random)
	all := []refusal{
		{500, failedCall + fmt.Sprintf("an error on the server (%q) has prevented the request from succeeding", object)},
		{500, failedCall + "cannot decode " + object},
		{500, "conversion webhook for a.test/v1, Kind=A failed: " + object},
		{400, `admission webhook "hook.test" denied the request: ` + Planted + " is too short\nsee " + object},
		{422, `secrets "s" is forbidden: ValidatingAdmissionPolicy 'p' with binding 'b' denied request: got "` + Planted + `"`},
		{422, `Secret "s" is invalid: data[key]: Invalid value: "` + Planted + `": must be shorter`},
		{422, ` "" is invalid: patch: Invalid value: ` + fmt.Sprintf("%q", object)},
		{500, `failed to create typed patch object (a/s; /v1, Kind=Secret): .data: expected map, got &{` + Planted + `}`},
		{500, `map: map[value:` + Planted + `] does not contain declared merge key: name`},
	}
	return all[random.IntN(len(all))]
}

// PlantedEvent returns an event that is slow or failed, and has the secret in each place that a real one can.
func PlantedEvent(random *rand.Rand, start time.Duration) string {
	event := Event{
		URI: "/api/v1/namespaces/a/secrets/s", Agent: fmt.Sprint("client", random.IntN(100), "/v1"), Start: start, Took: 6 * time.Second,
		Object:      PlantedObject(random) + `,"responseObject":` + PlantedObject(random),
		Annotations: map[string]string{"patch.webhook.admission.k8s.io/round_0_index_1": `{"patch":[{"value":"` + Planted + `"}]}`},
	}
	switch random.IntN(4) {
	case 0:
		return event.String()
	case 1:
		event.Verb, event.Status = "create", 503
		event.URI = "/api/v1/namespaces/a/pods/p/exec?command=login&command=--password%3D" + Planted + "&container=c&command=" + Planted
		return strings.ReplaceAll(event.String(), "&", `\u0026`)
	}
	refused := plantedRefusal(random)
	event.Status, event.Message = refused.status, refused.message
	details := `"reason":"` + Planted + `","details":{"causes":[{"message":` + JSON(refused.message) + `}]},"code":`
	return strings.Replace(event.String(), `"code":`, details, 1)
}

// PlantedLines returns what the server's own log says of a request that it refused, and of an exec.
func PlantedLines(random *rand.Rand, start time.Duration) string {
	refused, end := plantedRefusal(random), start+6*time.Second
	header := "I" + Noon.Add(end).Format("0102 15:04:05.000000") + "       1 some.go:1] "
	block := Print(Request{Path: "/api/v1/namespaces/a/secrets/s", Agent: fmt.Sprint("client", random.IntN(100), "/v1"), Start: start, Took: end - start, Step: "STEP"})
	exec := "/api/v1/namespaces/a/pods/p/exec?command=" + Planted + "&stdin=true&command=" + Planted
	return strings.Replace(block, `"STEP"`, `"Write to database call failed" len:9,err:`+refused.message, 1) +
		header + "Failed calling webhook, failing closed hook.test: " + refused.message + "\n" +
		header + fmt.Sprintf("rejected by webhook \"hook.test\": &errors.StatusError{Message:%q, Code:400}\n", refused.message) +
		header + fmt.Sprintf("\"Unhandled Error\" err=%q logger=\"UnhandledError\"\n", refused.message) +
		header + fmt.Sprintf("\"HTTP\" verb=\"POST\" URI=%q latency=\"1s\" resp=500\n", exec) +
		header + fmt.Sprintf("timeout or abort while handling: method=POST URI=%q audit-ID=\"a\"\n", exec) +
		header + "POST " + exec + ": (1s) 500 [kubectl/v1 10.0.0.1:1]\n"
}

// PlantedLog returns a seeded log of n such events and n such requests, among which a stall falls.
func PlantedLog(seed uint64, n int) string {
	random := rand.New(rand.NewPCG(seed, 43))
	var log strings.Builder
	for i := range n {
		start := time.Duration(i) * 100 * time.Millisecond
		log.WriteString(PlantedEvent(random, start) + PlantedLines(random, start))
	}
	return log.String()
}
