// The open drafts, with one history of every change. The browser's storage has it all.

import { memory } from "./dom.js";
import { toast } from "./messages.js";

/** @import { Draft, Example, Saved, Work } from "./replies.js" */

const MOST_STEPS = 200;
const KEPT_STEPS = 30; // Over a reload.
const TYPING_STEP = 1000; // A pause, in milliseconds, after which typing is a new step.

/** @type {{now: Work, past: Work[], future: Work[], saved: Record<string, Saved>, run: string}} */
let state = { now: { drafts: [], current: "" }, past: [], future: [], saved: {}, run: "" };
let key = "";
let typedAt = 0;
let isKept = true;
/** @type {(isTyping: boolean) => void} */
let changed = () => {};

export const drafts = () => state.now.drafts;
export const current = () => drafts().find(({ id }) => id === state.now.current);
export const shownPage = () => current()?.pages.find(({ id }) => id === current()?.shown);
export const pageIds = (work = state.now) =>
  work.drafts.flatMap(({ pages }) => pages.map(({ id }) => id));
export const pageIdsOfHistory = () =>
  [state.now, ...state.past, ...state.future].flatMap((work) => pageIds(work));
export const canUndo = () => state.past.length > 0;
export const canRedo = () => state.future.length > 0;

/** What the folder has is no part of the history: Undo does not take a file back. */
export const savedAs = (/** @type {Draft} */ draft) => state.saved[draft.id];

/** @param {Draft} draft */
export function isUnsaved(draft) {
  const saved = savedAs(draft);
  const isNew = (/** @type {{id: string}} */ { id }) => !saved.pages.some((page) => page.id === id);
  return !saved || saved.text !== draft.text || draft.pages.some(isNew);
}

/** Whether the user has put work into it that no file has. @param {Draft} draft */
export const holdsWork = (draft) => draft.text !== (savedAs(draft)?.text ?? draft.suggested);

/** @param {Draft} draft */
export const nameOf = ({ text }) =>
  /^[ -]*name: *["']?([\w-]+)|<meta_metadata\s[^>]*?\bname=["']([\w-]+)/m
    .exec(text)
    ?.findLast(Boolean) ?? "(no name)";

/** @param {Example} example @returns {Draft} */
export const newDraft = ({ text, pages }) => ({
  id: crypto.getRandomValues(new Uint32Array(2)).join("-"),
  text,
  pages,
  shown: pages[0]?.id ?? "",
  lessons: [],
  notes: [],
  suggested: "",
});

/**
 * Take up the work on this folder. Returns whether the service was started since it was left.
 * @param {string} home
 * @param {string} run
 * @param {typeof changed} onChange
 */
export function resume(home, run, onChange) {
  [key, changed] = [`studio ${home}`, onChange];
  load();
  const isNewRun = state.run !== run;
  state.run = run;
  // Every tab works on the same drafts, so that none overwrites another's.
  addEventListener("storage", (event) => {
    if (!event.key?.endsWith(key)) return;
    const own = current();
    load();
    const same = drafts().find(({ id }) => id === own?.id);
    if (same) state.now.current = same.id;
    if (own && same?.pages.some(({ id }) => id === own.shown)) same.shown = own.shown;
    changed(true);
  });
  addEventListener("beforeunload", (event) => {
    if (!isKept && drafts().some(holdsWork)) event.preventDefault();
  });
  return isNewRun;
}

function load() {
  state = { ...state, ...Object(memory.get(key)) };
}

function store(isTyping = false) {
  const [past, future] = [state.past.slice(-KEPT_STEPS), state.future.slice(-KEPT_STEPS)];
  const ids = new Set([state.now, ...past, ...future].flatMap((w) => w.drafts.map((d) => d.id)));
  const saved = Object.fromEntries(Object.entries(state.saved).filter(([id]) => ids.has(id)));
  const wasKept = isKept;
  isKept =
    memory.set(key, { ...state, saved, past, future }) ||
    memory.set(key, { ...state, saved, past: [], future: [] });
  if (wasKept && !isKept)
    toast("The browser's storage is off or full, so save before you leave this tab.", "error");
  changed(isTyping);
}

/** Return a copy of the work, to change and then `commit`. */
export const copy = () => structuredClone(state.now);

/**
 * A "view" is no step of the history, and "typing" joins the typing just before it.
 * @param {Work} work
 * @param {"step" | "typing" | "view"} kind
 */
export function commit(work, kind = "step") {
  const joins = kind === "typing" && Date.now() - typedAt < TYPING_STEP;
  typedAt = kind === "typing" ? Date.now() : 0;
  if (kind !== "view") {
    if (!joins) state.past = [...state.past.slice(-MOST_STEPS), state.now];
    state.future = [];
  }
  if (!work.drafts.some(({ id }) => id === work.current))
    work.current = work.drafts.at(-1)?.id ?? "";
  for (const draft of work.drafts)
    if (!draft.pages.some(({ id }) => id === draft.shown)) draft.shown = draft.pages[0]?.id ?? "";
  state.now = work;
  store(kind === "typing");
}

/**
 * @param {Partial<Draft>} changes
 * @param {Parameters<typeof commit>[1]} [kind]
 */
export function change(changes, kind, id = state.now.current) {
  const work = copy();
  Object.assign(work.drafts.find((draft) => draft.id === id) ?? {}, changes);
  commit({ ...work, current: id }, kind);
}

/** @param {Work[]} from @param {Work[]} to */
function travel(from, to) {
  const work = from.pop();
  if (!work) return;
  to.push(state.now);
  [state.now, typedAt] = [work, 0];
  store();
}

export const undo = () => travel(state.past, state.future);
export const redo = () => travel(state.future, state.past);

/** @param {Draft} draft @param {string} file */
export function markSaved({ id, text, pages }, file) {
  state.saved[id] = { file, text, pages };
  store();
}

/** @param {Draft} draft */
export function markUnsaved({ id }) {
  delete state.saved[id];
  store();
}

/** Return the work as the service takes it. */
export function sent(work = state.now) {
  return {
    drafts: work.drafts.map((draft) => ({
      text: draft.text,
      pages: draft.pages.map(({ id }) => id),
      file: savedAs(draft)?.file ?? "",
      saved: savedAs(draft)?.text ?? "",
    })),
    current: work.drafts.findIndex(({ id }) => id === work.current),
    page: work.drafts.find(({ id }) => id === work.current)?.shown ?? "",
  };
}
