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
import { holdsValue } from "./legibility.js";
import { areAlike, isInItem, itemsAround } from "./likeness.js";
import { messageOf } from "./messages.js";

/** @import { Edit, Field, Pick } from "./replies.js" */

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
let words = ""; // The part of the one pick's text that was selected.
let wordsStart = 0;
/** @type {Field[]} */
let fields = [];
/** @type {(asked: Edit, pick: Pick, isOfItems: boolean) => Promise<void>} */
let teach;

/** `onTeach` learns from a pick, or throws. @param {typeof teach} onTeach */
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
  const isActive = picks.length > 0;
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
  if (!picks.length || words) return [];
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
  /** @param {Field} field */
  const holds = ({ many, elements }) => {
    const items = elementsNumbered(elements);
    const isSplit = items.some(
      (item) => item.contains(picks[0]) !== item.contains(picks.at(-1) ?? null),
    );
    return (
      many &&
      !isSplit &&
      picks.length > 0 &&
      (isInItem(picks[0], items) || (words && items.includes(picks[0])))
    );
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
  const isData = page.body?.hasAttribute("data-mmd-data");
  const isList = elements.length > 1 || (isData && elements[0]?.localName === "ol");
  const kind = words ? "text" : isData ? (isList ? "list" : "value") : elements[0]?.localName;
  byId("pick-what").textContent = elements.length > 1 ? counted(elements.length, "item") : kind;
  const isControl = isData || elements[0]?.closest("a, button, input, [role=button]");
  byId("pick-next").hidden = Boolean(isList || words || !isControl || parentMenu.value);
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
  if (words) return pick([element]);
  if (picks.includes(element)) return pick(picks.filter((each) => each !== element));
  const isApart = picks.every((each) => !each.contains(element) && !element.contains(each));
  const belongs = picks.length && isApart && (joins || areAlike(picks[0], element));
  pick(belongs ? [...picks, element] : [element]);
}

const selectedText = () => String(page.getSelection() ?? "").trim();

/** A selection is a place too: the element around it, and where in its text it starts. */
function pickSelection() {
  const selection = page.getSelection();
  if (!selection?.rangeCount || !selectedText()) return;
  const range = selection.getRangeAt(0);
  const nodes = page.createTreeWalker(range.commonAncestorContainer, NodeFilter.SHOW_TEXT);
  /** @type {Node[]} */
  const texts = [];
  // A triple click ends at the start of the next block, of which it holds nothing.
  /** @type {Node | null} */
  let node = nodes.firstChild() ?? nodes.currentNode;
  for (; node; node = nodes.nextNode()) {
    const end = node === range.endContainer ? range.endOffset : undefined;
    const held = node.nodeValue?.slice(node === range.startContainer ? range.startOffset : 0, end);
    if (range.intersectsNode(node) && held?.trim()) texts.push(node);
  }
  let holder = texts[0]?.parentElement;
  while (holder && !holder.contains(texts.at(-1) ?? null)) holder = holder.parentElement;
  if (!holder || factsOf(holder).number < 0) return;
  const before = page.createRange();
  before.setStart(holder, 0);
  before.setEnd(range.startContainer, range.startOffset);
  wordsStart = String(before).trimStart().replace(/\s+/g, " ").length;
  // The range has the letters as they are written, whatever case the styles show them in.
  const written = String(range).trim();
  const isSame = written.toLowerCase() === selectedText().toLowerCase();
  pick([holder], isSame ? written : selectedText());
}

/** An empty layer, such as a link stretched over a card, gives way to the value under it. @param {MouseEvent} event */
function pointedAt(event) {
  const target = targetOf(event);
  if (textOf(target) || target.closest("img, svg, input")) return target;
  return (
    page
      .elementsFromPoint(event.clientX, event.clientY)
      .find((each) => holdsValue(each) && !each.contains(target)) ?? target
  );
}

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
page.addEventListener("pointermove", (event) => {
  const target = pointedAt(event);
  mark("hover", event.pointerType === "mouse" && isPickable(target) ? [target] : []);
});
page.addEventListener("pointerout", () => mark("hover", []));
page.addEventListener("mousedown", (event) => {
  // Neither a control's own behaviour, nor Shift's stretching of the selection.
  if (event.shiftKey || targetOf(event).closest("input, select, textarea")) event.preventDefault();
});
for (const type of ["auxclick", "dragstart"])
  page.addEventListener(type, (event) => event.preventDefault());
page.addEventListener("selectionchange", pickSelection);
page.addEventListener("click", (event) => {
  event.preventDefault();
  const target = pointedAt(event);
  if (selectedText()) pickSelection();
  else if (isPickable(target)) choose(target, event.shiftKey);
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
byId("pick-next").addEventListener("click", () => submit({ kind: "paging" }));
byId("pick").addEventListener("submit", (event) => {
  event.preventDefault();
  submit({ kind: "learn", field: fieldPath() });
});

/** @param {Edit} asked */
async function submit(asked) {
  const [elements, attribute] = chosen();
  const numbers = elements.map((each) => factsOf(each).number);
  const taught = picks;
  addButton.disabled = true;
  note("Learning…");
  try {
    const place = { elements: numbers, attribute, part: words, start: words ? wordsStart : 0 };
    await teach(asked, place, takeMenu.value === ITEMS);
    if (picks === taught) finish();
  } catch (error) {
    note(messageOf(error), "error");
  } finally {
    addButton.disabled = false;
  }
}

function finish() {
  clearPicks();
  focusPage();
}
