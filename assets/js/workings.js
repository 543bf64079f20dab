// The current step, written out.
import { byId, el } from "lab/dom.js";
import { pieces, spoken } from "lab/words.js";

const GLANCE = 100; // Nobody reads faster, and laying out text costs a phone as much as a plot.
let shown = {};

export function showWorkings(workings, frame, isPlaying) {
  const time = performance.now(), isTooSoon = isPlaying && time - shown.time < GLANCE;
  if (!workings || (shown.workings === workings && (shown.frame === frame || isTooSoon))) return;
  shown = { workings, frame, time };
  const line = (words) =>
    el("p", {}, ...pieces(words, frame).map(({ text, stressed }) => (stressed ? el("strong", {}, text) : text)));
  byId("workings").classList.toggle("dense", workings.dense);
  byId("workings").replaceChildren(el("h2", {}, spoken(workings.title, frame)), ...workings.lines.map(line));
}
