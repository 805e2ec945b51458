// The board's camera, and the pointers that move it and the pieces. Each finger can hold a piece.

import { targetOf } from "../dom.js";
import { boundsOf, CELL, PIECE } from "./layout.js";

/** @import { Board } from "./board.js" */
/** @import { Piece, Point } from "./types.js" */

const ZOOM = { min: 0.1, max: 2.5 };
export const READABLE_ZOOM = 0.65;
const TAP_SLACK = 6; // Pixels that a pointer may slip and still tap.
const MARGIN = { side: 20, top: 44, bottom: 72 }; // The note and the tools lie over the board.

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;

  /** @param {HTMLElement} surface @param {HTMLElement} world */
  constructor(surface, world) {
    this.surface = surface;
    this.world = world;
  }

  get aspect() {
    return Math.max(1, this.#clear.width) / Math.max(1, this.#clear.height);
  }

  /** How many pieces can be read at once. */
  get room() {
    /** @param {number} length @param {number} cell */
    const fitting = (length, cell) => Math.max(2, Math.floor(length / (cell * READABLE_ZOOM)));
    return fitting(this.#clear.width, CELL.width) * fitting(this.#clear.height, CELL.height);
  }

  get #clear() {
    const { clientWidth, clientHeight } = this.surface;
    return {
      width: clientWidth - 2 * MARGIN.side,
      height: clientHeight - MARGIN.top - MARGIN.bottom,
    };
  }

  /** Where a piece would be in the middle of the screen. */
  get centre() {
    return {
      x: (this.surface.clientWidth / 2 - this.x) / this.zoom - PIECE.width / 2,
      y: (this.surface.clientHeight / 2 - this.y) / this.zoom - PIECE.height / 2,
    };
  }

  /** @param {boolean} glide */
  #apply(glide) {
    this.world.classList.toggle("gliding", glide);
    this.world.style.transform = `translate(${this.x}px, ${this.y}px) scale(${this.zoom})`;
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.#apply(false);
  }

  /**
   * `point` is on the screen, and stays still.
   * @param {number} factor
   * @param {Point} [point]
   */
  zoomBy(factor, point) {
    const box = this.surface.getBoundingClientRect();
    const [x, y] = point ? [point.x - box.x, point.y - box.y] : [box.width / 2, box.height / 2];
    const zoom = Math.max(ZOOM.min, Math.min(ZOOM.max, this.zoom * factor));
    this.x = x - ((x - this.x) * zoom) / this.zoom;
    this.y = y - ((y - this.y) * zoom) / this.zoom;
    this.zoom = zoom;
    this.#apply(!point);
  }

  /** Show all of `pieces`, but no smaller than `least`. @param {Point[]} pieces */
  fit(pieces, { least = ZOOM.min, glide = true } = {}) {
    if (!pieces.length) return;
    const bounds = boundsOf(pieces);
    const { width, height } = this.#clear;
    this.zoom = Math.max(least, Math.min(1, width / bounds.width, height / bounds.height));
    this.x = MARGIN.side + (width - bounds.width * this.zoom) / 2 - bounds.x * this.zoom;
    this.y = MARGIN.top + (height - bounds.height * this.zoom) / 2 - bounds.y * this.zoom;
    this.#apply(glide);
  }

  /** Pan just enough to show a piece. @param {Point} piece */
  reveal(piece) {
    /** @type {(start: number, size: number, room: number) => number} */
    const shift = (start, size, room) => (start < 0 ? -start : Math.min(0, room - start - size));
    const { x, y, zoom, surface } = this;
    this.pan(
      shift(x + piece.x * zoom, PIECE.width * zoom, surface.clientWidth),
      shift(y + piece.y * zoom, PIECE.height * zoom, surface.clientHeight),
    );
  }
}

/**
 * Calls `pieces.lift(piece)`, `.move(piece, dx, dy)` and `.drop(piece)`. A tap stays a click.
 * @param {HTMLElement} surface
 * @param {Camera} camera
 * @param {Board} pieces
 */
export function trackPointers(surface, camera, pieces) {
  /** @type {Map<number, Point & {piece?: Piece, isDragging: boolean}>} */
  const pointers = new Map();
  let draggedLast = false;

  surface.onpointerdown = (event) => {
    if (event.button) return;
    draggedLast = false;
    const piece = pieces.pieces.find(({ element }) => element?.contains(targetOf(event)));
    pointers.set(event.pointerId, { piece, x: event.clientX, y: event.clientY, isDragging: false });
  };

  addEventListener("pointermove", (event) => {
    const pointer = pointers.get(event.pointerId);
    if (!pointer) return;
    const [dx, dy] = [event.clientX - pointer.x, event.clientY - pointer.y];
    if (!pointer.isDragging) {
      if (Math.hypot(dx, dy) < TAP_SLACK) return;
      pointer.isDragging = draggedLast = true;
      if (pointer.piece) pieces.lift(pointer.piece);
    }
    const other = [...pointers.values()].find((each) => each !== pointer && !each.piece);
    if (pointer.piece) {
      pieces.move(pointer.piece, dx / camera.zoom, dy / camera.zoom);
    } else if (other) {
      /** @param {number} x @param {number} y */
      const spread = (x, y) => Math.max(1, Math.hypot(x - other.x, y - other.y));
      camera.zoomBy(spread(event.clientX, event.clientY) / spread(pointer.x, pointer.y), other);
    } else {
      camera.pan(dx, dy);
    }
    Object.assign(pointer, { x: event.clientX, y: event.clientY });
  });

  /** @param {PointerEvent} event */
  const release = (event) => {
    const pointer = pointers.get(event.pointerId);
    pointers.delete(event.pointerId);
    if (pointer?.isDragging && pointer.piece) pieces.drop(pointer.piece);
  };
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);

  // The end of a drag is no click. A click made by a key has no `detail`.
  surface.addEventListener(
    "click",
    (event) => draggedLast && event.detail && event.stopPropagation(),
    true,
  );

  /** A touchpad's pinch arrives as the wheel with Ctrl. @param {WheelEvent} event */
  const onWheel = (event) => {
    event.preventDefault();
    if (!event.ctrlKey && !event.metaKey) return camera.pan(-event.deltaX, -event.deltaY);
    const turn = Math.max(-30, Math.min(30, event.deltaY));
    camera.zoomBy(Math.exp(-turn / 120), { x: event.clientX, y: event.clientY });
  };
  surface.addEventListener("wheel", onWheel, { passive: false });
}
