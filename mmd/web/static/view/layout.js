// Where pieces go on the board. A piece's `x` and `y` are its top left corner.

/** @import { Point } from "./types.js" */

export const PIECE = { width: 200, height: 208 };
export const CELL = { width: PIECE.width + 20, height: PIECE.height + 20 };

/** @param {Point} a @param {Point} b */
const overlap = (a, b) => Math.abs(a.x - b.x) < PIECE.width && Math.abs(a.y - b.y) < PIECE.height;

/** @param {Point[]} pieces @param {number} aspect */
export function placeInRows(pieces, aspect) {
  const rows = Math.max(1, Math.round(Math.sqrt(pieces.length / aspect)));
  const perRow = Math.ceil(pieces.length / rows);
  pieces.forEach((piece, position) => {
    piece.x = (position % perRow) * CELL.width;
    piece.y = Math.floor(position / perRow) * CELL.height;
  });
}

/**
 * At least `count` places of a grid around `centre`, nearest first, in a blob of this aspect.
 * @param {Point} centre
 * @param {number} count
 */
function placesAround(centre, count, aspect = 1) {
  const reach = Math.ceil(Math.sqrt(count)) + 1;
  const places = [];
  for (let row = -reach; row <= reach; row++) {
    for (let column = -reach; column <= reach; column++) {
      const [x, y] = [centre.x + column * CELL.width, centre.y + row * CELL.height];
      places.push({ x, y, distance: Math.hypot(column, row * aspect) });
    }
  }
  return places.sort((a, b) => a.distance - b.distance).map(({ x, y }) => ({ x, y }));
}

/** @param {Point} near @param {Point[]} taken */
export function freePlace(near, taken) {
  return (
    placesAround(near, 4 * taken.length + 1).find(
      (place) => !taken.some((piece) => overlap(place, piece)),
    ) ?? near
  );
}

/**
 * Put `matching` around its first piece. Of the `others`, only those in the way move.
 * @param {Point[]} matching
 * @param {Point[]} others
 * @param {number} aspect
 */
export function gather(matching, others, aspect) {
  const places = placesAround(matching[0], matching.length, aspect);
  for (const [position, piece] of matching.entries()) Object.assign(piece, places[position]);
  const inTheWay = others.filter((other) => matching.some((piece) => overlap(piece, other)));
  const settled = [...matching, ...others.filter((other) => !inTheWay.includes(other))];
  for (const piece of inTheWay) {
    Object.assign(piece, freePlace(piece, settled));
    settled.push(piece);
  }
}

/** @param {Point[]} pieces */
export function boundsOf(pieces) {
  const [xs, ys] = [pieces.map(({ x }) => x), pieces.map(({ y }) => y)];
  const [x, y] = [Math.min(...xs), Math.min(...ys)];
  return {
    x,
    y,
    width: Math.max(...xs) + PIECE.width - x,
    height: Math.max(...ys) + PIECE.height - y,
  };
}
