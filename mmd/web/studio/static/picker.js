// Picking values on the page, by pointer or keyboard, and the form that names them.

import { byId, counted, element, targetOf } from "./dom.js";
import {
  elementsNumbered,
  factsOf,
  focusPage,
  mark,
  page,
  reveal,
  textOf,
  valueElements,
} from "./frame.js";
import { areAlike, isInItem, itemsAround } from "./likeness.js";
import { messageOf } from "./messages.js";

/** @import { Field, Lesson } from "./replies.js" */

const ITEMS = "(items)"; // No attribute is named so.
/** @type {Record<string, string>} */
const TAKES = { [ITEMS]: "Whole items", "": "Text", href: "Link", src: "Picture" };

const nameInput = byId("pick-name", HTMLInputElement);
const takeMenu = byId("pick-take", HTMLSelectElement);
const parentMenu = byId("pick-parent", HTMLSelectElement);
const addButton = byId("pick-add", HTMLButtonElement);
const findInput = byId("find", HTMLInputElement);
/** @type {Element[]} */
let picks = [];
let words = ""; // A text that was selected, in place of elements.
/** @type {Field[]} */
let fields = [];
/** @type {(lesson: Lesson, isOfItems: boolean) => Promise<void>} */
let teach;

/** `onTeach(lesson, isOfItems)` learns a field, or throws. @param {typeof teach} onTeach */
export function startPicker(onTeach) {
  teach = onTeach;
}

/**
 * The wrapper's fields tell which lists a pick may belong to, and which names are taken.
 * @param {Field[]} known
 */
export function knowFields(known) {
  fields = known;
}

export function clearPicks() {
  page.getSelection()?.removeAllRanges();
  pick([]);
}

/** @param {Element[]} elements */
function pick(elements, selected = "") {
  [picks, words] = [elements, selected];
  const isActive = Boolean(picks.length || words);
  byId("pick").hidden = !isActive;
  byId("idle").hidden = isActive;
  if (!isActive) nameInput.value = "";
  offer(takeMenu, takes());
  offer(parentMenu, parents());
  describe();
}

/** @param {HTMLSelectElement} select @param {string[][]} options */
function offer(select, options) {
  select.replaceChildren(...options.map(([value, label]) => element("option", { value }, label)));
  select.hidden = options.length < 2;
}

/** Return what can be taken from the picks, the likeliest first. */
function takes() {
  if (!picks.length) return [];
  const [first] = picks;
  const names = Object.keys({ ...factsOf(linkOf(first)).values, ...factsOf(first).values });
  names.sort((a, b) => Number(b in TAKES) - Number(a in TAKES));
  if (textOf(first)) names.unshift("");
  else if (names.includes("src")) names.unshift("src");
  if (picks.length > 1) {
    const [item] = itemsAround(picks);
    const hasParts = textOf(item) !== textOf(first) || item.children.length > 1;
    if (textOf(item)) names[hasParts ? "unshift" : "push"](ITEMS);
  }
  return [...new Set(names)].map((name) => [name, TAKES[name] ?? `Attribute ${name}`]);
}

/** @param {Element} element */
const linkOf = (element) => element.closest("a[href]") ?? element;

/** Return the lists that have the picks in one of their items, the innermost first. */
function parents() {
  const spots = words ? [page.getSelection()?.anchorNode?.parentElement ?? null] : picks;
  /** @param {Field} field */
  const holds = ({ many, elements }) => {
    const items = elementsNumbered(elements);
    const isSplit = items.some(
      (item) => item.contains(spots[0]) !== item.contains(spots.at(-1) ?? null),
    );
    return many && !isSplit && isInItem(spots[0], items);
  };
  const lists = fields.filter(holds).map(({ path }) => [path, `In each of ${path}`]);
  return [...lists.reverse(), ["", "Of the page"]];
}

/**
 * Return the elements that the form stands for, with the attribute to take from them.
 * @returns {[Element[], string]}
 */
function chosen() {
  const take = takeMenu.value;
  if (take === ITEMS) return [itemsAround(picks), ""];
  /** @param {Element} each */
  const owner = (each) =>
    !take || Object.hasOwn(factsOf(each).values, take) ? each : linkOf(each);
  return [picks.map(owner), take];
}

function fieldPath() {
  const name = nameInput.value.trim().replace(/\s+/g, "_");
  return [parentMenu.value, name].filter(Boolean).join(".");
}

function describe() {
  const [elements, attribute] = chosen();
  mark("pick", elements);
  /** @param {Element} each */
  const shownValue = (each) =>
    attribute ? factsOf(each).values[attribute] : textOf(each).slice(0, 200);
  const isList = elements.length > 1;
  byId("pick-what").textContent = isList
    ? counted(elements.length, "item")
    : (elements[0]?.localName ?? "text");
  byId("pick-text").textContent = words || elements.map(shownValue).join("  ·  ");
  nameInput.placeholder = isList ? "Name this list" : "Name this value";
  byId("pick-wider").hidden = Boolean(words);
  const isTaken = nameInput.value && fields.some(({ path, line }) => line && path === fieldPath());
  addButton.textContent = isTaken ? "Replace rule" : isList ? "Add list" : "Add field";
  note(
    isList
      ? "The rest of the list is found for you."
      : words
        ? ""
        : "Or click another like it, to get the whole list.",
  );
}

