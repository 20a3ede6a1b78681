// Lists the requests and the events in view. Each list is one stop for Tab, and the arrows move in it.
import { button, byId, clipped, clock, element, redraw, seconds, table, tableSection, wrapped } from "./dom.js";
import { selectMark, selectRequest, state } from "./state.js";

function requestTable(requests) {
  return table(["Start", "Took", "Request", "Object", "Client", "Server"], requests.map((request) => [
    clock(request.start),
    element("span", request.failure ? "error" : "", `${seconds(request.took / 1e6)}${request.failure ? " failed" : ""}`),
    button("link", request.name, () => selectRequest(request)), clipped(request.object), clipped(request.client), clipped(request.server),
  ]));
}

function eventTable(marks) {
  return tableSection("Events in view", ["Time", "Of", "What"], marks, (mark) => [
    clock(mark.end), wrapped(`${mark.lane.kind} ${mark.lane.name}`), button("link", mark.says, () => selectMark(mark)),
  ]);
}

function showSelected(id, selected) {
  const rows = [...byId(id).querySelectorAll("tbody tr")];
  const stop = rows[selected] ?? rows[0];
  for (const [n, row] of rows.entries()) {
    row.classList.toggle("selected", n === selected);
    row.querySelector("button").tabIndex = row === stop ? 0 : -1;
  }
}

function moveInList(event) {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button").focus();
}

export function enableLists() {
  for (const id of ["requests", "events"]) byId(id).addEventListener("keydown", moveInList);
}

export function drawLists({ requests, request, marks, mark }) {
  const shown = requests.slice(0, state.listed);
  redraw("requests", shown, () => (shown.length > 0 ? [requestTable(shown)] : []));
  showSelected("requests", shown.indexOf(request));
  byId("requests-note").textContent = shown.length > 0 ? `${shown.length} of ${requests.length} shown.` : "No slow or failed request is in this time and passes the filters.";
  byId("more").hidden = shown.length === requests.length;
  redraw("events", marks, () => [eventTable(marks)]);
  showSelected("events", marks.indexOf(mark));
}
