// The board's arrangement as it is saved: in the browser, and in a file.

import { memory } from "../dom.js";

/** @import { Arrangement, Item, SavedPiece } from "./types.js" */

export const BOARD_FORMAT = 1;
const MAX_UNDO = 100;
const KEPT_UNDO = 10; // Of these, so many outlast a reload.

/** @param {unknown} saved @returns {saved is Arrangement} */
export function isArrangement(saved) {
  const { format, pieces } = Object(saved);
  return (
    format === BOARD_FORMAT &&
    Array.isArray(pieces) &&
    pieces.every((p) => typeof p?.record === "string" && [p.x, p.y].every(Number.isFinite))
  );
}

/** The browser's copy, which every tab of this page shares, with the steps that Undo takes back. */
export class Keeper {
  /** @type {Arrangement[]} */
  history = [];
  #key = `board ${location.pathname}`;
  #known = "null"; // What this tab last read or wrote.

  /** Return the arrangement, if another tab or an earlier visit has changed it. */
  news() {
    const kept = memory.get(this.#key);
    if (JSON.stringify(kept) === this.#known || !isArrangement(kept)) return null;
    this.#known = JSON.stringify(kept);
    const history = memory.get(`earlier ${this.#key}`);
    this.history = Array.isArray(history) ? history.filter(isArrangement) : [];
    return kept;
  }

  /** @param {Arrangement} arrangement */
  remember(arrangement) {
    this.history = [...this.history.slice(1 - MAX_UNDO), arrangement];
  }

  /** Return whether the browser has kept it. @param {Arrangement} arrangement */
  keep(arrangement) {
    const wasKept = memory.set(this.#key, arrangement);
    if (wasKept) this.#known = JSON.stringify(arrangement);
    memory.set(`earlier ${this.#key}`, this.history.slice(-KEPT_UNDO));
    return wasKept;
  }
}

/**
 * Return what finds the item of each of these pieces. One whose title has changed goes by its URL.
 * @param {Item[]} items
 * @param {SavedPiece[]} pieces
 * @returns {(piece: SavedPiece) => Item | undefined}
 */
export function itemFinder(items, pieces) {
  /** @param {string} key */
  const urlOf = (key) => key.slice(0, key.indexOf(" "));
  const keys = Map.groupBy(new Set(pieces.map(({ record }) => record)), urlOf);
  const byUrl = Map.groupBy(
    items.filter(({ url }) => keys.has(url)),
    ({ url }) => url,
  );
  return ({ record }) => {
    const url = urlOf(record);
    const found = byUrl.get(url) ?? [];
    const isSure = url && found.length === 1 && keys.get(url)?.length === 1;
    return isSure ? found[0] : found.find(({ key }) => key === record);
  };
}
