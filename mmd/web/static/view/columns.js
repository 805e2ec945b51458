// An item's values in a column: to show, to file it under, and to sort by.

/** @import { Column, Item, Value } from "./types.js" */

export const compareTexts = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" })
  .compare;

/** What the crawl says about a record, with the label of each. @type {Record<string, string>} */
export const QUALITY = { _warnings: "warnings", _empty: "empty fields", _change: "last refresh" };

/** @param {Column} column */
export const isOrigin = ({ name }) => name === "_type" || name === "_host";

/** Whether it is only there to filter by. @param {Column} column */
export const isInternal = ({ name }) => name === "_wrapper" || name === "_empty";

/** @type {(item: Item, column: Column) => Value[]} */
export const valuesOf = (item, column) => item.values.get(column.number) ?? [];

/**
 * A column of dates may hold other values too.
 * @type {(value: Value, column: Column) => boolean}
 */
const isDate = (value, column) => column.type === "date" && /^\d{4}(-\d\d|$)/.test(String(value));

/**
 * The values that an item is filed under: a date goes by its year.
 * @type {(item: Item, column: Column) => Value[]}
 */
export function facetValues(item, column) {
  const values = valuesOf(item, column);
  if (column.type === "number") return values;
  return values.map((value) => String(value).slice(0, isDate(value, column) ? 4 : undefined));
}

/** A date's time of day is left to the details. @type {(item: Item, column: Column) => string} */
export const cellText = (item, column) =>
  valuesOf(item, column)
    .map((value) => (isDate(value, column) ? String(value).slice(0, 10) : value))
    .join(", ");

/** @type {(value: Value | undefined, column: Column) => Value | undefined} */
function sortKey(value, column) {
  if (typeof value !== "string") return value;
  if (isDate(value, column)) return Date.parse(value.replace(" ", "T")) || 0;
  return /^-?\d{1,15}(\.\d+)?$/.test(value) ? Number(value) : value;
}

/**
 * In either direction, numbers and dates come first, then texts, then items with no value.
 * @param {Item[]} items
 * @param {Column} column
 * @param {boolean} descending
 */
export function sortedBy(items, column, descending) {
  const keyed = items.map((item) => ({ item, key: sortKey(valuesOf(item, column)[0], column) }));
  const sign = descending ? -1 : 1;
  /** @param {string} type */
  const having = (type) => keyed.filter(({ key }) => typeof key === type);
  return [
    ...having("number").sort((a, b) => sign * (Number(a.key) - Number(b.key))),
    ...having("string").sort((a, b) => sign * compareTexts(String(a.key), String(b.key))),
    ...having("undefined"),
  ].map(({ item }) => item);
}

/**
 * Where columns that are offered together have one label, say which is which.
 * @param {Column[]} columns
 */
export function tellApart(columns) {
  for (const same of Map.groupBy(columns, (column) => column.label).values()) {
    const own = same.filter((column) => !column.name.startsWith("_"));
    for (const column of same.length > 1 ? same : []) {
      if (!own.includes(column)) column.label = `record ${column.label}`;
      else if (own.length > 1) column.label += ` (${column.name})`;
    }
  }
}

/** @template T @param {Map<T, number>} counts @param {Iterable<T>} values */
export function tally(counts, values) {
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
}
