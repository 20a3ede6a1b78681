const MAX_LANES = 40;
// Bars that fall on the same spot of a lane are drawn once, which bounds the nodes on the page.
const SPOTS = 200;
const VERDICTS = ["delayed", "at_risk", "likely_lost"];

function groupIntoLanes(requests, stalls) {
  const verdicts = new Map();
  for (const lease of stalls.flatMap((stall) => stall.leases)) {
    const key = `${lease.server} ${leaseName(lease.namespace, lease.name)}`;
    verdicts.set(key, Math.max(verdicts.get(key) ?? -1, VERDICTS.indexOf(lease.verdict)));
  }
  const lanes = new Map();
  for (const request of requests) {
    const name = request.lease ? leaseName(request.namespace, request.object) : request.client;
    const key = `${request.server} ${name}`;
    if (!lanes.has(key)) lanes.set(key, { name, server: request.server, verdict: verdicts.get(key) ?? -1, failures: 0, requests: [] });
    const lane = lanes.get(key);
    lane.requests.push(request);
    if (request.failure) lane.failures++;
  }
  return [...lanes.values()].sort((a, b) => b.verdict - a.verdict || Math.sign(b.failures) - Math.sign(a.failures) || a.name.localeCompare(b.name));
}

function axis(range) {
  const length = range.end - range.start;
  const steps = [0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 3 * 3600, 12 * 3600, 86400, 7 * 86400, 30 * 86400, 365 * 86400];
  const most = Math.max(2, Math.min(8, byId("timeline").clientWidth / 150));
  const step = 1000 * (steps.find((s) => length / (s * 1000) <= most) ?? length / 1000);
  const track = element("div", "track");
  for (let at = Math.ceil(range.start / step) * step; at < range.end - length / 12; at += step) {
    const label = step >= 43200000 ? dateAndClock(at).slice(0, 10) : clock(at).slice(0, step < 1000 ? 10 : 8);
    track.append(place(element("span", "tick", label), at, at, range));
  }
  return element("div", "lane", element("div", "name quiet", `${dateAndClock(range.start).slice(0, 10)}, UTC`), track);
}

function drawLane(lane, range, view) {
  const track = element("div", "track");
  const spot = (at) => Math.round((SPOTS * (at - range.start)) / (range.end - range.start));
  const drawnUntil = { failed: -Infinity, slow: -Infinity };
  for (const request of lane.requests) {
    const kind = request.failure ? "failed" : "slow";
    if (spot(request.end) <= drawnUntil[kind] && request !== view.selected) continue;
    drawnUntil[kind] = Math.max(drawnUntil[kind], spot(request.end));
    const node = bar(request, request.start, request.end, range);
    node.classList.toggle("selected", request === view.selected);
    node.title = `${request.name}, ${seconds(request.end - request.start)}${request.failure ? `: ${request.failure}` : ""}`;
    node.addEventListener("click", () => view.select(request));
    track.append(node);
  }
  const label = element("span", "", view.manyServers ? `${lane.name} on ${lane.server}` : lane.name);
  label.title = `${lane.name} on ${lane.server}`;
  return element("div", "lane", element("div", "name", label, lane.verdict > 0 ? verdictLabel(VERDICTS[lane.verdict]) : ""), track);
}

function drawTimeline(requests, stalls, range, view) {
  const lanes = groupIntoLanes(requests, stalls);
  const shades = element("div", "shades");
  const shaded = new Set();
  for (const stall of stalls) {
    const spot = Math.round((2 * SPOTS * (stall.from - range.start)) / (range.end - range.start));
    if (!shaded.has(spot)) shades.append(place(element("div", "shade"), stall.from, stall.to, range));
    shaded.add(spot);
  }
  byId("timeline").replaceChildren(axis(range), ...lanes.slice(0, MAX_LANES).map((lane) => drawLane(lane, range, view)), shades);
  byId("timeline-note").textContent =
    lanes.length > MAX_LANES ? ` · ${lanes.length - MAX_LANES} more lanes are left out; zoom or filter to see them.` : "";
}
