package incident

import (
	"iter"
	"maps"
	"slices"
)

// Clients returns the names of the programs behind requests, in order.
func Clients(requests []*Request) []string {
	return distinct(requests, (*Request).Client)
}

// Namespaces returns the namespaces that requests were about, in order.
func Namespaces(requests []*Request) []string {
	return distinct(requests, func(r *Request) string { return r.Target.Namespace })
}

// Addresses returns where requests came from, in order.
func Addresses(requests []*Request) []string {
	return distinct(requests, func(r *Request) string { return r.Address })
}

// Failures counts the requests that failed.
func Failures(requests []*Request) int {
	return len(filter(requests, func(r *Request) bool { return r.Failure != "" }))
}

// distinct never returns nil, which JSON would write as null.
func distinct[T any](items []T, name func(T) string) []string {
	set := map[string]bool{}
	for _, item := range items {
		set[name(item)] = true
	}
	delete(set, "")
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

func filter[T any](items []T, keeps func(T) bool) (kept []T) {
	for _, item := range items {
		if keeps(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// mostCommon returns the largest group of items that share a key.
func mostCommon[T any](items []T, key func(T) string) []T {
	if len(items) == 0 {
		return nil
	}
	return slices.MaxFunc(groupBy(items, key), func(a, b []T) int { return len(a) - len(b) })
}

// groupBy splits items by key, in the order of the keys. Each group keeps its order.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	byKey := map[string][]T{}
	for k, run := range runs(items, key) {
		byKey[k] = append(byKey[k], run...)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}

// runs yields the neighbours that share a key together. In a flood that is nearly all, and each needs no look into a map.
func runs[T any, K comparable](items []T, key func(T) K) iter.Seq2[K, []T] {
	return func(yield func(K, []T) bool) {
		for rest := items; len(rest) > 0; {
			shared, n := key(rest[0]), 1
			for n < len(rest) && key(rest[n]) == shared {
				n++
			}
			if !yield(shared, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}
