// Items in rows of one height. Only the rows near the screen are in the document.

import { find, targetOf } from "../dom.js";

/** @import { Item } from "./types.js" */

const SPARE_ROWS = 2;

/** The style sheet gives `--row-height`, and `--min-width` for a grid. */
export class Scroller {
  /** @type {Item[]} */
  items = [];
  perRow = 1;
  rowHeight = 0;
  /** By position. @type {Map<number, HTMLElement>} */
  #drawn = new Map();

  /**
   * @param {HTMLElement} viewport
   * @param {(item: Item) => HTMLElement} draw
   * @param {(item: Item) => void} open
   */
  constructor(viewport, draw, open) {
    this.viewport = viewport;
    this.draw = draw;
    this.open = open;
    this.window = find(".window", HTMLElement, viewport);
    viewport.onscroll = () => this.#fill();
    this.window.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => this.#layOut()).observe(viewport);
  }

  /** @param {Item[]} items */
  show(items) {
    this.items = items;
    this.#drawn.clear();
    this.window.replaceChildren();
    this.viewport.scrollTop = 0;
    this.#layOut();
  }

  #layOut() {
    if (!this.viewport.clientWidth) return;
    const style = getComputedStyle(this.viewport);
    const [minWidth, rowHeight] = ["--min-width", "--row-height"].map((name) =>
      parseFloat(style.getPropertyValue(name)),
    );
    const anchor = (this.viewport.scrollTop / this.rowHeight) * this.perRow;
    const perRow = Math.max(1, Math.floor(this.window.clientWidth / minWidth) || 1);
    const reflows = perRow !== this.perRow;
    Object.assign(this, { perRow, rowHeight });
    this.window.style.height = `${Math.ceil(this.items.length / perRow) * rowHeight}px`;
    if (reflows && anchor) this.viewport.scrollTop = Math.round(anchor / perRow) * rowHeight;
    for (const [position, drawn] of this.#drawn) this.#place(drawn, position);
    if (reflows) this.window.querySelector(":focus, .opened")?.scrollIntoView({ block: "nearest" });
    this.#fill();
  }

  /** @param {HTMLElement} drawn @param {number} position */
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
      if ((position < first || position >= end) && !drawn.matches(":focus, .opened")) {
        drawn.remove();
        this.#drawn.delete(position);
      }
    }
    for (let position = first; position < end; position++) {
      if (this.#drawn.has(position)) continue;
      const item = this.items[position];
      const drawn = Object.assign(this.draw(item), { tabIndex: 0 });
      drawn.dataset.position = String(position);
      drawn.onclick = () => {
        this.window.querySelector(".opened")?.classList.remove("opened");
        drawn.classList.add("opened");
        this.open(item);
      };
      this.#place(drawn, position);
      // The tab order is to be the reading order.
      const next = Math.min(...[...this.#drawn.keys()].filter((each) => each > position));
      this.window.insertBefore(drawn, this.#drawn.get(next) ?? null);
      this.#drawn.set(position, drawn);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [all, target] = [this.items.length, targetOf(event)];
    const page =
      this.perRow * Math.max(1, Math.floor(this.viewport.clientHeight / this.rowHeight) - 1);
    const sideways = this.perRow > 1 ? 1 : 0; // Those keys scroll the table.
    const step = {
      ArrowLeft: -sideways,
      ArrowRight: sideways,
      ArrowUp: -this.perRow,
      ArrowDown: this.perRow,
      PageUp: -page,
      PageDown: page,
      Home: -all,
      End: all,
    }[event.key];
    if (event.key === "Enter" || event.key === " ") target.click();
    else if (step && !event.altKey)
      this.focus(Math.max(0, Math.min(all - 1, Number(target.dataset.position) + step)));
    else return;
    event.preventDefault();
  }

  /** @param {number} position */
  focus(position) {
    if (!this.#drawn.has(position)) {
      this.viewport.scrollTop = Math.floor(position / this.perRow) * this.rowHeight;
      this.#fill();
    }
    this.#drawn.get(position)?.focus({ preventScroll: true });
    this.#drawn.get(position)?.scrollIntoView({ block: "nearest" });
  }
}
