package telemetry

import (
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/klogtrace/klogtrace/internal/format/klog"
	"github.com/klogtrace/klogtrace/internal/plaintext"
)

// Loki refuses a record with over 128 attributes or 64 KB of them, and counts a map's members
// and the resource too. These bounds leave room for that, and for the processor. The body keeps everything.
const (
	maxPairValues = 72
	maxPairsText  = 32 << 10
	maxPairText   = 16 << 10
	maxKey        = 128
)

func putPairs(attrs pcommon.Map, pairs []klog.Pair) {
	values, text := maxPairValues, maxPairsText
	for i := range pairs {
		pair := &pairs[i]
		key := plaintext.Clip(pair.Key, maxKey)
		if text -= len(key); values <= 0 || text <= 0 {
			return
		}
		value, exists := attrs.GetOrPutEmpty(key)
		if exists || key == "" {
			continue
		}
		// A comma comes before each further member, whose name repeats the key when flattened.
		if pair.Bare {
			members := 1 + strings.Count(pair.Value, ",")
			if size := members * (len(key) + len(pair.Value)/4); members <= values && len(pair.Value)+size <= text && setTyped(value, pair.Value) {
				values, text = values-members, text-len(pair.Value)-size
				continue
			}
		}
		kept := plaintext.Clip(pair.Value, min(text, maxPairText))
		value.SetStr(kept)
		values, text = values-1, text-len(kept)
	}
}

// setTyped reads a value that was printed as JSON, and reports whether it was.
func setTyped(value pcommon.Value, text string) bool {
	if !klog.ValidJSON(text) {
		return false
	}
	const maxDepth = 8
	setJSON(value, gjson.Parse(text), maxDepth)
	return true
}

func setJSON(value pcommon.Value, json gjson.Result, depth int) {
	switch {
	case json.Type == gjson.Null:
	case json.IsBool():
		value.SetBool(json.Bool())
	case json.Type == gjson.String:
		value.SetStr(json.Str)
	case json.Type == gjson.Number && !strings.ContainsAny(json.Raw, ".eE"):
		if n, err := strconv.ParseInt(json.Raw, 10, 64); err == nil {
			value.SetInt(n)
		} else {
			value.SetStr(json.Raw) // a float would lose digits
		}
	case json.Type == gjson.Number && !math.IsInf(json.Num, 0):
		value.SetDouble(json.Num)
	case json.IsObject() && depth > 0:
		members := value.SetEmptyMap()
		json.ForEach(func(key, member gjson.Result) bool {
			setJSON(members.PutEmpty(key.Str), member, depth-1)
			return true
		})
	case json.IsArray() && depth > 0:
		elements := value.SetEmptySlice()
		json.ForEach(func(_, element gjson.Result) bool {
			setJSON(elements.AppendEmpty(), element, depth-1)
			return true
		})
	default:
		value.SetStr(json.Raw)
	}
}

// trimToBudget drops the fields of a block's record that would pass maxPairsText.
func trimToBudget(attrs pcommon.Map) {
	if attrs.Len()*(maxSpanText+maxKey) <= maxPairsText+maxPairText {
		return
	}
	text := maxPairsText + maxPairText
	attrs.RemoveIf(func(key string, value pcommon.Value) bool {
		text -= len(key) + len(value.Str())
		return text < 0 && value.Type() == pcommon.ValueTypeStr
	})
}

// putText sets an attribute, unless its value is empty.
func putText(attrs pcommon.Map, key, value string) {
	if value != "" {
		attrs.PutStr(key, plaintext.Clip(value, maxSpanText))
	}
}
