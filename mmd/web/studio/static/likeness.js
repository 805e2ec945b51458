// Tells whether two clicked elements are two of a list, and finds the items around them.

import { textOf } from "./frame.js";

/** Only for an element that is known to have one. @param {Element} element */
const parentOf = (element) => /** @type {Element} */ (element.parentElement);

/**
 * Return the tags from below `top` down to `element`, as a selector.
 * @param {Element} top
 * @param {Element} element
 */
function pathFrom(top, element) {
  const steps = [];
  for (let each = element; each !== top; each = parentOf(each)) {
    const key = each.getAttribute("data-mmd-key"); // In JSON and XML.
    steps.unshift(each.localName + (key === null ? "" : `[data-mmd-key="${CSS.escape(key)}"]`));
  }
  return steps.join(" > ");
}

/** @param {Element} first @param {Element} second */
function commonAncestor(first, second) {
  let ancestor = first;
  while (!ancestor.contains(second)) ancestor = parentOf(ancestor);
  return ancestor;
}

/** @param {Element} first @param {Element} second */
function areOfAKind(first, second) {
  const [own, other] = [first.classList, second.classList];
  const shareClass = !(own.length || other.length) || [...own].some((name) => other.contains(name));
  return first.localName === second.localName && shareClass;
}

/** @param {Element} first @param {Element} second */
export function areAlike(first, second) {
  const top = commonAncestor(first, second);
  if (top === first || top === second) return false;
  return pathFrom(top, first) === pathFrom(top, second) && areOfAKind(first, second);
}

/**
 * Return each pick's item: its widest ancestor short of the other picks and of a grid's row.
 * @param {Element[]} picks
 */
export function itemsAround(picks) {
  return picks.map((pick) => {
    /** @param {Element} ancestor */
    const isShared = (ancestor) =>
      picks.some((other) => other !== pick && ancestor.contains(other));
    let item = pick;
    while (!isShared(parentOf(item)) && !hasTwin(item, pick)) item = parentOf(item);
    // A grid's cell says less about the item than the one card inside it.
    /** @param {Element} each */
    const isShell = (each) => each.children.length === 1 && each.children[0].children.length > 1;
    const isData = pick.closest("[data-mmd-data]");
    while (!isData && item !== pick && isShell(item) && textOf(item) === textOf(item.children[0]))
      item = item.children[0];
    return item;
  });
}

/**
 * Whether a neighbour of `item` is built like it. Bare cells and paragraphs are only parts.
 * @param {Element} item
 * @param {Element} pick
 */
function hasTwin(item, pick) {
  if (item === pick || !item.classList.length) return false;
  const inside = `:scope > ${pathFrom(item, pick)}`;
  return [item.previousElementSibling, item.nextElementSibling].some(
    (other) =>
      other?.className === item.className &&
      [...other.querySelectorAll(inside)].some((twin) => areOfAKind(twin, pick)),
  );
}

/**
 * Whether `element` is inside one of a list's items, or in a second line that follows each.
 * @param {Element | null} element
 * @param {Element[]} items
 */
export function isInItem(element, items) {
  /** @type {Set<Element | null>} */
  const known = new Set(items);
  const haveSecondLines = items.length > 1 && items[0].nextElementSibling !== items[1];
  const areSiblings = items[0]?.parentElement === items[1]?.parentElement;
  for (let each = element; each; each = each.parentElement) {
    if (known.has(each)) return each !== element;
    if (haveSecondLines && areSiblings && known.has(each.previousElementSibling)) return true;
  }
  return false;
}
