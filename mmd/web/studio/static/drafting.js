// What the user does to the drafts, with the service's help. Each is one step of the history.

import { call } from "./api.js";
import { restorePages } from "./copies.js";
import { counted } from "./dom.js";
import { mayGoOn, toast } from "./messages.js";
import * as work from "./work.js";

/** @import { Draft, Edit, Edited, Example, Page, Pick, Work } from "./replies.js" */

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

/**
 * Run one after another, so that each of several quick clicks starts from the last one's text.
 * @template T
 * @param {() => Promise<T>} task
 */
function inTurn(task) {
  const result = queue.then(task);
  queue = result.catch(() => {});
  return result;
}

/** Wait for every change that the user has made, also to a name that is still being typed. */
export function settled() {
  const active = document.activeElement;
  if (active instanceof HTMLInputElement && active.matches("#fields *")) {
    active.blur();
    active.focus();
  }
  return queue;
}

export const undo = () => inTurn(async () => work.undo());
export const redo = () => inTurn(async () => work.redo());

const contents = () =>
  JSON.stringify(work.drafts().map(({ id, text, pages }) => [id, text, pages]));

/**
 * Have `task` change a copy of the work, and keep that unless the user has typed meanwhile.
 * @param {(copy: Work) => Promise<unknown>} task
 */
function step(task) {
  return inTurn(async () => {
    const [before, copy] = [contents(), work.copy()];
    await task(copy);
    if (contents() !== before) throw new Error("The wrapper changed meanwhile. Try again.");
    work.commit(copy);
  });
}

/** @param {Work} copy @param {string} [id] */
function enter(copy, id) {
  const draft = copy.drafts.find((each) => each.id === id);
  if (!draft) throw new Error("That wrapper has been closed.");
  copy.current = draft.id;
  return draft;
}

/**
 * @param {Edit | (() => Edit)} given A function is called once the edits before it are done.
 * @param {Pick} [pick]
 */
export function edit(given, pick) {
  const { id, shown = "" } = work.current() ?? {};
  return step(async (copy) => {
    const asked = typeof given === "function" ? given() : given;
    const { kind, field = "", value } = asked;
    const draft = enter(copy, id);
    if (pick && kind === "learn") draft.lessons.push([field, { ...pick, page: shown }]);
    const own = draft.lessons.filter(([path]) => path === field).map(([, lesson]) => lesson);
    const lessons = kind === "learn" ? own : pick ? [{ ...pick, page: shown }] : [];
    /** @type {Edited} */
    const edited = await call("work/edit", { ...work.sent(copy), edit: { ...asked, lessons } });
    Object.assign(draft, edited);
    /** @param {string} path */
    const isWithin = (path) => `${path}.`.startsWith(`${field}.`);
    if (kind === "clear") draft.lessons = [];
    if (kind === "remove") draft.lessons = draft.lessons.filter(([path]) => !isWithin(path));
    for (const each of kind === "rename" ? draft.lessons : [])
      if (isWithin(each[0]))
        each[0] = field.replace(/[^.]*$/, "") + value + each[0].slice(field.length);
  });
}

/** @param {Work} copy @param {Draft} draft @param {boolean} anew */
async function fit(copy, draft, anew) {
  copy.current = draft.id;
  Object.assign(draft, await call("work/fit", { ...work.sent(copy), anew }));
  if (anew) Object.assign(draft, { lessons: [], suggested: draft.text });
}

/** @param {Draft} draft */
const isUntouched = (draft) => draft.text === draft.suggested && !work.savedAs(draft);

/**
 * Make the page an example of a draft, or else of a new one.
 * @param {Work} copy
 * @param {Page} page
 * @param {Draft} [given]
 */
async function addPage(copy, page, given) {
  const draft = given ?? work.newDraft({ text: "", pages: [] });
  if (!given) copy.drafts.push(draft);
  const isKnown = draft.pages.some(({ id }) => id === page.id);
  draft.pages = isKnown ? draft.pages : [...draft.pages, page];
  [copy.current, draft.shown] = [draft.id, page.id];
  const anew = isUntouched(draft);
  if (isKnown) return;
  await fit(copy, draft, anew);
  if (anew && given)
    draft.notes.unshift(`Suggested anew, from ${counted(draft.pages.length, "page")}.`);
}

/** @param {Work} copy @param {string} file */
async function addFile(copy, file) {
  /** @type {Example} */
  const { text, pages } = await call(`files/${encodeURIComponent(file)}`);
  const open = copy.drafts.find((draft) => work.savedAs(draft)?.file === file);
  const draft = open ?? work.newDraft({ text, pages });
  if (!open) copy.drafts.push(draft);
  if (!open || !work.holdsWork(open)) {
    work.markSaved({ ...draft, text, pages }, file);
    draft.text = text;
  }
  if (!draft.pages.length) draft.pages = pages;
  copy.current = draft.id;
  return draft;
}

