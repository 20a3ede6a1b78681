// Package pick selects from slices.
package pick

import (
	"cmp"
	"maps"
	"slices"
)

// Where returns the items that keeps holds for, in a new slice.
func Where[S ~[]T, T any](items S, keeps func(T) bool) (kept S) {
	for _, item := range items {
		if keeps(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// All reports whether holds is true of every item.
func All[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// Names returns the items' distinct names in order. It never returns nil, which JSON would write as null.
func Names[T any](items []T, name func(T) string) []string {
	set := map[string]bool{}
	for _, item := range items {
		set[name(item)] = true
	}
	return Sorted(set)
}

// Sorted returns a set's names in order, without the empty one. It never returns nil.
func Sorted[V any](set map[string]V) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(name string) bool { return name == "" })
	return append([]string{}, names...)
}

// Groups splits items by key, in the order in which the keys first come.
func Groups[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	places := map[K]int{}
	for _, item := range items {
		at, isKnown := places[key(item)]
		if !isKnown {
			at, places[key(item)] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[at] = append(groups[at], item)
	}
	return groups
}

// Commonest returns the key with the highest count, and of two such the lower.
func Commonest[K cmp.Ordered](counts map[K]int) (best K) {
	for key, n := range counts {
		if n > counts[best] || n == counts[best] && key < best {
			best = key
		}
	}
	return best
}

// Entry returns the value for key, which it makes if there is none.
func Entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}
