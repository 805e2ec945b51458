// The board: pictures and texts to arrange. A piece is a record, or one of its clippings.

import { byId, counted, download, element, formatCount, targetOf } from "../dom.js";
import { BOARD_FORMAT, isArrangement, itemFinder, Keeper } from "./arrangements.js";
import { blurb, chip, factsOf } from "./cards.js";
import { cellText, facetValues, isOrigin } from "./columns.js";
import { picture } from "./data.js";
import { Camera, READABLE_ZOOM, trackPointers } from "./gestures.js";
import { freePlace, gather, placeInRows } from "./layout.js";

/** @import { Collection } from "./collection.js" */
/** @import { Arrangement, Item, Pair, Piece, SavedPiece } from "./types.js" */

const MAX_PIECES = 300;
const MAX_ABSENT = 3000;
const MAX_GATHERED = 48;
const CHIPS_ON_A_PIECE = 4;
/** @type {Record<string, [number, number]>} */
const KEY_STEPS = {
  ArrowLeft: [-20, 0],
  ArrowRight: [20, 0],
  ArrowUp: [0, -20],
  ArrowDown: [0, 20],
};
const HINT = "Drag to arrange. Tap a value to gather all that share it.";

const NOT_KEPT = "This browser cannot keep the arrangement. Press Save before you leave.";

export class Board {
  /** @type {Piece[]} */
  pieces = [];
  /** Pieces of records that this page lacks. A later one may have them. @type {SavedPiece[]} */
  #absent = [];
  #keeper = new Keeper();
  #isKept = true;
  #isArranged = false; // Until it is, the board follows the results.
  /** The value that was tapped last. @type {Pair | null} */
  #magnet = null;
  #top = 0;
  #needsFit = true;

  /** @param {Collection} collection @param {(item: Item) => void} openDetails */
  constructor(collection, openDetails) {
    this.collection = collection;
    this.openDetails = openDetails;
    this.camera = new Camera(byId("surface"), byId("world"));
    trackPointers(byId("surface"), this.camera, this);
    byId("surface").onclick = (event) => event.target === byId("surface") && this.#letGo();
    byId("lay-out").onclick = () => this.#change(() => this.#layOutResults());
    byId("clear").onclick = () => this.#change(() => this.pieces.splice(0));
    byId("undo").onclick = () => this.undo();
    byId("fit").onclick = () => this.camera.fit(this.pieces);
    byId("zoom-in").onclick = () => this.camera.zoomBy(1.25);
    byId("zoom-out").onclick = () => this.camera.zoomBy(0.8);
    byId("save").onclick = () =>
      download(`${document.title}.board.json`, JSON.stringify(this.#arrangement(), null, 1));
    byId("open").onclick = () => byId("board-file").click();
    byId("board-file").onchange = () => this.#upload(byId("board-file", HTMLInputElement));
    for (const type of ["storage", "focus"]) addEventListener(type, () => this.#catchUp());
    this.#catchUp();
  }

  /** Take up what another tab has arranged, so that a change here does not undo it. */
  #catchUp() {
    const kept = this.#keeper.news();
    if (!kept) return;
    this.#restore(kept);
    this.#isArranged = this.pieces.length > 0;
    if (!byId("board").hidden) this.show();
  }

  show() {
    if (!this.#isArranged) this.#layOutResults();
    else if (this.#needsFit) this.camera.fit(this.pieces, { glide: false });
    this.#needsFit = false;
    this.#letGo();
  }

  /** @param {Item} item @param {number | null} clipping */
  has(item, clipping) {
    return this.#isKnown && Boolean(this.#find(item, clipping));
  }

  /**
   * Add a piece, or take it off. The first one added by hand starts an empty board.
   * @param {Item} item
   * @param {number | null} clipping
   */
  toggle(item, clipping) {
    const piece = this.has(item, clipping) && this.#find(item, clipping);
    if (!piece && this.pieces.length >= MAX_PIECES)
      return this.#draw(`The board holds ${MAX_PIECES} pieces.`);
    const kept = this.#isKnown ? this.pieces : [];
    this.#needsFit = Boolean(byId("board").hidden);
    this.#change(() => {
      if (piece) this.pieces = kept.filter((each) => each !== piece);
      else this.pieces = [...kept, { item, clipping, ...freePlace(this.camera.centre, kept) }];
    });
  }

  /**
   * Gather round `item` the pieces that have this value, and bring in other results that do.
   * @param {Pair} pair
   * @param {Item} item
   * @param {number | null} clipping
   */
  attract(pair, item, clipping = null) {
    /** @param {Item} each */
    const matches = (each) => holds(each, pair);
    this.#change(() => {
      const anchor = this.#find(item, clipping) ?? { item, clipping, ...this.camera.centre };
      const others = this.pieces.filter((piece) => piece !== anchor);
      const present = others.filter((piece) => matches(piece.item));
      /** @param {Piece} piece */
      const distance = (piece) => Math.hypot(piece.x - anchor.x, piece.y - anchor.y);
      present.sort((a, b) => distance(a) - distance(b));
      const here = new Set([item, ...present.map((piece) => piece.item)]);
      const absent = this.collection.shown.filter((each) => !here.has(each) && matches(each));
      const room = Math.max(0, Math.min(MAX_GATHERED - here.size, MAX_PIECES - 1 - others.length));
      const brought = absent.slice(0, room).map((each) => pieceOf(each));
      const matching = [anchor, ...present, ...brought];
      gather(
        matching,
        others.filter((piece) => !matches(piece.item)),
        this.camera.aspect,
      );
      this.pieces = [...new Set([...this.pieces, anchor, ...brought])];
      this.#magnet = pair;
      this.camera.fit(matching, { least: READABLE_ZOOM });
      const rest = absent.length > room ? `, of ${formatCount(here.size + absent.length)}` : "";
      return `${pair.column.label}: ${pair.value}. Gathered ${here.size + brought.length}${rest}.`;
    });
  }

