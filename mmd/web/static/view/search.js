// Reads a query, finds its terms in the items' fields, and shows where they are.

import { element } from "../dom.js";

/** @import { Column, FieldText, Item, Term } from "./types.js" */

const SNIPPET = { before: 40, length: 420 };

/** Lower case, without accents, and with one kind of quote and of dash. @param {string} text */
export const fold = (text) =>
  text
    .replace(/[‘’‚‛ʼ′`´]/g, "'")
    .replace(/[“”„‟«»″]/g, '"')
    .replace(/[‐-―−]/g, "-")
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("ς", "σ");

/** @param {FieldText} text */
export const searchedText = ([, csv, searched]) => searched ?? csv;

/** @param {Item} item */
export function foldedTexts(item) {
  item.folded ??= item.texts.map((text) => fold(searchedText(text)));
  return item.folded;
}

/**
 * Words and "quoted phrases", each perhaps after `field:`. The others are looked for `within`.
 * @param {string} query
 * @param {Column[]} columns
 * @param {string} within
 * @returns {Term[]}
 */
export function termsOf(query, columns, within) {
  /** A field stands for those inside it too. @param {string} name */
  const named = (name) => {
    const found = columns.filter(
      (column) =>
        `${fold(column.name)}.`.startsWith(`${name}.`) ||
        fold(column.label).replaceAll(" ", "_") === name,
    );
    return found.length ? found : null;
  };
  const matches = fold(query)
    .replace(/\s+/g, " ")
    .replace(/([^\s":]+): /g, (whole, field) => (named(field) ? `${field}:` : whole))
    .matchAll(/(?:([^\s":]+):)?(?:"([^"]*)"?|([^\s"]+))/g);
  const terms = [...matches].map(([whole, field, phrase, word]) => {
    const own = field ? named(field) : null;
    if (own) return { text: phrase ?? word, columns: own };
    const isUnfinished = whole.endsWith(":") && named(whole.slice(0, -1));
    return { text: isUnfinished ? "" : (phrase ?? whole), columns: named(fold(within)) };
  });
  return terms.filter((term) => term.text);
}

/**
 * Return the position, in the item's texts, of the first that has the term; or -1.
 * @type {(item: Item, term: Term) => number}
 */
export const placeOf = (item, { text, columns }) =>
  foldedTexts(item).findIndex(
    (folded, at) =>
      (!columns || columns.some(({ number }) => number === item.texts[at][0])) &&
      folded.includes(text),
  );

/**
 * Return where the words are in a text that is not folded: in order, and apart.
 * @param {string} text
 * @param {string[]} words
 */
function spansIn(text, words) {
  let folded = fold(text);
  /** @type {number[] | undefined} */
  let origins;
  if (folded.length !== text.length && words.some((word) => folded.includes(word))) {
    const letters = [...text.matchAll(/./gsu)].map(({ 0: letter, index }) => ({
      index,
      folded: letter < "`" ? letter.toLowerCase() : fold(letter),
    }));
    folded = letters.map((letter) => letter.folded).join("");
    origins = letters.flatMap((letter) => Array(letter.folded.length).fill(letter.index));
  }
  /** @param {number} at */
  const origin = (at) => (origins ? (origins[at] ?? text.length) : at);
  const spans = [];
  for (const word of words) {
    for (let at = folded.indexOf(word); at >= 0; at = folded.indexOf(word, at + word.length))
      spans.push([origin(at), origin(at + word.length)]);
  }
  let end = 0;
  return spans
    .sort((a, b) => a[0] - b[0])
    .flatMap(([from, to]) => {
      const span = [Math.max(from, end), to];
      end = Math.max(end, to);
      return span[0] < to ? [span] : [];
    });
}

/**
 * The part of a text that begins shortly before a term.
 * @param {string} text
 * @param {Term} term
 */
export function snippetOf(text, term) {
  const at = spansIn(text, [term.text])[0]?.[0] ?? 0;
  const lead = text.slice(Math.max(0, at - SNIPPET.before), at);
  const start = at > SNIPPET.before ? `…${lead.replace(/^\S*\s/, "")}` : lead;
  return (start + text.slice(at, at + SNIPPET.length)).replace(/\n+/g, " · ");
}

/**
 * Mark the terms in each element that has a `data-field`, if they were looked for in that field.
 * @template {Element} T
 * @param {T} root
 * @param {Term[]} terms
 */
export function marked(root, terms) {
  if (!terms.length) return root;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  for (const node of nodes) {
    const field = node.parentElement?.closest("[data-field], dt, th")?.getAttribute("data-field");
    if (!field) continue;
    const here = terms.filter(
      ({ columns }) => columns?.some(({ name }) => `${field}.`.startsWith(`${name}.`)) ?? true,
    );
    const words = here.map((term) => term.text);
    for (const [from, to] of spansIn(node.data, words).reverse()) {
      node.splitText(to);
      const match = node.splitText(from);
      match.replaceWith(element("mark", {}, match.data));
    }
  }
  return root;
}
