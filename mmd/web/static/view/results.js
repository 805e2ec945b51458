// Cards and the table. Only the rows near the screen are in the document.

const SPARE_ROWS = 2;
const MAX_COLUMNS = 16;
const COLUMN_SAMPLE = 1000;

/** Items in rows of one height. The style sheet gives `--row-height`, and `--min-width` for a grid. */
class Scroller {
  items = [];
  #drawn = new Map(); // Position to element.

  constructor(viewport, draw, open) {
    Object.assign(this, { viewport, draw, open, window: viewport.querySelector(".window") });
    viewport.onscroll = () => this.#fill();
    this.window.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => this.#layOut()).observe(viewport);
  }

  show(items) {
    this.items = items;
    this.#drawn.clear();
    this.window.replaceChildren();
    this.viewport.scrollTop = 0;
    this.#layOut();
  }

  #layOut() {
    if (this.viewport.hidden) return;
    const setting = (name) => parseFloat(getComputedStyle(this.viewport).getPropertyValue(name));
    const anchor = (this.viewport.scrollTop / this.rowHeight) * this.perRow;
    const perRow = Math.max(1, Math.floor(this.window.clientWidth / setting("--min-width")) || 1);
    const reflows = perRow !== this.perRow;
    Object.assign(this, { perRow, rowHeight: setting("--row-height") });
    this.window.style.height = `${Math.ceil(this.items.length / perRow) * this.rowHeight}px`;
    if (reflows && anchor) this.viewport.scrollTop = Math.round(anchor / perRow) * this.rowHeight;
    for (const [position, drawn] of this.#drawn) this.#place(drawn, position);
    this.#fill();
  }

  #place(drawn, position) {
    drawn.style.top = `${Math.floor(position / this.perRow) * this.rowHeight}px`;
    drawn.style.left = `${((position % this.perRow) * 100) / this.perRow}%`;
    drawn.style.width = `${100 / this.perRow}%`;
  }

  #fill() {
    const { scrollTop, clientHeight } = this.viewport;
    const first = Math.max(0, Math.floor(scrollTop / this.rowHeight) - SPARE_ROWS) * this.perRow;
    const rows = Math.ceil((scrollTop + clientHeight) / this.rowHeight) + SPARE_ROWS;
    const end = Math.min(this.items.length, rows * this.perRow);
    for (const [position, drawn] of this.#drawn) {
      if (position < first || position >= end) {
        drawn.remove();
        this.#drawn.delete(position);
      }
    }
    // Backwards, so that each can go before its successor and the tab order is the reading order.
    for (let position = end - 1; position >= first; position--) {
      if (this.#drawn.has(position)) continue;
      const item = this.items[position];
      const drawn = Object.assign(this.draw(item), { tabIndex: 0, position });
      drawn.onclick = () => this.open(item);
      this.#place(drawn, position);
      this.window.insertBefore(drawn, this.#drawn.get(position + 1) ?? null);
      this.#drawn.set(position, drawn);
    }
  }

  #onKey(event) {
    const all = this.items.length;
    const steps = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -this.perRow,
      ArrowDown: this.perRow,
      Home: -all,
      End: all,
    };
    if (this.perRow === 1) steps.ArrowLeft = steps.ArrowRight = 0; // They scroll the table.
    if (event.key === "Enter" || event.key === " ") event.target.click();
    else if (steps[event.key])
      this.focus(Math.max(0, Math.min(all - 1, event.target.position + steps[event.key])));
    else return;
    event.preventDefault();
  }

  focus(position) {
    if (!this.#drawn.has(position)) {
      this.viewport.scrollTop = Math.floor(position / this.perRow) * this.rowHeight;
      this.#fill();
    }
    this.#drawn.get(position)?.focus({ preventScroll: true });
    this.#drawn.get(position)?.scrollIntoView({ block: "nearest" });
  }
}

/** The type and the host, unless all records have the same. */
function sourceOf(item, collection) {
  return collection.origins.flatMap((column) => valuesOf(item, column)).join(" · ");
}

