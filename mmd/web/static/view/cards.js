// The card that stands for an item.

import { counted, element, formatCount } from "../dom.js";
import { cellText, valuesOf } from "./columns.js";
import { picture } from "./data.js";
import { fold, marked, placeOf, searchedText, snippetOf } from "./search.js";

/** @import { Collection } from "./collection.js" */
/** @import { Item, Pair } from "./types.js" */

/** As many whole lines of a text as there is room for. @param {string} text */
export const blurb = (text, field = "") =>
  element("div.blurb", {}, element("p", { dir: "auto", "data-field": field }, text));

/** @param {Pair} pair @param {() => void} onclick */
export function chip({ column, value }, onclick, hasLabel = false) {
  const title = `${column.label}: ${value} (${formatCount(column.tally.get(value) ?? 0)})`;
  const needsLabel = hasLabel || value === "yes" || value === "no";
  const label = needsLabel && element("small", {}, `${column.label} `);
  return element("button.chip", { title, onclick }, label, element("bdi", {}, String(value)));
}

/**
 * A few columns: the one that the items are sorted by, then those in which they differ.
 * @param {Item} item
 * @param {Collection} collection
 */
export function factsOf(item, collection) {
  const sorted = collection.sort.column;
  const columns = item.facts
    .map((number) => collection.columns[number])
    .filter((column) => column !== sorted)
    .sort((a, b) => Number(a.isMonotonous) - Number(b.isMonotonous));
  if (sorted && item.values.has(sorted.number) && !sorted.is_prose && sorted.name !== "_title")
    columns.unshift(sorted);
  return columns.slice(0, item.summary ? 3 : 5);
}

/**
 * Return the text round a match that the title does not show, with its column.
 * @param {Item} item
 * @param {Collection} collection
 */
export function matchOf(item, { terms, columns }) {
  const term = terms.find(
    ({ text, columns }) =>
      !fold(item.title).includes(text) || columns?.every(({ name }) => name !== item.titleField),
  );
  const found = term && item.texts[placeOf(item, term)];
  return found && { column: columns[found[0]], text: snippetOf(searchedText(found), term) };
}

/** @param {Item} item @param {Collection} collection */
export function card(item, collection) {
  const match = matchOf(item, collection);
  const facts = factsOf(item, collection)
    .filter((column) => column !== match?.column)
    .map((column) => {
      const value = element("bdi", { "data-field": column.name }, cellText(item, column));
      return element("li", {}, element("small", {}, column.label), " ", value);
    });
  const text = match
    ? blurb(match.text, match.column.name)
    : blurb(item.summary, item.summaryField);
  if (match)
    text.firstElementChild?.prepend(element("b", { "data-field": "" }, `${match.column.label} `));
  const warnings = valuesOf(item, collection.column("_warnings")).length;
  const change = collection.column(collection.noun === "change" ? "change" : "_change");
  const notes = [
    ...valuesOf(item, change).map(String),
    ...(warnings ? [counted(warnings, "warning")] : []),
  ];
  const words = element(
    "div.words",
    {},
    element(
      "small.source",
      {},
      ...notes.map((note) => element("em", {}, note)),
      collection.origins.flatMap((column) => valuesOf(item, column)).join(" · "),
    ),
    element("h2", { dir: "auto", "data-field": item.titleField }, item.title),
    text,
    element("ul", {}, ...facts),
  );
  const face = element("article.card", {}, picture(item.picture), marked(words, collection.terms));
  face.classList.toggle("matched", Boolean(match));
  face.style.setProperty("--hue", collection.hueOf(item));
  return element("div.cell", { role: "listitem" }, face);
}
