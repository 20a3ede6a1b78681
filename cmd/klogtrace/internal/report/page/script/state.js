// The one state of the page. It lives in the URL, so that a link, a reload and Back all keep the view.
import { data, wholeLog } from "./data.js";
import { filterOf, NO_FILTERS } from "./filters.js";
import { deriveView, isAbout } from "./view.js";

export const PAGE_SIZE = 100;
const NONE = -1;
export const NO_SELECTION = { request: NONE, mark: NONE };
const SHORTEST_RANGE = 500;
const LONGEST_RANGE = 1e11;
const REST = 300;

export const state = {};
let draw = () => {};

// stateOf returns the state that shows one incident, or the whole log.
export function stateOf(incident) {
  const { start, end } = incident ?? wholeLog;
  const margin = Math.max((end - start) / 10, SHORTEST_RANGE);
  return { incident: incident?.index ?? NONE, start: Math.round(start - margin), end: Math.round(end + margin), listed: PAGE_SIZE, ...NO_SELECTION };
}

const initial = { ...stateOf(data.incidents[0]), ...NO_FILTERS };

// settle forgets what the view no longer has, so that it does not come back unasked.
function settle() {
  const view = deriveView(state);
  Object.assign(state, { incident: view.incident?.index ?? NONE, request: view.request?.index ?? NONE, mark: view.mark?.index ?? NONE });
  draw(view);
}

function readURL() {
  clearTimeout(pendingSave);
  const saved = new URLSearchParams(location.hash.slice(1));
  for (const [key, fallback] of Object.entries(initial)) {
    const text = saved.get(key);
    const value = { number: Number(text), boolean: text === "true", string: text }[typeof fallback];
    state[key] = text === null || Number.isNaN(value) ? fallback : value;
  }
  const isShowable = state.start < state.end && Math.abs(state.start) < 1e14 && state.end - state.start <= LONGEST_RANGE;
  if (!isShowable) Object.assign(state, stateOf(data.incidents[state.incident]));
  settle();
}

let pendingSave;

export function save() {
  clearTimeout(pendingSave);
  const changed = Object.entries(state).filter(([key, value]) => value !== initial[key]);
  history.pushState(null, "", `#${new URLSearchParams(changed)}`);
}

// saveAtRest makes one entry for Back of many steps, which a browser would refuse to save one by one.
export function saveAtRest() {
  clearTimeout(pendingSave);
  pendingSave = setTimeout(save, REST);
}

export function update(changes) {
  Object.assign(state, changes);
  settle();
  save();
}

export const limitLength = (length) => Math.min(Math.max(length, SHORTEST_RANGE), LONGEST_RANGE);

// showRange moves the view, and lets the incident follow it. The caller saves.
export function showRange(start, length) {
  Object.assign(state, { start: Math.round(start), end: Math.round(start + length) });
  const next = [data.incidents[state.incident], ...filterOf(state).incidents].find((incident) => incident && isAbout(state, incident))?.index ?? NONE;
  if (next !== state.incident) Object.assign(state, { incident: next, ...NO_SELECTION });
  settle();
}

export const selectRequest = (request) => update({ ...NO_SELECTION, request: request.index });
export const selectMark = (mark) => update({ ...NO_SELECTION, mark: mark.index });

export function start(drawView) {
  draw = drawView;
  addEventListener("popstate", readURL);
  addEventListener("resize", settle);
  readURL();
}
