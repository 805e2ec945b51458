// Long work, done a little at a time so that the page keeps answering.

const SLICE = 12; // Milliseconds.

/** @template T @param {T[]} items @param {(item: T) => unknown} work */
export async function forEachSlowly(items, work) {
  for (let next = 0; next < items.length; ) {
    await new Promise((resume) => setTimeout(resume));
    const until = performance.now() + SLICE;
    while (next < items.length && performance.now() < until) work(items[next++]);
  }
}
