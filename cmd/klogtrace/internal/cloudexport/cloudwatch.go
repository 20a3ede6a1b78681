package cloudexport

import "github.com/tidwall/gjson"

const cloudWatchList, queryResultsList, subscriptionList = "events", "results", "logEvents"

// cloudWatchShape is the output of "aws logs filter-log-events".
var cloudWatchShape = jsonShape{
	name: "CloudWatch JSON",
	list: cloudWatchList,
	matches: func(object gjson.Result, inEnvelope bool) bool {
		if inEnvelope {
			return hasAny(object, "logStreamName", "message")
		}
		return object.Get("timestamp").Type == gjson.Number && hasAny(object, "logStreamName", "ingestionTime")
	},
	read: func(object gjson.Result) (event, bool) {
		message := object.Get("message")
		return event{
			writer: writer{source: object.Get("logStreamName").Str},
			time:   fromMillis(object.Get("timestamp").Int()),
			text:   message.Str,
			id:     object.Get("eventId").Str,
		}, message.Type == gjson.String
	},
}

// subscriptionShape is what a subscription filter delivers to Firehose or Kinesis: one envelope after another, each of one stream.
var subscriptionShape = jsonShape{
	name:     "CloudWatch subscription JSON",
	list:     subscriptionList,
	sourceIn: "logStream",
	matches:  func(object gjson.Result, inEnvelope bool) bool { return inEnvelope && hasAny(object, "message", "id") },
	read: func(object gjson.Result) (event, bool) {
		message := object.Get("message")
		return event{time: fromMillis(object.Get("timestamp").Int()), text: message.Str, id: object.Get("id").Str}, message.Type == gjson.String
	},
}

// insightsJSONShape is what the Logs Insights console exports. A message that is JSON comes as an object.
var insightsJSONShape = jsonShape{
	name:    "CloudWatch Logs Insights JSON",
	matches: func(object gjson.Result, _ bool) bool { return hasAny(object, `\@message`) },
	read: func(object gjson.Result) (event, bool) {
		message := object.Get(`\@message`)
		return event{
			writer: writer{source: object.Get(`\@logStream`).Str},
			time:   parseTime(object.Get(`\@timestamp`).Str),
			text:   textOf(message),
		}, message.Exists()
	},
}

// queryResultsShape is the output of "aws logs get-query-results", in which an event is a list of fields.
var queryResultsShape = jsonShape{
	name:    "CloudWatch Logs Insights results",
	list:    queryResultsList,
	matches: func(fields gjson.Result, inEnvelope bool) bool { return inEnvelope && hasAny(fields, "0.field") },
	read: func(fields gjson.Result) (event, bool) {
		value := func(name string) gjson.Result { return fields.Get(`#(field=="` + name + `").value`) }
		message := value("@message")
		return event{
			writer: writer{source: value("@logStream").Str},
			time:   parseTime(value("@timestamp").Str),
			text:   message.Str,
			id:     value("@ptr").Str,
		}, message.Type == gjson.String
	},
}

// promisesMore reports whether an export's last envelope, which listed so many events, says that there are others.
// The API writes nextToken, and the CLI NextToken. A query has none: it stops at its limit, or is still running.
func promisesMore(envelope gjson.Result, listed int64) bool {
	if envelope.Get("nextToken").Str != "" || envelope.Get("NextToken").Str != "" {
		return true
	}
	if !hasAny(envelope, queryResultsList) {
		return false
	}
	status := envelope.Get("status").Str
	return envelope.Get("statistics.recordsMatched").Int() > listed || status != "" && status != "Complete"
}
