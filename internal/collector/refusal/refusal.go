// Package refusal reads the errors that a pipeline returns.
package refusal

import (
	"errors"
	"slices"

	"go.opentelemetry.io/collector/consumer/consumererror"
)

// IsFinal reports whether err is permanent. It is not, while any of several exporters may yet take the data.
func IsFinal(err error) bool {
	if !consumererror.IsPermanent(err) {
		return false
	}
	for ; err != nil; err = errors.Unwrap(err) {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			causes := joined.Unwrap()
			return !slices.ContainsFunc(causes, consumererror.IsPermanent) ||
				!slices.ContainsFunc(causes, func(cause error) bool { return !IsFinal(cause) })
		}
	}
	return true
}
