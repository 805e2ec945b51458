// The draft's fields, each with its values on all of the draft's pages.

import { byId, counted, element, targetOf } from "./dom.js";
import { addLinked, edit } from "./drafting.js";
import { markLines } from "./editor.js";
import { elementsNumbered, mark, reveal } from "./frame.js";
import { attempt, once } from "./messages.js";
import { openUrl } from "./opening.js";
import { showPane } from "./panes.js";
import * as work from "./work.js";

/** @import { Cell, Field, Report } from "./replies.js" */

const TYPES = ["String", "Integer", "Float", "Boolean", "Date", "URL"];

const list = byId("fields");
const paging = byId("paging", HTMLInputElement);
/** @type {Field[]} */
let fields = [];
let pinned = ""; // The field that stays shown when the pointer is on none.
let shown = "";
/** @type {Report | null} */
let waiting = null; // It is not drawn while the user types a name, or holds a button down.
let isPressed = false;

/** @param {Report} report */
export function showFields(report) {
  fields = report.fields;
  const active = document.activeElement;
  const isTyping = active instanceof HTMLInputElement && active.value !== active.defaultValue;
  waiting = isPressed || (isTyping && list.contains(active)) ? report : null;
  if (waiting) return;
  const row = [...list.children].findIndex((each) => each.contains(active));
  list.replaceChildren(...fields.map(fieldRow));
  const control = `[data-control="${active?.getAttribute("data-control")}"]`;
  const successor = list.children[Math.min(row, fields.length - 1)]?.querySelector(control);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
  byId("no-fields").hidden = fields.length > 0;
  byId("unlinked").hidden = !report.lacks_linked;
  paging.checked = report.has_paging;
  byId("next-page").textContent = report.has_paging ? report.next_page || "none found here" : "";
  pin(pinned);
}

/** @param {Field} field */
function fieldRow(field) {
  const { path, cells } = field;
  const steps = path.split(".");
  const name = steps.at(-1) ?? "";
  const values = cells.map((cell, at) => valueCell(field, cell, at));
  const row = element(
    "li",
    { "data-field": path },
    element("div.head", {}, ...controls(field, name)),
    element("div.cells", {}, ...values),
  );
  row.style.setProperty("--depth", String(steps.length - 1));
  return row;
}

/** @param {Field} field @param {string} name */
function controls({ path, line, type, many, is_followed, cells }, name) {
  /** @type {(control: string, label: string) => Record<`${string}-${string}`, string>} */
  const known = (control, label) => ({ "data-control": control, "aria-label": `${label} ${path}` });
  let field = path; // Leaving the name for one of this row's controls renames it first.
  /** @type {(kind: string, value?: string) => Promise<void>} */
  const apply = (kind, value) => edit(() => ({ kind, field, value }));
  const input = element("input", { ...known("name", "Name of"), defaultValue: name });
  Object.assign(input, { spellcheck: false, autocapitalize: "off", autocomplete: "off" });
  input.onkeydown = ({ key }) => key !== "Escape" || Object.assign(input, { value: name });
  input.onchange = attempt(async () => {
    input.defaultValue = input.value;
    const wanted = input.value.trim().replace(/\s+/g, "_");
    try {
      await apply("rename", wanted);
      field = path.slice(0, -name.length) + wanted;
    } catch (error) {
      input.value = input.defaultValue = name;
      throw error;
    }
  });
  const options = [...new Set([...TYPES, type])].map((each) => element("option", {}, each));
  const menu = element("select", known("type", "Type of"), ...options);
  menu.value = type;
  menu.onchange = attempt(() =>
    apply("retype", menu.value).catch((error) => {
      menu.value = type;
      throw error;
    }),
  );
  const url = type === "URL" && cells[shownAt()]?.values[0];
  /** @type {(label: string, action: (event: MouseEvent) => unknown, text?: string) => HTMLButtonElement} */
  const button = (label, action, text = label) =>
    element("button.quiet", { ...known(label, label), onclick: attempt(action) }, text);
  const follow = button("Follow", () => apply("follow", is_followed ? "" : "yes"));
  follow.ariaPressed = String(is_followed);
  return [
    input,
    many && element("small", {}, "list"),
    url && button("Open", () => openUrl(url)),
    type === "URL" && follow,
    line ? type && menu : element("small", {}, "inherited"),
    button(
      "Remove",
      once(() => apply("remove")),
      "✕",
    ),
  ];
}

const shownAt = () =>
  work.current()?.pages.findIndex(({ id }) => id === work.current()?.shown) ?? 0;

/** @param {Field} field @param {Cell} cell @param {number} at */
function valueCell({ path, many, type, cells }, { count, of, values, source, unread }, at) {
  const amount = of ? `${count} of ${of}` : many && count ? counted(count, "item") : "";
  const isAsWritten = !source || source === values[0] || values.length > 1;
  const site = work.current()?.pages[at]?.url.match(/^\w+:\/\/[^/]+\//)?.[0];
  const isLocal = type === "URL" && site && values.every((url) => url.startsWith(site));
  const text = values
    .map((each) => (isLocal ? `…${each.slice(site.length - 1)}` : each))
    .join(" · ");
  return element(
    "button.cell",
    {
      "data-control": `page ${at}`,
      "aria-current": String(cells.length > 1 && at === shownAt()),
      title: values.join("\n"),
      onclick() {
        pin(path);
        showPane("page");
        const page = work.current()?.pages[at];
        if (page && at !== shownAt()) work.change({ shown: page.id }, "view");
        else revealPinned();
      },
    },
    cells.length > 1 && element("i", {}, String(at + 1)),
    unread && element("span.unread", {}, `“${unread}” is no ${type}`),
    amount && element(of && count < of ? "small.short" : "small", {}, amount),
    text && element("bdi.value", {}, text),
    !isAsWritten && element("small", {}, `from “${source}”`),
    !count && !unread && !amount && element("span.unread", {}, "no value"),
  );
}

/** @param {string} path */
export function pin(path) {
  pinned = path;
  for (const row of list.children) row.classList.toggle("pinned", fieldOf(row) === path);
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

/** @param {Element} inner */
const fieldOf = (inner) => inner.closest("[data-field]")?.getAttribute("data-field");

for (const area of [list, byId("record")]) {
  for (const type of ["pointerover", "focusin"]) {
    area.addEventListener(type, (event) => {
      const path = fieldOf(targetOf(event));
      if (!path) showMatches(pinned);
      else if (path !== shown) reveal(showMatches(path));
    });
  }
  for (const type of ["pointerleave", "focusout"])
    area.addEventListener(type, () => showMatches(pinned));
}

list.addEventListener("pointerdown", (event) => {
  isPressed = Boolean(targetOf(event).closest("button"));
});
for (const type of ["pointerup", "pointercancel", "focusout"]) {
  addEventListener(type, () =>
    setTimeout(() => {
      if (type !== "focusout") isPressed = false;
      if (waiting) showFields(waiting);
    }),
  );
}

paging.onchange = attempt(async () => {
  const { checked } = paging;
  await edit({ kind: "paging", value: checked ? "auto" : "" }).catch((error) => {
    paging.checked = !checked;
    throw error;
  });
});

const linkButton = byId("link", HTMLButtonElement);
linkButton.onclick = attempt(async () => {
  const label = linkButton.textContent;
  Object.assign(linkButton, { disabled: true, textContent: "Sampling…" });
  await addLinked().finally(() =>
    Object.assign(linkButton, { disabled: false, textContent: label }),
  );
});
