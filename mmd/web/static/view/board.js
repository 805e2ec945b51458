// The board: pictures and texts to arrange. A piece is a record, or one of its clippings.

const BOARD_FORMAT = 1;
const MAX_PIECES = 300;
const MAX_GATHERED = 48;
const MAX_UNDO = 100;
const CHIPS_ON_A_PIECE = 4;
const KEY_STEPS = {
  ArrowLeft: [-20, 0],
  ArrowRight: [20, 0],
  ArrowUp: [0, -20],
  ArrowDown: [0, 20],
};
const HINT = "Drag to arrange. Tap a value to gather all that share it.";

class Board {
  pieces = [];
  #history = [];
  #isArranged = false; // Until it is, the board follows the results.
  #magnet = null; // The value that was tapped last.
  #top = 0;
  #needsFit = true;
  #storageKey = `board ${location.pathname}`;

  constructor(collection, openDetails) {
    Object.assign(this, {
      collection,
      openDetails,
      camera: new Camera(byId("surface"), byId("world")),
    });
    this.byKey = new Map(collection.items.map((item) => [item.key, item]));
    trackPointers(byId("surface"), this.camera, this);
    byId("surface").onclick = (event) => event.target === byId("surface") && this.#letGo();
    byId("lay-out").onclick = () => this.#change(() => this.#layOutResults());
    byId("clear").onclick = () => this.#change(() => (this.pieces = []));
    byId("undo").onclick = () => this.undo();
    byId("fit").onclick = () => this.camera.fit(this.pieces);
    byId("zoom-in").onclick = () => this.camera.zoomBy(1.25);
    byId("zoom-out").onclick = () => this.camera.zoomBy(0.8);
    byId("save").onclick = () => this.#download();
    byId("open").onclick = () => byId("board-file").click();
    byId("board-file").onchange = (event) => this.#upload(event.target);
    const kept = memory.get(this.#storageKey);
    if (isArrangement(kept)) this.#restore(kept);
    this.#isArranged = this.pieces.length > 0;
  }

  show() {
    if (!this.#isArranged) this.#layOutResults();
    else if (this.#needsFit) this.camera.fit(this.pieces, { glide: false });
    this.#needsFit = false;
    this.#letGo();
  }

  has(item, clipping) {
    return this.#isKnown && Boolean(this.#find(item, clipping));
  }

  /** Add a piece, or take it off. The first one added by hand starts an empty board. */
  toggle(item, clipping) {
    const piece = this.has(item, clipping) && this.#find(item, clipping);
    if (!piece && this.pieces.length >= MAX_PIECES)
      return this.#draw(`The board holds ${MAX_PIECES} pieces.`);
    const kept = this.#isKnown ? this.pieces : [];
    this.#needsFit = byId("board").hidden;
    this.#change(() => {
      if (piece) this.pieces = kept.filter((each) => each !== piece);
      else this.pieces = [...kept, { item, clipping, ...freePlace(this.camera.centre, kept) }];
    });
  }

  /** Gather round `item` the pieces that have this value, and bring in other results that do. */
  attract(column, value, item, clipping = null) {
    const matches = (each) => facetValues(each, column).includes(value);
    this.#change(() => {
      const anchor = this.#find(item, clipping) ?? { item, clipping, ...this.camera.centre };
      const others = this.pieces.filter((piece) => piece !== anchor);
      const present = others.filter((piece) => matches(piece.item));
      const distance = (piece) => Math.hypot(piece.x - anchor.x, piece.y - anchor.y);
      present.sort((a, b) => distance(a) - distance(b));
      const here = new Set([item, ...present.map((piece) => piece.item)]);
      const absent = this.collection.shown.filter((each) => !here.has(each) && matches(each));
      const room = Math.max(0, Math.min(MAX_GATHERED - here.size, MAX_PIECES - 1 - others.length));
      const brought = absent.slice(0, room).map((each) => ({ item: each, clipping: null }));
      const matching = [anchor, ...present, ...brought];
      gather(
        matching,
        others.filter((piece) => !matches(piece.item)),
        this.camera.aspect,
      );
      this.pieces = [...new Set([...this.pieces, anchor, ...brought])];
      this.#magnet = { column, value, matches };
      this.camera.fit(matching, { least: READABLE_ZOOM });
      const rest = absent.length > room ? `, of ${formatCount(here.size + absent.length)}` : "";
      return `${column.label}: ${value}. Gathered ${here.size + brought.length}${rest}.`;
    });
  }

  lift(piece) {
    this.#remember();
    piece.element.classList.add("held");
    piece.element.style.zIndex = piece.z = ++this.#top;
  }

  move(piece, dx, dy) {
    piece.x += dx;
    piece.y += dy;
    piece.element.style.translate = `${piece.x}px ${piece.y}px`;
  }

  drop(piece) {
    piece.element.classList.remove("held");
    this.#keep();
  }

  undo() {
    if (!this.#history.length) return;
    const wasGathered = this.#magnet;
    this.#restore(this.#history.pop());
    this.#keep();
    this.#letGo();
    if (wasGathered) this.camera.fit(this.pieces);
  }

  /** Whether the reader has chosen the pieces, or at least has them in sight. */
  get #isKnown() {
    return this.#isArranged || !byId("board").hidden;
  }

  #find(item, clipping) {
    return this.pieces.find((piece) => piece.item === item && piece.clipping === clipping);
  }

  #layOutResults() {
    const items = this.collection.shown.slice(0, Math.min(MAX_GATHERED, this.camera.room));
    this.pieces = items.map((item) => this.#find(item, null) ?? { item, clipping: null });
    placeInRows(this.pieces, this.camera.aspect);
    this.camera.fit(this.pieces, { glide: !this.#needsFit });
  }

  /** `edit` may return a note. */
  #change(edit) {
    this.#remember();
    this.#magnet = null;
    const note = edit();
    this.#keep();
    this.#draw(typeof note === "string" ? note : "");
  }

  #remember() {
    this.#history = [...this.#history.slice(1 - MAX_UNDO), this.#arrangement()];
    this.#isArranged = true;
  }

  #keep() {
    memory.set(this.#storageKey, this.#arrangement());
    byId("undo").disabled = !this.#history.length;
  }

  #letGo() {
    this.#magnet = null;
    this.#draw();
  }

  #draw(note) {
    const shown = new Set(this.collection.shown);
    const wanted = new Set(this.pieces.map((piece) => piece.element));
    for (const drawn of [...byId("world").children]) if (!wanted.has(drawn)) drawn.remove();
    for (const piece of this.pieces) {
      piece.element ??= byId("world").appendChild(this.#element(piece));
      piece.element.style.zIndex = piece.z ?? 0;
      this.move(piece, 0, 0);
      piece.element.classList.toggle(
        "dim",
        !(this.#magnet?.matches(piece.item) ?? shown.has(piece.item)),
      );
      this.#drawChips(piece);
    }
    byId("undo").disabled = !this.#history.length;
    byId("board-note").textContent =
      note || (this.pieces.length ? HINT : "Add records from their details, or press Results.");
  }

  /** The value that gathered a piece comes first. Its type, its host and what most have come last. */
  #drawChips(piece) {
    const isMagnet = ({ column, value }) =>
      column === this.#magnet?.column && value === this.#magnet.value;
    const rank = (pair) =>
      isMagnet(pair) ? -1 : +(pair.column.is_origin || this.collection.isUsual(pair));
    const pairs = this.collection.sharedValues(piece.item).sort((a, b) => rank(a) - rank(b));
    const chips = pairs.slice(0, CHIPS_ON_A_PIECE).map((pair) => {
      const button = chip(pair, (column, value) =>
        this.attract(column, value, piece.item, piece.clipping),
      );
      button.classList.toggle("on", isMagnet(pair));
      return button;
    });
    const row = piece.element.lastChild;
    if (row.contains(document.activeElement)) piece.element.focus({ preventScroll: true });
    row.replaceChildren(...chips);
  }

  #element(piece) {
    const { item } = piece;
    const clipping = item.clippings[piece.clipping];
    const words = element(
      "div.words",
      {},
      element("h2", { dir: "auto" }, item.title),
      blurb(
        clipping
          ? clipping.text
          : item.summary ||
              factsOf(item, this.collection)
                .map((fact) => fact.join(": "))
                .join(" · "),
      ),
    );
    const parts = [picture((clipping ?? item).picture), words, element("div.chips")];
    const drawn = element(
      "article.piece",
      { tabIndex: 0, piece, "aria-label": item.title },
      ...parts,
    );
    drawn.classList.toggle("clipping", Boolean(clipping?.text));
    drawn.style.setProperty("--hue", this.collection.hueOf(item));
    drawn.onclick = (event) => event.target.closest(".chip") || this.openDetails(item);
    drawn.onkeydown = (event) => event.target === drawn && this.#onKey(event, piece);
    drawn.onfocus = () => drawn.matches(":focus-visible") && this.camera.reveal(piece);
    return drawn;
  }

  #onKey(event, piece) {
    if (KEY_STEPS[event.key]) {
      if (!event.repeat) this.lift(piece);
      this.move(piece, ...KEY_STEPS[event.key].map((step) => step * (event.shiftKey ? 5 : 1)));
      this.drop(piece);
      this.camera.reveal(piece);
    } else if (event.key === "Delete" || event.key === "Backspace") {
      (piece.element.nextSibling ?? piece.element.previousSibling)?.focus();
      this.#change(() => (this.pieces = this.pieces.filter((each) => each !== piece)));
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
    const entry = ({ item, clipping, x, y }) => ({
      record: item.key,
      clipping,
      x: Math.round(x),
      y: Math.round(y),
    });
    return { format: BOARD_FORMAT, pieces: stacked.map(entry) };
  }

  /** Return how many pieces are of records that this page does not have. */
  #restore({ pieces }) {
    const known = pieces.filter(({ record }) => this.byKey.has(record)).slice(0, MAX_PIECES);
    const restored = known.map(({ record, clipping = null, x, y }) => {
      const item = this.byKey.get(record);
      return Object.assign(this.#find(item, clipping) ?? { item, clipping }, {
        x,
        y,
        z: ++this.#top,
      });
    });
    this.pieces = [...new Set(restored)];
    return pieces.length - known.length;
  }

  #download() {
    const file = new Blob([JSON.stringify(this.#arrangement(), null, 1)], {
      type: "application/json",
    });
    const link = element("a", {
      href: URL.createObjectURL(file),
      download: `${document.title}.board.json`,
    });
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  async #upload(input) {
    const [file] = input.files;
    const arrangement = await new Response(file).json().catch(() => null);
    input.value = "";
    if (!isArrangement(arrangement))
      return this.#draw(`${file.name} is not a board that this page can open.`);
    this.#change(() => {
      const missing = this.#restore(arrangement);
      this.camera.fit(this.pieces);
      return missing ? `Left out ${missing} whose records are not on this page.` : "";
    });
  }
}

function isArrangement(saved) {
  const isPiece = (piece) => Number.isFinite(piece?.x) && Number.isFinite(piece.y);
  return (
    saved?.format === BOARD_FORMAT && Array.isArray(saved.pieces) && saved.pieces.every(isPiece)
  );
}
