// The ways to open a page: an address, a file that is chosen or dropped, or pasted text.

import { call } from "./api.js";
import { byId, targetOf } from "./dom.js";
import { openPage } from "./drafting.js";
import { page as frameDocument } from "./frame.js";
import { ask, attempt, fieldsOf, formOf, isDialogOpen } from "./messages.js";

/** @import { Page } from "./replies.js" */

export const address = byId("address", HTMLInputElement);

/** @param {string} url */
export const openUrl = async (url) => openPage(await call("pages", { url }));

/** @param {{files?: FileList, text?: string}} given */
function openSaved(given = {}) {
  formOf("saved-dialog").reset();
  if (given.files) fieldsOf("saved-dialog").file.files = given.files;
  fieldsOf("saved-dialog").text.value = given.text ?? "";
  return ask("saved-dialog", async ({ file, text, url }) => {
    const [chosen] = file.files ?? [];
    if (!chosen && !text.value.trim()) throw new Error("Choose a file, or paste a page.");
    /** @type {Page} */
    const page = chosen
      ? await call(`pages/file?${new URLSearchParams({ url: url.value })}`, chosen)
      : await call("pages", { text: text.value, url: url.value });
    await openPage(page);
  });
}

export function startOpening() {
  byId("open").onsubmit = attempt((event) => {
    event.preventDefault();
    return openUrl(address.value);
  });
  addEventListener("click", (event) => targetOf(event).matches("[data-opens]") && openSaved());
  for (const area of [document, frameDocument]) {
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
  }
}
