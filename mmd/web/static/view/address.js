// The page's address holds what is shown, so that a reload, a link and Back all bring it again.

/** @import { Collection } from "./collection.js" */

/** Return the search, the filters and the order. @param {Collection} collection */
export function choicesOf({ query, within, chosen, ranges, sort }) {
  const choices = new URLSearchParams();
  if (query) choices.set("q", query);
  if (within) choices.set("in", within);
  for (const [{ name }, values] of chosen)
    for (const value of values) choices.append(`is.${name}`, String(value));
  for (const [{ name }, range] of ranges)
    for (const [end, bound] of Object.entries(range))
      if (Number.isFinite(bound)) choices.set(`${end}.${name}`, String(bound));
  if (sort.column) choices.set("sort", sort.column.name);
  if (sort.descending) choices.set("order", "descending");
  return choices;
}

/**
 * What names no field of this page is passed over.
 * @param {Collection} collection
 * @param {URLSearchParams} choices
 */
export function choose(collection, choices) {
  collection.clear();
  collection.query = choices.get("q") ?? "";
  collection.within = collection.named(choices.get("in"))?.name ?? "";
  for (const column of collection.columns) {
    const values = choices.getAll(`is.${column.name}`);
    if (values.length) collection.chosen.set(column, new Set(values));
    const [min, max] = ["min", "max"].map((end) => choices.get(`${end}.${column.name}`) ?? "");
    setRange(collection, column.number, min, max);
  }
  collection.sortBy(collection.named(choices.get("sort")), choices.get("order") === "descending");
}

/** @type {(collection: Collection, column: number, min: string, max: string) => void} */
export function setRange({ ranges, columns }, column, min, max) {
  const range = { min: Number(min || -Infinity), max: Number(max || Infinity) };
  if (Object.values(range).some(Number.isNaN) || !(min || max)) ranges.delete(columns[column]);
  else ranges.set(columns[column], range);
}

export const readAddress = () => new URLSearchParams(location.hash.slice(1));

/** Open details are one step of the history, so Back closes them. */
export class Address {
  #isGoingBack = false;
  #current;

  /** @param {() => URLSearchParams} current @param {(state: URLSearchParams) => void} show */
  constructor(current, show) {
    this.#current = current;
    addEventListener("popstate", () => {
      const wasAsked = this.#isGoingBack;
      this.#isGoingBack = false;
      if (wasAsked) this.write();
      else show(readAddress());
    });
  }

  /** `isStep`: Back is to undo this change. */
  write(isStep = false) {
    if (this.#isGoingBack) return;
    const state = this.#current();
    const [isOpen, wasOpen] = [state.has("open"), Boolean(history.state?.isOpen)];
    if (wasOpen && !isOpen && !isStep) {
      this.#isGoingBack = true;
      history.back();
      return;
    }
    const address = `#${state}`;
    if (isOpen && !wasOpen) {
      state.delete("open");
      history.replaceState(null, "", `#${state}`);
    }
    const isNew = isOpen ? !wasOpen : isStep && !wasOpen;
    history[isNew ? "pushState" : "replaceState"]({ isOpen }, "", address);
  }
}
