// The one state of the page. It lives in the URL, so that a link, a reload and Back all keep the view.
import { data, overlaps, wholeLog } from "./data.js";

export const PAGE_SIZE = 100;
export const NO_FILTERS = { server: "", client: "", namespace: "", lease: "", failed: false };
const NONE = -1;
const SHORTEST_RANGE = 500;
const LONGEST_RANGE = 1e11;

export const state = {};
let onChange = () => {};

// viewOf returns the state that shows one incident, or the whole log.
export function viewOf(incident) {
  const { start, end } = incident ?? wholeLog;
  const margin = Math.max((end - start) / 10, SHORTEST_RANGE);
  return { incident: incident?.index ?? NONE, start: Math.round(start - margin), end: Math.round(end + margin), listed: PAGE_SIZE };
}

const initial = { ...viewOf(data.incidents[0]), ...NO_FILTERS, request: NONE, mark: NONE };

function readURL() {
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const [key, fallback] of Object.entries(initial)) {
    const text = saved.get(key);
    const value = { number: Number(text), boolean: text === "true", string: text }[typeof fallback];
    state[key] = text === null || Number.isNaN(value) ? fallback : value;
  }
  const isShowable = state.start < state.end && Math.abs(state.start) < 1e14 && state.end - state.start <= LONGEST_RANGE;
  if (!isShowable) Object.assign(state, viewOf(data.incidents[state.incident]));
  onChange();
}

// save writes the URL. A step that is one of many, as in panning, makes no entry for Back.
export function save({ step = false } = {}) {
  const changed = Object.entries(state).filter(([key, value]) => value !== initial[key]);
  history[step ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(changed)}`);
}

export function update(changes) {
  Object.assign(state, changes);
  save();
  onChange();
}

// showRange moves the view, and lets the incident follow it. The caller saves.
export function showRange(middle, length) {
  const half = Math.min(Math.max(length, SHORTEST_RANGE), LONGEST_RANGE) / 2;
  Object.assign(state, { start: Math.round(middle - half), end: Math.round(middle + half) });
  const current = data.incidents[state.incident];
  if (!current || !overlaps(current, state)) state.incident = data.incidents.findIndex((incident) => overlaps(incident, state));
  onChange();
}

export const selectRequest = (request) => update({ request: request.index, mark: NONE });
export const selectMark = (mark) => update({ mark: mark.index, request: NONE });

export function passesFilters(request) {
  const matches = (key) => !state[key] || request[key] === state[key];
  return ["server", "client", "namespace", "lease"].every(matches) && (!state.failed || Boolean(request.failure));
}

export function leasePassesFilters(name) {
  return (!state.lease || name === state.lease) && (!state.namespace || name.startsWith(`${state.namespace}/`));
}

// leasesShown narrows an incident's leases as the filters narrow the requests in it.
export function leasesShown(incident) {
  const asked = new Set(data.requests.filter((request) => overlaps(request, incident) && passesFilters(request)).map((request) => request.lease));
  const needsRequest = state.server || state.client || state.failed;
  return incident.leases.filter((lease) => leasePassesFilters(lease.name) && (!needsRequest || asked.has(lease.name)));
}

export function start(draw) {
  onChange = draw;
  addEventListener("popstate", readURL);
  readURL();
}
