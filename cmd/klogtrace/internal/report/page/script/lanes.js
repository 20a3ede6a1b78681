// Sorts what is in view into lanes, and a lane's requests into rows.
import { data, gravity, isLost, overlaps } from "./data.js";
import { state } from "./state.js";

const MAX_ROWS = { server: 6, lease: 3, etcd: 0 };
// A bar takes at least one of this many spots in its row, which bounds the nodes on the page.
const SPOTS = 120;

function order(lane) {
  if (lane.kind === "lease") return isLost(lane) ? 0 : 3;
  return lane.kind === "server" ? 1 : 2;
}

function worstFirst(a, b) {
  const isControlPlane = (lane) => Number(lane.name.startsWith("kube-system/kube-"));
  const isNode = (lane) => Number(lane.name.startsWith("kube-node-lease/"));
  return order(a) - order(b) || isControlPlane(b) - isControlPlane(a) || isNode(a) - isNode(b) ||
    gravity(b) - gravity(a) || a.name.localeCompare(b.name);
}

// lanesInView has the lost leases first, and then every server and etcd member.
export function lanesInView({ requests, marks, gaps, filter, range }) {
  const lanes = new Map();
  const laneOf = (kind, name) => {
    const key = `${kind} ${name}`;
    if (!lanes.has(key)) lanes.set(key, { kind, name, verdict: "", requests: [], marks: [], gaps: [] });
    return lanes.get(key);
  };
  for (const request of requests) {
    laneOf("server", request.server).requests.push(request);
    if (request.lease) laneOf("lease", request.lease).requests.push(request);
  }
  for (const lane of data.lanes.filter(filter.passesLane)) laneOf(lane.kind, lane.name);
  for (const mark of marks) laneOf(mark.lane.kind, mark.lane.name).marks.push(mark);
  for (const gap of gaps) {
    const lane = laneOf("lease", gap.name);
    if (gravity(gap) > gravity(lane)) lane.verdict = gap.verdict;
    if (isLost(gap) && overlaps(gap, range)) lane.gaps.push(gap);
  }
  return [...lanes.values()].sort(worstFirst);
}

// firstLanes keeps room for the servers and etcd, however many leases were lost.
export function firstLanes(lanes, most) {
  const machines = lanes.filter((lane) => lane.kind !== "lease").slice(0, most / 2);
  const leases = lanes.filter((lane) => lane.kind === "lease").slice(0, most - machines.length);
  return [...machines, ...leases].sort(worstFirst);
}

export const spotOf = (at) => Math.round((SPOTS * (at - state.start)) / (state.end - state.start));

// stack puts requests that overlap into different rows. Failures get the first pick, and what does not fit is left out.
export function stack(lane) {
  const rows = [];
  const rank = (request) => 2 * Number(request.index === state.request) + Number(Boolean(request.failure));
  for (const request of lane.requests.toSorted((a, b) => rank(b) - rank(a))) {
    const from = Math.min(Math.max(spotOf(request.start), 0), SPOTS - 1);
    const to = Math.max(Math.min(spotOf(request.end), SPOTS), from + 1);
    let row = rows.find(({ taken }) => !taken.subarray(from, to).includes(1));
    if (!row && rows.length < MAX_ROWS[lane.kind]) {
      row = { taken: new Uint8Array(SPOTS), requests: [] };
      rows.push(row);
    }
    row?.taken.fill(1, from, to);
    row?.requests.push(request);
  }
  return rows.map((row) => row.requests);
}

// cluster joins the marks that lie closer than a share of the view, so that none hides another.
export function cluster(marks, share) {
  const least = share * (state.end - state.start);
  const shownAt = (mark) => Math.min(mark.end, state.end);
  const clusters = [];
  for (const mark of marks.toSorted((a, b) => a.end - b.end)) {
    const last = clusters.at(-1);
    if (last && shownAt(mark) - shownAt(last[0]) < least) last.push(mark);
    else clusters.push([mark]);
  }
  return clusters;
}
