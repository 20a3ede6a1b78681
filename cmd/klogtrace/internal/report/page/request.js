// Lists the requests in view, and shows the selected request or event.
import { data } from "./data.js";
import { bar, button, byId, clipped, clock, dateAndClock, element, logLine, seconds, table, titled } from "./dom.js";
import { passesFilters, selectRequest, state } from "./state.js";

export function drawList(requests) {
  const shown = requests.slice(0, state.listed);
  const hadFocus = byId("requests").contains(document.activeElement);
  const list = table(["Start", "Took", "Request", "Object", "Client", "Server"], shown.map((request) => [
    clock(request.start),
    element("span", request.failure ? "error" : "", `${seconds(request.end - request.start)}${request.failure ? " failed" : ""}`),
    button("link", request.name, () => selectRequest(request)), clipped(request.object), clipped(request.client), clipped(request.server),
  ]));
  byId("requests").replaceChildren(shown.length > 0 ? list : "");
  const row = list.tBodies[0].rows[shown.indexOf(data.requests[state.request])];
  row?.classList.add("selected");
  if (hadFocus) row?.querySelector("button").focus();
  byId("requests-note").textContent = shown.length > 0 ? `${shown.length} of ${requests.length} shown.` : "No slow or failed request is in this time and passes the filters.";
  byId("more").hidden = shown.length === requests.length;
}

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
    element("p", "", `${dateAndClock(request.start)} UTC, for ${seconds(request.end - request.start)}, from ${request.client} ${request.address ?? ""}, on ${request.server}`),
    request.trace ? traceField(request.trace) : "",
    request.failure ? element("p", "error", `Failed: ${request.failure}`) : "",
    request.estimated ? element("p", "quiet", "Only its time-out line is known, so its start is an estimate.") : "",
    hasOnlyTotals ? "" : waterfall(request),
    request.totals ? totalsBar(request) : "",
    ...(request.lines ?? []).map(logLine),
  ];
}

export function drawDetail() {
  const [request, mark] = [data.requests[state.request], data.marks[state.mark]];
  if (mark) {
    byId("detail").replaceChildren(element("h2", "", `${mark.lane.name}: ${mark.says}`), logLine(mark.line));
  } else if (request && passesFilters(request)) {
    byId("detail").replaceChildren(...requestParts(request));
  } else {
    byId("detail").replaceChildren(element("h2", "", "Request"), element("p", "quiet", "Select a request or an event to see its spans and log lines."));
  }
}
