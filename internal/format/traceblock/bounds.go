package traceblock

import (
	"strings"
	"time"
)

// maxBoundSearch bounds how many later siblings are asked for a nested trace's end.
const maxBoundSearch = 64

// boundNested ends each nested trace at the tightest bound that the block gives. Its printed
// length runs until the block was printed (k8s.io/utils/trace writes TotalTime), so it is only one such bound.
func (b *Block) boundNested() {
	for i := range b.Items {
		it := &b.Items[i]
		if it.Kind != Nested {
			continue
		}
		lastSeen := it.From
		for j := i + 1; j < it.next; j++ {
			if inner := &b.Items[j]; inner.Kind == Step {
				lastSeen = max(lastSeen, inner.To)
			} else {
				lastSeen = max(lastSeen, inner.From)
			}
		}
		end := min(it.To-slack, b.endFromSiblings(i, lastSeen))
		it.To = max(end, lastSeen)
	}
}

// endFromSiblings returns the first time, after the trace at index i, that shows it to be over, or else its printed end.
func (b *Block) endFromSiblings(i int, lastSeen time.Duration) time.Duration {
	it := &b.Items[i]
	hasItems := it.next > i+1
	if it.Name == validatingWebhook && hasItems && b.hasParallelCall(i) {
		return lastSeen // its only step is its answer
	}
	asked := 0
	for j := it.next; j < len(b.Items); j = b.Items[j].next {
		later := &b.Items[j]
		if later.Parent != it.Parent || asked == maxBoundSearch {
			break
		}
		asked++
		// A step's length counts from the end of the item before it, even when that makes it negative.
		bound := later.From
		switch {
		case later.Kind == Step && later.length < 0:
			if j != it.next {
				continue
			}
			bound = later.To - later.length
		case later.Name == objectStored && strings.HasPrefix(it.Name, guaranteedUpdate):
			bound = later.To
		case runsDuring(later, it):
			continue
		}
		// A bound at its very start comes from something that ran beside it, or says that it never ended.
		if hasItems && bound >= lastSeen-slack || bound > it.From+slack && bound >= lastSeen {
			return bound
		}
	}
	return it.To
}

func (b *Block) hasParallelCall(i int) bool {
	it := &b.Items[i]
	for j := max(i-maxBoundSearch, 0); j < min(i+maxBoundSearch, len(b.Items)); j++ {
		if j != i && b.Items[j].Parent == it.Parent && b.Items[j].Name == it.Name {
			return true
		}
	}
	return false
}

// runsDuring reports whether kube-apiserver records later while the trace it is still running.
func runsDuring(later, it *Item) bool {
	if it.Name == validatingWebhook {
		return later.Name == validatingWebhook
	}
	// An update applies its patch and calls admission from inside the storage call.
	return strings.HasPrefix(it.Name, guaranteedUpdate) &&
		(later.IsWebhookCall() || later.Name == "About to apply patch" || later.Name == "About to check admission control")
}

// clampToParents keeps truncated clocks from putting a child outside its parent.
func (b *Block) clampToParents() {
	for i := range b.Items {
		it := &b.Items[i]
		if it.Parent != NoParent {
			parent := &b.Items[it.Parent]
			it.From = min(max(it.From, parent.From), parent.To)
			it.To = min(max(it.To, it.From), parent.To)
		}
	}
}
