// Lists the leases of the selected incident, and the incidents of the selected lease.
import { historyOf } from "./data.js";
import { button, clipped, dateAndClock, element, redraw, tableSection, verdictLabel, wrapped } from "./dom.js";
import { state, stateOf, update } from "./state.js";

export const leaseLink = (lease) => button("link", lease.name, () => update({ lease: lease.name }));

function history(name, selected) {
  const hits = historyOf(name);
  if (hits.length === 0) return element("p", "", `No incident in these logs hit ${name}.`);
  const section = tableSection(`What happened to ${name}`, ["When, UTC", "Verdict", "Gap", "Holder", "Server", "Cause"], hits, ({ incident, lease }) => [
    button("link", dateAndClock(incident.start), () => update(stateOf(incident))),
    verdictLabel(lease.verdict), lease.gap, clipped(lease.holder), clipped(lease.server || incident.servers.join(", ")), wrapped(incident.cause),
  ]);
  section.querySelector("tbody").rows[hits.findIndex(({ incident }) => incident === selected)]?.classList.add("selected");
  return section;
}

function verdicts(incident, filter) {
  return tableSection("Leases of this incident", ["Verdict", "Lease", "Gap", "Deadline", "Holder", "Server", "Note"], incident.leases.filter(filter.passesGap), (lease) => [
    verdictLabel(lease.verdict), leaseLink(lease), lease.gap, `${lease.deadline / 1000} s`, clipped(lease.holder), clipped(lease.server), wrapped(lease.why ?? ""),
  ]);
}

export function drawLeases({ incident, filter }) {
  redraw("story", [state.lease, incident], () => (state.lease ? [history(state.lease, incident)] : []));
  redraw("leases", [incident, filter], () => (incident ? [verdicts(incident, filter)] : []));
}
