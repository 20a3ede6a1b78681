// Draws the page from its state.
import { drawBackground } from "./background.js";
import { enableControls, showControls } from "./controls.js";
import { data } from "./data.js";
import { byId } from "./dom.js";
import { drawIncident } from "./incident.js";
import { drawLeases } from "./leases.js";
import { drawLists, enableLists } from "./lists.js";
import { enablePanning } from "./panning.js";
import { drawDetail } from "./request.js";
import { start } from "./state.js";
import { keepInPlace } from "./steady.js";
import { drawTables } from "./tables.js";
import { drawTimeline } from "./timeline.js";

const PARTS = [showControls, drawIncident, drawLeases, drawBackground, drawTimeline, drawLists, drawDetail, drawTables];

for (const id of ["explore", "list"]) byId(id).hidden = data.requests.length + data.marks.length + data.incidents.length === 0;
enableControls();
enableLists();
enablePanning();
start((view) => keepInPlace(() => {
  for (const drawPart of PARTS) drawPart(view);
}));
