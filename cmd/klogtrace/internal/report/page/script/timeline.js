// Draws every witness on one time axis.
import { axis } from "./axis.js";
import { data, overlaps } from "./data.js";
import { bar, byId, clock, element, place, seconds, titled, verdictLabel } from "./dom.js";
import { cluster, firstLanes, lanesInView, spotOf, stack } from "./lanes.js";
import { selectMark, selectRequest, state } from "./state.js";

const MAX_LANES = 40;
const ROW_HEIGHT = 16;
// MARK_WIDTH is the pixels that a mark and its count take.
const MARK_WIDTH = 40;

// oncePerSpot keeps the first of the items that would be drawn on top of each other.
function oncePerSpot(items) {
  return [...new Map(items.toReversed().map((item) => [spotOf(item.start), item])).values()];
}

function requestBar(request, row) {
  const outcome = request.failure ? `: ${request.failure}` : "";
  const node = titled(bar(request, request.start, request.end, state),
    `${request.name} from ${request.client} on ${request.server}, ${seconds(request.took / 1e6)}${outcome}`);
  node.style.top = `${3 + row * ROW_HEIGHT}px`;
  node.classList.toggle("selected", request.index === state.request);
  node.addEventListener("click", () => selectRequest(request));
  return node;
}

// markSign stands for all the marks at one place. Each click opens the next.
function markSign(marks) {
  const selected = marks.findIndex((mark) => mark.index === state.mark);
  const next = marks[(selected + 1) % marks.length];
  const node = element("div", marks.some((mark) => mark.grave) ? "mark grave" : "mark", marks.length > 1 ? `${marks.length}` : "");
  node.classList.toggle("selected", selected >= 0);
  node.addEventListener("click", () => selectMark(next));
  place(node, marks[0].end, marks[0].end, state).style.width = "";
  return titled(node, `${clock(next.end)}: ${next.says}`);
}

function drawLane(lane, trackWidth) {
  const rows = stack(lane);
  const markRows = Math.min(lane.marks.length, 1);
  const track = element("div", "track",
    ...oncePerSpot(lane.gaps).map((gap) => place(element("div", "gap"), gap.start, gap.end, state)),
    ...rows.flatMap((requests, row) => requests.map((request) => requestBar(request, markRows + row))),
    ...cluster(lane.marks, MARK_WIDTH / trackWidth).map(markSign));
  track.style.height = `${4 + Math.max(markRows + rows.length, 1) * ROW_HEIGHT}px`;

  const hidden = lane.requests.length - rows.flat().length;
  const name = lane.kind === "lease" ? lane.name : `${lane.kind === "etcd" ? "etcd" : "kube-apiserver"} on ${lane.name}`;
  return element("div", `lane ${lane.kind}`,
    element("div", "name", titled(element("span", "", name), name),
      hidden > 0 ? titled(element("span", "quiet", `+${hidden}`), `${hidden} more requests do not fit. The list below has them.`) : "",
      lane.verdict && lane.verdict !== "delayed" ? verdictLabel(lane.verdict) : ""),
    track);
}

export function drawTimeline(view) {
  const lanes = lanesInView(view);
  const shades = oncePerSpot(data.incidents.filter((incident) => overlaps(incident, state)))
    .map((incident) => place(element("div", incident === view.incident ? "shade selected" : "shade"), incident.start, incident.end, state));
  const trackWidth = byId("timeline").querySelector(".track")?.clientWidth ?? byId("timeline").clientWidth / 2;
  const drawn = firstLanes(lanes, MAX_LANES).map((lane) => drawLane(lane, trackWidth));
  byId("timeline").replaceChildren(axis(view.range, trackWidth), ...drawn, element("div", "shades", ...shades));
  const left = lanes.length - MAX_LANES;
  byId("timeline-note").textContent = left > 0 ? ` · ${left} more lanes are left out; zoom or filter to see them.` : "";
}
