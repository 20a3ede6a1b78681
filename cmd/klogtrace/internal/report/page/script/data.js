// What the command put into the page. Nothing changes it after this module.
import { byId } from "./dom.js";

export const data = JSON.parse(byId("data").textContent);

for (const list of [data.incidents, data.requests, data.marks]) {
  for (const [index, item] of list.entries()) item.index = index;
}
for (const request of data.requests) {
  request.lease = request.lease ? `${request.namespace}/${request.object}` : "";
}

const VERDICTS = ["delayed", "at_risk", "likely_lost", "lost"];
export const gravity = (lease) => VERDICTS.indexOf(lease.verdict);
export const isLost = (lease) => gravity(lease) >= VERDICTS.indexOf("likely_lost");
export const overlaps = (a, b) => a.start <= b.end && a.end >= b.start;

export const wholeLog = {
  start: data.requests.reduce((start, request) => Math.min(start, request.start), data.start),
  end: data.end,
};

// historyOf returns each incident that hit a lease, with what it did to it, in order of time.
export function historyOf(name) {
  return data.incidents
    .flatMap((incident) => incident.leases.filter((lease) => lease.name === name).map((lease) => ({ incident, lease })))
    .sort((a, b) => a.incident.start - b.incident.start);
}
