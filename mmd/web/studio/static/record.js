// The live record, and showing on the page where a field's values come from.

import { byId, counted, element, formatCount, targetOf } from "./dom.js";
import { markLines } from "./editor.js";
import { elementsNumbered, mark, reveal } from "./frame.js";

/** @import { Field, Preview } from "./replies.js" */

const NOT_NAMED = ["_wrapper", "_type", "location"];

const asJson = byId("as-json", HTMLInputElement);
/** @type {Field[]} */
let fields = [];
let pinned = ""; // The field that stays shown when the pointer is on none.
let shown = "";

/** @param {Preview} preview */
export function showRecord(preview) {
  fields = preview.fields;
  byId("fields").replaceChildren(...fields.map(chip));
  // The service escapes every value, and the studio's policy lets no inline script run.
  byId("record").innerHTML = preview.html;
  for (const list of byId("record").querySelectorAll("details:has(> ul, > table)"))
    list.toggleAttribute("open", true);
  if (Object.keys(JSON.parse(preview.json)).every((name) => NOT_NAMED.includes(name))) {
    byId("record").replaceChildren(
      element("p", { className: "empty" }, "The values that you name appear here."),
    );
  }
  byId("json").textContent = preview.json;
  setStale(false);
  pin(pinned);
}

/** While the wrapper does not load, the last record stays, dimmed. @param {boolean} isStale */
export function setStale(isStale) {
  byId("result").classList.toggle("stale", isStale);
}

/** @param {Field} field */
function chip({ path, count }) {
  const button = element("button", { type: "button", className: count ? "" : "unmatched" }, path);
  button.append(element("b", {}, formatCount(count)));
  button.dataset.field = path;
  button.ariaLabel = `${path}: ${counted(count, "match", "matches")}`;
  return button;
}

/** @param {string} path */
export function pin(path) {
  pinned = path;
  for (const button of byId("fields").querySelectorAll("button"))
    button.ariaPressed = String(button.dataset.field === path);
  showMatches(path);
}

/** @param {string} path */
function showMatches(path) {
  const field = fields.find((each) => each.path === path);
  const elements = elementsNumbered(field?.elements ?? []);
  mark("match", elements);
  markLines("current", [field?.line]);
  shown = path;
  return elements;
}

export const revealPinned = () => reveal(showMatches(pinned));

/** @param {Event} event */
const fieldAt = (event) => targetOf(event).closest("[data-field]")?.getAttribute("data-field");

for (const type of ["pointerover", "focusin"]) {
  byId("result").addEventListener(type, (event) => {
    const path = fieldAt(event);
    if (!path) showMatches(pinned);
    else if (path !== shown) reveal(showMatches(path));
  });
}
for (const type of ["pointerleave", "focusout"])
  byId("result").addEventListener(type, () => showMatches(pinned));

byId("fields").addEventListener("click", (event) => {
  const path = fieldAt(event);
  if (!path) return;
  pin(path === pinned ? "" : path);
  if (pinned) byId("fields").dispatchEvent(new Event("pinned"));
});

asJson.addEventListener("change", () => {
  byId("json").hidden = !asJson.checked;
  byId("record").hidden = asJson.checked;
});
