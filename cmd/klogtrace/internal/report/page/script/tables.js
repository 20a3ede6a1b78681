// The tables that sum up.
import { data } from "./data.js";
import { button, byId, clipped, dateAndClock, redraw, seconds, tableSection, wrapped } from "./dom.js";
import { stateOf, update } from "./state.js";

const MAX_TALLIES = 20;

// tally sums up requests as the JSON does.
function tally(requests, key) {
  const inSeconds = (nanoseconds) => Math.floor(nanoseconds / 1e6) / 1000;
  const groups = Map.groupBy(requests.filter((request) => request[key]), (request) => request[key]);
  const rows = [...groups].map(([name, own]) => ({
    name,
    requests: own.length,
    failed_requests: own.filter((request) => request.failure).length,
    total_seconds: inSeconds(own.reduce((sum, request) => sum + request.took, 0)),
    slowest_seconds: inSeconds(own.reduce((most, request) => Math.max(most, request.took), 0)),
  }));
  return rows.sort((a, b) => b.total_seconds - a.total_seconds).slice(0, MAX_TALLIES);
}

function tallyTable(title, rows) {
  return tableSection(title, ["Name", "Slow or failed", "Failed", "Total", "Slowest"], rows, (row) => [
    clipped(row.name), row.requests, row.failed_requests, seconds(row.total_seconds * 1000), seconds(row.slowest_seconds * 1000),
  ]);
}

function tallies({ requests, isWhole, filter }) {
  const needsTotals = data.isCut && isWhole && filter.words.length === 0;
  return [
    tallyTable("Slowest clients in view", needsTotals ? data.clients : tally(requests, "client")),
    tallyTable("Slowest resources in view", needsTotals ? data.resources : tally(requests, "resource")),
  ];
}

// A webhook's own lines name no client, so under a filter only requests can be counted.
function webhooks({ requests, filter }) {
  if (filter.words.length > 0) return tallyTable("Requests in view that a webhook held up", tally(requests, "webhook"));
  return tableSection("Webhooks, in the whole log", ["Name", "Slow calls", "Slowest", "Failures", "Rejections", "Last error"], data.webhooks, (webhook) => [
    clipped(webhook.name), webhook.slow_calls, webhook.slowest_seconds ? seconds(webhook.slowest_seconds * 1000) : "", webhook.failures,
    webhook.rejections, clipped(webhook.last_error ?? ""),
  ]);
}

function openIncident(incident) {
  update(stateOf(incident));
  byId("zoom").focus();
  byId("answer").scrollIntoView();
}

function incidents(list) {
  return tableSection("Incidents, worst first", ["Start, UTC", "Length", "Severity", "Cause", "Servers", "Requests", "Failed", "Leases lost"], list, (incident) => [
    button("link", dateAndClock(incident.start), () => openIncident(incident)), seconds(incident.end - incident.start), incident.severity,
    wrapped(incident.cause), clipped(incident.servers.join(", ")), incident.requests, incident.failed, incident.lost,
  ]);
}

export function drawTables(view) {
  const { range, filter } = view;
  redraw("tallies", [range.start, range.end, filter], () => tallies(view));
  redraw("webhooks", [range.start, range.end, filter], () => [webhooks(view)]);
  redraw("incidents", [filter], () => [incidents(filter.incidents)]);
}
