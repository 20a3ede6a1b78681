package cloudexport

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

const azureList = "records"

// azureShape is an AKS resource log, from a storage account or an event hub.
var azureShape = jsonShape{
	name: "Azure diagnostic JSON",
	list: azureList,
	matches: func(object gjson.Result, inEnvelope bool) bool {
		if strings.HasPrefix(object.Get("operationName").Str, "Microsoft.ContainerService/") {
			return true
		}
		// A sample can end inside a large audit event, before the other members.
		isAzure := inEnvelope || hasAny(object, "resourceId") || strings.HasPrefix(object.Get("category").Str, "kube-")
		return isAzure && hasAny(object, "properties")
	},
	read: readAzure,
}

func readAzure(record gjson.Result) (event, bool) {
	properties := record.Get("properties")
	if properties.Type == gjson.String {
		properties = gjson.Parse(properties.Str)
	}
	resource := record.Get("resourceId").Str
	log := properties.Get("log")
	if !log.Exists() {
		log = record
	}
	return event{
		writer: azureWriter(resource, record.Get("category").Str, properties.Get("pod").Str),
		time:   parseTime(record.Get("time").Str),
		text:   textOf(log),
	}, resource != "" || properties.Exists()
}

func azureWriter(resource, category, pod string) writer {
	resource = strings.ToLower(resource) // Azure ignores case in an id, and prints it in either
	cluster := resource[strings.LastIndexByte(resource, '/')+1:]
	return writer{
		source: joinNames(cluster, cmp.Or(pod, category)),
		// Clusters in two groups can share a name, and a pod writes its audit log too.
		stream: joinNames(category, resource),
	}
}
