// Derives all that is drawn from the state, so that no two parts can disagree.
import { data, overlaps, wholeLog } from "./data.js";
import { filterOf } from "./filters.js";

// isAbout holds if the range has half of the incident, or the incident half of the range.
export function isAbout(range, incident) {
  const shared = Math.min(range.end, incident.end) - Math.max(range.start, incident.start);
  return 2 * shared >= Math.min(range.end - range.start, incident.end - incident.start);
}

export function deriveView(state) {
  const filter = filterOf(state);
  const range = { start: state.start, end: state.end };
  const isInView = (item) => overlaps(item, range);
  const requests = filter.requests.filter(isInView);
  const marks = data.marks.filter((mark) => isInView(mark) && filter.passesMark(mark));
  const chosen = data.incidents[state.incident];
  return {
    range, filter, requests, marks,
    isWhole: range.start <= wholeLog.start && range.end >= wholeLog.end,
    incident: chosen && isAbout(range, chosen) ? chosen : undefined,
    // A gap can outlast its incident.
    gaps: data.incidents.flatMap((incident) => incident.leases.filter((gap) => (isInView(gap) || isInView(incident)) && filter.passesGap(gap))),
    request: requests.find((request) => request.index === state.request),
    mark: marks.find((mark) => mark.index === state.mark),
  };
}
