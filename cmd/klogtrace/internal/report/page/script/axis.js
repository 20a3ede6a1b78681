// The timeline's scale of time.
import { clock, dateAndClock, element, place } from "./dom.js";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const LABEL_WIDTH = 95;
// No step is over three times the one before it, so that any range has ticks.
const STEPS = [
  ...[0.1, 0.2, 0.5, 1, 2, 5, 10, 30].map((n) => n * SECOND), ...[1, 2, 5, 10, 30].map((n) => n * MINUTE),
  ...[1, 3, 6, 12].map((n) => n * HOUR), ...[1, 2, 4, 7, 14, 30, 60, 120, 240, 480].map((n) => n * DAY),
];

function label(at, step) {
  if (step >= DAY) return dateAndClock(at).slice(0, 10);
  if (step >= HOUR) return dateAndClock(at).slice(5, 16);
  return clock(at).slice(0, step < SECOND ? 10 : 8);
}

export function axis(range, width) {
  const length = range.end - range.start;
  const most = Math.max(4, width / LABEL_WIDTH);
  const step = STEPS.find((each) => length / each <= most);
  const track = element("div", "track");
  for (let at = Math.ceil(range.start / step) * step; at < range.end - length / 12; at += step) {
    track.append(place(element("span", "tick", label(at, step)), at, at, range));
  }
  return element("div", "lane", element("div", "name quiet", `${dateAndClock(range.start).slice(0, 10)}, UTC`), track);
}
