// The studied page, drawn in a sandboxed frame from the service's list of nodes.

import { $ } from "./dom.js";

const NAMESPACES = {
  HTML: "http://www.w3.org/1999/xhtml",
  SVG: "http://www.w3.org/2000/svg",
  MATHML: "http://www.w3.org/1998/Math/MathML",
};
const STYLING_ATTRIBUTES = ["style", "hidden", "bgcolor", "color", "text"];
const ENOUGH_CSS = 3000; // Characters. With less, a page relies on style sheets from the web.

const frame = $("frame");
const marked = new Map();
let elements = new Map(); // By the service's number.
let facts = new WeakMap();

/** The frame's document. It is loaded once, so listeners on it outlast each page. */
export const page = await new Promise((resolve) => {
  // A frame starts with a blank document, which has no security policy.
  frame.onload = () =>
    frame.contentDocument.URL.endsWith("/frame") && resolve(frame.contentDocument);
  frame.src = "/frame";
});

for (const type of ["focus", "blur"]) {
  frame.contentWindow.addEventListener(type, () =>
    frame.classList.toggle("focused", type === "focus"),
  );
}

/** Return the service's `number` for an element, and the attribute `values` that it offers. */
export const factsOf = (element) => facts.get(element);

export const elementsNumbered = (numbers) => numbers.map((n) => elements.get(n)).filter(Boolean);

export function hasOwnStyles({ nodes = [] }) {
  const numbersOf = (tag) =>
    new Set(nodes.filter((node) => node[2] === tag).map((node) => node[1]));
  const styles = numbersOf("style");
  const size = nodes.reduce(
    (sum, [parent, text]) => sum + (styles.has(parent) ? text.length : 0),
    0,
  );
  return size > ENOUGH_CSS * (1 + 10 * numbersOf("link").size);
}

export async function draw(snapshot, isPlain) {
  elements = new Map();
  facts = new WeakMap();
  marked.clear();
  const root = snapshot.nodes ? tree(snapshot.nodes, isPlain) : sourceView(snapshot);
  for (const each of [root, frame])
    each.toggleAttribute("data-mmd-plain", isPlain || !snapshot.nodes);
  const sheet = page.createElement("link");
  Object.assign(sheet, { rel: "stylesheet", href: "/static/frame.css" });
  root.querySelector("head").prepend(sheet);
  page.documentElement.replaceWith(root);
  await new Promise((resolve) => (sheet.onload = sheet.onerror = resolve));
  if (isPlain)
    (root.querySelector("main h1, article h1") ?? root.querySelector("main"))?.scrollIntoView();
}

// Every element is made by the frame's document, so that the frame's policy governs it.
function tree(nodes, isPlain) {
  for (const [parent, ...node] of nodes) {
    const child = node.length === 1 ? node[0] : element(node, isPlain);
    const isStyling = isPlain && ["style", "link"].includes(child.localName);
    if (!isStyling) elements.get(parent)?.append(child);
  }
  return elements.get(0);
}

function element([number, tag, namespace, attributes, values], isPlain) {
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

function sourceView({ source, type }) {
  const [root, head, body, text] = ["html", "head", "body", "pre"].map((t) =>
    page.createElement(t),
  );
  text.textContent = source || `This page is ${type}, which the studio cannot draw.`;
  body.append(text);
  root.append(head, body);
  return root;
}

/** Outline these elements, and no longer others, as "hover", "pick" or "match". */
export function mark(kind, chosen) {
  for (const each of marked.get(kind) ?? []) each.removeAttribute(`data-mmd-${kind}`);
  for (const each of chosen) each.setAttribute(`data-mmd-${kind}`, "");
  marked.set(kind, chosen);
}

export const isShown = (each) => each.getClientRects().length > 0;

/** Scroll to the first of these elements, unless one is in sight. */
export function reveal(chosen) {
  const shown = chosen.filter(isShown);
  const isInSight = (each) => {
    const box = each.getBoundingClientRect();
    return box.bottom > 0 && box.top < frame.clientHeight - 16 && box.left < frame.clientWidth;
  };
  if (!shown.some(isInSight)) shown[0]?.scrollIntoView({ block: "center" });
}

export function textOf(each) {
  return (each.innerText ?? each.textContent).replace(/\s+/g, " ").trim();
}

/** Return the visible elements that hold a text or a picture themselves, in reading order. */
export function valueElements() {
  const hasText = (node) => node.nodeType === Node.TEXT_NODE && node.data.trim();
  const holdsValue = (each) => each.localName === "img" || [...each.childNodes].some(hasText);
  return [...elements.values()].filter((each) => holdsValue(each) && isShown(each));
}

export function focusPage() {
  frame.contentWindow.focus();
}
