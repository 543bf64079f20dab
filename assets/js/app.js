// The page's state is one query. A change goes to the server, and the parts that differ come back.
import { markPlace, queryText, writeAddress } from "lab/address.js";
import { openCheck } from "lab/check.js";
import { unpack } from "lab/columns.js";
import { Controls } from "lab/controls.js";
import { byId, showNotices } from "lab/dom.js";
import { showPage } from "lab/header.js";
import { Lesson, openLessons } from "lab/lesson.js";
import { Player } from "lab/player.js";
import { Pointer } from "lab/pointer.js";
import { openShare } from "lab/share.js";
import { Slot } from "lab/slot.js";
import { Look } from "lab/theme.js";
import { openUpload } from "lab/upload.js";
import { Verdict } from "lab/verdict.js";
import { showWorkings } from "lab/workings.js";

const DIALOGS = { lessons: openLessons, check: openCheck, share: openShare, data: openUpload };
const EVERYWHERE = ["embed", "present", "theme"]; // These follow the user from lab to lab.

const without = (query, keys) => Object.fromEntries(Object.entries(query).filter(([key]) => !keys.includes(key)));
const defined = (query) => Object.fromEntries(Object.entries(query).filter(([, value]) => value != null));

export class App {
  parts = new Map();
  version = 0; // Counts changes, so that a late answer can be told from the newest.
  #left = {}; // Each lab's query when the user last left it.

  constructor(channel, live) {
    Object.assign(this, { channel, live, query: {} });
    this.slots = ["main", "second", "curve"].map((name) => new Slot(byId(name), name, live));
    this.slots.forEach((slot) => new Pointer(slot, this));
    this.controls = new Controls(this, byId("controls"));
    this.verdict = new Verdict(this);
    this.lesson = new Lesson(this);
    this.player = new Player((position) => this.#drawAt(position), (step) => this.#restAt(step));
    Look.onChange(() => {
      this.look = Look.ofPage();
      if (this.parts.size) this.#showPlots();
    });
  }

  get shell() { return this.parts.get("shell"); }
  get groups() {
    return [...this.parts.keys()].filter((name) => name.startsWith("group/")).sort().map((name) => this.parts.get(name));
  }

  // One control's change. It drops the keys that would make no sense after it.
  set(key, value, options) {
    const stale = this.shell?.resets[key] ?? [];
    // A lesson's step would fill in what is left out, so its own keys are made blank.
    const blanks = stale.filter((name) => this.parts.get("lesson")?.query[name]).map((name) => [name, ""]);
    return this.show({ ...without(this.query, stale), ...Object.fromEntries(blanks), [key]: value }, options);
  }

  // Exactly these changes. Null removes a key.
  apply(changes, options) {
    return this.show(defined({ ...this.query, ...changes }), options);
  }

  go(query) {
    markPlace();
    const carried = Object.fromEntries(EVERYWHERE.map((key) => [key, this.query[key]]));
    return this.show(defined({ ...query, ...carried }));
  }

  leaveLesson() {
    const blank = Object.values(this.shell.resets).flat().filter((key) => this.query[key] === "");
    return this.go(without({ ...this.parts.get("lesson").query, ...this.query }, [...blank, "lesson", "page"]));
  }

  openLab(lab) {
    if (!this.lesson.open) this.#left[this.parts.get("page").lab] = this.query;
    return this.go(this.#left[lab] ?? { lab });
  }

  open(name) {
    if (this.parts.size) DIALOGS[name](this);
  }

  async ask(request) {
    return (await this.channel.ask({ query: queryText(this.query), ...request }))?.reply;
  }

  // Resolves with the notices.
  async show(query, { quietly } = {}) {
    const version = ++this.version;
    this.#hold(query);
    this.verdict.outdate();
    document.body.dataset.busy = "";
    const answer = await this.channel.ask({ kind: "show", query: queryText(query) });
    if (!answer) return [];
    const notices = answer.reply.notices ?? [answer.reply.error];
    // A link that fails outright has no earlier screen to fall back on, so the defaults stand in.
    if (answer.reply.error && !this.parts.size && queryText(query)) {
      await this.show({});
      showNotices(notices);
      return notices;
    }
    if (version === this.version) showNotices(quietly ? [] : notices);
    await this.#take(answer, version);
    return notices;
  }

  // Resolves with the reason, if the file is refused.
  async upload(file) {
    // A file that went missing comes back to its own settings. A new one starts afresh.
    const stale = this.parts.has("missing") ? [] : [...this.shell.resets.data, "at", "lesson", "page"];
    const query = { ...without(this.query, stale), lab: this.parts.get("page").lab };
    const { version } = this;
    const answer = await this.channel.ask({ kind: "upload", query: queryText(query), file });
    if (answer.reply.error) return answer.reply.error;
    showNotices(answer.reply.notices);
    const overtaken = version !== this.version;
    this.#hold(answer.reply.query);
    await this.#take(answer, ++this.version);
    // A change made meanwhile is still on its way with the old data, and must not be drawn last.
    if (overtaken) await this.show(answer.reply.query);
  }

  #hold(query) {
    this.query = query;
    if (this.live) writeAddress(query);
  }

  async #take({ reply, changed = {}, removed = [] }, version) {
    const settled = version === this.version;
    removed.forEach((name) => this.parts.delete(name));
    for (const name in changed) this.parts.set(name, name.startsWith("figure/") ? changed[name] : unpack(changed[name]));
    this.accepted = reply.query ?? this.accepted;
    // The player may have moved since the request left, and a refused value must not linger.
    const at = /^\d+$/.test(this.query.at) && this.query.at <= 100_000 ? this.query.at : null;
    if (settled && this.live) this.#hold(defined({ ...this.accepted, at }));
    if (!this.parts.size) return;
    if (changed.page) {
      showPage(this, changed.page);
      this.look = Look.ofPage();
    }
    document.body.classList.remove("loading");
    document.body.classList.toggle("missing", this.parts.has("missing"));
    byId("missing").hidden = !this.parts.has("missing");
    byId("open-check").hidden = !this.parts.has("check");
    byId("open-share").hidden = this.parts.has("missing");
    this.lesson.show(this.parts.get("lesson") ?? null);
    this.verdict.show(this.parts.get("verdict"), settled, reply.crowded);
    this.controls.show(this.groups, settled);
    document.body.classList.toggle("no-controls", !byId("controls").firstChild);
    this.player.load(this.parts.get("frames"), this.query.at ?? this.parts.get("lesson")?.query.at);
    await this.#showPlots();
    if (version === this.version) delete document.body.dataset.busy;
  }

  #showPlots() {
    const { position } = this.player;
    showWorkings(this.parts.get("workings"), Math.floor(position));
    return Promise.all(this.slots.map((slot) => slot.show(this.parts, this.look, position)));
  }

  #drawAt(position) {
    this.slots.forEach((slot) => slot.drawAt(position));
    showWorkings(this.parts.get("workings"), Math.floor(position));
  }

  #restAt(step) {
    // The end needs no mention, unless a lesson would otherwise put the player elsewhere.
    const end = this.parts.get("lesson")?.query.at == null ? null : "100000";
    this.#hold(defined({ ...this.query, at: step?.toString() ?? end }));
  }
}
