// Check my numbers: the student's weights go into the link as `got`, and the server compares.
import { button, dialog, el } from "lab/dom.js";

function finding({ title, text, lines, correct }) {
  if (!title) return [];
  return [
    el("p", { className: "finding", "data-correct": String(correct) }, el("strong", {}, `${title}.`), " ", text),
    lines.length > 0 && el("pre", {}, lines.join("\n")),
    correct !== true && el("p", {}, "Close this to see your run, marked “yours”, beside the right one."),
  ].filter(Boolean);
}

export function openCheck(app) {
  const weights = el("textarea", { rows: 3, spellcheck: false, value: app.query.got ?? "" });
  const result = el("div", { "aria-live": "polite" }, ...finding(app.parts.get("check")));
  async function submit(got) {
    const [refusal] = await app.apply({ got: got || null }, { quietly: true });
    const message = refusal && el("p", { className: "message" }, refusal.replace(/^got\b/, "Your answer"));
    result.replaceChildren(...(message ? [message] : finding(app.parts.get("check"))));
  }
  const settings = app.groups.flatMap((group) => group.controls)
    .filter(({ key, text }) => key && text && !["points", "axis", "race"].includes(key))
    .map(({ label, text, options }) => `${label}: ${options?.find(([value]) => value === text)?.[1] ?? text}`);
  dialog("Check my numbers",
    el("p", {}, "First set the lab's data and controls to match your code. They are now:"),
    el("p", { className: "small" }, settings.join(" · ")),
    el("label", { className: "stack" },
      `The weights that your code gave (${app.parts.get("check").order}), or one line for each step`, weights),
    el("div", { className: "row" },
      button("Check", () => submit(weights.value.trim()), { className: "primary" }),
      button("Clear", () => submit(weights.value = ""))),
    result);
}
