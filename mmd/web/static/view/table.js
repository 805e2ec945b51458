// The items as a table: on the screen, and as CSV.

import { byId, element, find, replaceKeepingFocus } from "../dom.js";
import { matchOf } from "./cards.js";
import { cellText, isInternal, QUALITY, tally } from "./columns.js";
import { Scroller } from "./scroller.js";
import { marked } from "./search.js";

/** @import { Collection } from "./collection.js" */
/** @import { Column, Item } from "./types.js" */

const MAX_COLUMNS = 16;
const COLUMN_SAMPLE = 1000;

export class Table {
  /** @type {Column[]} */
  columns = [];

  /**
   * @param {() => Collection} current
   * @param {(item: Item) => void} open
   * @param {(column: Column, descending: boolean) => void} sortBy
   */
  constructor(current, open, sortBy) {
    this.current = current;
    this.sortBy = sortBy;
    this.scroller = new Scroller(byId("table"), (item) => this.#row(item), open);
  }

  /** @param {Item[]} items */
  show(items) {
    const sample = items.filter((_, at) => at % Math.ceil(items.length / COLUMN_SAMPLE) === 0);
    this.columns = this.#fullest(sample);
    const headings = this.columns.map((column) => this.#heading(column));
    if (this.current().terms.length)
      headings.splice(1, 0, element("div", { role: "columnheader" }, "match"));
    replaceKeepingFocus(find("#table .head"), headings);
    const [first, ...others] = this.columns.map((column) => widthOf(column, sample));
    const rest = others.map((width) => Math.min(width, 240));
    if (this.current().terms.length) rest.unshift(400);
    const { style } = byId("table");
    style.setProperty("--title-width", `min(${Math.min(340, 30 + first * 1.15)}px, 46vw)`);
    style.setProperty("--columns", rest.map((width) => `minmax(0, ${width}fr)`).join(" ") || "0");
    style.setProperty("--width", `${rest.reduce((a, b) => a + b, 0)}px`);
    this.scroller.show(items);
  }

  /**
   * The title, and of a mixed collection's many columns those that these items fill best.
   * @param {Item[]} items
   */
  #fullest(items) {
    const collection = this.current();
    const title = collection.column("_title");
    /** @type {Map<number, number>} */
    const filled = new Map();
    for (const item of items) tally(filled, item.values.keys());
    /** @param {Column} column */
    const tells = (column) =>
      column.tally.size > 1 || column.count < collection.items.length || !column.is_facet;
    /** @param {Column} column */
    const use = (column) =>
      column === collection.sort.column ? Infinity : (filled.get(column.number) ?? 0);
    const fullest = collection.columns
      .filter((column) => use(column) && tells(column) && column !== title && !isInternal(column))
      .sort((a, b) => use(b) - use(a))
      .slice(0, MAX_COLUMNS);
    /** @param {Column} column */
    const rank = (column) => Number(column.is_prose || Object.hasOwn(QUALITY, column.name));
    return [title, ...fullest.sort((a, b) => rank(a) - rank(b) || a.number - b.number)];
  }

  /** @param {Column} column */
  #heading(column) {
    const { sort } = this.current();
    const order = sort.column !== column ? "none" : sort.descending ? "descending" : "ascending";
    const onclick = () => this.sortBy(column, order === "ascending");
    const button = element("button", { onclick, title: column.label }, column.label);
    return element(`div.${column.type}`, { role: "columnheader", "aria-sort": order }, button);
  }

  /** @param {Item} item */
  #row(item) {
    const { terms } = this.current();
    /** @type {(type: string, field: string, text: string) => HTMLElement} */
    const cell = (type, field, text) =>
      element(`div.${type}`, { role: "cell" }, element("bdi", { "data-field": field }, text));
    const cells = this.columns.map((column, at) =>
      cell(column.type, at ? column.name : item.titleField, cellText(item, column)),
    );
    if (terms.length) {
      const match = matchOf(item, this.current());
      cells.splice(1, 0, cell("text", match?.column.name ?? "", match?.text ?? ""));
    }
    return marked(element("div.row", { role: "row" }, ...cells), terms);
  }
}

/**
 * Wide enough, in pixels, for the label and for nine cells in ten; for every number.
 * @param {Column} column
 * @param {Item[]} items
 */
function widthOf(column, items) {
  const lengths = items
    .map((item) => cellText(item, column).length)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const usual = lengths.at(column.type === "number" ? -1 : Math.floor(lengths.length * 0.9)) ?? 0;
  return Math.round(34 + 7.8 * Math.max(column.label.length + 2, usual));
}

/**
 * Every field that the shown items have, whole. mmd has already defused the formulas.
 * @param {Collection} collection
 */
export function csvOf({ shown, columns, types }) {
  const used = new Set(shown.flatMap(({ texts }) => texts.filter((t) => t[1]).map((t) => t[0])));
  /** The fields keep the records' order, and what mmd adds comes last. @param {Column} column */
  const rank = ({ name }) => Number(name.startsWith("_")) + Number(name === "_warnings");
  const kept = [...used]
    .map((number) => columns[number])
    .filter(({ name }) => name !== "_type" || types.length > 1)
    .sort((a, b) => rank(a) - rank(b));
  /** @param {string[]} cells */
  const line = (cells) =>
    `${cells.map((cell) => (/[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell))}\r\n`;
  const rows = shown.map(({ texts }) => {
    const cells = new Map(texts.map(([number, csv]) => [number, csv]));
    return line(kept.map(({ number }) => cells.get(number) ?? ""));
  });
  // Without the mark, Excel does not read it as UTF-8.
  return `\ufeff${line(kept.map((column) => column.heading))}${rows.join("")}`;
}
