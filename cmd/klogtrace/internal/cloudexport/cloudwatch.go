package cloudexport

import "github.com/tidwall/gjson"

const cloudWatchList = "events"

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
