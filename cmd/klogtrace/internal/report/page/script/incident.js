// Tells the selected incident: its chain, and what to do about it.
import { data, isLost } from "./data.js";
import { button, clock, dateAndClock, element, redraw, verdictLabel } from "./dom.js";
import { healthParts } from "./health.js";
import { leaseLink } from "./leases.js";
import { claim } from "./lines.js";
import { stateOf, update } from "./state.js";

const MAX_NAMED = 6;

const bullets = (items) => element("ul", "", ...items.map((item) => element("li", "", item)));

function lostLeases(incident, filter) {
  const lost = incident.leases.filter(isLost);
  const shown = lost.filter(filter.passesGap);
  const hidden = lost.length - shown.length;
  const named = shown.slice(0, MAX_NAMED).map((lease) => element("span", "", leaseLink(lease), " ", verdictLabel(lease.verdict)));
  const more = incident.lost - hidden - named.length;
  if (incident.lost === 0) return "None that these logs show.";
  return bullets([...named, ...(more > 0 ? [`and ${more} more`] : []), ...(hidden > 0 ? [element("span", "quiet", `The filters hide ${hidden}.`)] : [])]);
}

// advice names no lease that the filters hide.
function advice(incident, filter) {
  const rescued = incident.leases.filter((lease) => lease.rescue);
  const shown = rescued.filter(filter.passesGap);
  const rescues = shown.length === rescued.length ? [incident.rescue] : shown.slice(0, MAX_NAMED).map((lease) => lease.rescue);
  return bullets([...incident.advice, ...rescues].filter(Boolean));
}

function facts(incident, filter) {
  const culprits = incident.culprits.map(({ kind, name }) => `${kind.replace("_", " ")} ${name}`).join(", ");
  const others = data.incidents.filter((other) => incident.overlaps.includes(other.id));
  const rows = [
    ["Cause", incident.cause],
    ["Culprit", culprits || "The logs name none."],
    ["Lost leases", lostLeases(incident, filter)],
    ["What to do", advice(incident, filter)],
  ];
  if (others.length > 0) rows.push(["At the same time", bullets(others.map((other) => button("link overlap", other.cause, () => update(stateOf(other)))))]);
  return element("dl", "", ...rows.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]));
}

function phaseOf(step, incident) {
  if (step.time < incident.start) return "before";
  return step.time >= incident.end && step.time > incident.start ? "after" : "within";
}

function chain(incident) {
  const steps = incident.chain.map((step) => element("li", phaseOf(step, incident), claim(step, element("time", "", clock(step.time)))));
  steps[incident.root]?.classList.add("root");
  steps[incident.root]?.firstChild.setAttribute("open", "");
  return element("ol", "chain", ...steps);
}

function story(incident, filter) {
  const where = incident.servers.length > 0 ? `, on ${incident.servers.join(", ")}` : "";
  const hit = incident.requests > 0 ? ` ${incident.failed} of the ${incident.requests} requests that it hit failed.` : "";
  return [
    element("h2", "", element("span", incident.severity, incident.severity), `: ${incident.symptom}`),
    element("p", "when quiet", `${dateAndClock(incident.start)} to ${clock(incident.end)} UTC${where}.${hit}`),
    filter.incidents.includes(incident) ? "" : element("p", "note", "It touched nothing that the filters let through."),
    chain(incident),
    incident.claims.length > 0 ? element("details", "evidence", element("summary", "", "More evidence"), ...incident.claims.map((each) => claim(each))) : "",
  ];
}

function lead({ incident, filter }) {
  if (incident) return story(incident, filter);
  if (data.health) return healthParts(data.health, filter);
  return [data.incidents.length > 0 ? element("p", "quiet", "No incident is selected. Choose one above, or move the timeline to it.") : ""];
}

export function drawIncident(view) {
  const { incident, filter } = view;
  redraw("lead", [incident, filter], () => lead(view));
  redraw("incident", [incident, filter], () => (incident ? [facts(incident, filter)] : []));
}
