// Unpacks the lists and the pictures that the page holds.

import { element, find } from "../dom.js";
import { Collection } from "./collection.js";

/** @import { About, Item } from "./types.js" */

/** @type {Map<string, string>} */
const thumbnails = new Map();
const failedPictures = new Set();

/** @param {Element} script */
async function unpack(script) {
  const text = script.textContent;
  script.remove();
  const bytes =
    Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

export async function loadLists() {
  /** @type {About} */
  const about = await unpack(find("script.about"));
  for (const [url, data] of about.thumbnails) thumbnails.set(url, data);
  /** @param {string} noun */
  const load = async (noun) => {
    /** @type {Item[][]} */
    const blocks = await Promise.all([...document.querySelectorAll(`script.${noun}s`)].map(unpack));
    return new Collection(noun, blocks.flat(), about.lists[`${noun}s`]);
  };
  const [records, failures, changes] = await Promise.all(["record", "failure", "change"].map(load));
  return { records, failures, changes };
}

/** @param {string} url */
export const pictureSource = (url) => thumbnails.get(url) ?? url;

/**
 * A picture that cannot be loaded takes itself away, and the text has its room.
 * @param {string} [url]
 */
export function picture(url) {
  if (!url || failedPictures.has(url)) return null;
  const image = element("img", { alt: "", draggable: false, decoding: "async" });
  image.onerror = () => {
    failedPictures.add(url);
    image.remove();
  };
  image.src = pictureSource(url);
  return image;
}
