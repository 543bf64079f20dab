// Puts each label beside its point, inside the frame, and clear of the other labels and of the marks.
import { valueAt } from "lab/columns.js";
import { spoken } from "lab/words.js";

const SIDES = [[1, 0], [0, 1], [0, -1], [-1, 0], [1, 1], [1, -1], [-1, 1], [-1, -1]];
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "bold 13px Inter, system-ui, sans-serif";

function overlap(a, b) {
  const across = Math.min(a.x + a.w, b.x + b.w) - Math.max(a.x - a.w, b.x - b.w);
  const down = Math.min(a.y + a.h, b.y + b.h) - Math.max(a.y - a.h, b.y - b.h);
  return Math.max(0, across) * Math.max(0, down);
}

// Boxes are a centre with a half width and a half height, in pixels from the frame's corner.
export function placeLabels(labels, position, { toPixels, width, height, marks }, look) {
  const frame = { x: width / 2, y: height / 2, w: width / 2 - 1, h: height / 2 - 1 };
  const number = (value) => (value?.kind ? valueAt(value, position)[0] : value ?? NaN);
  const anchored = labels.flatMap((label) => {
    const x = number(label.x), y = number(label.y);
    const [px, py] = toPixels(x, y);
    const inside = px > -2 && px < width + 2 && py > -2 && py < height + 2;
    return inside ? [{ label, x, y, dot: { x: px, y: py, w: 8 * look.scale, h: 8 * look.scale } }] : [];
  });
  const taken = anchored.map(({ dot }) => dot);
  const columns = { x: [], y: [], text: [], colour: [], dx: [], dy: [] };
  for (const { label, x, y, dot } of anchored) {
    const text = spoken(label.text, Math.floor(position));
    const w = (ruler.measureText(text).width / 2 + 2) * look.scale, h = 9 * look.scale;
    const spots = [1, 2.6, 4.2].flatMap((distance) => SIDES.map(([across, down]) => ({
      x: dot.x + across * (w + dot.w * distance + 2), y: dot.y + down * (h + dot.h * distance + 1), w, h,
    })));
    const clash = (box) => 3 * (4 * w * h - overlap(box, frame))
      + taken.reduce((sum, other) => sum + overlap(box, other), 0);
    const hides = (box) => marks.filter(([px, py]) => Math.abs(px - box.x) < w + 3 && Math.abs(py - box.y) < h + 3).length;
    const costs = spots.map((box, place) => clash(box) + 12 * Math.min(hides(box), 6) + 9 * Math.floor(place / SIDES.length));
    const best = spots[costs.findIndex((cost) => cost < Math.min(...costs) + 0.01)];
    if (clash(best) > w * h) continue; // No label is better than one that cannot be read.
    taken.push(best);
    const entry = { x, y, text, colour: look.colour(label.colour), dx: best.x - dot.x, dy: best.y - dot.y };
    for (const name in entry) columns[name].push(entry[name]);
  }
  return columns;
}
