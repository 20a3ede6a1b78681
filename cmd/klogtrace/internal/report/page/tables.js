// The tables below the timeline.
import { data, isLost, overlaps } from "./data.js";
import { button, byId, clipped, clock, dateAndClock, element, seconds, tableSection } from "./dom.js";
import { leasePassesFilters, selectMark, state, update, viewOf } from "./state.js";

function tallies(title, items) {
  return tableSection(title, ["Name", "Requests", "Failed", "Total", "Slowest"], items, (tally) => [
    clipped(tally.name), tally.requests, tally.failed_requests, seconds(tally.total_seconds * 1000), seconds(tally.slowest_seconds * 1000),
  ]);
}

function openIncident(incident) {
  update(viewOf(incident));
  byId("zoom").focus();
}

export function drawTables() {
  byId("tables").replaceChildren(
    Object.assign(element("div"), { id: "events" }),
    tableSection("Incidents, worst first", ["Start, UTC", "Length", "Severity", "Cause", "Requests", "Failed", "Leases lost"], data.incidents, (incident) => [
      button("link", dateAndClock(incident.start), () => openIncident(incident)), seconds(incident.end - incident.start), incident.severity,
      clipped(incident.cause), incident.requests, incident.failed, incident.leases.filter(isLost).length,
    ]),
    tableSection("Webhooks", ["Name", "Slow calls", "Slowest", "Failures", "Rejections", "Last error"], data.webhooks, (webhook) => [
      clipped(webhook.name), webhook.slow_calls, webhook.slow_calls ? seconds(webhook.slowest_seconds * 1000) : "", webhook.failures,
      webhook.rejections, clipped(webhook.last_error ?? ""),
    ]),
    element("div", "columns", tallies("Slowest clients", data.clients), tallies("Slowest resources", data.resources)));
}

function openMark(mark) {
  selectMark(mark);
  byId("detail").scrollIntoView({ block: "nearest" });
}

// drawEvents lists the timeline's marks, for the keyboard and for print.
export function drawEvents() {
  const marks = data.marks.filter((mark) => overlaps(mark, state) && (mark.lane.kind !== "lease" || leasePassesFilters(mark.lane.name)));
  byId("events").replaceChildren(tableSection("Events in view", ["Time", "Of", "What"], marks, (mark) => [
    clock(mark.end), clipped(`${mark.lane.kind} ${mark.lane.name}`), button("link", mark.says, () => openMark(mark)),
  ]));
}
