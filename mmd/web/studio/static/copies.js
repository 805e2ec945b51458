// The browser's copies of the drafts' pages, which a service that has lost them gets back.

import { call, request, whenPagesAreGone } from "./api.js";
import * as work from "./work.js";

const STORE = "pages";

/** @type {IDBDatabase | undefined} */
let database; // None if the browser's storage is off.
/** @type {Set<IDBValidKey>} */
let copied = new Set();

/**
 * @template T
 * @param {IDBRequest<T>} asked
 * @returns {Promise<T>}
 */
const resultOf = (asked) =>
  new Promise((resolve, reject) => {
    asked.onsuccess = () => resolve(asked.result);
    asked.onerror = () => reject(asked.error);
  });

function store() {
  if (!database) throw new Error("The browser's storage is off.");
  return database.transaction(STORE, "readwrite").objectStore(STORE);
}

/** Copies that the history no longer names are deleted. @param {string} home */
export async function openCopies(home) {
  const opening = indexedDB.open(`mmd studio ${home}`);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  database = await resultOf(opening);
  const ids = await resultOf(store().getAllKeys());
  const named = new Set(work.pageIdsOfHistory());
  copied = new Set(ids.filter((id) => named.has(String(id))));
  for (const id of ids) if (!copied.has(id)) store().delete(id);
}

/** Copy the pages that have no copy yet. One that fails is tried again at the next change. */
export function copyPages() {
  const lacking = work.pageIds().filter((id) => database && !copied.has(id));
  return Promise.all(
    lacking.map(async (id) => {
      copied.add(id);
      try {
        const copy = await (await request(`pages/${id}/copy`)).arrayBuffer();
        await resultOf(store().put(copy, id));
      } catch {
        copied.delete(id);
      }
    }),
  );
}

/** Give the service the pages that it lacks. Returns those that have no copy either. */
export async function restorePages() {
  /** @type {string[]} */
  const gone = await call("gone", work.pageIds());
  const lost = [];
  for (const id of gone) {
    const copy = database && (await resultOf(store().get(id)));
    if (copy) await request("pages/copy", new Blob([copy]));
    else lost.push(id);
  }
  return lost;
}

whenPagesAreGone(restorePages);
