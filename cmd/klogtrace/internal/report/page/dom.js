// Every node is made here. Strings become text nodes, never markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const byId = (id) => document.getElementById(id);
const seconds = (ms) => `${(ms / 1000).toFixed(ms < 1000 ? 2 : 1)} s`;
const clock = (ms) => new Date(ms).toISOString().slice(11, 21);
const dateAndClock = (ms) => new Date(ms).toISOString().slice(0, 21).replace("T", " ");
const verdictLabel = (verdict) => element("span", verdict, verdict.replace("_", " "));
const leaseName = (namespace, name) => `${namespace}/${name}`;

function clipped(text) {
  const node = element("span", "clip", text);
  node.title = text;
  return node;
}

function linkButton(text, action) {
  const button = element("button", "link", text);
  button.type = "button";
  button.addEventListener("click", action);
  return button;
}

function table(header, rows) {
  return element("table", "",
    element("thead", "", element("tr", "", ...header.map((title) => element("th", "", title)))),
    element("tbody", "", ...rows.map((cells) => element("tr", "", ...cells.map((cell) => element("td", "", cell))))));
}

// place positions a node between two times of a range.
function place(node, start, end, range) {
  const percent = (at) => Math.min(100, Math.max(0, (100 * (at - range.start)) / Math.max(range.end - range.start, 1)));
  node.style.left = `min(${percent(start)}%, 100% - 3px)`;
  node.style.width = `${percent(end) - percent(start)}%`;
  return node;
}

function bar(item, start, end, range) {
  const kind = `bar${item.failure ? " failed" : ""}${item.estimated ? " estimated" : ""}`;
  return place(element("div", kind, item.failure ? "×" : ""), start, end, range);
}
