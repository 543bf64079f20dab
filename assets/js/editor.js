// Adding, moving and deleting data points on a plot. The result travels in the link as `points`.
import { button, el } from "lab/dom.js";

const REACH = 16; // Pixels.

// Six digits beyond those that all of a column's values share.
function tidy(value, span) {
  const digits = 6 + Math.max(0, Math.ceil(Math.log10(Math.abs(value) / span || 1)));
  return Number(value.toPrecision(Math.min(digits, 17)));
}

export class PointEditor {
  active = false;
  #unanswered = null; // The rows last sent, until the server has drawn them.

  constructor(slot, app, pointer) {
    Object.assign(this, { slot, app, pointer });
    this.toggle = button("Edit points", () => this.#switch(!this.active), { "aria-pressed": "false" });
    this.label = el("select", { "aria-label": "Class of new points" });
    this.help = el("span", { className: "help" }, "Tap to add or delete, or drag. All the points go into the link.");
    slot.bar.append(this.label, this.toggle);
    slot.area.append(this.help);
    this.refresh();
  }

  #switch(active) {
    this.active = active;
    this.toggle.ariaPressed = String(active);
    this.pointer.surface.classList.toggle("editing", active);
    this.refresh();
  }

  refresh() {
    const editable = this.app.live && this.slot.editable;
    if (!editable && this.active) return this.#switch(false);
    this.toggle.hidden = !editable;
    this.help.hidden = !this.active;
    this.label.hidden = !(this.active && editable.classes);
    if (this.label.hidden || this.label.dataset.of === String(editable.classes)) return;
    this.label.dataset.of = editable.classes;
    this.label.replaceChildren(...editable.classes.map((name, i) => new Option(`add ${name}`, 2 * i - 1)));
  }

  #rows() {
    if (this.#unanswered) return structuredClone(this.#unanswered);
    const { rows } = this.slot.editable, [count, width] = rows.dims;
    return Array.from({ length: count }, (_, i) => [...rows.subarray(i * width, (i + 1) * width)]);
  }

  async #send(rows) {
    const { classes, pinned } = this.slot.editable, [left, right, bottom, top] = this.slot.drawing.window;
    const names = classes?.some((name) => /[,;\n]/.test(name)) ? ["-1", "1"] : classes;
    const cells = ([x, y, sign]) =>
      [tidy(x, right - left), tidy(y, top - bottom), ...(names ? [names[(sign + 1) / 2]] : [])];
    const points = rows.map((row) => cells(row).join(",")).join(";");
    const sent = this.#unanswered = [...rows];
    await this.app.apply({ ...pinned, points, data: null, classes: names?.join(",") ?? null });
    if (this.#unanswered === sent) this.#unanswered = null;
  }

  press(event) {
    const rows = this.#rows(), { pixels, point } = this.pointer.locate(event);
    const distances = rows.map(([x, y]) => {
      const [px, py] = this.slot.figure.toPixels(x, y);
      return Math.hypot(px - pixels[0], py - pixels[1]);
    });
    const existing = Math.min(...distances) <= REACH;
    const held = existing ? distances.indexOf(Math.min(...distances)) : rows.length;
    if (!existing) rows.push([...point, Number(this.label.value)]);
    let moved = false;
    const move = (later) => {
      moved ||= Math.hypot(later.clientX - event.clientX, later.clientY - event.clientY) > 4;
      if (!moved) return;
      rows[held].splice(0, 2, ...this.pointer.locate(later).point);
      this.#send(rows);
    };
    const release = () => {
      if (!moved && (!existing || rows.length > 1)) this.#send(existing ? rows.filter((_, i) => i !== held) : rows);
    };
    this.pointer.drag(event, move, release);
  }
}
