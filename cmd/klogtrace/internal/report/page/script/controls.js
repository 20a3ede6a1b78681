// Ties the menus and buttons to the state, in both directions.
import { data, gravity, historyOf } from "./data.js";
import { byId, dateAndClock, visible } from "./dom.js";
import { MENUS, NO_FILTERS } from "./filters.js";
import { NO_SELECTION, PAGE_SIZE, state, stateOf, update } from "./state.js";

function choicesFor(menu) {
  const leases = [
    ...data.incidents.flatMap((incident) => incident.leases.map((lease) => lease.name)),
    ...data.marks.filter((mark) => mark.lane.kind === "lease").map((mark) => mark.lane.name),
    ...(data.health?.leases ?? []).map((lease) => `${lease.namespace}/${lease.name}`),
  ];
  const others = {
    lease: leases,
    namespace: leases.map((name) => name.split("/")[0]),
    server: data.lanes.filter((lane) => lane.kind === "server").map((lane) => lane.name),
    client: [],
  };
  return [...new Set([...data.requests.map((request) => request[menu]), ...others[menu]])].filter(Boolean).sort();
}

// chooseLease goes to the incident that hit it worst.
function chooseLease(lease) {
  const [worst] = historyOf(lease).sort((a, b) => gravity(b.lease) - gravity(a.lease) || a.incident.index - b.incident.index);
  update(lease ? { ...NO_FILTERS, lease, ...stateOf(worst?.incident) } : { lease });
}

export function enableControls() {
  byId("zoom").append(new Option("none: the whole log", -1),
    ...data.incidents.map((incident) => new Option(visible(`${dateAndClock(incident.start)}, ${incident.severity}: ${incident.cause}`), incident.index)));
  byId("zoom").addEventListener("change", (event) => update(stateOf(data.incidents[event.target.value])));
  for (const menu of MENUS) {
    byId(menu).append(new Option("all", ""));
    for (const name of choicesFor(menu)) byId(menu).append(new Option(visible(name), name));
    byId(menu).addEventListener("change", ({ target }) => (menu === "lease" ? chooseLease(target.value) : update({ [menu]: target.value })));
  }
  byId("failed").addEventListener("change", ({ target }) => update({ failed: target.checked }));
  byId("reset").addEventListener("click", () => update(NO_FILTERS));
  byId("more").addEventListener("click", () => update({ listed: state.listed + 5 * PAGE_SIZE }));
  byId("close").addEventListener("click", () => update(NO_SELECTION));
  addEventListener("keydown", ({ key }) => {
    if (key === "Escape" && !byId("drawer").hidden) update(NO_SELECTION);
  });
}

export function showControls({ filter, range }) {
  byId("zoom").value = state.incident;
  for (const menu of MENUS) byId(menu).value = state[menu];
  byId("failed").checked = state.failed;
  byId("reset").disabled = filter.words.length === 0;
  const only = filter.words.length > 0 ? `, and only ${filter.words.join(", ")}` : "";
  byId("filters").textContent = visible(`In view: ${dateAndClock(range.start)} to ${dateAndClock(range.end)} UTC${only}.`);
}