/** A few labels and values: what the items are sorted by, then fields in which they differ. */
function factsOf(item, collection) {
  const sorted = collection.sort.column;
  const columns = item.facts
    .map((number) => collection.columns[number])
    .filter((column) => column !== sorted);
  columns.sort((a, b) => a.isMonotonous - b.isMonotonous);
  if (item.values.has(sorted?.number) && !sorted.is_prose) columns.unshift(sorted);
  return columns
    .slice(0, item.summary ? 3 : 5)
    .map((column) => [column.label, cellText(item, column)]);
}

function card(item, collection) {
  const facts = factsOf(item, collection).map(([label, text]) =>
    element("li", {}, element("small", {}, label), " ", element("bdi", {}, text)),
  );
  const words = element(
    "div.words",
    {},
    element("small.source", {}, sourceOf(item, collection)),
    element("h2", { dir: "auto" }, item.title),
    blurb(item.summary),
    element("ul", {}, ...facts),
  );
  const face = element("article.card", {}, picture(item.picture), words);
  face.style.setProperty("--hue", collection.hueOf(item));
  return element("div.cell", { role: "listitem" }, face);
}

class Table {
  constructor(collection, open, sortBy) {
    Object.assign(this, { collection, sortBy });
    this.scroller = new Scroller(byId("table"), (item) => this.#row(item), open);
  }

  show(items) {
    const sample = items.filter(
      (_, position) => position % Math.ceil(items.length / COLUMN_SAMPLE) === 0,
    );
    this.columns = [TITLE, ...this.#fullest(sample)];
    const head = byId("table").querySelector(".head");
    const focused = [...head.children].findIndex((cell) => cell.contains(document.activeElement));
    head.replaceChildren(...this.columns.map((column) => this.#heading(column)));
    head.children[focused]?.firstChild.focus();
    const widths = this.columns.map((column) => widthOf(column, sample));
    byId("table").style.setProperty(
      "--columns",
      widths.map((width) => `minmax(0, ${width}fr)`).join(" "),
    );
    byId("table").style.setProperty("--width", `${widths.reduce((a, b) => a + b)}px`);
    this.scroller.show(items);
  }

  /** Of a mixed collection's many columns, those that these items fill best. */
  #fullest(items) {
    const { columns, sort } = this.collection;
    const filled = new Map();
    for (const item of items) tally(filled, item.values.keys());
    const all = this.collection.items.length;
    const tells = (column) => column.tally.size > 1 || column.count < all || !column.is_facet;
    const use = (column) => (column === sort.column ? Infinity : (filled.get(column.number) ?? 0));
    const fullest = columns
      .filter((column) => use(column) && tells(column))
      .sort((a, b) => use(b) - use(a));
    return fullest
      .slice(0, MAX_COLUMNS)
      .sort((a, b) => a.is_prose - b.is_prose || a.number - b.number);
  }

  #heading(column) {
    const { sort } = this.collection;
    const order = sort.column !== column ? "none" : sort.descending ? "descending" : "ascending";
    const onclick = () => this.sortBy(column, order === "ascending");
    const button = element("button", { onclick, title: column.label }, column.label);
    return element(`div.${column.type}`, { role: "columnheader", "aria-sort": order }, button);
  }

  #row(item) {
    const cell = (column) =>
      element(`div.${column.type}`, { role: "cell" }, element("bdi", {}, cellText(item, column)));
    return element("div.row", { role: "row" }, ...this.columns.map(cell));
  }
}

/** Wide enough, in pixels, for the label and for nine cells in ten. */
function widthOf(column, items) {
  const lengths = items
    .map((item) => cellText(item, column).length)
    .filter(Boolean)
    .sort((a, b) => a - b);
  const characters = Math.max(
    column.label.length + 2,
    lengths[Math.floor(lengths.length * 0.9)] ?? 0,
  );
  return Math.round(
    column === TITLE ? Math.min(340, 60 + 8.4 * characters) : Math.min(240, 34 + 7.4 * characters),
  );
}