/** @param {string} file */
export const openFile = (file) => step((copy) => addFile(copy, file));

/** A page goes to the wrapper that a crawl would read it with. @param {Page} page */
export function openPage(page) {
  return step(async (copy) => {
    /** @type {{draft?: number, file?: string}} */
    const home = await call("work/home", { ...work.sent(copy), page: page.id });
    const waiting = copy.drafts.find(({ id, pages }) => id === copy.current && !pages.length);
    const holder = copy.drafts.find(({ pages }) => pages.some(({ id }) => id === page.id));
    // A draft that has no selector, or that does not load, cannot claim a page.
    const unclaimed = waiting && !/selector/.test(waiting.text) ? waiting : undefined;
    const draft = home.file ? await addFile(copy, home.file) : copy.drafts[home.draft ?? -1];
    await addPage(copy, page, holder ?? draft ?? unclaimed);
  });
}

/** Make the shown page an example of another draft, or of a new one. @param {string} [to] */
export function movePage(to) {
  const [page, id] = [work.shownPage(), work.current()?.id];
  return step(async (copy) => {
    if (!page) throw new Error("Open a page first.");
    const from = enter(copy, id);
    from.pages = from.pages.filter((each) => each.id !== page.id);
    from.shown = from.pages[0]?.id ?? "";
    if (isUntouched(from) && from.shown) await fit(copy, from, true);
    else if (isUntouched(from)) copy.drafts = copy.drafts.filter((draft) => draft !== from);
    await addPage(copy, page, to ? enter(copy, to) : undefined);
  });
}

export function suggestAnew() {
  const id = work.current()?.id;
  return step((copy) => fit(copy, enter(copy, id), true));
}

/** @param {Draft} draft */
export async function close(draft) {
  const question = `${work.nameOf(draft)} has changes that are not saved.`;
  if (work.holdsWork(draft) && !(await mayGoOn(question, "Close it"))) return;
  await step(async (copy) => {
    copy.drafts = copy.drafts.filter(({ id }) => id !== draft.id);
  });
}

/** Sample the pages that the current draft follows, and make a draft for each kind. */
export async function addLinked() {
  /** @type {{made: Example[], notes: string[]}} */
  const { made, notes } = await settled().then(() => call("work/linked", work.sent()));
  if (!made.length) throw new Error(notes.join(" "));
  await step(async (copy) => {
    const added = made.map((example) => ({ ...work.newDraft(example), notes }));
    copy.drafts.push(...added);
    copy.current = added[0].id;
  });
}

/** A draft with no changes follows its file, which may have been edited elsewhere. */
export function rereadFiles() {
  return inTurn(async () => {
    for (const draft of work.drafts()) {
      const file = work.savedAs(draft)?.file;
      if (!file) continue;
      /** @type {Example | Error} */
      const read = await call(`files/${encodeURIComponent(file)}`).catch((error) => error);
      const now = work.drafts().find(({ id }) => id === draft.id);
      if (read instanceof Error) {
        if (read.cause === "no such file") work.markUnsaved(draft);
      } else if (now && !work.holdsWork(now) && read.text.trimEnd() !== now.text.trimEnd()) {
        const copy = work.copy();
        const notes = [`${file} has changed, and was read again.`];
        Object.assign(copy.drafts[work.drafts().indexOf(now)], { text: read.text, notes });
        work.markSaved({ ...now, ...read }, file);
        work.commit(copy);
      }
    }
  });
}

/** Close the drafts that have nothing but a suggestion or a file's text. */
export function closeUnchanged() {
  const copy = work.copy();
  const isChanged = (/** @type {Draft} */ draft) =>
    work.holdsWork(draft) || (work.savedAs(draft) && work.isUnsaved(draft));
  copy.drafts = copy.drafts.filter(isChanged);
  if (copy.drafts.length < work.drafts().length) work.commit(copy);
}

/** Drop the pages that neither the service nor the browser has. Returns whether there were any. */
export function dropLostPages() {
  return inTurn(async () => {
    const lost = await restorePages();
    if (!lost.length) return false;
    const copy = work.copy();
    for (const draft of copy.drafts)
      draft.pages = draft.pages.filter(({ id }) => !lost.includes(id));
    work.commit(copy, "view");
    toast(`The service lost ${counted(lost.length, "page")}, to be opened again.`);
    return true;
  });
}
