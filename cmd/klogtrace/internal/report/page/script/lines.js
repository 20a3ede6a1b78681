// Shows a log line with the words that prove its claim marked, and the rest folded away.
import { button, dateAndClock, element } from "./dom.js";

const LONGEST_UNFOLDED = 240;
const SHORTEST_FOLD = 30;
const QUOTED = '"(?:[^"\\\\]|\\\\.)*"';

// VERDICTS are the fields that say what was asked, how it ended and how long it took.
const VERDICTS = new RegExp([
  `"(?:requestURI|verb|message|msg|took|error|requestReceivedTimestamp|stageTimestamp)":${QUOTED}`,
  '"code":\\d+',
  '"apiserver\\.latency\\.k8s\\.io/[\\w-]+":"(?:[\\d.ms]*\\ds|[5-9]\\d\\d(?:\\.\\d+)?ms)"',
  `\\b(?:err|URI|verb|latency)=${QUOTED}`,
  "\\bresp=\\d+",
  "total time: \\w+",
].join("|"), "g");

// phrasesOf returns a sentence's quotes, its names, and each run of three words.
function phrasesOf(sentence) {
  const words = sentence.split(" ").map((word) => word.replace(/^[("]+|[.,:")]+$/g, ""));
  return [
    ...[...sentence.matchAll(/"([^"]+)"/g)].map((match) => match[1]),
    ...words.filter((word) => /[a-z]/i.test(word) && /\w[-./:]\w/.test(word)),
    ...words.slice(2).map((_, i) => words.slice(i, i + 3).join(" ")),
  ];
}

// provingSpans returns [from, to] in order, with none that touch.
function provingSpans({ text, known }, sentence) {
  const found = [...text.matchAll(VERDICTS)].map((match) => [match.index, match.index + match[0].length]);
  for (const phrase of [known, ...phrasesOf(sentence)].filter(Boolean)) {
    const at = text.indexOf(phrase);
    if (at >= 0) found.push([at, at + phrase.length]);
  }
  const spans = [];
  for (const [from, to] of found.sort((a, b) => a[0] - b[0])) {
    const last = spans.at(-1);
    if (last && from <= last[1]) last[1] = Math.max(last[1], to);
    else spans.push([from, to]);
  }
  return spans;
}

const folded = (text) => (text.length < SHORTEST_FOLD ? text : element("span", "fold", element("span", "", text)));

function markedText(line, sentence) {
  const spans = provingSpans(line, sentence);
  // A block's steps are each worth reading.
  const canFold = spans.length > 0 && line.text.length > LONGEST_UNFOLDED && !line.text.includes("\n");
  const between = (from, to) => (canFold ? folded(line.text.slice(from, to)) : line.text.slice(from, to));
  const parts = spans.flatMap(([from, to], i) => [between(spans[i - 1]?.[1] ?? 0, from), element("mark", "", line.text.slice(from, to))]);
  return element("pre", "", ...parts, between(spans.at(-1)?.[1] ?? 0));
}

export function logLine(line, sentence) {
  const text = markedText(line, sentence);
  const unfold = button("link", "whole line", () => unfold.setAttribute("aria-pressed", text.classList.toggle("whole")));
  const source = `${line.file}:${line.number}, ${dateAndClock(line.time)} UTC ${line.severity}`;
  return element("div", "line", element("p", "quiet", source, ...(text.querySelector(".fold") ? [" ", unfold] : [])), text);
}

// claim is a sentence that opens its lines.
export function claim({ says, lines }, ...lead) {
  const [first, ...rest] = lines.map((line) => logLine(line, says));
  if (!first) return element("p", "claim", ...lead, element("span", "says", says));
  const more = rest.length > 0 ? element("details", "", element("summary", "quiet", `${rest.length} more`), ...rest) : "";
  return element("details", "claim", element("summary", "", ...lead, element("span", "says", says)), first, more);
}
