// Draws the page from its state.
import { enableControls, showControls } from "./controls.js";
import { data, overlaps } from "./data.js";
import { byId } from "./dom.js";
import { drawIncident } from "./incident.js";
import { enablePanning } from "./panning.js";
import { drawDetail, drawList } from "./request.js";
import { passesFilters, start, state } from "./state.js";
import { drawEvents, drawTables } from "./tables.js";
import { drawTimeline } from "./timeline.js";

function draw() {
  const requests = data.requests.filter((request) => overlaps(request, state) && passesFilters(request));
  showControls();
  drawIncident();
  drawTimeline(requests);
  drawList(requests);
  drawDetail();
  drawEvents();
}

for (const id of ["explore", "list", "detail"]) byId(id).hidden = data.requests.length + data.marks.length + data.incidents.length === 0;
enableControls();
enablePanning();
drawTables();
start(draw);
