// Ties the studio together: which page is open, the draft, and keeping the record up to date.

import { call, start } from "./api.js";
import { byId, counted, targetOf } from "./dom.js";
import * as editor from "./editor.js";
import { knowFolder, listFiles, readFile, save } from "./files.js";
import { draw, page as frameDocument, hasOwnStyles } from "./frame.js";
import { ask, fieldsOf, formOf, messageOf, toast } from "./messages.js";
import { clearPicks, knowFields, startPicker } from "./picker.js";
import { pin, revealPinned, setStale, showRecord } from "./record.js";

/** @import { Learnt, Lesson, OpenPage, Preview, Snapshot } from "./replies.js" */

const lookMenu = byId("look", HTMLSelectElement);
const address = byId("address", HTMLInputElement);
const saveButton = byId("save", HTMLButtonElement);
const TYPING_PAUSE = 200;
const HINTS = {
  html: "Click a value to name it, or two items to get their list.",
  source: "Select a value in the text to name it.",
};

/**
 * Kept in sessionStorage, so a reload loses nothing. `clean` is the text as last saved or opened.
 * @type {{page: OpenPage | null, look: string, file: string, text: string, clean: string}}
 */
const session = {
  page: null,
  look: "",
  file: "",
  text: "",
  clean: "",
  ...JSON.parse(sessionStorage.getItem("session") ?? "{}"),
};
/** @type {Snapshot} */
let snapshot;
let wrapperName = "";
let latestPreview = 0;
let typingTimer = 0;

function remember() {
  session.text = editor.text();
  sessionStorage.setItem("session", JSON.stringify(session));
}

/**
 * Wrap an event's handler, so that the user sees that it is at work and how it fails.
 * @template T
 * @param {(event: T) => unknown} action
 * @returns {(event: T) => Promise<void>}
 */
function attempt(action) {
  return async (event) => {
    document.body.ariaBusy = "true";
    try {
      await action(event);
    } catch (error) {
      toast(messageOf(error), "error");
    } finally {
      document.body.ariaBusy = "false";
    }
  };
}

/** A saved page fetches nothing until the user asks. @param {OpenPage} page */
async function showPage(page, look = page.fetched ? "web" : "") {
  snapshot = await call(`pages/${page.id}${look === "web" ? "?assets=1" : ""}`);
  session.page = page;
  session.look = lookMenu.value = look || (hasOwnStyles(snapshot) ? "saved" : "plain");
  address.value = snapshot.url;
  lookMenu.hidden = byId("find").hidden = byId("keys").hidden = !snapshot.nodes;
  byId("hint").textContent = snapshot.nodes ? HINTS.html : HINTS.source;
  byId("welcome").hidden = true;
  byId("bench").hidden = false;
  clearPicks();
  await draw(snapshot, session.look === "plain");
  if (snapshot.is_cut)
    toast("This page is very long, so only its start is drawn. Rules read all of it.");
  // A wrapper that the user has worked on stays, to be tried on the new page.
  if (!session.file && editor.text() === session.clean) await useText(snapshot.blank, "");
  else await refresh();
}

/** @param {string} text @param {string} file */
async function useText(text, file) {
  editor.setText(text);
  Object.assign(session, { file, clean: editor.text() });
  listFiles(file);
  await refresh();
}

/** Extract with the draft. Returns the preview, unless it failed or a later one overtook it. */
async function refresh() {
  remember();
  const turn = ++latestPreview;
  /** @type {Preview | Error} */
  const preview = await call(`pages/${session.page?.id}/preview`, { text: editor.text() }).catch(
    (error) => error,
  );
  if (turn !== latestPreview) return null;
  const hasFailed = preview instanceof Error;
  // With the page or the service gone, the wrapper itself may be sound, but it cannot be saved.
  saveButton.disabled = hasFailed;
  setStale(hasFailed);
  editor.showProblems(hasFailed ? [preview] : preview.notes, hasFailed ? "error" : "warning");
  if (hasFailed) return null;
  wrapperName = preview.name;
  knowFields(preview.fields);
  showRecord(preview);
  return preview;
}

