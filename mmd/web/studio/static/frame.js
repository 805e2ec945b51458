// The studied page, drawn in a sandboxed frame from the service's list of nodes.

import { byId } from "./dom.js";
import { holdsValue, makeLegible } from "./legibility.js";

/** @import { Attributes, ElementNode, PageNode, Snapshot } from "./replies.js" */

const NAMESPACES = {
  HTML: "http://www.w3.org/1999/xhtml",
  SVG: "http://www.w3.org/2000/svg",
  MATHML: "http://www.w3.org/1998/Math/MathML",
};
const STYLING_ATTRIBUTES = ["style", "hidden", "bgcolor", "color", "text"];
const ENOUGH_CSS = 3000; // Characters. With less, a page relies on style sheets from the web.

const frame = byId("frame", HTMLIFrameElement);
/** @type {Map<string, Element[]>} */
const marked = new Map();
/** @type {Map<number, Element>} */
let elements = new Map(); // By the service's number.
/** @type {WeakMap<Element, {number: number, values: Attributes}>} */
let facts = new WeakMap();

/**
 * The frame's document. It is loaded once, so listeners on it outlast each page.
 * @type {Document}
 */
export const page = await new Promise((resolve) => {
  // A frame starts with a blank document, which has no security policy.
  frame.onload = () =>
    frame.contentDocument?.URL.endsWith("/frame") && resolve(frame.contentDocument);
  frame.src = "/frame";
});

for (const type of ["focus", "blur"]) {
  frame.contentWindow?.addEventListener(type, () =>
    frame.classList.toggle("focused", type === "focus"),
  );
}

/**
 * Return the service's `number` for an element, and the attribute `values` that it offers.
 * @param {Element} element
 */
export const factsOf = (element) => facts.get(element) ?? { number: -1, values: {} };

/** @param {number[]} numbers */
export const elementsNumbered = (numbers) => numbers.flatMap((n) => elements.get(n) ?? []);

/** @param {Snapshot} snapshot */
export function hasOwnStyles({ nodes }) {
  /** @param {string} tag */
  const numbersOf = (tag) =>
    new Set(nodes.filter((node) => node[2] === tag).map((node) => node[1]));
  const styles = numbersOf("style");
  const size = nodes.reduce(
    (sum, [parent, text]) =>
      sum + (styles.has(parent) && typeof text === "string" ? text.length : 0),
    0,
  );
  return size > ENOUGH_CSS * (1 + 10 * numbersOf("link").size);
}

/** @param {Snapshot} snapshot @param {boolean} isPlain */
export async function draw(snapshot, isPlain) {
  elements = new Map();
  facts = new WeakMap();
  marked.clear();
  const own = tree(snapshot.nodes, isPlain);
  const root = snapshot.is_data || !own ? dataView(own, snapshot.type) : own;
  for (const each of [root, frame])
    each.toggleAttribute("data-mmd-plain", isPlain || snapshot.is_data);
  const sheet = page.createElement("link");
  Object.assign(sheet, { rel: "stylesheet", href: "/static/frame.css" });
  root.querySelector("head")?.prepend(sheet);
  page.documentElement.replaceWith(root);
  await new Promise((resolve) => {
    sheet.onload = sheet.onerror = resolve;
  });
  frame.contentWindow?.scrollTo(0, 0);
  if (snapshot.is_data) return;
  if (isPlain) {
    (root.querySelector("main h1, article h1") ?? root.querySelector("main"))?.scrollIntoView();
    return;
  }
  makeLegible(page);
  for (const styles of root.querySelectorAll("link, style"))
    for (const type of ["load", "error"]) styles.addEventListener(type, soon);
}

let legibilityTimer = 0;

/** Style sheets arrive one by one. */
function soon() {
  clearTimeout(legibilityTimer);
  legibilityTimer = setTimeout(() => makeLegible(page), 50);
}

/**
 * Every element is made by the frame's document, so that the frame's policy governs it.
 * @param {PageNode[]} nodes
 * @param {boolean} isPlain
 */
function tree(nodes, isPlain) {
  for (const node of nodes) {
    const child = node.length === 2 ? node[1] : element(node, isPlain);
    const isStyling = isPlain && node.length > 2 && ["style", "link"].includes(node[2] ?? "");
    if (!isStyling) elements.get(node[0])?.append(child);
  }
  return elements.get(0);
}

/** @param {ElementNode} node @param {boolean} isPlain */
function element([, number, tag, namespace, attributes, values], isPlain) {
  const name = /^[a-z][\w-]*$/i.test(tag) ? tag : "span";
  const made = page.createElementNS(NAMESPACES[namespace], name);
  for (const [key, value] of Object.entries(attributes)) {
    const isStyling = isPlain && STYLING_ATTRIBUTES.includes(key);
    if (!isStyling && /^[a-z_][\w-]*$/i.test(key)) made.setAttribute(key, value);
  }
  if (isPlain && name === "details") made.setAttribute("open", "");
  elements.set(number, made);
  facts.set(made, { number, values });
  return made;
}

/** @param {Element | undefined} data @param {string} type */
function dataView(data, type) {
  const [root, head, body] = ["html", "head", "body"].map((tag) => page.createElement(tag));
  body.toggleAttribute("data-mmd-data");
  body.append(data ?? `This page is ${type}, which the studio cannot draw.`);
  root.append(head, body);
  return root;
}

/**
 * Outline these elements, and no longer others, as "hover", "pick" or "match".
 * @param {string} kind
 * @param {Element[]} chosen
 */
export function mark(kind, chosen) {
  for (const each of marked.get(kind) ?? []) each.removeAttribute(`data-mmd-${kind}`);
  for (const each of chosen) each.setAttribute(`data-mmd-${kind}`, "");
  marked.set(kind, chosen);
}

/** @param {Element} each */
const isShown = (each) => each.getClientRects().length > 0;

/** Scroll to the first of these elements, unless one is in sight. @param {Element[]} chosen */
export function reveal(chosen) {
  const shown = chosen.filter(isShown);
  /** @param {Element} each */
  const isInSight = (each) => {
    const box = each.getBoundingClientRect();
    return box.bottom > 0 && box.top < frame.clientHeight - 16 && box.left < frame.clientWidth;
  };
  if (!shown.some(isInSight)) shown[0]?.scrollIntoView({ block: "center" });
}

/** @param {Element} each */
export function textOf(each) {
  // biome-ignore lint/performance/useDomNodeTextContent: only the text that is shown is wanted.
  return ("innerText" in each ? String(each.innerText) : each.textContent)
    .replace(/\s+/g, " ")
    .trim();
}

/** Return the visible elements that hold a text or a picture themselves, in reading order. */
export function valueElements() {
  return [...elements.values()].filter((each) => holdsValue(each) && isShown(each));
}

export function focusPage() {
  frame.contentWindow?.focus();
}
