// Says what a set of filters lets through. Every part of the page asks here.
import { data, isLost, overlaps } from "./data.js";

export const NO_FILTERS = { lease: "", server: "", client: "", namespace: "", failed: false };
export const MENUS = ["lease", "server", "client", "namespace"];

const programOf = (client) => client.split(" ")[0];

function newFilter({ lease, server, client, namespace, failed }) {
  const chosen = { lease, server, client, namespace };
  const words = [...MENUS.filter((menu) => chosen[menu]).map((menu) => `${menu} ${chosen[menu]}`), ...(failed ? ["what failed"] : [])];
  const requests = data.requests.filter((request) => MENUS.every((menu) => !chosen[menu] || request[menu] === chosen[menu]) && (!failed || request.failure));
  const asked = new Set(requests.map((request) => request.lease));

  const isNamed = (name) => (!lease || name === lease) && (!namespace || name.startsWith(`${namespace}/`));
  const isOwn = (gap) => isNamed(gap.name) && (!client || programOf(gap.holder) === programOf(client)) && (!failed || isLost(gap));
  const passesLane = ({ kind, name }) => {
    if (kind === "lease") return isNamed(name) && (!(server || client || failed) || asked.has(name));
    return kind === "etcd" || !server || name === server;
  };
  const touches = (incident) => {
    if (lease) return incident.leases.some((gap) => gap.name === lease);
    if (requests.some((request) => overlaps(request, incident))) return true;
    if (server && !incident.servers.includes(server)) return false;
    return !(client || namespace || failed) || incident.leases.some(isOwn);
  };
  return {
    words, requests, isNamed, passesLane,
    incidents: words.length > 0 ? data.incidents.filter(touches) : data.incidents,
    // A lost lease often has no request to show for it, so only its name can hide it.
    passesGap: (gap) => isNamed(gap.name) && (isLost(gap) || passesLane({ kind: "lease", name: gap.name })),
    passesMark: (mark) => (!failed || mark.grave) && (passesLane(mark.lane) || (mark.lane.kind === "lease" && mark.grave && isNamed(mark.lane.name))),
  };
}

let last = { key: null };

// filterOf keeps its last answer, since a drag asks at every move.
export function filterOf(state) {
  const key = JSON.stringify(Object.keys(NO_FILTERS).map((name) => state[name]));
  if (key !== last.key) last = { key, ...newFilter(state) };
  return last;
}
