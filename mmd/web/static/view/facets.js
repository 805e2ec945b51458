// The panel of facets and ranges, and the row that says what is chosen.

const FIRST_VALUES = 6;
const MORE_VALUES = 30;
const OPEN_FACETS = 5;

class Facets {
  #lists = new Map();
  #ranges = new Map();

  constructor(collection, changed) {
    Object.assign(this, { collection, changed });
    const groups = [
      ...collection.facets.map((column, index) => this.#facet(column, index < OPEN_FACETS)),
      ...collection.measures.map((column) => this.#range(column)),
    ];
    byId("facets").append(...groups);
    document.body.classList.toggle("no-facets", !groups.length);
  }

  #facet(column, open) {
    const values = element("div");
    const group = element("details", { open }, element("summary", {}, column.label), values);
    group.ontoggle = () => this.#drawValues(column);
    this.#lists.set(column, { group, values, most: FIRST_VALUES });
    return group;
  }

  #range(column) {
    const numbers = [...column.tally.keys()].sort((a, b) => a - b);
    const input = (end, bound) =>
      element("input", {
        type: "number",
        step: "any",
        placeholder: +bound.toPrecision(8),
        "aria-label": `${column.label}, ${end}`,
      });
    const [low, high] = [input("at least", numbers[0]), input("at most", numbers.at(-1))];
    low.oninput = high.oninput = () => {
      const range = { min: +(low.value || -Infinity), max: +(high.value || Infinity) };
      if (low.value || high.value) this.collection.ranges.set(column, range);
      else this.collection.ranges.delete(column);
      this.changed();
    };
    const inputs = element("div.range", {}, low, "to", high);
    const group = element(
      "details",
      { open: column.is_facet },
      element("summary", {}, column.label),
      inputs,
    );
    this.#ranges.set(column, { group, low, high });
    return group;
  }

  draw() {
    const { shown, ranges } = this.collection;
    for (const column of this.#lists.keys()) this.#drawValues(column);
    for (const [column, { group, low, high }] of this.#ranges) {
      if (ranges.has(column)) continue;
      group.hidden = !shown.some((item) => item.values.has(column.number));
      if (!group.contains(document.activeElement)) low.value = high.value = "";
    }
    this.#drawChosen();
  }

  #drawValues(column) {
    const list = this.#lists.get(column);
    const counts = this.collection.counts.get(column.number);
    const chosen = this.collection.chosen.get(column) ?? new Set();
    list.group.hidden = !counts.size && !chosen.size;
    if (!list.group.open) return;
    const ranked = [...counts.keys()].sort(
      column.type === "date" ? (a, b) => b - a : (a, b) => counts.get(b) - counts.get(a),
    );
    const values = [...new Set([...ranked.slice(0, list.most), ...chosen])];
    const focused = [...list.values.children].findIndex((row) =>
      row.contains(document.activeElement),
    );
    const rows = values.map((value) => {
      const box = element("input", { type: "checkbox", checked: chosen.has(value) });
      box.onchange = () => this.toggle(column, value);
      const count = element("small", {}, formatCount(counts.get(value) ?? 0));
      return element("label", { title: value }, box, element("bdi", {}, String(value)), count);
    });
    if (ranked.length > list.most) {
      const onclick = () => {
        list.most += MORE_VALUES;
        this.#drawValues(column);
      };
      rows.push(
        element("button.quiet", { onclick }, `${formatCount(ranked.length - list.most)} more`),
      );
    }
    list.values.replaceChildren(...rows);
    (rows[focused]?.control ?? rows[focused])?.focus();
  }

  toggle(column, value) {
    this.collection.toggle(column, value);
    this.changed();
  }

  #drawChosen() {
    const { chosen, ranges } = this.collection;
    const chip = (text, remove) =>
      element("button.chip.on", { onclick: remove, "aria-label": `Remove ${text}` }, `${text} ×`);
    const chips = [...chosen].flatMap(([column, values]) =>
      [...values].map((value) => chip(value, () => this.toggle(column, value))),
    );
    for (const [column, { min, max }] of ranges) {
      const bounds = [isFinite(min) && `≥ ${min}`, isFinite(max) && `≤ ${max}`].filter(Boolean);
      const remove = () => {
        ranges.delete(column);
        this.changed();
      };
      chips.push(chip(`${column.label} ${bounds.join(", ")}`, remove));
    }
    byId("chosen").replaceChildren(...chips);
  }
}
