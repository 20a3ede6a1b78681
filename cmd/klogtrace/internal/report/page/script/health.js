// What "klogtrace health" says, for a log with no incident.
import { clipped, element, tableSection } from "./dom.js";
import { state } from "./state.js";

const MAX_ROWS = 8;

function plot(counts) {
  const highest = Math.max(...counts, 1);
  return element("span", "plot", ...counts.map((count) => {
    const column = element("span");
    column.style.height = `${(100 * count) / highest}%`;
    return column;
  }));
}

function headroom(share) {
  return element("span", "", Object.assign(element("meter"), { value: share, low: 0.25, high: 0.5, optimum: 1 }), ` ${Math.round(100 * share)}%`);
}

const upTo = (count, slowest) => (count > 0 ? `${count}, up to ${slowest.toFixed(1)} s` : "0");
const fullName = (lease) => `${lease.namespace}/${lease.name}`;

function clients(title, rows) {
  return tableSection(title, ["Client", "A second", "Time", "Failed", "Over time"], rows.slice(0, MAX_ROWS / 2), (client) => [
    clipped(client.name), client.requests_per_second.toFixed(2), `${client.total_seconds.toFixed(1)} s`, client.failed_requests, plot(client.requests_over_time),
  ]);
}

export function healthParts(health, filter) {
  const leases = health.leases.filter((lease) => filter.isNamed(fullName(lease)));
  const byRate = health.clients.filter((client) => !state.client || client.name === state.client);
  return [
    element("h2", "", health.headline),
    ...health.warnings.map((warning) => element("p", "at_risk", warning)),
    tableSection("The tightest leases, in the whole log", ["Lease", "Deadline", "Longest gap", "Headroom"], leases.slice(0, MAX_ROWS), (lease) => [
      clipped(fullName(lease)), `${lease.deadline_seconds} s`, `${lease.longest_gap_seconds.toFixed(1)} s`, headroom(lease.headroom),
    ]),
    tableSection("etcd", ["Member", "Syncs over 1 s", "Over time", "Slow requests", "Over time"], health.etcd, (member) => [
      clipped(member.name), upTo(member.slow_syncs, member.slowest_sync_seconds), plot(member.slow_syncs_over_time),
      upTo(member.slow_applies, member.slowest_apply_seconds), plot(member.slow_applies_over_time),
    ]),
    clients("Clients, by rate", byRate),
    clients("Clients, by time", byRate.toSorted((a, b) => b.total_seconds - a.total_seconds)),
  ];
}
