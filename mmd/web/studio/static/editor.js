// The wrapper's text. A transparent textarea lies over a copy of it that has numbers and colours.

import { byId, element } from "./dom.js";
import { showPane } from "./panes.js";

/** @import { Problem } from "./replies.js" */

// What is coloured, in YAML and in XML.
const COMMENT = /(?:^|\s)#.*|<!--.*/;
const QUOTED = /(?<!\w)(?:"[^"]*"|'[^']*')/;
const KEY = /(?<![\w-])[\w-]+(?=:(?:\s|$)|=["'])|<\/?[\w:-]+/;
const TOKENS = new RegExp(`(${COMMENT.source})|(${QUOTED.source})|(${KEY.source})`, "g");

const source = byId("source", HTMLTextAreaElement);
/** @type {string | undefined} */
let owner;
/** @type {(text: string) => void} */
let changed = () => {};

/** @param {typeof changed} onChange */
export function startEditor(onChange) {
  changed = onChange;
}

/**
 * Show a draft's text. If it is the same draft as before, the lines that are new are marked.
 * @param {string} text
 * @param {string} [id]
 */
export function setText(text, id) {
  const before = source.value;
  const old = new Set(id === owner ? before.split("\n") : text.split("\n"));
  owner = id;
  if (text === before) return;
  source.value = text;
  drawLines();
  let end = text.length; // The cursor goes to the end of what changed.
  while (end > 0 && text[end - 1] === before[end - 1 + before.length - text.length]) end -= 1;
  if (document.activeElement === source) source.setSelectionRange(end, end);
  const fresh = [...byId("lines").children].filter((line) => !old.has(line.textContent));
  for (const line of fresh) line.classList.add("fresh");
  fresh.at(-1)?.scrollIntoView({ block: "nearest" });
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
  showPane("wrapper");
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
  changed(source.value);
});

// Enter keeps the indentation. Tab is left alone, so that the keyboard can leave the editor.
source.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  const lines = source.value.slice(0, source.selectionStart).split("\n");
  const line = lines.at(-1) ?? "";
  const indent = line.replace(/[^ ].*/, "") + (line.endsWith(":") ? "  " : "");
  event.preventDefault();
  source.setRangeText(`\n${indent}`, source.selectionStart, source.selectionEnd, "end");
  source.dispatchEvent(new Event("input"));
  byId("lines").children[lines.length]?.scrollIntoView({ block: "nearest" });
});
