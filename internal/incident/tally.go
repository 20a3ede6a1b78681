package incident

import (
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
	return count(requests, func(r *Request) bool { return r.Failure != "" })
}

// distinct never returns nil, which JSON would write as null.
func distinct(requests []*Request, name func(*Request) string) []string {
	set := map[string]bool{}
	for _, r := range requests {
		set[name(r)] = true
	}
	delete(set, "")
	return append([]string{}, slices.Sorted(maps.Keys(set))...)
}

// groupBy splits items by key, in the order of the keys. Each group keeps its order.
func groupBy[T any](items []T, key func(T) string) (groups [][]T) {
	byKey := map[string][]T{}
	for _, item := range items {
		k := key(item)
		byKey[k] = append(byKey[k], item)
	}
	for _, k := range slices.Sorted(maps.Keys(byKey)) {
		groups = append(groups, byKey[k])
	}
	return groups
}
