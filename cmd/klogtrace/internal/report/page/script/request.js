// Shows the selected request or event.
import { bar, byId, dateAndClock, element, redraw, seconds, titled } from "./dom.js";
import { logLine } from "./lines.js";

function waterfall(request) {
  const range = { start: 0, end: request.end - request.start };
  const root = { ...request, from: 0, to: range.end, depth: -1 };
  return element("div", "waterfall", ...[root, ...(request.spans ?? [])].map((span) => {
    const name = titled(element("span", "", span.name), span.failure ?? span.name);
    name.style.paddingLeft = `${12 * ((span.depth ?? 0) + 1)}px`;
    return element("div", "lane", element("div", "name", name, element("span", "quiet", seconds(span.to - span.from))),
      element("div", "track", bar(span, span.from, span.to, range)));
  }));
}

function totalsBar(request) {
  const totals = request.totals.filter((total) => total.length > 0).sort((a, b) => b.length - a.length);
  const unexplained = request.end - request.start - totals.reduce((sum, total) => sum + total.length, 0);
  const parts = totals.map((total, i) => ({ ...total, look: `part-${i % 4}` }));
  if (unexplained > 0) parts.push({ name: "unexplained", length: unexplained, look: "part-rest" });
  const segment = ({ name, length, look }) => {
    const node = titled(element("div", look), name);
    node.style.flexGrow = length;
    return node;
  };
  return element("div", "totals",
    element("p", "quiet", "The audit log's totals. They have no order in time, and some can overlap."),
    element("div", "stacked", ...parts.map(segment)),
    element("p", "", ...parts.flatMap(({ name, length, look }) => [element("span", `key ${look}`), ` ${name.replaceAll("_", " ")} ${seconds(length)} `])));
}

// traceField selects its text on focus, so that the keyboard can copy it.
function traceField(id) {
  const field = Object.assign(element("input", "trace"), { value: id, readOnly: true, size: 34 });
  field.addEventListener("focus", () => field.select());
  return element("p", "", element("label", "", "Trace id ", field));
}

function requestParts(request) {
  const hasOnlyTotals = request.totals && !request.spans;
  return [
    element("h2", "", `${request.name} ${[request.namespace, request.object].filter(Boolean).join("/")}`),
    element("p", "", `${dateAndClock(request.start)} UTC, for ${seconds(request.took / 1e6)}, from ${request.client} ${request.address ?? ""}, on ${request.server}`),
    request.trace ? traceField(request.trace) : "",
    request.failure ? element("p", "error", `Failed: ${request.failure}`) : "",
    request.estimated ? element("p", "quiet", "Only its time-out line is known, so its start is an estimate.") : "",
    hasOnlyTotals ? "" : waterfall(request),
    request.totals ? totalsBar(request) : "",
    ...(request.lines ?? []).map((line) => logLine(line, `"${request.failure ?? ""}"`)),
  ];
}

function detail({ request, mark }) {
  if (mark) return [element("h2", "", `${mark.lane.name}: ${mark.says}`), logLine(mark.line, mark.says)];
  return request ? requestParts(request) : [];
}

export function drawDetail(view) {
  byId("drawer").hidden = !view.request && !view.mark;
  redraw("detail", [view.request, view.mark], () => detail(view));
}
