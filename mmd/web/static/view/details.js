// Details on demand: the whole record, the values that it shares, its likes and its clippings.

import { byId, element, find } from "../dom.js";
import { chip } from "./cards.js";
import { valuesOf } from "./columns.js";
import { picture, pictureSource } from "./data.js";
import { marked } from "./search.js";
import { TermVectors } from "./similar.js";

/** @import { Board } from "./board.js" */
/** @import { Collection } from "./collection.js" */
/** @import { Item, Pair } from "./types.js" */

const MAX_CHIPS = 16;

export class Details {
  /** @type {Item | undefined} */
  item;
  /** @type {Element | null} */
  #opener = null;
  #vectors;

  /**
   * @param {Board} board
   * @param {(pair: Pair, item: Item) => void} activate
   * @param {() => void} changed
   */
  constructor(board, activate, changed) {
    this.board = board;
    this.activate = activate;
    this.changed = changed;
    this.#vectors = new TermVectors(board.collection);
    byId("close-details").onclick = () => this.close();
  }

  /** @param {Item} item @param {Collection} collection */
  open(item, collection) {
    if (!byId("details").contains(document.activeElement)) this.#opener = document.activeElement;
    this.item = item;
    const chips = collection
      .sharedValues(item)
      .slice(0, MAX_CHIPS)
      .map((pair) => chip(pair, () => this.activate(pair, item), true));
    const record = marked(recordOf(item), collection.terms);
    for (const folded of record.querySelectorAll("details:has(mark)"))
      folded.setAttribute("open", "");
    const notes = notesOn(item, collection, record);
    record.querySelector(":scope > dl")?.before(notes, element("div.chips", {}, ...chips));
    const body = byId("details-body");
    body.replaceChildren(record.contains(notes) ? "" : notes, record);
    byId("pin").hidden = collection !== this.board.collection;
    if (!byId("pin").hidden) body.append(this.#similar(item), this.#clippings(item));
    this.#makePin(byId("pin"), item, null);
    byId("details").hidden = false;
    body.scrollTop = 0;
    body.focus();
    this.changed();
  }

  close() {
    if (!this.item) return;
    this.item = undefined;
    byId("details").hidden = true;
    if (this.#opener instanceof HTMLElement) this.#opener.focus({ preventScroll: true });
    this.changed();
  }

  /** @param {Item} item */
  #similar(item) {
    const list = element("ul", {}, element("li", {}, element("small", {}, "Comparing…")));
    const section = element("section.similar", {}, element("h3", {}, "Most like it"), list);
    this.#vectors.like(item).then((likes) => {
      const rows = likes.map(({ other, terms }) => {
        const onclick = () => this.open(other, this.board.collection);
        const words = [element("bdi", {}, other.title), element("small", {}, terms.join(", "))];
        return element("li", {}, element("button.quiet", { onclick }, ...words));
      });
      list.replaceChildren(...rows);
      section.hidden = !rows.length;
    });
    return section;
  }

  /** @param {Item} item */
  #clippings(item) {
    if (!item.clippings.length) return "";
    const rows = item.clippings.map((clipping, number) => {
      const text = element("p", { dir: "auto" }, clipping.text || fileName(clipping.picture));
      return element("li", {}, text, this.#makePin(element("button"), item, number));
    });
    const section = element(
      "details.clippings",
      {},
      element("summary", {}, "Clippings for the board"),
      element("ul", {}, ...rows),
    );
    const addPictures = () => {
      for (const [at, row] of rows.entries())
        row.prepend(picture(item.clippings[at].picture) ?? "");
    };
    section.addEventListener("toggle", addPictures, { once: true });
    return section;
  }

  /** @param {HTMLElement} button @param {Item} item @param {number | null} clipping */
  #makePin(button, item, clipping) {
    const words = clipping === null ? ["Add to board", "Remove from board"] : ["Add", "Remove"];
    const label = () => button.replaceChildren(words[Number(this.board.has(item, clipping))]);
    button.onclick = () => {
      this.board.toggle(item, clipping);
      label();
    };
    label();
    return button;
  }
}

/**
 * What the crawl says about a record. Its warnings move here from among its fields.
 * @param {Item} item
 * @param {Collection} collection
 * @param {HTMLElement} record
 */
function notesOn(item, collection, record) {
  const [change, empty] = ["_change", "_empty"].map((name) =>
    valuesOf(item, collection.column(name)).join(", "),
  );
  const warnings = record.querySelector(":scope > dl > div > dd > [data-field=_warnings]");
  warnings?.closest("dl > div")?.remove();
  /** @type {(label: string, content: Node | string) => HTMLElement} */
  const note = (label, content) => element("div", {}, element("b", {}, label), " ", content);
  return element(
    "div.notes",
    {},
    change && note(`Last refresh: ${change}.`, item.news),
    warnings && note("Warnings:", warnings),
    empty && note("Empty:", empty),
  );
}

/**
 * The one place where markup is parsed. mmd drew it, and escaped all text from the page.
 * @param {Item} item
 */
function recordOf(item) {
  const { content } = element("template", { innerHTML: item.html });
  for (const image of content.querySelectorAll("img")) {
    image.src = pictureSource(image.getAttribute("src") ?? "");
    image.onerror = () =>
      image.replaceWith(image.matches(".mmd-picture") ? "Open the picture" : image.alt);
  }
  return find("article", HTMLElement, content);
}

const fileName = (url = "") => url.split(/[?#]/)[0].split("/").findLast(Boolean);
