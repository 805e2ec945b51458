// Joins the parts, and handles the header, the toolbar and the keys.

import { byId, counted, download, element, formatCount, memory, targetOf } from "../dom.js";
import { Address, choicesOf, choose, readAddress } from "./address.js";
import { Board } from "./board.js";
import { card } from "./cards.js";
import { compareTexts, isInternal } from "./columns.js";
import { loadLists } from "./data.js";
import { Details } from "./details.js";
import { Facets } from "./facets.js";
import { forEachSlowly } from "./idle.js";
import { qualityReport } from "./quality.js";
import { Scroller } from "./scroller.js";
import { foldedTexts, searchedText } from "./search.js";
import { csvOf, Table } from "./table.js";

/** @import { Lists } from "./quality.js" */
/** @import { Column, Item, Pair } from "./types.js" */

const searchBox = byId("search", HTMLInputElement);
const withinMenu = byId("within", HTMLSelectElement);
const sortMenu = byId("sort", HTMLSelectElement);

function setUpTheme() {
  const { dataset } = document.documentElement;
  dataset.theme = String(memory.get("theme") ?? "");
  byId("theme").onclick = () => {
    const isDark = dataset.theme
      ? dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    dataset.theme = isDark ? "light" : "dark";
    memory.set("theme", dataset.theme);
  };
}

class View {
  #tab = "";
  #mode = "cards";
  #isFollowing = false; // The address, which is then not to be written.

