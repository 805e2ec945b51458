// Which file the draft is, opening another from the operator's folder, and saving.

import { call } from "./api.js";
import { byId, download, element, find } from "./dom.js";
import { ask, fieldsOf, mayReplace, toast } from "./messages.js";

/** @import { Saved, Service } from "./replies.js" */

const menu = byId("files", HTMLSelectElement);
/** @type {string | null} */
let folder = null;
/** @type {string[]} */
let names = [];

/** @param {Service} service */
export function knowFolder(service) {
  folder = service.folder;
  names = service.files;
}

/**
 * Show `current` as the draft's file; it is "" until the draft is saved.
 * @param {string} current
 */
export function listFiles(current) {
  const options = names.map((name) => element("option", { value: name }, name));
  menu.replaceChildren(
    element("option", { value: "", disabled: true }, "Not saved yet"),
    ...options,
  );
  menu.value = names.includes(current) ? current : "";
  menu.hidden = !names.length;
}

/** @param {string} name */
export async function readFile(name) {
  /** @type {{text: string}} */
  const file = await call(`files/${encodeURIComponent(name)}`);
  return file.text;
}

/**
 * Ask for a name and save. Returns the file's name, or "" if the user gave up.
 * @param {string} pageId
 * @param {string} text
 * @param {string} suggestion
 */
export async function save(pageId, text, suggestion) {
  fieldsOf("save-dialog").file.value = suggestion;
  find("#save-dialog .primary").textContent = folder ? "Save" : "Download";
  byId("save-where").textContent = folder
    ? `It goes into ${folder}, with this page and its record as an example.`
    : "To save it with its example, start mmd serve with --save-to FOLDER.";
  let saved = "";
  await ask("save-dialog", async (fields) => {
    const file = fields.file.value.trim();
    if (folder) await write(pageId, { text, file });
    else download(file, text);
    saved = file;
  });
  return saved;
}

/** @param {string} pageId @param {{text: string, file: string}} draft */
async function write(pageId, draft) {
  /** @type {(overwrite: boolean) => Promise<Saved>} */
  const post = (overwrite) => call(`pages/${pageId}/save`, { ...draft, overwrite });
  const { files, failing } = await post(false).catch(async (error) => {
    if (error.cause === "exists" && (await mayReplace(error.message))) return post(true);
    throw error;
  });
  names = [...new Set([...names, draft.file])].sort();
  if (failing.length)
    toast(`Saved, but these examples fail: ${failing.join(", ")}. mmd check says why.`, "error");
  else toast(`Saved ${files.join(", ")}. Its examples pass.`);
}