/** @param {Lesson} lesson @param {boolean} isOfItems */
async function teach(lesson, isOfItems) {
  const text = editor.text();
  /** @type {Learnt} */
  const learnt = await call(`pages/${session.page?.id}/learn`, { ...lesson, text }).catch(
    (error) => {
      if (error.cause === "bad wrapper") error.message = `First mend the wrapper: ${error.message}`;
      throw error;
    },
  );
  if (editor.text() !== text) throw new Error("The wrapper changed meanwhile. Try again.");
  editor.setText(learnt.text);
  const field = (await refresh())?.fields.find(({ path }) => path === lesson.field);
  pin(lesson.field);
  if (field) {
    const next = isOfItems
      ? "Now click a value inside one of them."
      : "Pick the next value, or save.";
    byId("hint").textContent =
      `${field.path}: ${counted(field.count, "match", "matches")}. ${next}`;
  }
  if (learnt.missing.length)
    toast(`The rule does not give “${learnt.missing[0].slice(0, 80)}”.`, "error");
}

/** @param {{files?: FileList, text?: string}} given */
function openSaved(given = {}) {
  formOf("saved-dialog").reset();
  if (given.files) fieldsOf("saved-dialog").file.files = given.files;
  fieldsOf("saved-dialog").text.value = given.text ?? "";
  return ask("saved-dialog", async ({ file, text, url }) => {
    const [chosen] = file.files ?? [];
    if (!chosen && !text.value.trim()) throw new Error("Choose a file, or paste a page.");
    /** @type {OpenPage} */
    const page = chosen
      ? await call(`pages/file?${new URLSearchParams({ url: url.value })}`, chosen)
      : await call("pages", { text: text.value, url: url.value });
    await showPage(page);
  });
}

async function saveDraft() {
  const text = editor.text();
  const suggestion =
    session.file || `${wrapperName}.${text.trimStart().startsWith("<") ? "xml" : "yaml"}`;
  const file = session.page && (await save(session.page.id, text, suggestion));
  if (file) await useText(text, file);
}

/** @param {string} name */
function showPane(name) {
  document.body.dataset.pane = name;
  for (const tab of document.querySelectorAll("[data-shows]"))
    tab.ariaPressed = String(tab.getAttribute("data-shows") === name);
}

const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));

function listen() {
  /** @type {(id: string, type: string, action: (event: Event) => unknown) => void} */
  const on = (id, type, action) => byId(id).addEventListener(type, attempt(action));
  on("open", "submit", async (event) => {
    event.preventDefault();
    await showPage(await call("pages", { url: address.value }));
  });
  on("look", "change", () => session.page && showPage(session.page, lookMenu.value));
  on("files", "change", async () => {
    const { value } = byId("files", HTMLSelectElement);
    await useText(await readFile(value), value);
  });
  on("blank", "click", () => useText(snapshot.blank, ""));
  saveButton.addEventListener("click", saveDraft);
  byId("fields").addEventListener("pinned", () => {
    showPane("page");
    revealPinned();
  });
  addEventListener("click", (event) => {
    const target = targetOf(event);
    if (target.matches("[data-opens]")) openSaved();
    if (target.matches("[data-closes]")) target.closest("dialog")?.close();
    if (target.dataset.shows) showPane(target.dataset.shows);
  });
  [document, frameDocument].forEach(listenAnywhere);
  addEventListener(
    "beforeunload",
    (event) => editor.text() !== session.clean && event.preventDefault(),
  );
}

/** @param {Document} area */
function listenAnywhere(area) {
  area.addEventListener(
    "dragover",
    (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault(),
  );
  area.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    openSaved({ files: event.dataTransfer.files });
  });
  area.addEventListener("paste", (event) => {
    if (!targetOf(event).matches("input, textarea") && !isDialogOpen())
      openSaved({ text: event.clipboardData?.getData("text") });
  });
  area.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!isDialogOpen()) saveButton.click();
  });
}

async function begin() {
  const service = await start();
  knowFolder(service);
  listFiles(session.file);
  editor.setText(session.text);
  // A page from before the service was restarted is gone.
  if (session.page)
    await showPage(session.page, session.look).catch(() => {
      session.page = null;
    });
  if (!session.page && service.page) await showPage(service.page);
}

editor.startEditor(() => {
  remember();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(refresh, TYPING_PAUSE);
});
startPicker(teach);
listen();
await attempt(begin)(null);
byId("welcome").hidden = Boolean(session.page);
