package traceblock

import "strings"

// provesSuccess lists steps that a handler reaches only once storage has answered well.
var provesSuccess = map[string]bool{
	"Write to database call succeeded": true,
	objectStored:                       true,
	"Object deleted from database":     true,
	"Listing from storage done":        true,
	"Transaction committed":            true,
}

// markFailures sets Failure on failed steps and carries it up to each ancestor that did not recover.
func (b *Block) markFailures() {
	// Backwards, so that an item's children and later siblings are settled before it.
	for i := len(b.Items) - 1; i >= 0; i-- {
		it := &b.Items[i]
		if it.Kind == Step {
			it.Failure = stepFailure(it)
		}
		if it.Failure != "" && it.Parent != NoParent && b.Items[it.Parent].Failure == "" && !b.recovered(i) {
			b.Items[it.Parent].Failure = it.Failure
		}
	}
}

func stepFailure(step *Item) string {
	for _, f := range step.Fields {
		// Damaged copies drop "<nil>" and leave the value empty.
		if text := strings.TrimSpace(f.Value); isErrorKey(f.Key) && text != "" && text != "<nil>" {
			return f.Value
		}
	}
	if strings.HasSuffix(step.Name, " failed") {
		return step.Name
	}
	return ""
}

// recovered reports whether a later sibling did what the item at index i failed to do.
func (b *Block) recovered(i int) bool {
	failed := &b.Items[i]
	for j := failed.next; j < b.Items[failed.Parent].next; j = b.Items[j].next {
		later := &b.Items[j]
		if later.Failure != "" {
			continue
		}
		sameAction := later.Kind == failed.Kind && action(later.Name) == action(failed.Name) && later.Field("key") == failed.Field("key")
		if sameAction || provesSuccess[later.Name] {
			return true
		}
	}
	return false
}

// action is a name without the word that gives its outcome.
func action(name string) string {
	switch stem, outcome, _ := cutLast(name, " "); outcome {
	case "failed", "succeeded", "succeed", "success", "completed", "finished", "done":
		return stem
	default:
		return name
	}
}
