// A coarse map of where a plot has lines and dots, so that labels can find the gaps.

const CELL = 4; // Pixels.

const segments = ({ x0, y0, x1, y1 }) => Array.from(x0, (_, i) => [[x0[i], x1[i]], [y0[i], y1[i]]]);
// For each type of glyph, its lines as pairs of columns. A dot is a line of one point.
const LINES = {
  Line: ({ x, y }) => [[x, y]],
  MultiLine: ({ xs, ys }) => xs.map((x, i) => [x, ys[i]]),
  Segment: segments,
  Arrow: segments,
  Scatter: ({ x, y }) => Array.from(x, (_, i) => [[x[i]], [y[i]]]),
};
// A hidden dot is a greater loss than a bit of line, and Bokeh paints arrows over the text.
const INK = { Scatter: 6, Arrow: 6 };

// Gives a function that adds up the ink under a box: a centre, a half width and a half height.
export function inkOf(layers, { width, height }, toPixels) {
  const columns = Math.ceil(width / CELL), rows = Math.ceil(height / CELL);
  const cells = new Uint8Array(columns * rows);
  function mark(px, py, ink) {
    const inside = px >= 0 && px < width && py >= 0 && py < height;
    const cell = Math.floor(py / CELL) * columns + Math.floor(px / CELL);
    if (inside && cells[cell] < ink) cells[cell] = ink;
  }
  for (const { source, type } of layers) {
    const ink = INK[type] ?? 1;
    for (const [x, y] of LINES[type]?.(source.data) ?? []) {
      let qx = NaN, qy = NaN;
      for (let i = 0; i < x.length; i++) {
        const [px, py] = toPixels(x[i], y[i]);
        mark(px, py, ink);
        const pieces = Math.min(400, (Math.abs(px - qx) + Math.abs(py - qy)) / CELL);
        for (let k = 1; k < pieces; k++) mark(qx + (px - qx) * k / pieces, qy + (py - qy) * k / pieces, ink);
        qx = px;
        qy = py;
      }
    }
  }
  const span = (middle, half, count) =>
    [Math.max(0, Math.floor((middle - half) / CELL)), Math.min(count, Math.ceil((middle + half) / CELL))];
  return ({ x, y, w, h }) => {
    const [left, right] = span(x, w, columns), [top, bottom] = span(y, h, rows);
    let ink = 0;
    for (let row = top; row < bottom; row++) {
      for (let column = left; column < right; column++) ink += cells[row * columns + column];
    }
    return ink;
  };
}
