// Which pane is in front, where there is no room for all.

import { targetOf } from "./dom.js";

/** @param {string} name */
export function showPane(name) {
  const { dataset } = document.body;
  dataset.pane = name;
  if (name === "wrapper" || name === "record") dataset.lower = name;
  for (const tab of document.querySelectorAll("[data-shows]")) {
    const front = tab.closest("nav") ? name : dataset.lower;
    tab.ariaPressed = String(tab.getAttribute("data-shows") === front);
  }
}

addEventListener("click", (event) => {
  const name = targetOf(event).dataset.shows;
  if (name) showPane(name);
});
