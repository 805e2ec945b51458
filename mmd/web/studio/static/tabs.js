// The open drafts, and the example pages of the current one.

import { byId, element, replaceKeepingFocus } from "./dom.js";
import { close, movePage } from "./drafting.js";
import { attempt, once } from "./messages.js";
import * as work from "./work.js";

const moveMenu = byId("move", HTMLSelectElement);
let drawn = "";

/**
 * @param {string} label
 * @param {boolean} isCurrent
 * @param {() => void} choose
 * @param {() => unknown} drop
 */
function tab(label, isCurrent, choose, drop) {
  return element(
    "li",
    { "aria-current": String(isCurrent) },
    element("button", { onclick: choose, title: label }, label),
    element("button.close", { onclick: attempt(once(drop)), "aria-label": `Close ${label}` }, "✕"),
  );
}

/** @param {string} url */
const shortened = (url) => url.replace(/^\w+:\/\/[^/]*/, "").replace(/^.{2,}(.{11})$/, "…$1");

export function showTabs() {
  const [drafts, current] = [work.drafts(), work.current()];
  const labels = drafts.map((draft) => work.nameOf(draft) + (work.isUnsaved(draft) ? " •" : ""));
  // Drawn anew between a button's press and its release, it would miss the click.
  const state = JSON.stringify([
    labels,
    drafts.map(({ id }) => id),
    current?.id,
    current?.pages,
    current?.shown,
  ]);
  if (state === drawn) return;
  drawn = state;
  const draftTabs = drafts.map(({ id }, at) =>
    tab(
      labels[at],
      id === current?.id,
      () => work.change({}, "view", id),
      () => close(work.drafts()[at]),
    ),
  );
  replaceKeepingFocus(byId("drafts"), draftTabs);
  const pages = current?.pages ?? [];
  const pageTabs = pages.map(({ id, url }, at) =>
    tab(
      `${at + 1} ${shortened(url) || "saved page"}`,
      id === current?.shown,
      () => work.change({ shown: id }, "view"),
      () => work.change({ pages: pages.filter((page) => page.id !== id) }),
    ),
  );
  replaceKeepingFocus(byId("pages"), pageTabs);
  for (const each of document.querySelectorAll(".tabs > [aria-current=true]"))
    each.scrollIntoView({ block: "nearest", inline: "nearest" });
  const others = drafts.filter((draft) => draft !== current);
  moveMenu.replaceChildren(
    element("option", { value: "", hidden: true }, "Move to…"),
    element("option", { value: "new" }, "A new wrapper"),
    ...others.map((draft) => element("option", { value: draft.id }, work.nameOf(draft))),
  );
}

moveMenu.onchange = attempt(() => {
  const to = moveMenu.value;
  moveMenu.value = "";
  return movePage(to === "new" ? undefined : to);
});
