// A list of items, and which of them the search and the facets leave, in what order.

import { facetValues, isOrigin, QUALITY, sortedBy, tally, tellApart, valuesOf } from "./columns.js";
import { placeOf, termsOf } from "./search.js";

/** @import { Column, Item, ListFacts, Pair, Term, Value } from "./types.js" */

const MAX_INFERRED_FACET_VALUES = 300;
const FEW_VALUES = 12;

export class Collection {
  query = "";
  within = ""; // The name of the field to search.
  /** @type {Term[]} */
  terms = [];
  /** @type {{column?: Column, descending: boolean}} */
  sort = { descending: false };
  /** An item needs one value of each set. @type {Map<Column, Set<Value>>} */
  chosen = new Map();
  /** @type {Map<Column, {min: number, max: number}>} */
  ranges = new Map();
  /** @type {Item[]} */
  shown = [];
  /** By the facet's number. @type {Map<number, Map<Value, number>>} */
  counts = new Map();
  #order;
  /** @type {{key: string, items: Item[]} | undefined} */
  #found;

  /** @param {string} noun @param {Item[]} items @param {ListFacts} facts */
  constructor(noun, items, { columns, fills, total }) {
    this.noun = noun;
    this.items = this.#order = items;
    this.columns = columns;
    this.fills = fills;
    this.total = total;
    this.#complete();
    this.#survey();
    this.facets = this.#facets();
    this.origins = this.facets.filter(isOrigin).sort((a, b) => a.number - b.number);
    this.types = [...new Set(items.map((item) => item.type))];
    this.measures = columns
      .filter(({ type, tally }) => type === "number" && tally.size > 1)
      .sort((a, b) => b.count - a.count);
  }

  /** One of those that every list has. @param {string} name */
  column(name) {
    const column = this.named(name);
    if (!column) throw new Error(`The page lacks the column ${name}.`);
    return column;
  }

  /** @param {string | null} name */
  named(name) {
    return this.columns.find((column) => column.name === name);
  }

  /** Give each item the values that depend on the others. */
  #complete() {
    const [title, wrapper, empty] = ["_title", "_wrapper", "_empty"].map((n) => this.column(n));
    const expected = new Map(this.fills.map(({ wrapper, fields }) => [wrapper, fields]));
    /** @type {Map<string, number>} */
    const repeats = new Map();
    for (const item of this.items) {
      item.values = new Map(item.values).set(title.number, [item.title]);
      // What a saved board calls it, so that the board outlives a new crawl.
      const name = `${item.url} ${item.title}`;
      tally(repeats, [name]);
      item.key = `${name} ${repeats.get(name)}`;
      if (this.noun !== "record") continue;
      const filled = new Set(item.filled.splice(0));
      const lacking = (expected.get(String(valuesOf(item, wrapper)[0])) ?? [])
        .map(({ path }) => path)
        .filter(
          (path) => !filled.has(path) && filled.has(path.slice(0, path.lastIndexOf(".") + 1)),
        );
      if (lacking.length) item.values.set(empty.number, lacking);
    }
  }

  #survey() {
    for (const column of this.columns) {
      Object.assign(column, { count: 0, tally: new Map() });
      if (Object.hasOwn(QUALITY, column.name)) column.label = QUALITY[column.name];
    }
    for (const item of this.items) {
      for (const number of item.values.keys()) {
        const column = this.columns[number];
        column.count += 1;
        tally(column.tally, facetValues(item, column));
      }
    }
    for (const column of this.columns) {
      column.isMonotonous =
        column.tally.size <= FEW_VALUES &&
        [...column.tally.keys()].some((value) => this.isUsual({ column, value }));
    }
    tellApart(this.columns.filter((column) => column.count));
  }

  /** A field is a facet if its wrapper says so, or if a few short values keep coming back. */
  #facets() {
    /** @param {Column} column */
    const divides = ({ tally }) => tally.size > 1 || [...tally.values()][0] < this.items.length;
    /** @param {Column} column */
    const repeats = ({ tally, count, is_prose, name }) =>
      !is_prose &&
      !["_title", "_wrapper"].includes(name) &&
      tally.size > 1 &&
      tally.size <= Math.min(count / 2, MAX_INFERRED_FACET_VALUES);
    const quality = Object.keys(QUALITY).map((name) => this.column(name));
    const worded = this.columns
      .filter((column) => column.type !== "number" && divides(column) && !quality.includes(column))
      .sort((a, b) => b.count - a.count);
    return [
      ...worded.filter((column) => column.is_facet),
      ...worded.filter((column) => !column.is_facet && (column.type === "date" || repeats(column))),
      ...quality.filter((column) => column.count),
    ];
  }

  get filterCount() {
    const chosen = [...this.chosen.values()].reduce((sum, values) => sum + values.size, 0);
    return Number(Boolean(this.query.trim())) + chosen + this.ranges.size;
  }

  clear() {
    this.query = "";
    this.chosen.clear();
    this.ranges.clear();
  }

  /** @param {Column} column @param {Value} value */
  toggle(column, value) {
    const values = this.chosen.get(column) ?? new Set();
    if (!values.delete(value)) values.add(value);
    if (values.size) this.chosen.set(column, values);
    else this.chosen.delete(column);
  }

  /** @param {Column | undefined} column @param {boolean} descending */
  sortBy(column, descending) {
    this.sort = { column, descending };
    this.#found = undefined;
    if (column) this.#order = sortedBy(this.items, column, descending);
    else this.#order = descending ? this.items.toReversed() : this.items;
  }

  /** Set `shown` and `counts`. A facet's counts ignore its own choice, so that it can be widened. */
  refresh() {
    this.shown = [];
    this.counts = new Map(this.facets.map((column) => [column.number, new Map()]));
    const [chosen, ranges] = [[...this.chosen], [...this.ranges]];
    for (const item of this.#search()) {
      const isInRange = ranges.every(([column, { min, max }]) =>
        valuesOf(item, column).some((n) => typeof n === "number" && min <= n && n <= max),
      );
      if (!isInRange) continue;
      const missed = chosen.filter(
        ([column, values]) => !facetValues(item, column).some((v) => values.has(v)),
      );
      if (missed.length > 1) continue;
      if (!missed.length) this.shown.push(item);
      for (const number of missed.length ? [missed[0][0].number] : item.values.keys()) {
        const counts = this.counts.get(number);
        if (counts) tally(counts, facetValues(item, this.columns[number]));
      }
    }
  }

  #search() {
    const key = `${this.within} ${this.query}`;
    if (this.#found?.key !== key) {
      this.terms = termsOf(this.query, this.columns, this.within);
      const items = this.#order.filter((item) => this.terms.every((t) => placeOf(item, t) >= 0));
      this.#found = { key, items };
    }
    return this.#found.items;
  }

  /**
   * Whether so many of the records with this field have this value that it says little.
   * @param {Pair} pair
   */
  isUsual({ column, value }) {
    return (column.tally.get(value) ?? 0) > Math.max(8, column.count * 0.3);
  }

  /** Each type's is a golden angle from the last, starting at blue. @param {Item} item */
  hueOf(item) {
    return String((255 + 137.5 * this.types.indexOf(item.type)) % 360);
  }

  /**
   * The facet values that this item has in common with some others, and not with all.
   * @param {Item} item
   */
  sharedValues(item) {
    return this.facets
      .filter((column) => !Object.hasOwn(QUALITY, column.name))
      .flatMap((column) => facetValues(item, column).map((value) => ({ column, value })))
      .filter(({ column, value }) => {
        const count = column.tally.get(value) ?? 0;
        return count > 1 && count < this.items.length;
      });
  }
}
