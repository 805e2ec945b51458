// Which file the draft is, opening another from the operator's folder, and saving.

import { call } from "./api.js";
import { $, ask, make, mayReplace, toast } from "./dom.js";

let folder = null;
let names = [];

export function knowFolder(service) {
  folder = service.folder;
  names = service.files;
}

/** Show `current` as the draft's file; it is "" until the draft is saved. */
export function listFiles(current) {
  const options = names.map((name) => make("option", { value: name }, name));
  $("files").replaceChildren(
    make("option", { value: "", disabled: true }, "Not saved yet"),
    ...options,
  );
  $("files").value = names.includes(current) ? current : "";
  $("files").hidden = !names.length;
}

export async function readFile(name) {
  return (await call(`files/${encodeURIComponent(name)}`)).text;
}

/** Ask for a name and save. Returns the file's name, or "" if the user gave up. */
export async function save(pageId, text, suggestion) {
  const form = $("save-dialog").querySelector("form");
  form.elements.file.value = suggestion;
  form.querySelector(".primary").textContent = folder ? "Save" : "Download";
  $("save-where").textContent = folder
    ? `It goes into ${folder}, with this page and its record as an example.`
    : "To save it with its example, start mmd serve with --save-to FOLDER.";
  let saved = "";
  await ask($("save-dialog"), async (fields) => {
    const file = fields.file.value.trim();
    if (folder) await write(pageId, { text, file });
    else download(text, file);
    saved = file;
  });
  return saved;
}

async function write(pageId, draft) {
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

function download(text, name) {
  const href = URL.createObjectURL(new Blob([text]));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
