const MAX_TABLE_ROWS = 200;

function limitedTable(header, items, toRow) {
  const left = items.length - MAX_TABLE_ROWS;
  return element("div", "",
    element("div", "scroll", table(header, items.slice(0, MAX_TABLE_ROWS).map(toRow))),
    left > 0 ? element("p", "quiet", `${left} more rows are left out; the JSON report has them.`) : "");
}

function causeOf(stall) {
  return stall.cause === "webhook" ? `webhook ${stall.webhook}` : stall.cause;
}

function leaseTable(leases) {
  return limitedTable(["Verdict", "Lease", "No answer for", "Deadline", "Requests", "Failed", "Asked by"], leases, (lease) => [
    verdictLabel(lease.verdict), leaseName(lease.namespace, lease.name), seconds(lease.unanswered_seconds * 1000),
    `${lease.deadline_seconds} s`, lease.requests, lease.failed_requests, clipped([...lease.clients, ...lease.addresses].join(", ")),
  ]);
}

function drawStall(stall) {
  const section = byId("stall");
  section.hidden = !stall;
  if (!stall) return;
  section.replaceChildren(
    element("h2", "", `Stall of ${stall.estimated ? "about " : ""}${seconds(stall.to - stall.from)} at ${dateAndClock(stall.from)} on ${stall.server}`),
    element("p", "", `Likely cause: ${causeOf(stall)}. Evidence: ${stall.evidence.join("; ")}.`),
    element("p", "", `${stall.requests} requests, of which ${stall.failed_requests} failed. Namespaces: ${stall.namespaces.slice(0, 30).join(", ") || "none"}${stall.namespaces.length > 30 ? " and more" : ""}.`),
    stall.leases.length ? leaseTable(stall.leases) : "");
}

function drawRequest(request) {
  if (!request) {
    byId("detail").replaceChildren(element("h2", "", "Request"), element("p", "quiet", "Select a request to see its spans and log lines."));
    return;
  }
  const range = { start: 0, end: request.end - request.start };
  const root = { ...request, from: 0, to: range.end, depth: -1 };
  const waterfall = [root, ...(request.spans ?? [])].map((span) => {
    const name = element("span", "", span.name);
    name.style.paddingLeft = `${12 * ((span.depth ?? 0) + 1)}px`;
    name.title = span.failure ?? span.name;
    return element("div", "lane", element("div", "name", name, element("span", "quiet", seconds(span.to - span.from))),
      element("div", "track", bar(span, span.from, span.to, range)));
  });
  byId("detail").replaceChildren(
    element("h2", "", `${request.name} ${[request.namespace, request.object].filter(Boolean).join("/")}`),
    element("p", "", `${dateAndClock(request.start)} UTC, from ${request.client} ${request.address ?? ""}, on ${request.server}`),
    request.trace ? element("p", "", "Trace id ", element("code", "", request.trace)) : "",
    request.failure ? element("p", "error", `Failed: ${request.failure}`) : "",
    request.estimated ? element("p", "quiet", "Only its time-out line is known, so its start is an estimate.") : "",
    element("div", "waterfall", ...waterfall),
    ...(request.lines ?? []).map((line) => element("pre", "", line)));
}

function drawTables(report, stalls, zoomTo) {
  const section = (title, items, content) => (items.length ? element("section", "", element("h2", "", title), content) : "");
  const tallies = (title, items) => section(title, items, limitedTable(["Name", "Requests", "Failed", "Total", "Slowest"], items, (tally) => [
    clipped(tally.name), tally.requests, tally.failed_requests, seconds(tally.total_seconds * 1000), seconds(tally.slowest_seconds * 1000),
  ]));
  byId("tables").replaceChildren(
    section("Stalls, worst first", stalls, limitedTable(["Start, UTC", "Length", "Cause", "Requests", "Failed", "Leases likely lost", "Server"], stalls, (stall) => [
      linkButton(dateAndClock(stall.from), () => zoomTo(stall)), seconds(stall.to - stall.from), clipped(causeOf(stall)),
      stall.requests, stall.failed_requests, stall.lost, clipped(stall.server),
    ])),
    section("Likely lost outside any stall", report.other_leases, leaseTable(report.other_leases)),
    section("Webhooks", report.webhooks, limitedTable(["Name", "Slow calls", "Slowest", "Failures", "Rejections", "Last error"], report.webhooks, (webhook) => [
      clipped(webhook.name), webhook.slow_calls, webhook.slow_calls ? seconds(webhook.slowest_seconds * 1000) : "", webhook.failures,
      webhook.rejections, clipped(webhook.last_error ?? ""),
    ])),
    element("div", "columns", tallies("Slowest clients", report.slowest_clients), tallies("Slowest resources", report.slowest_resources)));
}
