// What goes on beside the incidents: problems that stand or recur, and planned work.
import { data } from "./data.js";
import { clock, element, redraw } from "./dom.js";
import { claim } from "./lines.js";
import { state } from "./state.js";

const MAX_PLANNED = 8;

const group = (className, title, nodes) => (nodes.length > 0 ? element("div", className, element("h2", "", title), ...nodes) : "");

function plannedWork(steps) {
  const nodes = steps.map((step) => claim(step, element("time", "", clock(step.time))));
  const rest = nodes.splice(MAX_PLANNED);
  return rest.length > 0 ? [...nodes, element("details", "", element("summary", "quiet", `${rest.length} more`), ...rest)] : nodes;
}

export function drawBackground({ range }) {
  const planned = data.planned.filter((step) => step.time >= range.start && step.time <= range.end && step.says.includes(state.lease));
  redraw("background", planned, () => [
    group("standing", "Standing problems", data.standing.map((problem) => claim(problem))),
    group("recurring", "What keeps coming back", data.recurrences.map(({ says }) => element("p", "", says))),
    group("planned", "Planned work in view", plannedWork(planned)),
  ]);
}
