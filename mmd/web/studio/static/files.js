// The operator's folder: its wrapper files, and saving drafts there.

import { call } from "./api.js";
import { byId, counted, download, element, find } from "./dom.js";
import { openFile, settled } from "./drafting.js";
import { ask, attempt, mayGoOn, shown, toast } from "./messages.js";
import * as work from "./work.js";

/** @import { Checked, Draft, Service } from "./replies.js" */

const menu = byId("files", HTMLSelectElement);
/** @type {string | null} */
let folder = null;

/** @param {Service} service */
export function knowFolder(service) {
  folder = service.folder;
  menu.replaceChildren(
    element("option", { value: "", hidden: true }, "Wrapper file…"),
    ...service.files.map((name) => element("option", { value: name }, name)),
  );
  menu.hidden = !service.files.length;
}

menu.onchange = attempt(() => {
  const file = menu.value;
  menu.value = "";
  return openFile(file);
});

/** @param {Draft} draft */
function fileRow(draft) {
  const name = work.nameOf(draft);
  const suffix = draft.text.trimStart().startsWith("<") ? "xml" : "yaml";
  const checked = work.isUnsaved(draft) || draft === work.current();
  const box = element("input", { type: "checkbox", checked });
  const value = work.savedAs(draft)?.file || `${name}.${suffix}`;
  const file = element("input", { value, spellcheck: false, "aria-label": `File of ${name}` });
  return { draft, box, file, row: element("li", {}, element("label", {}, box, name), file) };
}

/** A site's wrappers are saved together, since a crawl needs them all. */
export async function save() {
  await settled();
  const rows = work.drafts().map(fileRow);
  byId("save-files").replaceChildren(...rows.map(({ row }) => row));
  find("#save-dialog .primary").textContent = folder ? "Save" : "Download";
  byId("save-where").textContent = folder
    ? `Each goes into ${folder}, with its pages and their records as examples.`
    : "To save examples too, start mmd serve with --save-to FOLDER.";
  /** @type {Checked | undefined} */
  let checked;
  await ask("save-dialog", async () => {
    const chosen = rows.filter(({ box }) => box.checked);
    if (!chosen.length) throw new Error("Choose a wrapper.");
    if (rows.some(({ draft }, at) => work.drafts()[at]?.text !== draft.text))
      throw new Error("The wrappers changed meanwhile. Close this, and save again.");
    const files = chosen.map((row) => [rows.indexOf(row), row.file.value.trim()]);
    if (folder) checked = await write(Object.fromEntries(files));
    for (const { draft, file } of chosen) {
      if (folder) work.markSaved(draft, file.value.trim());
      else download(file.value.trim(), draft.text);
    }
  });
  if (checked) await tell(checked);
}

/** @param {Record<number, string>} files @returns {Promise<Checked>} */
function write(files) {
  /** @type {(overwrite: boolean) => Promise<Checked>} */
  const post = (overwrite) => call("work/save", { ...work.sent(), files, overwrite });
  return post(false).catch(async (error) => {
    if (error.cause === "exists" && (await mayGoOn(error.message, "Replace"))) return post(true);
    throw error;
  });
}

/** @param {Checked} checked */
async function tell({ files, errors, warnings }) {
  knowFolder(await call("start"));
  const saved = `Saved ${counted(files.length, "file")}`;
  if (!errors.length && !warnings.length) return toast(`${saved}. mmd check passes on ${folder}.`);
  const verdict = errors.length ? "but mmd check fails" : "and mmd check has warnings";
  byId("check-title").textContent = `${saved}, ${verdict}`;
  byId("check-findings").replaceChildren(
    ...errors.map((text) => element("li.error", {}, text)),
    ...warnings.map((text) => element("li", {}, text)),
  );
  shown("check-dialog");
}
