// Ties the menus and buttons to the state, in both directions.
import { data, historyOf } from "./data.js";
import { byId, dateAndClock, visible } from "./dom.js";
import { NO_FILTERS, PAGE_SIZE, state, update, viewOf } from "./state.js";

const MENUS = ["server", "client", "namespace", "lease"];

function choicesFor(menu) {
  const names = data.requests.map((request) => request[menu]);
  if (menu === "server") return names.concat(data.lanes.filter((lane) => lane.kind === "server").map((lane) => lane.name));
  if (menu !== "lease") return names;
  return names.concat(
    data.incidents.flatMap((incident) => incident.leases.map((lease) => lease.name)),
    data.marks.filter((mark) => mark.lane.kind === "lease").map((mark) => mark.lane.name));
}

// chooseLease goes to the incident that hit it worst.
function chooseLease(lease) {
  update(lease ? { ...NO_FILTERS, lease, ...viewOf(historyOf(lease)[0]?.incident) } : { lease });
}

function moveInList(event) {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button").focus();
}

export function enableControls() {
  byId("zoom").append(new Option("none: the whole log", -1),
    ...data.incidents.map((incident) => new Option(visible(`${dateAndClock(incident.start)}, ${incident.severity}: ${incident.cause}`), incident.index)));
  byId("zoom").addEventListener("change", (event) => update(viewOf(data.incidents[event.target.value])));
  for (const menu of MENUS) {
    byId(menu).append(new Option("all", ""));
    for (const name of [...new Set(choicesFor(menu))].filter(Boolean).sort()) byId(menu).append(new Option(visible(name), name));
    byId(menu).addEventListener("change", ({ target }) => (menu === "lease" ? chooseLease(target.value) : update({ [menu]: target.value })));
  }
  byId("failed").addEventListener("change", ({ target }) => update({ failed: target.checked }));
  byId("reset").addEventListener("click", () => update(NO_FILTERS));
  byId("more").addEventListener("click", () => update({ listed: state.listed + 5 * PAGE_SIZE }));
  byId("requests").addEventListener("keydown", moveInList);
}

export function showControls() {
  byId("zoom").value = state.incident;
  for (const menu of MENUS) byId(menu).value = state[menu];
  byId("failed").checked = state.failed;
  byId("reset").hidden = Object.keys(NO_FILTERS).every((key) => !state[key]);
}
