// Tells the selected incident, and the story of the selected lease.
import { data, historyOf, isLost } from "./data.js";
import { button, byId, clipped, clock, dateAndClock, element, logLine, seconds, tableSection, verdictLabel } from "./dom.js";
import { leasesShown, state, update, viewOf } from "./state.js";

const MAX_NAMED = 6;

const leaseLink = (lease) => button("link", lease.name, () => update({ lease: lease.name }));
const listed = (nodes) => nodes.flatMap((node, i) => (i === 0 ? [node] : [", ", node]));

function lostLeases(incident) {
  const lost = leasesShown(incident).filter(isLost);
  const filtered = incident.leases.filter(isLost).length - lost.length;
  const parts = listed(lost.slice(0, MAX_NAMED).map((lease) => element("span", "", leaseLink(lease), " (", verdictLabel(lease.verdict), ")")));
  if (lost.length > MAX_NAMED) parts.push(` and ${lost.length - MAX_NAMED} more`);
  if (filtered > 0) parts.push(element("span", "quiet", ` The filters hide ${filtered}.`));
  return parts.length > 0 ? parts : ["None that these logs show."];
}

function facts(incident) {
  const culprits = incident.culprits.map(({ kind, name }) => `${kind.replace("_", " ")} ${name}`).join(", ");
  const where = incident.servers.length > 0 ? `, on ${incident.servers.join(", ")}` : "";
  const rows = [
    ["When", `${dateAndClock(incident.start)} to ${clock(incident.end)} UTC${where}`],
    ["Cause", incident.cause],
    ["Culprit", culprits || "The logs name none."],
    ["Lost leases", ...lostLeases(incident)],
    ["What to do", element("ul", "", ...incident.advice.map((advice) => element("li", "", advice)))],
  ];
  return element("dl", "", ...rows.flatMap(([term, ...value]) => [element("dt", "", term), element("dd", "", ...value)]));
}

function proof(incident) {
  const claim = ({ says, lines }) => element("details", "claim", element("summary", "", says), ...lines.map(logLine));
  const leases = tableSection("Leases", ["Verdict", "Lease", "Gap", "Deadline", "Holder", "Note"], leasesShown(incident), (lease) => [
    verdictLabel(lease.verdict), leaseLink(lease), seconds(lease.end - lease.start), `${lease.deadline / 1000} s`, clipped(lease.holder), clipped(lease.why ?? ""),
  ]);
  return [element("h2", "", "Evidence"), ...incident.claims.map(claim), leases];
}

let drawnFor = null;

export function drawIncident() {
  // Drawing it again would close the claims that are open.
  const key = JSON.stringify([state.incident, state.lease, state.namespace, state.server, state.client, state.failed]);
  if (key === drawnFor) return;
  drawnFor = key;
  drawStory();

  const incident = data.incidents[state.incident];
  if (!incident) {
    byId("incident").replaceChildren(data.incidents.length > 0 ? element("p", "quiet", "No incident is selected.") : "");
    byId("proof").replaceChildren();
    return;
  }
  const hit = incident.requests > 0 ? `, and ${incident.failed} of the ${incident.requests} requests that it hit failed` : "";
  byId("incident").replaceChildren(element("h2", "", element("span", incident.severity, incident.severity), `: ${incident.symptom}${hit}`), facts(incident));
  byId("proof").replaceChildren(...proof(incident));
}

function drawStory() {
  if (!state.lease) {
    byId("story").replaceChildren();
    return;
  }
  const story = tableSection(`What happened to ${state.lease}`, ["When, UTC", "Verdict", "Gap", "Holder", "Cause"], historyOf(state.lease), ({ incident, lease }) => [
    button("link", dateAndClock(incident.start), () => update(viewOf(incident))),
    verdictLabel(lease.verdict), seconds(lease.end - lease.start), clipped(lease.holder), clipped(incident.cause),
  ]);
  byId("story").replaceChildren(story || element("p", "", `No incident in these logs hit ${state.lease}.`));
}
