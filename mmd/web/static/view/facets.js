// The panel of facets and ranges, and the row that says what is chosen.

import { byId, element, formatCount, replaceKeepingFocus } from "../dom.js";
import { setRange } from "./address.js";
import { fold } from "./search.js";

/** @import { Collection } from "./collection.js" */
/** @import { Column, Value } from "./types.js" */

const FIRST_VALUES = 6;
const MORE_VALUES = 30;
const OPEN_FACETS = 5;
const SEARCHED_FROM = 13; // Values.

export class Facets {
  #groups;

  /** @param {Collection} collection @param {() => void} changed */
  constructor(collection, changed) {
    this.collection = collection;
    this.changed = changed;
    this.#groups = [
      ...collection.facets.map((column, index) => this.#facet(column, index < OPEN_FACETS)),
      ...collection.measures.map((column) => this.#range(column)),
    ];
    byId("facets").replaceChildren(...this.#groups.map(({ group }) => group));
    document.body.classList.toggle("no-facets", !this.#groups.length);
  }

  draw() {
    for (const { draw } of this.#groups) draw();
    this.#drawChosen();
  }

  /** @param {Column} column @param {Value} value */
  toggle(column, value) {
    this.collection.toggle(column, value);
    this.changed();
  }

  /** @param {Column} column @param {boolean} isOpen */
  #facet(column, isOpen) {
    const list = element("div");
    const finder = element("input", {
      type: "search",
      placeholder: `Find among ${formatCount(column.tally.size)}`,
      hidden: column.tally.size < SEARCHED_FROM,
      "aria-label": `Find in ${column.label}`,
    });
    const open = isOpen || this.collection.chosen.has(column);
    const group = element("details", { open }, element("summary", {}, column.label), finder, list);
    let most = FIRST_VALUES;

    const draw = () => {
      const counts = this.collection.counts.get(column.number) ?? new Map();
      const chosen = this.collection.chosen.get(column) ?? new Set();
      group.hidden = !counts.size && !chosen.size;
      if (!group.open) return;
      const wanted = fold(finder.value.trim());
      const ranked = [...counts.keys()]
        .filter((value) => !wanted || fold(value).includes(wanted))
        .sort((a, b) => (column.type === "date" && b - a) || counts.get(b) - counts.get(a));
      /** @type {HTMLElement[]} */
      const rows = [...new Set([...ranked.slice(0, most), ...chosen])].map((value) => {
        const onchange = () => this.toggle(column, value);
        const box = element("input", { type: "checkbox", checked: chosen.has(value), onchange });
        const count = element("small", {}, formatCount(counts.get(value) ?? 0));
        return element("label", { title: value }, box, element("bdi", {}, value), count);
      });
      const onclick = () => {
        most += MORE_VALUES;
        draw();
      };
      if (ranked.length > most)
        rows.push(
          element("button.quiet", { onclick }, `${formatCount(ranked.length - most)} more`),
        );
      replaceKeepingFocus(list, rows);
    };
    group.ontoggle = finder.oninput = draw;
    return { group, draw };
  }

  /** @param {Column} column */
  #range(column) {
    const numbers = [...column.tally.keys()].filter((each) => typeof each === "number");
    numbers.sort((a, b) => a - b);
    /** @param {string} end @param {number} [bound] */
    const input = (end, bound) =>
      element("input", {
        type: "number",
        step: "any",
        placeholder: String(bound),
        "aria-label": `${column.label}, ${end}`,
      });
    const [low, high] = [input("at least", numbers[0]), input("at most", numbers.at(-1))];
    low.oninput = high.oninput = () => {
      setRange(this.collection, column.number, low.value, high.value);
      this.changed();
    };
    const group = element(
      "details",
      { open: column.is_facet || this.collection.ranges.has(column) },
      element("summary", {}, column.label),
      element("div.range", {}, low, "to", high),
    );
    const draw = () => {
      const range = this.collection.ranges.get(column);
      group.hidden =
        !range && !this.collection.shown.some((each) => each.values.has(column.number));
      if (group.contains(document.activeElement)) return;
      [low.value, high.value] = [range?.min, range?.max].map((bound) =>
        Number.isFinite(bound) ? String(bound) : "",
      );
    };
    return { group, draw };
  }

  #drawChosen() {
    const { chosen, ranges, filterCount } = this.collection;
    /** @param {string} text @param {() => void} remove */
    const chip = (text, remove) => {
      const onclick = () => {
        remove();
        this.changed();
      };
      const properties = { onclick, title: text, "aria-label": `Remove ${text}` };
      return element("button.chip.on", properties, `× ${text}`);
    };
    const chips = [...chosen].flatMap(([column, values]) =>
      [...values].map((value) =>
        chip(`${column.label}: ${value}`, () => this.collection.toggle(column, value)),
      ),
    );
    for (const [column, { min, max }] of ranges) {
      const bounds = [min > -Infinity && `≥ ${min}`, max < Infinity && `≤ ${max}`].filter(Boolean);
      chips.push(chip(`${column.label} ${bounds.join(", ")}`, () => ranges.delete(column)));
    }
    const onclick = () => {
      this.collection.clear();
      this.changed();
    };
    if (filterCount > 1) chips.unshift(element("button.chip", { onclick }, "Clear all"));
    replaceKeepingFocus(byId("chosen"), chips, byId("count"));
  }
}
