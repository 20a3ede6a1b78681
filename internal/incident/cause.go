package incident

import "slices"

//go:generate env UPDATE=1 go test -run TestDocsListEveryCause .

// Cause is a kind of fault.
type Cause struct {
	// Name is its value in the JSON and in metrics. Label is for a sentence, and Meaning for the docs.
	Name, Label, Meaning string
	// fits returns what shows that the incident has this cause, or nil. signs are those of its time.
	fits func(incident *Incident, signs []*Sign) *Diagnosis
}

// Causes is the one list of causes, in the order in which they are tried.
var Causes = []*Cause{
	{"webhook", "webhook", "Every request spent most of its time calling the one named webhook, or calls to it kept failing", fitsWebhook},
	{"storage", "storage (etcd)", "A quarter of the requests spent most of their time in storage, or etcd or its client logged errors", fitsStorage},
	{Unknown, Unknown, "The logs do not show where the time went. Look at the server's CPU and memory", fitsAnything},
}

// Diagnosis is the likely cause of an incident.
type Diagnosis struct {
	Cause *Cause
	// Webhook is the one at fault, if the cause is that.
	Webhook string
	// Evidence holds claims for a person.
	Evidence []string
}

// Label names the cause in a sentence.
func (d *Diagnosis) Label() string {
	if d.Webhook != "" {
		return d.Cause.Label + " " + d.Webhook
	}
	return d.Cause.Label
}

func (i *Incident) diagnose(signs []*Sign) {
	for _, cause := range Causes {
		if d := cause.fits(i, signs); d != nil {
			i.Diagnosis = *d
			i.Cause = cause
			return
		}
	}
}

func fitsAnything(*Incident, []*Sign) *Diagnosis {
	return &Diagnosis{Evidence: []string{"the log does not show where the time went; look at the server's CPU and memory"}}
}

func count[T any](items []T, counts func(T) bool) int {
	return len(items) - len(slices.DeleteFunc(slices.Clone(items), counts))
}
