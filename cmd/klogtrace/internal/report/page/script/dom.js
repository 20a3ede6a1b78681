// Every node is made here. Strings become text nodes, never markup.

const MAX_TABLE_ROWS = 200;

// A control character, or one that turns the direction of text, is shown as its number.
export const visible = (text) => text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return node;
}

export const byId = (id) => document.getElementById(id);
export const seconds = (ms) => `${(ms / 1000).toFixed(ms < 1000 ? 2 : 1)} s`;
export const clock = (ms) => new Date(ms).toISOString().slice(11, 21);
export const dateAndClock = (ms) => new Date(ms).toISOString().slice(0, 21).replace("T", " ");
export const verdictLabel = (verdict) => element("span", verdict, verdict.replace("_", " "));

export function titled(node, title) {
  node.title = visible(title);
  return node;
}

export const clipped = (text) => titled(element("span", "clip", text), text);
export const wrapped = (text) => element("span", "wrap", text);

export function button(className, text, action) {
  const node = element("button", className, text);
  node.type = "button";
  node.addEventListener("click", action);
  return node;
}

export function table(header, rows) {
  return element("table", "",
    element("thead", "", element("tr", "", ...header.map((title) => element("th", "", title)))),
    element("tbody", "", ...rows.map((cells) => element("tr", "", ...cells.map((cell) => element("td", "", cell))))));
}

export function tableSection(title, header, items, toRow) {
  if (items.length === 0) return "";
  const left = items.length - MAX_TABLE_ROWS;
  return element("section", "", element("h2", "", title),
    element("div", "scroll", table(header, items.slice(0, MAX_TABLE_ROWS).map(toRow))),
    left > 0 ? element("p", "quiet", `${left} more rows are left out; the JSON report has them.`) : "");
}

const drawnFrom = new Map();

// redraw builds a part only if its inputs have changed, since that closes what is open in it.
export function redraw(id, inputs, build) {
  const before = drawnFrom.get(id);
  if (before?.length === inputs.length && inputs.every((input, i) => input === before[i])) return;
  drawnFrom.set(id, inputs);
  const part = byId(id);
  const focused = [...part.querySelectorAll("button")].indexOf(document.activeElement);
  const scrolled = part.querySelector(".scroll")?.scrollTop ?? 0;
  part.replaceChildren(...build());
  part.querySelector(".scroll")?.scrollTo(0, scrolled);
  part.querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

// place positions a node between two times of a range.
export function place(node, start, end, range) {
  const percent = (at) => Math.min(100, Math.max(0, (100 * (at - range.start)) / Math.max(range.end - range.start, 1)));
  node.style.left = `min(${percent(start)}%, 100% - 3px)`;
  node.style.width = `${percent(end) - percent(start)}%`;
  return node;
}

export function bar(item, start, end, range) {
  const kind = `bar${item.failure ? " failed" : ""}${item.estimated ? " estimated" : ""}`;
  return place(element("div", kind, item.failure ? "×" : ""), start, end, range);
}
