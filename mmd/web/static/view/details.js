// Details on demand: the whole record, the values that it shares, and its clippings.

const MAX_CHIPS = 16;

function chip({ column, value }, activate) {
  const title = `${column.label}: ${value} (${formatCount(column.tally.get(value))})`;
  return element(
    "button.chip",
    { title, onclick: () => activate(column, value) },
    element("bdi", {}, String(value)),
  );
}

class Details {
  #opener;

  constructor(collection, board, activate) {
    Object.assign(this, { collection, board, activate });
    byId("close-details").onclick = () => this.close();
  }

  open(item) {
    if (byId("details").hidden || !byId("details").contains(document.activeElement)) {
      this.#opener = document.activeElement;
    }
    const shared = this.collection.sharedValues(item).slice(0, MAX_CHIPS);
    const chips = shared.map((pair) =>
      chip(pair, (column, value) => this.activate(column, value, item)),
    );
    chips.forEach((each, at) => each.prepend(element("small", {}, `${shared[at].column.label} `)));
    const record = this.#record(item);
    record.querySelector(":scope > dl")?.before(element("div.chips", {}, ...chips));
    byId("details-body").replaceChildren(record, this.#clippings(item));
    this.#makePin(byId("pin"), item, null);
    byId("details").hidden = false;
    byId("details-body").scrollTop = 0;
    byId("details").focus();
  }

  close() {
    if (byId("details").hidden) return;
    byId("details").hidden = true;
    this.#opener?.focus({ preventScroll: true });
  }

  /** The one place where markup is parsed. mmd drew it, and escaped all text from the page. */
  #record(item) {
    const template = element("template", { innerHTML: item.html });
    for (const image of template.content.querySelectorAll("img")) {
      const url = image.getAttribute("src");
      image.src = thumbnails.get(url) ?? url;
      image.onerror = () =>
        image.replaceWith(image.matches(".mmd-picture") ? "Open the picture" : image.alt);
    }
    return template.content.firstChild;
  }

  #clippings(item) {
    if (!item.clippings.length) return "";
    const rows = item.clippings.map((clipping, number) => {
      const text = element("p", { dir: "auto" }, clipping.text || fileName(clipping.picture));
      return element("li", {}, text, this.#makePin(element("button"), item, number));
    });
    const section = element(
      "details.clippings",
      {},
      element("summary", {}, "Clippings for the board"),
      element("ul", {}, ...rows),
    );
    const addPictures = () =>
      rows.forEach((row, number) => row.prepend(picture(item.clippings[number].picture) ?? ""));
    section.addEventListener("toggle", addPictures, { once: true });
    return section;
  }

  #makePin(button, item, clipping) {
    const words = clipping === null ? ["Add to board", "Remove from board"] : ["Add", "Remove"];
    const label = () => (button.textContent = words[+this.board.has(item, clipping)]);
    button.onclick = () => {
      this.board.toggle(item, clipping);
      label();
    };
    label();
    return button;
  }
}

const fileName = (url) => url.split(/[?#]/)[0].split("/").findLast(Boolean);
