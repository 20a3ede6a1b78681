// Keeps what the user is working with where it is, while the parts around it change their height.
import { byId } from "./dom.js";

// anchor is the section that the last pointer or key went to.
let anchor = null;
for (const type of ["pointerdown", "wheel", "keydown"]) {
  addEventListener(type, ({ target }) => { anchor = target.closest?.("main > section"); }, { capture: true, passive: true });
}

export function keepInPlace(draw) {
  const top = anchor?.getBoundingClientRect().top;
  byId("answer").style.paddingBottom = "";
  draw();
  if (!anchor) return;
  // Room is added wherever the page would be too short to scroll that far.
  const scroll = scrollY + anchor.getBoundingClientRect().top - top;
  byId("answer").style.paddingBottom = `${Math.max(-scroll, 0)}px`;
  document.body.style.setProperty("--least-height", `${Math.max(scroll, 0) + innerHeight}px`);
  scrollTo(scrollX, Math.max(scroll, 0));
}
