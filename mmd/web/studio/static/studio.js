// Ties the studio together: it draws the work whenever that changes.

import { call, start } from "./api.js";
import { copyPages, openCopies } from "./copies.js";
import { byId, element, targetOf } from "./dom.js";
import {
  closeUnchanged,
  dropLostPages,
  edit,
  openPage,
  redo,
  rereadFiles,
  suggestAnew,
  undo,
} from "./drafting.js";
import * as editor from "./editor.js";
import { pin, revealPinned, showFields } from "./fields.js";
import { knowFolder, save } from "./files.js";
import { draw, page as frameDocument, hasOwnStyles } from "./frame.js";
import { attempt, isDialogOpen, messageOf, toast } from "./messages.js";
import { address, startOpening } from "./opening.js";
import { clearPicks, knowFields, startPicker } from "./picker.js";
import { preview } from "./preview.js";
import { showRecord } from "./record.js";
import { showTabs } from "./tabs.js";
import * as work from "./work.js";

/** @import { Edit, Page, Pick, Report, Snapshot } from "./replies.js" */

const lookMenu = byId("look", HTMLSelectElement);
const button = (/** @type {string} */ id) => byId(id, HTMLButtonElement);
const TYPING_PAUSE = 200;
const HINTS = {
  html: "Click a value to name it, or two items to get their list.",
  data: "Click a value to name it, or a list to get its items.",
};

/** @type {Map<string, string>} */
const looks = new Map(); // What the user chose, by page.
let drawn = ""; // The page and look that the frame has, or is about to.
let drawing = Promise.resolve();
let refreshing = Promise.resolve();
let latest = 0;
let typingTimer = 0;
let told = "";

/** @param {boolean} isTyping */
function show(isTyping) {
  const [draft, page] = [work.current(), work.shownPage()];
  byId("welcome").hidden = Boolean(draft);
  byId("bench").hidden = byId("drafts").hidden = !draft;
  byId("no-page").hidden = Boolean(page);
  byId("page-pane").classList.toggle("empty", !page);
  button("undo").disabled = !work.canUndo();
  button("redo").disabled = !work.canRedo();
  button("save").disabled ||= !draft;
  button("preview").disabled = button("clear").disabled = button("suggest").disabled = !page;
  showTabs();
  showNotes(draft?.notes ?? []);
  editor.setText(draft?.text ?? "", draft?.id);
  clearTimeout(typingTimer);
  latest += 1;
  byId("bench").ariaBusy = "true";
  const wanted = `${page?.id} ${looks.get(page?.id ?? "")}`;
  if (wanted !== drawn) {
    drawn = wanted;
    address.value = page?.url ?? "";
    byId("page-pane").classList.add("loading");
    clearPicks();
    drawing = drawing.then(() => showPage(page, wanted)).catch(failToDraw);
  }
  if (isTyping) typingTimer = setTimeout(refresh, TYPING_PAUSE);
  else refreshing = refresh();
}

/** @param {Error} error */
function failToDraw(error) {
  drawn = "";
  if (error.cause !== "page gone") toast(messageOf(error), "error");
}

/** @param {string[]} notes */
function showNotes(notes) {
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  const isHidden = !byId("notes").checkVisibility({ visibilityProperty: true });
  if (notes.length && isHidden && told !== notes.join(" ")) toast(notes.join(" "));
  told = notes.join(" ");
}

/** A saved page fetches nothing until the user asks. @param {Page | undefined} page @param {string} wanted */
async function showPage(page, wanted) {
  if (!page || wanted !== drawn) return;
  const chosen = looks.get(page.id) ?? (page.fetched ? "web" : "");
  /** @type {Snapshot} */
  const snapshot = await call(`pages/${page.id}${chosen === "web" ? "?assets=1" : ""}`);
  lookMenu.value = chosen || (hasOwnStyles(snapshot) ? "saved" : "plain");
  lookMenu.hidden = snapshot.is_data;
  byId("hint").textContent = snapshot.is_data ? HINTS.data : HINTS.html;
  await draw(snapshot, lookMenu.value === "plain");
  if (snapshot.is_cut)
    toast("This page is very long, so only its start is drawn. Rules read all of it.");
}

/** Run the draft on its pages. While it does not load, the last values stay, dimmed. */
async function refresh() {
  const turn = latest;
  if (!work.current()) return;
  /** @type {Report | Error} */
  const report = await call("work/report", work.sent()).catch((error) => error);
  await Promise.all([drawing, copyPages()]);
  if (turn !== latest) return;
  const hasFailed = report instanceof Error;
  if (hasFailed && report.cause === "page gone" && (await dropLostPages().catch(() => false)))
    return;
  button("save").disabled = hasFailed && report.cause === "bad wrapper";
  byId("bench").classList.toggle("stale", hasFailed);
  editor.showProblems(hasFailed ? [report] : report.notes, hasFailed ? "error" : "warning");
  if (!hasFailed) {
    knowFields(report.fields);
    showFields(report);
    showRecord(report);
  }
  // Until now a click would have been on the last page, or have missed this one's lists.
  if (drawn && byId("page-pane").classList.contains("loading")) {
    byId("page-pane").classList.remove("loading");
    revealPinned();
  }
  byId("bench").ariaBusy = "false";
}

/** @param {Edit} asked @param {Pick} pick @param {boolean} isOfItems */
async function teach(asked, pick, isOfItems) {
  await edit(asked, pick).catch((error) => {
    if (error.cause === "bad wrapper") error.message = `First mend the wrapper: ${error.message}`;
    throw error;
  });
  await refreshing;
  pin(asked.field ?? "");
  document.querySelector("#fields .pinned")?.scrollIntoView({ block: "nearest" });
  const next = isOfItems ? "Now click a value inside one of its items." : "Pick the next value.";
  byId("hint").textContent = `Learnt ${asked.field ?? "the next page"}. ${next}`;
}

function listen() {
  /** @type {(id: string, type: string, action: (event: Event) => unknown) => void} */
  const on = (id, type, action) => byId(id).addEventListener(type, attempt(action));
  on("look", "change", () => {
    looks.set(work.shownPage()?.id ?? "", lookMenu.value);
    show(false);
  });
  on("clear", "click", () => edit({ kind: "clear" }));
  on("suggest", "click", suggestAnew);
  on("undo", "click", undo);
  on("redo", "click", redo);
  on("preview", "click", preview);
  button("save").addEventListener("click", save);
  addEventListener("focus", () => rereadFiles());
  for (const area of [document, frameDocument]) area.addEventListener("keydown", pressByShortcut);
  startOpening();
}

/** @param {KeyboardEvent} event */
function pressByShortcut(event) {
  const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
  const id = { s: "save", y: "redo", z: event.shiftKey ? "redo" : "undo" }[key];
  // A name or an address that is being typed has the browser's own undo.
  const isTyping = targetOf(event).matches("input:not([type=checkbox]), dialog *");
  if (!id || (id !== "save" && isTyping)) return;
  event.preventDefault();
  if (!isDialogOpen()) button(id).click();
}

async function begin() {
  const service = await start();
  knowFolder(service);
  const isNewRun = work.resume(service.home ?? "", service.run, show);
  await openCopies(service.home ?? "").catch(() => {}); // The studio works without them.
  listen();
  if (service.page && isNewRun) closeUnchanged();
  await dropLostPages();
  await rereadFiles();
  if (service.page && (isNewRun || !work.drafts().length)) await attempt(openPage)(service.page);
  address.disabled = false;
  show(false);
}

editor.startEditor((text) => work.change({ text, notes: [] }, "typing"));
startPicker(teach);
await attempt(begin)(null);
