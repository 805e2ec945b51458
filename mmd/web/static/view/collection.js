// The records, and which of them the search and the facets leave, in what order.

const MAX_INFERRED_FACET_VALUES = 300;
const FEW_VALUES = 12;
const compareTexts = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" }).compare;
const TITLE = { label: "title", type: "text" };

/** Lower case, without accents. */
const fold = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

async function unpack(script) {
  const text = script.textContent;
  script.remove();
  const bytes =
    Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

async function loadCollection() {
  const about = await unpack(document.querySelector("script.about"));
  for (const [url, data] of about.thumbnails) thumbnails.set(url, data);
  const blocks = await Promise.all([...document.querySelectorAll("script.items")].map(unpack));
  return new Collection(blocks.flat(), about.columns);
}

const valuesOf = (item, column) =>
  column === TITLE ? [item.title] : (item.values.get(column.number) ?? []);

/** The values that an item is filed under: a date goes by its year. */
function facetValues(item, column) {
  const values = valuesOf(item, column);
  return column.type === "date" ? values.map((date) => date.slice(0, 4)) : values;
}

/** A date's time of day is left to the details. */
function cellText(item, column) {
  const values = valuesOf(item, column);
  const short = (value) => (Number.isInteger(value) ? value : +value.toPrecision(8));
  if (column.type === "number") return values.map(short).join(", ");
  return (column.type === "date" ? values.map((date) => date.slice(0, 10)) : values).join(", ");
}

class Collection {
  query = "";
  sort = { column: null, descending: false };
  chosen = new Map(); // Column to a set of values: an item needs one of each set.
  ranges = new Map(); // Column to {min, max}.
  #order;
  #found = { query: "", items: null };

  constructor(items, columns) {
    const repeats = new Map();
    for (const item of items) {
      item.values = new Map(item.values);
      // What a saved board calls it, so that the board outlives a new crawl.
      const name = `${item.url} ${item.title}`;
      repeats.set(name, (repeats.get(name) ?? 0) + 1);
      item.key = `${name} ${repeats.get(name)}`;
    }
    this.items = this.#order = items;
    this.columns = columns;
    this.#survey();
    this.refresh();
  }

  /** A field is a facet if its wrapper says so, or if a few short values keep coming back. */
  #survey() {
    for (const column of this.columns) Object.assign(column, { count: 0, tally: new Map() });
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
    const divides = ({ tally }) => tally.size > 1 || [...tally.values()][0] < this.items.length;
    const repeats = ({ tally, count, is_prose }) =>
      !is_prose && tally.size > 1 && tally.size <= Math.min(count / 2, MAX_INFERRED_FACET_VALUES);
    const worded = this.columns.filter((column) => column.type !== "number" && divides(column));
    const byUse = (a, b) => b.count - a.count;
    this.facets = [
      ...worded.filter((column) => column.is_facet).sort(byUse),
      ...worded
        .filter((column) => !column.is_facet && (column.type === "date" || repeats(column)))
        .sort(byUse),
    ];
    this.origins = this.facets
      .filter((column) => column.is_origin)
      .sort((a, b) => a.number - b.number);
    this.types = [...new Set(this.items.map((item) => item.type))];
    this.measures = this.columns
      .filter(({ type, tally }) => type === "number" && tally.size > 1)
      .sort(byUse);
  }

  get isFiltered() {
    return Boolean(this.query || this.chosen.size || this.ranges.size);
  }

  toggle(column, value) {
    const values = this.chosen.get(column) ?? new Set();
    if (!values.delete(value)) values.add(value);
    if (values.size) this.chosen.set(column, values);
    else this.chosen.delete(column);
  }

  /** Items with no value come last in either direction. */
  sortBy(column, descending) {
    this.sort = { column, descending };
    this.#found = { query: "", items: null };
    if (!column) {
      this.#order = descending ? this.items.toReversed() : this.items;
      return;
    }
    const keyed = this.items.map((item) => ({
      item,
      key: sortKey(valuesOf(item, column)[0], column),
    }));
    const compare = column.type === "text" ? compareTexts : (a, b) => a - b;
    const filled = keyed.filter(({ key }) => key !== undefined);
    filled.sort((a, b) => (descending ? compare(b.key, a.key) : compare(a.key, b.key)));
    this.#order = [...filled, ...keyed.filter(({ key }) => key === undefined)].map(
      ({ item }) => item,
    );
  }

  /** Set `shown` and `counts`. A facet's counts ignore its own choice, so that it can be widened. */
  refresh() {
    this.shown = [];
    this.counts = new Map(this.facets.map((column) => [column.number, new Map()]));
    const [chosen, ranges] = [[...this.chosen], [...this.ranges]];
    for (const item of this.#search()) {
      const inRange = ([column, { min, max }]) =>
        valuesOf(item, column).some((n) => min <= n && n <= max);
      if (!ranges.every(inRange)) continue;
      const missed = chosen.filter(
        ([column, values]) => !facetValues(item, column).some((v) => values.has(v)),
      );
      if (missed.length > 1) continue;
      if (!missed.length) this.shown.push(item);
      for (const number of missed.length ? [missed[0][0].number] : item.values.keys()) {
        if (this.counts.has(number))
          tally(this.counts.get(number), facetValues(item, this.columns[number]));
      }
    }
  }

  /** Every word, or "quoted phrase", must be somewhere in the record. */
  #search() {
    if (!this.query) return this.#order;
    if (this.#found.query !== this.query) {
      const terms = [...fold(this.query).matchAll(/"([^"]+)"?|[^\s"]+/g)].map(
        (term) => term[1] ?? term[0],
      );
      const items = this.#order.filter((item) =>
        terms.every((term) => searchText(item).includes(term)),
      );
      this.#found = { query: this.query, items };
    }
    return this.#found.items;
  }

  /** Fold the texts a few at a time, so that the first search need not. */
  async prepareSearch() {
    for (let next = 0; next < this.items.length;) {
      await new Promise((resume) => setTimeout(resume));
      const until = performance.now() + 8;
      while (next < this.items.length && performance.now() < until) searchText(this.items[next++]);
    }
  }

  /** Whether so many of the records with this field have this value that it says little. */
  isUsual({ column, value }) {
    return column.tally.get(value) > Math.max(8, column.count * 0.3);
  }

  /** Each type's is a golden angle from the last, starting at blue. */
  hueOf(item) {
    return (255 + 137.5 * this.types.indexOf(item.type)) % 360;
  }

  /** The facet values that this item has in common with some others, and not with all. */
  sharedValues(item) {
    const pairs = this.facets.flatMap((column) =>
      facetValues(item, column).map((value) => ({ column, value })),
    );
    const others = ({ column, value }) => column.tally.get(value);
    return pairs.filter((pair) => others(pair) > 1 && others(pair) < this.items.length);
  }
}

function searchText(item) {
  if (!item.isFolded) Object.assign(item, { text: fold(item.text), isFolded: true });
  return item.text;
}

function sortKey(value, column) {
  if (value === undefined || column.type === "number") return value;
  return column.type === "date" ? Date.parse(value.replace(" ", "T")) || 0 : String(value);
}

function tally(counts, values) {
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
}