/** @param {string} text */
function note(text, kind = "") {
  Object.assign(byId("pick-note"), { textContent: text, className: kind });
}

/**
 * A second pick of the same kind joins the first. Anything else starts again.
 * @param {Element} element
 * @param {boolean} joins
 */
function choose(element, joins) {
  if (picks.includes(element)) return pick(picks.filter((each) => each !== element));
  const isApart = picks.every((each) => !each.contains(element) && !element.contains(each));
  const belongs = picks.length && isApart && (joins || areAlike(picks[0], element));
  pick(belongs ? [...picks, element] : [element]);
}

const selectedText = () => String(page.getSelection() ?? "").trim();

/** @param {Element} element */
const isPickable = (element) => factsOf(element).number >= 0 && !element.contains(page.body);

function widen() {
  const wider = [...new Set(picks.flatMap((each) => each.parentElement ?? []))];
  if (wider.length === picks.length && wider.every(isPickable)) pick(wider);
}

/** Move the last pick, keeping the others. @param {Element | null | undefined} element */
function moveTo(element, kept = picks.slice(0, -1)) {
  if (!element || !isPickable(element)) return;
  pick([...kept.filter((each) => !each.contains(element) && !element.contains(each)), element]);
  reveal([element]);
}

/**
 * Return the nearest of `candidates` after or before the last pick, wrapping around.
 * @param {Element[]} candidates
 * @param {boolean} forward
 */
function neighbour(candidates, forward) {
  const here = picks.length ? factsOf(picks[picks.length - 1]).number : -1;
  /** @param {Element} each */
  const distance = (each) => (factsOf(each).number - here) * (forward ? 1 : -1);
  const ordered = forward ? candidates : candidates.toReversed();
  return ordered.find((each) => distance(each) > 0) ?? ordered[0];
}

/** @type {Record<string, () => void>} */
const KEYS = {
  ArrowDown: () => moveTo(neighbour(valueElements(), true)),
  ArrowUp: () => moveTo(neighbour(valueElements(), false)),
  ArrowLeft: widen,
  ArrowRight: () => moveTo(picks.at(-1)?.firstElementChild),
  " ": () => {
    const alike = valueElements().filter((each) => picks.length && areAlike(picks[0], each));
    moveTo(neighbour(alike, true), picks);
  },
  Enter: () => nameInput.focus(),
  Escape: clearPicks,
};

page.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(KEYS, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
page.addEventListener("pointerover", (event) => {
  const target = targetOf(event);
  mark("hover", event.pointerType === "mouse" && isPickable(target) ? [target] : []);
});
page.addEventListener("pointerout", () => mark("hover", []));
page.addEventListener("mousedown", (event) => {
  // Neither a control's own behaviour, nor Shift's stretching of the selection.
  if (event.shiftKey || targetOf(event).closest("input, select, textarea")) event.preventDefault();
});
for (const type of ["auxclick", "dragstart"])
  page.addEventListener(type, (event) => event.preventDefault());
page.addEventListener("selectionchange", () => selectedText() && pick([], selectedText()));
page.addEventListener("click", (event) => {
  event.preventDefault();
  const target = targetOf(event);
  if (!selectedText() && isPickable(target)) choose(target, event.shiftKey);
  // On a phone the keyboard would cover the second item.
  if (event.pointerType !== "touch") nameInput.focus();
});

findInput.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const wanted = findInput.value.trim().toLowerCase();
  const holders = valueElements().filter((each) => each.textContent.toLowerCase().includes(wanted));
  const innermost = holders.filter((each, at) => !each.contains(holders[at + 1] ?? null));
  findInput.setCustomValidity(innermost.length ? "" : "The page does not show this text.");
  if (findInput.reportValidity()) moveTo(neighbour(innermost, !event.shiftKey), []);
});
findInput.addEventListener("input", () => findInput.setCustomValidity(""));

byId("pick").addEventListener("input", describe);
byId("pick-wider").addEventListener("click", widen);
byId("pick-cancel").addEventListener("click", finish);
byId("pick").addEventListener("keydown", ({ key }) => key === "Escape" && finish());
byId("pick").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [elements, attribute] = chosen();
  const numbers = elements.map((each) => factsOf(each).number);
  const taught = picks;
  addButton.disabled = true;
  note("Learning…");
  try {
    const lesson = { field: fieldPath(), elements: numbers, attribute, value: words };
    await teach(lesson, takeMenu.value === ITEMS);
    if (picks === taught) finish();
  } catch (error) {
    note(messageOf(error), "error");
  } finally {
    addButton.disabled = false;
  }
});

function finish() {
  clearPicks();
  focusPage();
}
