package cloudexport

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/klogtrace/klogtrace/internal/format/unwrap"
)

// What log viewers call each column, the best first, as plainName spells it.
var (
	messageNames = []string{"message", "line", "log", "logs", "logmessage", "logentry", "logline", "raw", "content", "body", "textpayload", "text", "msg"}
	timeNames    = []string{"tsns", "timestamp", "timegenerated", "time", "datetime", "date", "ts"}
	writerNames  = []string{
		"logstream", "logstreamname", "podname", "pod", "pods", "kubernetespodname", "k8spodname",
		"nodename", "node", "hostname", "host", "computer", "instance",
	}
	clusterNames   = []string{"clustername", "cluster", "k8sclustername"}
	containerNames = []string{"containername", "container", "kubernetescontainername", "k8scontainername"}
)

// maxHeading is the length past which a heading is none of ours.
const maxHeading = 64

// table says where a row has its cells. A column that it lacks is negative.
type table struct {
	width, time, message               int
	writer, cluster, container, labels int
	// resource and category are Azure's.
	resource, category int
	// audit is set where a row is an audit event, in parts.
	audit *auditColumns

	// inUTC says that the heading gives the zone of times that have none.
	inUTC bool
	dates dateReader
}

// plainName leaves a heading's letters and digits in lower case, without a note in brackets such as "[UTC]".
func plainName(heading string) string {
	if len(heading) > maxHeading {
		return ""
	}
	if at := strings.IndexAny(heading, "[("); at >= 0 {
		heading = heading[:at]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func newTable(heading []string) table {
	names := make([]string, len(heading))
	for i, cell := range heading {
		names[i] = plainName(cell)
	}
	find := func(wanted ...string) int {
		for _, name := range wanted {
			if at := slices.Index(names, name); at >= 0 {
				return at
			}
		}
		return -1
	}
	t := table{
		width: len(heading), time: find(timeNames...), message: find(messageNames...),
		writer: find(writerNames...), cluster: find(clusterNames...), container: find(containerNames...), labels: find("labels"),
		resource: find("resourceid"), category: find("category"), audit: findAuditColumns(heading, names),
	}
	for t.width > 0 && isEmptyCell(heading[t.width-1]) {
		t.width--
	}
	t.inUTC = saysUTC(cellAt(heading, t.time))
	return t
}

// namedTable reports false unless the row is a heading that names enough columns.
func namedTable(row []string) (table, bool) {
	if slices.ContainsFunc(row, unwrap.IsPayload) {
		return table{}, false
	}
	t := newTable(row)
	return t, t.audit != nil || t.time >= 0 && t.message >= 0
}

// saysUTC knows the headings of Logs Insights and Log Analytics. Other viewers write the time of the browser's zone.
func saysUTC(heading string) bool {
	heading = strings.ToLower(strings.TrimSpace(heading))
	return heading == "@timestamp" || heading == "timegenerated" || strings.HasSuffix(strings.TrimRight(heading, "])"), "utc")
}

// learn lets the first rows correct the heading. A spreadsheet can leave a column of times
// that holds no date, such as "12:49.2"; the table then has none, and its lines' own times count.
func (t *table) learn(rows [][]string) {
	if len(rows) == 0 {
		return
	}
	holds := func(column int, is func(string) bool) bool {
		return slices.ContainsFunc(rows, func(row []string) bool { return is(cellAt(row, column)) })
	}
	firstThatHolds := func(is func(string) bool) int {
		for column := range t.width {
			if holds(column, is) {
				return column
			}
		}
		return -1
	}
	if t.audit == nil && !holds(t.message, unwrap.IsPayload) {
		if column := firstThatHolds(unwrap.IsPayload); column >= 0 {
			t.message = column
		}
	}
	if !holds(t.time, isDate) {
		t.time, t.inUTC = firstThatHolds(isWrittenDate), false
	}
	for _, row := range rows {
		_, _ = t.dates.read(cellAt(row, t.time), cellAt(row, t.message)) // for the order of day and month alone
	}
	t.dates.assumed = false
}

func (t *table) add(row []string, at place, c *collector) {
	e := event{writer: t.writerOf(row), text: cellAt(row, t.message), lineNumber: at.line}
	var err error
	// A query can put an event's fields beside its text, or join two tables.
	if t.audit != nil && isNull(e.text) {
		e.text, e.time, err = t.audit.rebuild(row, &t.dates)
	} else if t.time >= 0 {
		var when date
		when, err = t.dates.read(cellAt(row, t.time), e.text)
		e.time, e.zoneless = when.time, when.zoneless && !t.inUTC
	}
	if err != nil {
		c.report(at.wrap(err))
	}
	t.dates.warnIfAssumed(c)
	c.add(e)
}

func (t *table) writerOf(row []string) writer {
	name := func(column int) string { return strings.TrimSpace(cellAt(row, column)) }
	if t.resource >= 0 || t.category >= 0 && strings.HasPrefix(name(t.writer), "kube-") {
		return azureWriter(name(t.resource), name(t.category), name(t.writer))
	}
	var labels lokiLabels // Grafana keeps them in one cell
	gjson.Parse(name(t.labels)).ForEach(func(label, value gjson.Result) bool {
		labels.set(label.Str, value.Str)
		return true
	})
	labels.cluster = cmp.Or(name(t.cluster), labels.cluster)
	labels.pod = cmp.Or(name(t.writer), labels.pod)
	labels.container = cmp.Or(name(t.container), labels.container)
	return labels.writer()
}

func cellAt(row []string, column int) string {
	if column < 0 || column >= len(row) {
		return ""
	}
	return row[column]
}
