// The records most like one. Each text field has a term vector, and a record's is their sum.
// Terms are weighed by TF-IDF, and records are compared by the cosine of their vectors.

import { tally } from "./columns.js";
import { forEachSlowly } from "./idle.js";
import { foldedTexts } from "./search.js";

/** @import { Collection } from "./collection.js" */
/** @import { Item } from "./types.js" */

const MAX_FIELD_LENGTH = 3000; // Characters.
const MOST_SIMILAR = 5;
const LEAST_COSINE = 0.05;
const TELLING_TERMS = 4;
// Scripts that have no spaces go by pairs of characters. An address is matched to be left out.
const TERM =
  /https?:\/\/\S+|[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}]{1,2}|\p{L}[[\p{L}\p{M}\p{N}]--\p{sc=Han}]+/gv;
// In a small collection, chance alone makes these rare enough to count.
const STOP_WORDS = new Set(
  `an and are as at be but by for from has have in is it its no not of on or that the this to was
  were which with yes`.split(/\s+/),
);

export class TermVectors {
  /** @type {Map<string, number>} */
  #numbers = new Map();
  /** @type {string[]} */
  #terms = [];
  /** @type {Map<Item, {terms: Uint32Array, weights: Float32Array}>} */
  #vectors = new Map();
  /** @type {Promise<void> | undefined} */
  #built;

  /** @param {Collection} collection */
  constructor(collection) {
    this.collection = collection;
  }

  /** Return the likest items first, each with the terms that count most. @param {Item} item */
  async like(item) {
    this.#built ??= this.#build();
    await this.#built;
    const own = new Float32Array(this.#terms.length);
    const vector = this.#vectors.get(item);
    for (const [at, term] of vector?.terms.entries() ?? []) own[term] = vector?.weights[at] ?? 0;
    const found = [];
    for (const [other, { terms, weights }] of this.#vectors) {
      let cosine = 0;
      for (let at = 0; at < terms.length; at++) cosine += own[terms[at]] * weights[at];
      if (other !== item && cosine >= LEAST_COSINE) found.push({ other, cosine, terms, weights });
    }
    found.sort((a, b) => b.cosine - a.cosine);
    return found.slice(0, MOST_SIMILAR).map(({ other, terms, weights }) => {
      const shares = [...terms].map((term, at) => ({ term, share: own[term] * weights[at] }));
      const most = shares.filter(({ share }) => share).sort((a, b) => b.share - a.share);
      return { other, terms: most.slice(0, TELLING_TERMS).map(({ term }) => this.#terms[term]) };
    });
  }

  async #build() {
    const { items } = this.collection;
    /** @type {number[]} */
    const holders = []; // By term: how many items have it.
    await forEachSlowly(items, (item) => {
      const counts = this.#count(item);
      for (const term of counts.keys()) holders[term] = (holders[term] ?? 0) + 1;
      const [terms, weights] = [
        Uint32Array.from(counts.keys()),
        Float32Array.from(counts.values()),
      ];
      this.#vectors.set(item, { terms, weights });
    });
    await forEachSlowly([...this.#vectors.values()], ({ terms, weights }) => {
      for (let at = 0; at < terms.length; at++)
        weights[at] = (1 + Math.log(weights[at])) * Math.log(items.length / holders[terms[at]]);
      const length = Math.sqrt(weights.reduce((sum, weight) => sum + weight * weight, 0)) || 1;
      for (let at = 0; at < terms.length; at++) weights[at] /= length;
    });
  }

  /** @param {Item} item */
  #count(item) {
    /** @type {Map<number, number>} */
    const counts = new Map();
    for (const [at, text] of foldedTexts(item).entries()) {
      const { name, type } = this.collection.columns[item.texts[at][0]];
      if (type !== "text" || name.startsWith("_")) continue;
      const words = text.slice(0, MAX_FIELD_LENGTH).match(TERM) ?? [];
      tally(
        counts,
        words
          .filter((word) => !word.includes("/") && !STOP_WORDS.has(word))
          .map((word) => this.#number(word)),
      );
    }
    return counts;
  }

  /** @param {string} term */
  #number(term) {
    let number = this.#numbers.get(term);
    if (number === undefined) {
      number = this.#terms.push(term) - 1;
      this.#numbers.set(term, number);
    }
    return number;
  }
}
