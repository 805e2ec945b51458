// The shown page's record, as it is presented and as JSON.

import { byId } from "./dom.js";

/** @import { Report } from "./replies.js" */

const asJson = byId("as-json", HTMLInputElement);

/** @param {Report} report */
export function showRecord(report) {
  // The service escapes every value, and the studio's policy lets no inline script run.
  byId("record").innerHTML = report.html;
  for (const list of byId("record").querySelectorAll("details:has(> ul, > table)"))
    list.toggleAttribute("open", true);
  byId("json").textContent = report.json;
}

asJson.addEventListener("change", () => {
  byId("json").hidden = !asJson.checked;
  byId("record").hidden = asJson.checked;
});
