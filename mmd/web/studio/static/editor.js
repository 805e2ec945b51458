// The wrapper's text. A transparent textarea lies over a copy of it that has numbers and colours.

import { byId, element } from "./dom.js";

/** @import { Problem } from "./replies.js" */

// What is coloured, in YAML and in XML.
const COMMENT = /(?:^|\s)#.*|<!--.*/;
const QUOTED = /(?<!\w)(?:"[^"]*"|'[^']*')/;
const KEY = /(?<![\w-])[\w-]+(?=:(?:\s|$)|=["'])|<\/?[\w:-]+/;
const TOKENS = new RegExp(`(${COMMENT.source})|(${QUOTED.source})|(${KEY.source})`, "g");

const source = byId("source", HTMLTextAreaElement);
const undoButton = byId("undo", HTMLButtonElement);
/** @type {string[]} */
const earlier = []; // Texts that the studio replaced. Typing has the browser's own undo.
let changed = () => {};

export const text = () => source.value;

/** @param {() => void} onChange */
export function startEditor(onChange) {
  changed = onChange;
}

/**
 * Replace the text, in a step that Undo takes back. The lines that are new are marked.
 * @param {string} replacement
 */
export function setText(replacement) {
  const before = source.value;
  if (before && before !== replacement) earlier.push(before);
  show(replacement);
  const old = new Set(before.split("\n"));
  const fresh = [...byId("lines").children].filter((line) => before && !old.has(line.textContent));
  for (const line of fresh) line.classList.add("fresh");
  fresh.at(-1)?.scrollIntoView({ block: "nearest" });
}

/** @param {string} replacement */
function show(replacement) {
  source.value = replacement;
  undoButton.disabled = !earlier.length;
  drawLines();
}

function drawLines() {
  byId("lines").replaceChildren(
    ...source.value.split("\n").map((line) => element("div", {}, ...coloured(line))),
  );
}

/** @param {string} line */
function coloured(line) {
  const pieces = [];
  let end = 0;
  for (const token of line.matchAll(TOKENS)) {
    const className = token[1] ? "comment" : token[2] ? "quoted" : "key";
    pieces.push(line.slice(end, token.index), element("span", { className }, token[0]));
    end = token.index + token[0].length;
  }
  return [...pieces, line.slice(end)];
}

/**
 * Give this class to these lines, counted from 1, and to no others.
 * @param {string} className
 * @param {(number | undefined)[]} numbers
 */
export function markLines(className, numbers) {
  for (const [at, line] of [...byId("lines").children].entries())
    line.classList.toggle(className, numbers.includes(at + 1));
}

/** @param {number} number */
function goToLine(number) {
  const above = source.value.split("\n").slice(0, number - 1);
  const start = above.reduce((sum, line) => sum + line.length + 1, 0);
  source.focus({ preventScroll: true });
  source.setSelectionRange(start, start);
  byId("lines").children[number - 1]?.scrollIntoView({ block: "center" });
}

/**
 * List a load error, or else the warnings. Each has a `message`, and may have a `line`.
 * @param {Problem[]} problems
 * @param {string} kind
 */
export function showProblems(problems, kind) {
  const items = problems.map(({ line, message, detail }) => {
    const item = element("li", { className: kind }, message);
    if (line)
      item.prepend(
        element("button", { type: "button", onclick: () => goToLine(line) }, `Line ${line}`),
      );
    if (detail) item.append(element("pre", {}, detail));
    return item;
  });
  byId("problems").replaceChildren(...items);
  markLines(
    "faulty",
    problems.map(({ line }) => line),
  );
}

source.addEventListener("input", () => {
  drawLines();
  changed();
});

// Enter keeps the indentation. Tab is left alone, so that the keyboard can leave the editor.
source.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const line = source.value.slice(0, source.selectionStart).split("\n").at(-1) ?? "";
  const indent = line.replace(/[^ ].*/, "") + (line.endsWith(":") ? "  " : "");
  // Unlike setRangeText, this can be undone.
  if (document.execCommand("insertText", false, `\n${indent}`)) event.preventDefault();
});

undoButton.addEventListener("click", () => {
  show(earlier.pop() ?? "");
  changed();
});
