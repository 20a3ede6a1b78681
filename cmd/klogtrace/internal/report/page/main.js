const PAGE_SIZE = 100;
const { report, requests } = JSON.parse(byId("data").textContent);

const stalls = report.stalls
  .map((stall) => ({
    ...stall, from: Date.parse(stall.start), to: Date.parse(stall.end),
    lost: stall.leases.filter((lease) => lease.verdict === "likely_lost").length,
  }))
  .sort((a, b) => b.lost - a.lost || b.duration_seconds - a.duration_seconds);

const view = {
  range: null, stall: null, selected: null, listed: PAGE_SIZE, manyServers: false,
  select(request) {
    view.selected = request;
    draw();
    byId("detail").scrollIntoView({ block: "nearest" });
  },
};

function padded(start, end) {
  const margin = Math.max((end - start) / 20, 200);
  return { start: start - margin, end: end + margin };
}

function zoomTo(stall) {
  view.stall = stall;
  view.range = stall
    ? padded(stall.from, stall.to)
    : padded(requests[0]?.start ?? 0, requests.reduce((end, request) => Math.max(end, request.end), 0));
  view.listed = PAGE_SIZE;
  byId("zoom").value = stalls.indexOf(stall);
  drawStall(stall);
  draw();
}

// move scales the range about its middle, and shifts it by a share of its length.
function move(scale, shift) {
  const length = view.range.end - view.range.start;
  const middle = view.range.start + length * (0.5 + shift);
  const half = Math.min(Math.max(length * scale, 500), 1e11) / 2;
  view.range = { start: middle - half, end: middle + half };
  draw();
}

function draw() {
  const [namespace, lease, failedOnly] = [byId("namespace").value, byId("lease").value, byId("failed").checked];
  const inView = (server, start, end) => start <= view.range.end && end >= view.range.start && (!view.stall || server === view.stall.server);
  const visible = requests.filter((request) =>
    inView(request.server, request.start, request.end) && (!namespace || request.namespace === namespace) &&
    (!lease || (request.lease && leaseName(request.namespace, request.object) === lease)) && (!failedOnly || request.failure));
  view.manyServers = visible.some((request) => request.server !== visible[0].server);
  drawTimeline(visible, stalls.filter((stall) => inView(stall.server, stall.from, stall.to)), view.range, view);
  drawList(visible);
  drawRequest(view.selected);
}

function drawList(visible) {
  const listed = visible.slice(0, view.listed);
  const hadFocus = byId("requests").contains(document.activeElement);
  const list = table(["Start", "Took", "Request", "Object", "Client"], listed.map((request) => [
    clock(request.start),
    element("span", request.failure ? "error" : "", `${seconds(request.end - request.start)}${request.failure ? " failed" : ""}`),
    linkButton(request.name, () => view.select(request)), clipped(request.object), clipped(request.client),
  ]));
  byId("requests").replaceChildren(list);
  const row = list.tBodies[0].rows[listed.indexOf(view.selected)];
  row?.classList.add("selected");
  if (hadFocus) row?.querySelector("button").focus();
  byId("requests-note").textContent = `${listed.length} of ${visible.length} shown.`;
  byId("more").hidden = listed.length === visible.length;
}

function fillFilter(id, values) {
  byId(id).append(new Option("all", ""), ...[...new Set(values)].filter(Boolean).sort().map((value) => new Option(value, value)));
  byId(id).addEventListener("change", draw);
}

byId("zoom").append(new Option("the whole log", -1), ...stalls.slice(0, MAX_TABLE_ROWS).map((stall, i) =>
  new Option(`${seconds(stall.to - stall.from)} stall at ${dateAndClock(stall.from)}`, i)));
byId("zoom").addEventListener("change", (event) => zoomTo(stalls[event.target.value] ?? null));
byId("zoom-in").addEventListener("click", () => move(0.5, 0));
byId("zoom-out").addEventListener("click", () => move(2, 0));
byId("failed").addEventListener("change", draw);
byId("more").addEventListener("click", () => {
  view.listed += 5 * PAGE_SIZE;
  draw();
});
byId("timeline").addEventListener("keydown", (event) => {
  const action = { ArrowLeft: [1, -0.2], ArrowRight: [1, 0.2], "+": [0.5, 0], "=": [0.5, 0], "-": [2, 0] }[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  move(...action);
});
byId("requests").addEventListener("keydown", (event) => {
  const row = event.target.closest("tr");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button").focus();
});
fillFilter("namespace", requests.map((request) => request.namespace));
fillFilter("lease", requests.map((request) => request.lease && leaseName(request.namespace, request.object)));

for (const id of ["explore", "list", "detail"]) byId(id).hidden = requests.length === 0;
drawTables(report, stalls, (stall) => {
  zoomTo(stall);
  byId("timeline").focus();
});
zoomTo(stalls[0] ?? null);
