// A crawl of a few pages as its table, with the command for the rest.

import { call } from "./api.js";
import { byId, counted, element } from "./dom.js";
import { messageOf, shown } from "./messages.js";
import * as work from "./work.js";

/** @import { Preview } from "./replies.js" */

const LEADS_ON = /^[ -]*(follow|paging):|<(follow|paging)\b/m;
let latest = 0;

/** A site's crawl starts at its listing, whichever of its wrappers is in front. */
function start() {
  const copy = work.copy();
  const hostOf = (url = "") => url.split("/")[2];
  const host = hostOf(work.shownPage()?.url);
  const listings = copy.drafts.filter(
    ({ text, pages }) => LEADS_ON.test(text) && hostOf(pages[0]?.url) === host,
  );
  const first = listings.find(({ id }) => id === copy.current) ?? listings[0];
  if (!first) return work.sent();
  return { ...work.sent({ ...copy, current: first.id }), page: first.pages[0].id };
}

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
  shown("preview-dialog");
  /** @type {Preview | Error} */
  const result = await call("work/preview", start()).catch((error) => error);
  if (turn !== latest) return;
  if (result instanceof Error) return status.replaceChildren(messageOf(result));
  const rows = result.tables.reduce((sum, table) => sum + table.rows.length, 0);
  status.textContent = `${counted(rows, "row")} from ${counted(result.pages, "page")}.`;
  byId("tables").replaceChildren(...result.tables.map(drawTable));
  byId("failures").replaceChildren(...result.failures.map((text) => element("li", {}, text)));
  byId("command-when").textContent = work.drafts().some(work.isUnsaved)
    ? "For the rest, save the wrappers and run:"
    : "For the rest, run:";
  byId("command").textContent = result.command;
  byId("preview-result").hidden = false;
}