  /** @param {Piece} piece */
  lift(piece) {
    this.#remember();
    piece.z = ++this.#top;
    piece.element?.classList.add("held");
    this.move(piece, 0, 0);
  }

  /** @param {Piece} piece @param {number} dx @param {number} dy */
  move(piece, dx, dy) {
    piece.x += dx;
    piece.y += dy;
    piece.element?.style.setProperty("translate", `${piece.x}px ${piece.y}px`);
    piece.element?.style.setProperty("z-index", String(piece.z ?? 0));
  }

  /** @param {Piece} piece */
  drop(piece) {
    piece.element?.classList.remove("held");
    this.#keep();
  }

  undo() {
    const earlier = this.#keeper.history.pop();
    if (!earlier) return;
    const wasGathered = this.#magnet;
    this.#restore(earlier);
    this.#keep();
    this.#letGo();
    if (wasGathered) this.camera.fit(this.pieces);
  }

  /** Whether the reader has chosen the pieces, or at least has them in sight. */
  get #isKnown() {
    return this.#isArranged || !byId("board").hidden;
  }

  /** @param {Item} item @param {number | null} clipping */
  #find(item, clipping) {
    return this.pieces.find((piece) => piece.item === item && piece.clipping === clipping);
  }

  #layOutResults() {
    const items = this.collection.shown.slice(0, Math.min(MAX_GATHERED, this.camera.room));
    this.pieces = items.map((item) => this.#find(item, null) ?? pieceOf(item));
    placeInRows(this.pieces, this.camera.aspect);
    this.camera.fit(this.pieces, { glide: !this.#needsFit });
  }

  /** `edit` may return a note. @param {() => unknown} edit */
  #change(edit) {
    this.#remember();
    this.#magnet = null;
    const note = edit();
    this.#keep();
    this.#draw(typeof note === "string" ? note : "");
  }

  #remember() {
    this.#keeper.remember(this.#arrangement());
    this.#isArranged = true;
  }

  #keep() {
    this.#isKept = this.#keeper.keep(this.#arrangement());
    this.#drawNote();
  }

  #letGo() {
    this.#magnet = null;
    this.#draw();
  }

  #draw(note = "") {
    const shown = new Set(this.collection.shown);
    /** @type {Set<Element | undefined>} */
    const wanted = new Set(this.pieces.map((piece) => piece.element));
    for (const drawn of [...byId("world").children]) if (!wanted.has(drawn)) drawn.remove();
    for (const piece of this.pieces) {
      piece.element ??= byId("world").appendChild(this.#element(piece));
      this.move(piece, 0, 0);
      const isLit = this.#magnet ? holds(piece.item, this.#magnet) : shown.has(piece.item);
      piece.element.classList.toggle("dim", !isLit);
      this.#drawChips(piece);
    }
    this.#drawNote(note);
  }

  #drawNote(note = "") {
    byId("undo").toggleAttribute("disabled", !this.#keeper.history.length);
    const usual = this.pieces.length ? HINT : "Add records from their details, or press Results.";
    byId("board-note").textContent = note || (this.#isKept ? usual : NOT_KEPT);
  }

  /**
   * The value that gathered a piece comes first. Its type, its host and what most have come last.
   * @param {Piece} piece
   */
  #drawChips(piece) {
    /** @param {Pair} pair */
    const isMagnet = ({ column, value }) =>
      column === this.#magnet?.column && value === this.#magnet.value;
    /** @param {Pair} pair */
    const rank = (pair) =>
      isMagnet(pair) ? -1 : Number(isOrigin(pair.column) || this.collection.isUsual(pair));
    const pairs = this.collection.sharedValues(piece.item).sort((a, b) => rank(a) - rank(b));
    const chips = pairs.slice(0, CHIPS_ON_A_PIECE).map((pair) => {
      const button = chip(pair, () => this.attract(pair, piece.item, piece.clipping));
      button.classList.toggle("on", isMagnet(pair));
      return button;
    });
    const row = piece.element?.lastChild;
    if (row?.contains(document.activeElement)) piece.element?.focus({ preventScroll: true });
    if (row instanceof Element) row.replaceChildren(...chips);
  }

  /** @param {Piece} piece */
  #element(piece) {
    const { item } = piece;
    const clipping = item.clippings[piece.clipping ?? -1];
    const facts = factsOf(item, this.collection).map((c) => `${c.label}: ${cellText(item, c)}`);
    const text = clipping ? clipping.text : item.summary || facts.join(" · ");
    const words = element("div.words", {}, element("h2", { dir: "auto" }, item.title), blurb(text));
    const parts = [picture((clipping ?? item).picture), words, element("div.chips")];
    const drawn = element("article.piece", { tabIndex: 0, "aria-label": item.title }, ...parts);
    drawn.classList.toggle("clipping", Boolean(clipping?.text));
    drawn.style.setProperty("--hue", this.collection.hueOf(item));
    drawn.onclick = (event) => targetOf(event).closest(".chip") || this.openDetails(item);
    drawn.onkeydown = (event) => event.target === drawn && this.#onKey(event, piece);
    drawn.onfocus = () => drawn.matches(":focus-visible") && this.camera.reveal(piece);
    return drawn;
  }

  /** @param {KeyboardEvent} event @param {Piece} piece */
  #onKey(event, piece) {
    if (KEY_STEPS[event.key]) {
      if (!event.repeat) this.lift(piece);
      const [dx, dy] = KEY_STEPS[event.key].map((step) => step * (event.shiftKey ? 5 : 1));
      this.move(piece, dx, dy);
      this.drop(piece);
      this.camera.reveal(piece);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      const at = this.pieces.indexOf(piece);
      (this.pieces[at + 1] ?? this.pieces[at - 1])?.element?.focus();
      this.#change(() => this.pieces.splice(at, 1));
    } else if (event.key === "Enter" || event.key === " ") {
      this.openDetails(piece.item);
    } else {
      return;
    }
    event.preventDefault();
  }

  /** Pieces are listed from the bottom of the pile. */
  #arrangement() {
    const stacked = this.pieces.toSorted((a, b) => (a.z ?? 0) - (b.z ?? 0));
    /** @param {Piece} piece */
    const entry = ({ item, clipping, x, y }) => ({
      record: item.key,
      clipping,
      x: Math.round(x),
      y: Math.round(y),
    });
    return { format: BOARD_FORMAT, pieces: [...this.#absent, ...stacked.map(entry)] };
  }

  /** @param {Arrangement} arrangement */
  #restore({ pieces }) {
    const itemOf = itemFinder(this.collection.items, pieces);
    const restored = pieces.flatMap((saved) => {
      const [item, clipping] = [itemOf(saved), saved.clipping ?? null];
      const place = { x: saved.x, y: saved.y, z: ++this.#top };
      return item ? Object.assign(this.#find(item, clipping) ?? { item, clipping }, place) : [];
    });
    this.pieces = [...new Set(restored)].slice(0, MAX_PIECES);
    this.#absent = pieces.filter((saved) => !itemOf(saved)).slice(-MAX_ABSENT);
  }

  /** @param {HTMLInputElement} input */
  async #upload(input) {
    const [file] = input.files ?? [];
    const saved = await new Response(file).json().catch(() => null);
    input.value = "";
    if (!isArrangement(saved))
      return this.#draw(`${file.name} is not a board that this page can open.`);
    const itemOf = itemFinder(this.collection.items, saved.pieces);
    const missing = saved.pieces.filter((piece) => !itemOf(piece)).length;
    if (missing === saved.pieces.length)
      return this.#draw(
        `${file.name} has none of this page's records, so the board stays as it is.`,
      );
    this.#change(() => {
      const named = new Set(saved.pieces.map(({ record }) => record));
      const absent = this.#absent.filter(({ record }) => !named.has(record));
      this.#restore({ ...saved, pieces: [...absent, ...saved.pieces] });
      this.camera.fit(this.pieces);
      const note = `Left out ${counted(missing, "piece")} of records that are not on this page.`;
      return `${missing ? note : `Opened ${file.name}.`} Undo brings the last board back.`;
    });
  }
}

/** @param {Item} item @returns {Piece} */
const pieceOf = (item) => ({ item, clipping: null, x: 0, y: 0 });

/** @param {Item} item @param {Pair} pair */
const holds = (item, { column, value }) => facetValues(item, column).includes(value);
