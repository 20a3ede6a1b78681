// Moves the timeline by key, button, wheel, mouse and touch.
import { byId } from "./dom.js";
import { limitLength, save, saveAtRest, showRange, state } from "./state.js";

// A pointer that moves less than this many pixels has clicked.
const DRAG_FROM = 4;
const MOVE_BY_KEY = { ArrowLeft: [1, -0.2], ArrowRight: [1, 0.2], "+": [0.5, 0], "=": [0.5, 0], "-": [2, 0] };
const PIXELS_TO_DOUBLE = 300;

// move scales the range about a share of its length, and shifts it by another.
function move(scale, shift, { about = 0.5, step = false } = {}) {
  const length = state.end - state.start;
  const scaled = limitLength(length * scale);
  showRange(state.start + length * (about + shift) - scaled * about, scaled);
  if (step) saveAtRest();
  else save();
}

// turnWheel zooms about the pointer. Over the names, the wheel scrolls the page.
function turnWheel(timeline, event) {
  const { left, width } = timeline.querySelector(".track").getBoundingClientRect();
  if (event.target.closest(".name")) return;
  event.preventDefault();
  move(2 ** (event.deltaY / PIXELS_TO_DOUBLE), event.deltaX / width, { about: (event.clientX - left) / width, step: true });
}

function dragFrom(timeline, down) {
  const [from, length] = [state.start, state.end - state.start];
  const width = timeline.querySelector(".track").clientWidth;
  const dragging = new AbortController();
  let moved = false;
  addEventListener("pointermove", (event) => {
    const distance = event.clientX - down.clientX;
    if (!moved && Math.abs(distance) < DRAG_FROM) return;
    // Drawing replaces the node under the pointer, which would end a touch.
    if (!moved) timeline.setPointerCapture(event.pointerId);
    moved = true;
    showRange(from - (length * distance) / width, length);
  }, { signal: dragging.signal });
  const finish = () => {
    dragging.abort();
    if (moved) save();
  };
  addEventListener("pointerup", finish, { signal: dragging.signal });
  addEventListener("pointercancel", finish, { signal: dragging.signal });
}

export function enablePanning() {
  const timeline = byId("timeline");
  byId("zoom-in").addEventListener("click", () => move(0.5, 0));
  byId("zoom-out").addEventListener("click", () => move(2, 0));
  timeline.addEventListener("pointerdown", (event) => {
    if (event.isPrimary && event.button === 0) dragFrom(timeline, event);
  });
  timeline.addEventListener("wheel", (event) => turnWheel(timeline, event), { passive: false });
  timeline.addEventListener("keydown", (event) => {
    const action = MOVE_BY_KEY[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    move(...action, { step: event.repeat });
  });
}
