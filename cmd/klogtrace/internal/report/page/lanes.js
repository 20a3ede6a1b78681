// Sorts what is in view into lanes, and a lane's requests into rows.
import { data, isLost, overlaps, VERDICTS } from "./data.js";
import { leasePassesFilters, state } from "./state.js";

const MAX_ROWS = { server: 6, lease: 3, etcd: 0 };
// A bar takes at least one of this many spots in its row, which bounds the nodes on the page.
export const SPOTS = 120;

function order(lane) {
  if (lane.kind === "lease") return isLost(lane) ? 0 : 3;
  return lane.kind === "server" ? 1 : 2;
}

function worstFirst(a, b) {
  const isControlPlane = (lane) => Number(lane.name.startsWith("kube-system/kube-"));
  const isNode = (lane) => Number(lane.name.startsWith("kube-node-lease/"));
  return order(a) - order(b) || isControlPlane(b) - isControlPlane(a) || isNode(a) - isNode(b) ||
    VERDICTS.indexOf(b.verdict) - VERDICTS.indexOf(a.verdict) || a.name.localeCompare(b.name);
}

// lanesInView has the lost leases first, and then every server and etcd member.
export function lanesInView(requests) {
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

  const needsRequest = state.server || state.client || state.failed;
  const isShown = ({ kind, name }) => {
    if (kind === "lease") return needsRequest ? lanes.has(`lease ${name}`) : leasePassesFilters(name);
    return kind === "etcd" || !state.server || name === state.server;
  };
  for (const lane of data.lanes.filter(isShown)) laneOf(lane.kind, lane.name);
  for (const mark of data.marks.filter((mark) => overlaps(mark, state) && isShown(mark.lane))) laneOf(mark.lane.kind, mark.lane.name).marks.push(mark);
  for (const lease of data.incidents.filter((incident) => overlaps(incident, state)).flatMap((incident) => incident.leases)) {
    if (!isShown({ kind: "lease", name: lease.name })) continue;
    const lane = laneOf("lease", lease.name);
    if (VERDICTS.indexOf(lease.verdict) > VERDICTS.indexOf(lane.verdict)) lane.verdict = lease.verdict;
    if (isLost(lease)) lane.gaps.push(lease);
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
