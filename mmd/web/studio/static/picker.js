// Picking values on the page, by pointer or keyboard, and the form that names them.

import { $, counted, make } from "./dom.js";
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

const ITEMS = "(items)"; // No attribute is named so.
const TAKES = { [ITEMS]: "Whole items", "": "Text", href: "Link", src: "Picture" };

let picks = [];
let words = ""; // A text that was selected, in place of elements.
let fields = [];
let teach;

/** `onTeach(lesson, isOfItems)` learns a field, or throws. */
export function startPicker(onTeach) {
  teach = onTeach;
}

/** The wrapper's fields tell which lists a pick may belong to, and which names are taken. */
export function knowFields(known) {
  fields = known;
}

export function clearPicks() {
  page.getSelection()?.removeAllRanges();
  pick([]);
}

function pick(elements, selected = "") {
  [picks, words] = [elements, selected];
  const isActive = Boolean(picks.length || words);
  $("pick").hidden = !isActive;
  $("idle").hidden = isActive;
  if (!isActive) $("pick-name").value = "";
  offer($("pick-take"), takes());
  offer($("pick-parent"), parents());
  describe();
}

function offer(select, options) {
  select.replaceChildren(...options.map(([value, label]) => make("option", { value }, label)));
  select.hidden = options.length < 2;
}

/** Return what can be taken from the picks, the likeliest first. */
function takes() {
  if (!picks.length) return [];
  const [first] = picks;
  const names = Object.keys({ ...factsOf(linkOf(first)).values, ...factsOf(first).values });
  names.sort((a, b) => (b in TAKES) - (a in TAKES));
  if (textOf(first)) names.unshift("");
  else if (names.includes("src")) names.unshift("src");
  if (picks.length > 1) {
    const [item] = itemsAround(picks);
    const hasParts = textOf(item) !== textOf(first) || item.children.length > 1;
    if (textOf(item)) names[hasParts ? "unshift" : "push"](ITEMS);
  }
  return [...new Set(names)].map((name) => [name, TAKES[name] ?? `Attribute ${name}`]);
}

const linkOf = (element) => element.closest("a[href]") ?? element;

/** Return the lists that have the picks in one of their items, the innermost first. */
function parents() {
  const spots = words ? [page.getSelection().anchorNode?.parentElement] : picks;
  const holds = ({ many, elements }) => {
    const items = elementsNumbered(elements);
    const isSplit = items.some((item) => item.contains(spots[0]) !== item.contains(spots.at(-1)));
    return many && !isSplit && isInItem(spots[0], items);
  };
  const lists = fields.filter(holds).map(({ path }) => [path, `In each of ${path}`]);
  return [...lists.reverse(), ["", "Of the page"]];
}

/** Return the elements that the form stands for, with the attribute to take from them. */
function chosen() {
  const take = $("pick-take").value;
  if (take === ITEMS) return [itemsAround(picks), ""];
  const owner = (each) =>
    !take || Object.hasOwn(factsOf(each).values, take) ? each : linkOf(each);
  return [picks.map(owner), take];
}

function fieldPath() {
  const name = $("pick-name").value.trim().replace(/\s+/g, "_");
  return [$("pick-parent").value, name].filter(Boolean).join(".");
}

function describe() {
  const [elements, attribute] = chosen();
  mark("pick", elements);
  const valueOf = (each) =>
    attribute ? factsOf(each).values[attribute] : textOf(each).slice(0, 200);
  const isList = elements.length > 1;
  $("pick-what").textContent = isList
    ? counted(elements.length, "item")
    : (elements[0]?.localName ?? "text");
  $("pick-text").textContent = words || elements.map(valueOf).join("  ·  ");
  $("pick-name").placeholder = isList ? "Name this list" : "Name this value";
  $("pick-wider").hidden = Boolean(words);
  const isTaken =
    $("pick-name").value && fields.some(({ path, line }) => line && path === fieldPath());
  $("pick-add").textContent = isTaken ? "Replace rule" : isList ? "Add list" : "Add field";
  note(
    isList
      ? "The rest of the list is found for you."
      : words
        ? ""
        : "Or click another like it, to get the whole list.",
  );
}

function note(text, kind = "") {
  Object.assign($("pick-note"), { textContent: text, className: kind });
}

