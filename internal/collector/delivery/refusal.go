// Package delivery gives a component's output to a pipeline until that has taken it, or has rejected it as invalid.
package delivery

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"go.opentelemetry.io/collector/consumer/consumererror"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// refusal says what can come of offering data again. Of several exporters' refusals, the first in this list counts.
type refusal uint8

const (
	tooLarge refusal = iota
	passing
	invalid
)

// Exporters call every refusal permanent that OTLP does not tell them to retry, such as a 401 during a change of credentials.
// Only their text tells a 413 from a 500, and Kafka's errors from each other.
var (
	saysTooLarge = regexp.MustCompile(`HTTP Status Code 413\b|request body too large|larger than max|MESSAGE_TOO_LARGE`)
	saysInvalid  = regexp.MustCompile(`HTTP Status Code 422\b|INVALID_RECORD|INVALID_TIMESTAMP`)
	asksToWait   = regexp.MustCompile(`Throttle \((\w[\w.]*)\)`)
)

const kafkaRefusal = "error exporting to topic"

func refusalOf(err error) refusal {
	causes := permanentCauses(err)
	if causes == nil {
		return refusalOfOne(err)
	}
	first := invalid
	for _, cause := range causes {
		first = min(first, refusalOf(cause))
	}
	return first
}

// permanentCauses returns each exporter's error, if err joins several of which one is permanent.
func permanentCauses(err error) []error {
	for ; consumererror.IsPermanent(err); err = errors.Unwrap(err) {
		if joined, ok := err.(interface{ Unwrap() []error }); ok {
			return joined.Unwrap()
		}
	}
	return nil
}

func refusalOfOne(err error) refusal {
	text := err.Error()
	answer, isAnswer := status.FromError(err)
	switch {
	case saysTooLarge.MatchString(text):
		return tooLarge
	case !consumererror.IsPermanent(err):
		return passing
	case saysInvalid.MatchString(text):
		return invalid
	case isAnswer && answer.Code() != codes.InvalidArgument, strings.Contains(text, kafkaRefusal):
		return passing
	default:
		return invalid
	}
}

// waitAskedBy returns the back end's Retry-After, or zero.
func waitAskedBy(err error) time.Duration {
	match := asksToWait.FindStringSubmatch(err.Error())
	if match == nil {
		return 0
	}
	wait, _ := time.ParseDuration(match[1]) // what is no duration asks for none
	return wait
}
