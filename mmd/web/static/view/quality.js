// The report on how far a crawl can be trusted. Each count links to the items that it counts.

import { counted, element, formatCount } from "../dom.js";
import { tally, valuesOf } from "./columns.js";

/** @import { Collection } from "./collection.js" */
/** @import { Value, WrapperFills } from "./types.js" */
/** @typedef {Record<"records" | "failures" | "changes", Collection>} Lists */

const MAX_ROWS = 50;
const STALE = "not renewed";

/** @param {Lists} lists */
export function qualityReport({ records, failures, changes }) {
  const [warnings, all] = [records.column("_warnings"), records.items.length];
  const failed = section(
    failures.total ? `${counted(failures.total, "failure")}, by cause` : "No failure is listed",
    cutShort(failures),
    countRows(failures.named("cause")?.tally, failures.total + all, (cause) => ({
      show: "failures",
      "is.cause": cause,
    })),
  );
  const warned = section(
    warnings.count ? `${counted(warnings.count, "record")} with warnings` : "No warnings",
    "",
    countRows(warnings.tally, all, (kind) => ({ "is._warnings": kind })),
  );
  const stale = records.column("_change").tally.get(STALE);
  if (stale) {
    const text = `${counted(stale, "record")} could not be renewed, and may be out of date`;
    failed.append(element("p", {}, link({ "is._change": STALE }, text)));
  }
  const fills = records.fills.toSorted((a, b) => b.records - a.records).map(fillRates);
  return [
    element("div", {}, failed, warned, ...lastRefresh(changes)),
    element("div", {}, ...fills),
  ];
}

/** @param {Collection} list */
const cutShort = ({ total, items }) =>
  total > items.length ? `Only the last ${formatCount(items.length)} are listed and counted.` : "";

/** @param {Collection} changes */
function lastRefresh(changes) {
  const [refresh, change, fields] = ["refresh", "change", "fields"].map((n) => changes.named(n));
  if (!refresh || !change) return [];
  const latest = String([...refresh.tally.keys()].sort().at(-1));
  const items = changes.items.filter((item) => valuesOf(item, refresh)[0] === latest);
  const rows = [change, fields].flatMap((column) => {
    if (!column) return [];
    /** @type {Map<Value, number>} */
    const counts = new Map();
    for (const item of items) tally(counts, valuesOf(item, column));
    /** @param {string} value */
    const choices = (value) => ({
      show: "changes",
      "is.refresh": latest,
      [`is.${column.name}`]: value,
    });
    return countRows(counts, items.length, choices, column === fields ? " changed" : "");
  });
  const title = `${counted(items.length, "change")} in the last refresh that found any`;
  return [section(title, `${latest} ${cutShort(changes)}`, rows)];
}

/** @param {WrapperFills} fills */
function fillRates({ wrapper, records, fields }) {
  const rows = fields.map(({ path, filled, of }) => {
    const choices = { "is._wrapper": wrapper, "is._empty": path };
    const empty = `${formatCount(of - filled)}${path.includes(".") ? ` of ${formatCount(of)}` : ""} empty`;
    // Neither 0% nor 100% is ever rounded to.
    const percent = filled ? Math.max(1, Math.floor((100 * filled) / of)) : 0;
    const count = filled < of ? link(choices, empty) : "";
    return row(filled ? "filled" : "unfilled", path, filled / of, `${percent}%`, count);
  });
  return section(`${wrapper}: fields filled in ${counted(records, "record")}`, "", rows);
}

/**
 * @param {Map<Value, number> | undefined} counts
 * @param {number} whole
 * @param {(value: string) => Record<string, string>} choices
 */
function countRows(counts, whole, choices, suffix = "") {
  const ranked = [...(counts ?? [])].sort((a, b) => b[1] - a[1]);
  const rows = ranked.slice(0, MAX_ROWS).map(([value, count]) => {
    const name = link(choices(String(value)), value + suffix);
    return row("counted", name, count / whole, formatCount(count));
  });
  const rest = ranked.length - MAX_ROWS;
  return rest > 0 ? [...rows, row("counted", `and ${formatCount(rest)} more kinds`, 0)] : rows;
}

/** @param {Record<string, string>} choices @param {string} text */
const link = (choices, text) => element("a", { href: `#${new URLSearchParams(choices)}` }, text);

/** @type {(kind: string, name: Node | string, share: number, ...cells: (Node | string)[]) => Node} */
function row(kind, name, share, ...cells) {
  const bar = element("div.bar", {});
  bar.style.setProperty("--share", `${100 * share}%`);
  const data = [bar, ...cells].map((cell) => element("td", {}, cell));
  return element(`tr.${kind}`, {}, element("th", { scope: "row" }, name), ...data);
}

/** @param {string} title @param {string} note @param {Node[]} rows */
const section = (title, note, rows) =>
  element(
    "section",
    {},
    element("h2", {}, title),
    note && element("small", {}, note),
    rows.length > 0 && element("table", {}, ...rows),
  );
