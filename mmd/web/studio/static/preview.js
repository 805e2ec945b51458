// A crawl of a few pages as its table, with the command for the rest.

import { call } from "./api.js";
import { byId, counted, element } from "./dom.js";
import { rereadFiles, settled } from "./drafting.js";
import { messageOf, shown } from "./messages.js";
import * as work from "./work.js";

/** @import { Preview } from "./replies.js" */

let latest = 0;

/** @param {Preview["tables"][number]} table */
function drawTable({ columns, rows }) {
  const head = element("tr", {}, ...columns.map((name) => element("th", {}, name)));
  const body = rows.map((row) =>
    element("tr", {}, ...row.map((text) => element("td", { title: text, dir: "auto" }, text))),
  );
  const table = element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
  return element("div", { tabIndex: 0, role: "group", "aria-label": "Table" }, table);
}

export async function preview() {
  const [turn, status] = [++latest, byId("preview-status")];
  status.textContent = "Crawling a few pages…";
  byId("preview-result").hidden = true;
  const changes = settled();
  shown("preview-dialog");
  await changes;
  await rereadFiles();
  /** @type {Preview | Error} */
  const result = await call("work/preview", work.sent()).catch((error) => error);
  if (turn !== latest) return;
  if (result instanceof Error) return status.replaceChildren(messageOf(result));
  const rows = result.tables.reduce((sum, table) => sum + table.rows.length, 0);
  status.textContent = `${counted(rows, "row")} from ${counted(result.pages, "page")}.`;
  byId("tables").replaceChildren(...result.tables.map(drawTable));
  byId("failures").replaceChildren(...result.failures.map((text) => element("li", {}, text)));
  const saving = work.drafts().some(work.isUnsaved) ? "save the wrappers and " : "";
  const secrets = result.command.includes("***") ? ", with your secret in place of each ***" : "";
  byId("command-when").textContent = `For the rest, ${saving}run this${secrets}:`;
  byId("command").textContent = result.command;
  byId("preview-result").hidden = false;
}