  /** @param {Lists} lists */
  constructor(lists) {
    this.lists = lists;
    this.collection = lists.records;
    this.firstTab = Object.entries(lists).find(([, list]) => list.total)?.[0] ?? "records";
    /** @param {Item} item */
    const open = (item) => this.details.open(item, this.collection);
    this.board = new Board(lists.records, open);
    this.details = new Details(this.board, this.#activate.bind(this), () => this.#writeAddress());
    this.facets = new Facets(this.collection, () => this.refresh());
    this.cards = new Scroller(byId("cards"), (item) => card(item, this.collection), open);
    this.table = new Table(() => this.collection, open, this.#sortBy.bind(this));
    this.address = new Address(() => this.#state(), this.show.bind(this));
    this.#drawTabs();
    this.#listen();
  }

  #state() {
    const state = this.#tab === "quality" ? new URLSearchParams() : choicesOf(this.collection);
    if (this.#tab !== this.firstTab) state.set("show", this.#tab);
    if (this.#mode !== "cards") state.set("as", this.#mode);
    if (this.details.item) state.set("open", this.details.item.key);
    return state;
  }

  #writeAddress() {
    if (!this.#isFollowing) this.address.write();
  }

  /** Show what an address says. @param {URLSearchParams} state */
  show(state) {
    const key = state.get("open");
    const [now, wanted] = [this.#state(), new URLSearchParams(state)].map((each) => {
      each.delete("open");
      return String(each);
    });
    this.#isFollowing = true;
    if (now !== wanted || !this.#tab) this.#showTab(state);
    const item = this.collection.items.find((each) => each.key === key);
    if (item) this.details.open(item, this.collection);
    else this.details.close();
    this.#isFollowing = false;
    if (item) this.address.write();
  }

  /** @param {URLSearchParams} state */
  #showTab(state) {
    const tab = state.get("show") ?? this.firstTab;
    const [name, list] = Object.entries(this.lists).find(([name]) => name === tab) ?? [];
    this.#tab = name ?? (tab === "quality" ? tab : "records");
    this.collection = list ?? this.lists.records;
    if (this.#tab !== "quality") choose(this.collection, state);
    this.facets = new Facets(this.collection, () => this.refresh());
    this.#fillMenus();
    const { items } = this.collection;
    const hasPictures = items.some((item) => item.picture);
    const isTerse = items.every((item) => !item.summary && item.facts.length < 3);
    document.body.classList.toggle("pictured", hasPictures);
    document.body.classList.toggle("terse", this.#tab !== "records" || (isTerse && !hasPictures));
    document.body.dataset.tab = this.#tab;
    for (const button of byId("tabs").querySelectorAll("button"))
      button.ariaPressed = String(button.value === this.#tab);
    const modes = this.#tab === "records" ? ["table", "board"] : ["table"];
    this.#showAs(modes.find((mode) => mode === state.get("as")) ?? "cards");
    if (this.#tab === "quality") byId("quality").focus();
  }

  #drawTabs() {
    const { records } = this.lists;
    const doubts = [
      { count: records.column("_warnings").count, what: "with warnings" },
      { count: records.column("_empty").count, what: "with empty fields" },
    ].flatMap(({ count, what }) => (count ? `${formatCount(count)} ${what}` : []));
    const buttons = Object.entries(this.lists)
      .filter(([name, list]) => list.total || name === this.firstTab)
      .map(([value, list]) => element("button", { value }, counted(list.total, list.noun)));
    const note = element("small", {}, doubts.join(", "));
    buttons.push(element("button", { value: "quality" }, "Quality", note));
    for (const button of buttons) button.onclick = () => this.#goTo(button.value);
    byId("tabs").replaceChildren(...buttons);
    byId("quality").replaceChildren(...qualityReport(this.lists));
  }

  /** A list keeps its choices while another is shown. @param {string} tab */
  #goTo(tab) {
    const list = Object.entries(this.lists).find(([name]) => name === tab)?.[1];
    const state = list ? choicesOf(list) : new URLSearchParams();
    state.set("show", tab);
    state.set("as", this.#mode);
    this.show(state);
    this.address.write(true);
  }

  #fillMenus() {
    const { columns, items } = this.collection;
    const byLabel = columns.toSorted((a, b) => compareTexts(a.label, b.label));
    const sortable = byLabel.filter((column) => column.count && !isInternal(column));
    sortMenu.replaceChildren(
      new Option("Unsorted", ""),
      ...sortable.map(({ label, name }) => new Option(`By ${label}`, name)),
    );
    const withText = new Set();
    for (const { texts } of items)
      for (const text of texts) if (searchedText(text)) withText.add(columns[text[0]].name);
    const searched = new Set([...withText].flatMap((name) => [name, name.split(".")[0]]));
    withinMenu.replaceChildren(
      new Option("All fields", ""),
      ...byLabel.filter((c) => searched.has(c.name)).map((c) => new Option(c.label, c.name)),
    );
  }

  /** @param {string} mode */
  #showAs(mode) {
    this.#mode = mode;
    for (const button of byId("modes").querySelectorAll("button")) {
      button.ariaPressed = String(button.dataset.mode === mode);
      byId(button.dataset.mode ?? "").hidden = button.dataset.mode !== mode;
    }
    this.refresh();
  }

  refresh() {
    const { collection } = this;
    collection.refresh();
    const { shown, items, noun, sort } = collection;
    const all = counted(items.length, noun);
    byId("count").textContent = collection.filterCount
      ? `${formatCount(shown.length)} of ${all}`
      : all;
    byId("nothing").textContent = items.length ? `No ${noun} matches.` : `There are no ${noun}s.`;
    byId("nothing").hidden = shown.length > 0 || this.#mode === "board";
    byId("csv").toggleAttribute("disabled", !shown.length);
    if (searchBox.value !== collection.query) searchBox.value = collection.query;
    withinMenu.value = collection.within;
    sortMenu.value = sort.column?.name ?? "";
    byId("direction").ariaPressed = String(sort.descending);
    this.facets.draw();
    if (this.#mode === "board") this.board.show();
    else (this.#mode === "table" ? this.table : this.cards).show(shown);
    this.#writeAddress();
  }

  /** @param {Column | undefined} column @param {boolean} descending */
  #sortBy(column, descending) {
    this.collection.sortBy(column, descending);
    this.refresh();
  }

  /**
   * A value was tapped in the details: on the board it attracts, and elsewhere it filters.
   * @param {Pair} pair
   * @param {Item} item
   */
  #activate(pair, item) {
    this.details.close();
    if (this.#mode === "board") return this.board.attract(pair, item);
    this.facets.toggle(pair.column, pair.value);
    byId("count").focus();
  }

  #search() {
    Object.assign(this.collection, { query: searchBox.value, within: withinMenu.value });
    this.refresh();
  }

  #listen() {
    sortMenu.onchange = () =>
      this.#sortBy(this.collection.named(sortMenu.value), this.collection.sort.descending);
    byId("direction").onclick = () =>
      this.#sortBy(this.collection.sort.column, !this.collection.sort.descending);
    searchBox.oninput = withinMenu.onchange = () => this.#search();
    byId("csv").onclick = () => {
      const name = this.#tab === "records" ? document.title : `${document.title}.${this.#tab}`;
      download(`${name}.csv`, csvOf(this.collection), "text/csv");
    };
    byId("open-filters").onclick = () => showFilters(true);
    byId("close-filters").onclick = () => showFilters(false);
    for (const button of byId("modes").querySelectorAll("button"))
      button.onclick = () => this.#showAs(button.dataset.mode ?? "");
    addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const target = targetOf(event);
    const isTyping = target.matches("input:not([type=checkbox]), select");
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
    if (event.key === "Escape") {
      // Browsers differ in whether Escape empties a search box, and in whether they say so.
      if (target instanceof HTMLInputElement && target.type === "search" && target.value) {
        target.value = "";
        target.dispatchEvent(new Event("input"));
      } else if (document.body.matches(".filtering")) showFilters(false);
      else this.details.close();
    } else if (event.key === "/" && !isTyping) {
      searchBox.focus();
      searchBox.select();
    } else if (isUndo && this.#mode === "board" && !isTyping) {
      this.board.undo();
    } else if (event.key === "ArrowDown" && target === searchBox && this.#mode !== "board") {
      (this.#mode === "cards" ? this.cards : this.table.scroller).focus(0);
    } else return;
    event.preventDefault();
  }
}

/** @param {boolean} isOpen */
function showFilters(isOpen) {
  document.body.classList.toggle("filtering", isOpen);
  byId(isOpen ? "close-filters" : "open-filters").focus();
}

setUpTheme();
try {
  const lists = await loadLists();
  const state = readAddress();
  if (searchBox.value && !location.hash) state.set("q", searchBox.value); // Typed while it loaded.
  new View(lists).show(state);
  forEachSlowly(lists.records.items, foldedTexts); // So that the first search need not.
} catch (error) {
  byId("count").textContent = "This file is damaged, or the browser is too old for it.";
  throw error;
}