/** A second pick of the same kind joins the first. Anything else starts again. */
function choose(element, joins) {
  if (picks.includes(element)) return pick(picks.filter((each) => each !== element));
  const isApart = picks.every((each) => !each.contains(element) && !element.contains(each));
  const belongs = picks.length && isApart && (joins || areAlike(picks[0], element));
  pick(belongs ? [...picks, element] : [element]);
}

const selectedText = () => String(page.getSelection() ?? "").trim();

const isPickable = (element) => Boolean(factsOf(element)) && !element.contains(page.body);

function widen() {
  const wider = [...new Set(picks.map((each) => each.parentElement))];
  if (wider.length === picks.length && wider.every(isPickable)) pick(wider);
}

/** Move the last pick, keeping the others. */
function moveTo(element, kept = picks.slice(0, -1)) {
  if (!element || !isPickable(element)) return;
  pick([...kept.filter((each) => !each.contains(element) && !element.contains(each)), element]);
  reveal([element]);
}

/** Return the nearest of `candidates` after or before the last pick, wrapping around. */
function neighbour(candidates, forward) {
  const here = picks.length ? factsOf(picks.at(-1)).number : -1;
  const distance = (each) => (factsOf(each).number - here) * (forward ? 1 : -1);
  const ordered = forward ? candidates : candidates.toReversed();
  return ordered.find((each) => distance(each) > 0) ?? ordered[0];
}

const KEYS = {
  ArrowDown: () => moveTo(neighbour(valueElements(), true)),
  ArrowUp: () => moveTo(neighbour(valueElements(), false)),
  ArrowLeft: widen,
  ArrowRight: () => moveTo(picks.at(-1)?.firstElementChild),
  " ": () => {
    const alike = valueElements().filter((each) => picks.length && areAlike(picks[0], each));
    moveTo(neighbour(alike, true), picks);
  },
  Enter: () => $("pick-name").focus(),
  Escape: clearPicks,
};

page.addEventListener("keydown", (event) => {
  if (!Object.hasOwn(KEYS, event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
});
page.addEventListener("pointerover", ({ target, pointerType }) => {
  mark("hover", pointerType === "mouse" && isPickable(target) ? [target] : []);
});
page.addEventListener("pointerout", () => mark("hover", []));
page.addEventListener("mousedown", (event) => {
  // Neither a control's own behaviour, nor Shift's stretching of the selection.
  if (event.shiftKey || event.target.closest("input, select, textarea")) event.preventDefault();
});
for (const type of ["auxclick", "dragstart"])
  page.addEventListener(type, (event) => event.preventDefault());
page.addEventListener("selectionchange", () => selectedText() && pick([], selectedText()));
page.addEventListener("click", (event) => {
  event.preventDefault();
  if (!selectedText() && isPickable(event.target)) choose(event.target, event.shiftKey);
  // On a phone the keyboard would cover the second item.
  if (event.pointerType !== "touch") $("pick-name").focus();
});

$("find").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  const wanted = $("find").value.trim().toLowerCase();
  const holders = valueElements().filter((each) => each.textContent.toLowerCase().includes(wanted));
  const innermost = holders.filter((each, at) => !each.contains(holders[at + 1] ?? null));
  $("find").setCustomValidity(innermost.length ? "" : "The page does not show this text.");
  if ($("find").reportValidity()) moveTo(neighbour(innermost, !event.shiftKey), []);
});
$("find").addEventListener("input", () => $("find").setCustomValidity(""));

$("pick").addEventListener("input", describe);
$("pick-wider").addEventListener("click", widen);
$("pick-cancel").addEventListener("click", finish);
$("pick").addEventListener("keydown", ({ key }) => key === "Escape" && finish());
$("pick").addEventListener("submit", async (event) => {
  event.preventDefault();
  const [elements, attribute] = chosen();
  const numbers = elements.map((each) => factsOf(each).number);
  const taught = picks;
  $("pick-add").disabled = true;
  note("Learning…");
  try {
    const lesson = { field: fieldPath(), elements: numbers, attribute, value: words };
    await teach(lesson, $("pick-take").value === ITEMS);
    if (picks === taught) finish();
  } catch (error) {
    note(error.message, "error");
  } finally {
    $("pick-add").disabled = false;
  }
});

function finish() {
  clearPicks();
  focusPage();
}
