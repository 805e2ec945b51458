// The live record, and showing on the page where a field's values come from.

import { $, counted, make } from "./dom.js";
import { markLines } from "./editor.js";
import { elementsNumbered, mark, reveal } from "./frame.js";

const NOT_NAMED = ["_wrapper", "_type", "location"];

let fields = [];
let pinned = ""; // The field that stays shown when the pointer is on none.
let shown = "";

export function showRecord(preview) {
  fields = preview.fields;
  $("fields").replaceChildren(...fields.map(chip));
  // The service escapes every value, and the studio's policy lets no inline script run.
  $("record").innerHTML = preview.html;
  for (const list of $("record").querySelectorAll("details:has(> ul, > table)")) list.open = true;
  if (Object.keys(JSON.parse(preview.json)).every((name) => NOT_NAMED.includes(name))) {
    $("record").replaceChildren(
      make("p", { className: "empty" }, "The values that you name appear here."),
    );
  }
  $("json").textContent = preview.json;
  setStale(false);
  pin(pinned);
}

/** While the wrapper does not load, the last record stays, dimmed. */
export function setStale(isStale) {
  $("result").classList.toggle("stale", isStale);
}

function chip({ path, count }) {
  const button = make("button", { type: "button", className: count ? "" : "unmatched" }, path);
  button.append(make("b", {}, count.toLocaleString("en")));
  button.dataset.field = path;
  button.ariaLabel = `${path}: ${counted(count, "match", "matches")}`;
  return button;
}

export function pin(path) {
  pinned = path;
  for (const button of $("fields").children) button.ariaPressed = button.dataset.field === path;
  showMatches(path);
}

function showMatches(path) {
  const field = fields.find((each) => each.path === path);
  const elements = elementsNumbered(field?.elements ?? []);
  mark("match", elements);
  markLines("current", [field?.line]);
  shown = path;
  return elements;
}

export const revealPinned = () => reveal(showMatches(pinned));

const fieldAt = (target) => target.closest("[data-field]")?.dataset.field;

for (const type of ["pointerover", "focusin"]) {
  $("result").addEventListener(type, ({ target }) => {
    const path = fieldAt(target);
    if (!path) showMatches(pinned);
    else if (path !== shown) reveal(showMatches(path));
  });
}
for (const type of ["pointerleave", "focusout"])
  $("result").addEventListener(type, () => showMatches(pinned));

$("fields").addEventListener("click", ({ target }) => {
  const path = fieldAt(target);
  if (!path) return;
  pin(path === pinned ? "" : path);
  if (pinned) $("fields").dispatchEvent(new Event("pinned"));
});

$("as-json").addEventListener("change", ({ target }) => {
  $("json").hidden = !target.checked;
  $("record").hidden = target.checked;
});
