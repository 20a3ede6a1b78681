// Draws every witness on one time axis.
import { data, overlaps } from "./data.js";
import { bar, byId, clock, dateAndClock, element, place, seconds, titled, verdictLabel } from "./dom.js";
import { firstLanes, lanesInView, spotOf, stack } from "./lanes.js";
import { selectMark, selectRequest, state } from "./state.js";

const MAX_LANES = 40;
const ROW_HEIGHT = 16;
const AXIS_STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 3 * 3600, 12 * 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400];

function axis() {
  const length = state.end - state.start;
  const most = Math.max(3, Math.min(8, byId("timeline").clientWidth / 150));
  const step = 1000 * (AXIS_STEPS.find((s) => length / (s * 1000) <= most) ?? length / 1000);
  const track = element("div", "track");
  for (let at = Math.ceil(state.start / step) * step; at < state.end - length / 12; at += step) {
    const label = step >= 43200000 ? dateAndClock(at).slice(0, 10) : clock(at).slice(0, step < 1000 ? 10 : 8);
    track.append(place(element("span", "tick", label), at, at, state));
  }
  return element("div", "lane", element("div", "name quiet", `${dateAndClock(state.start).slice(0, 10)}, UTC`), track);
}

// oncePerSpot keeps the first of the items that would be drawn on top of each other.
function oncePerSpot(items) {
  return [...new Map(items.toReversed().map((item) => [spotOf(item.start), item])).values()];
}

function requestBar(request, row) {
  const outcome = request.failure ? `: ${request.failure}` : "";
  const node = titled(bar(request, request.start, request.end, state),
    `${request.name} from ${request.client} on ${request.server}, ${seconds(request.end - request.start)}${outcome}`);
  node.style.top = `${3 + row * ROW_HEIGHT}px`;
  node.classList.toggle("selected", request.index === state.request);
  node.addEventListener("click", () => selectRequest(request));
  return node;
}

function markSign(mark) {
  const node = titled(place(element("div", mark.grave ? "mark grave" : "mark"), mark.start, mark.end, state), `${clock(mark.end)}: ${mark.says}`);
  node.addEventListener("click", () => selectMark(mark));
  return node;
}

function drawLane(lane) {
  const rows = stack(lane);
  const track = element("div", "track",
    ...oncePerSpot(lane.gaps).map((gap) => place(element("div", "gap"), gap.start, gap.end, state)),
    ...rows.flatMap((requests, row) => requests.map((request) => requestBar(request, row))),
    ...oncePerSpot(lane.marks).map(markSign));
  track.style.height = `${4 + Math.max(rows.length, 1) * ROW_HEIGHT}px`;

  const hidden = lane.requests.length - rows.flat().length;
  const name = lane.kind === "lease" ? lane.name : `${lane.kind === "etcd" ? "etcd" : "kube-apiserver"} on ${lane.name}`;
  return element("div", `lane ${lane.kind}`,
    element("div", "name", titled(element("span", "", name), name),
      hidden > 0 ? titled(element("span", "quiet", `+${hidden}`), `${hidden} more requests do not fit. The list below has them.`) : "",
      lane.verdict && lane.verdict !== "delayed" ? verdictLabel(lane.verdict) : ""),
    track);
}

export function drawTimeline(requests) {
  const lanes = lanesInView(requests);
  const shades = oncePerSpot(data.incidents.filter((incident) => overlaps(incident, state)))
    .map((incident) => place(element("div", "shade"), incident.start, incident.end, state));
  byId("timeline").replaceChildren(axis(), ...firstLanes(lanes, MAX_LANES).map(drawLane), element("div", "shades", ...shades));
  const left = lanes.length - MAX_LANES;
  byId("timeline-note").textContent = left > 0 ? ` · ${left} more lanes are left out; zoom or filter to see them.` : "";
}
