// Joins the parts, and handles the header, the toolbar and the keys.

function setUpTheme() {
  const root = document.documentElement;
  root.dataset.theme = memory.get("theme") ?? "";
  byId("theme").onclick = () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    memory.set("theme", (root.dataset.theme = isDark ? "light" : "dark"));
  };
}

function setUpView(collection) {
  let mode;
  const open = (item) => details.open(item);
  const board = new Board(collection, open);
  const details = new Details(collection, board, activate);
  const facets = new Facets(collection, refresh);
  const cards = new Scroller(byId("cards"), (item) => card(item, collection), open);
  const table = new Table(collection, open, sortBy);
  const views = { cards, table, board };
  const sortable = [
    null,
    TITLE,
    ...collection.columns.toSorted((a, b) => compareTexts(a.label, b.label)),
  ];

  function refresh() {
    collection.refresh();
    const [shown, all] = [collection.shown.length, collection.items.length];
    const total = `${formatCount(all)} record${all === 1 ? "" : "s"}`;
    byId("count").textContent = collection.isFiltered ? `${formatCount(shown)} of ${total}` : total;
    byId("nothing").textContent = all ? "No record matches." : "There are no records.";
    byId("nothing").hidden = shown > 0 || mode === "board";
    facets.draw();
    views[mode].show(collection.shown);
  }

  function showAs(chosen) {
    mode = chosen;
    for (const button of byId("modes").children) {
      button.ariaPressed = button.dataset.mode === mode;
      byId(button.dataset.mode).hidden = button.dataset.mode !== mode;
    }
    refresh();
  }

  function sortBy(column, descending) {
    collection.sortBy(column, descending);
    byId("sort").selectedIndex = sortable.indexOf(column);
    byId("direction").ariaPressed = descending;
    refresh();
  }

  /** A value was tapped in the details: on the board it attracts, and elsewhere it filters. */
  function activate(column, value, item) {
    details.close();
    if (mode === "board") board.attract(column, value, item);
    else facets.toggle(column, value);
  }

  function showFilters(open) {
    document.body.classList.toggle("filtering", open);
    byId(open ? "close-filters" : "open-filters").focus();
  }

  function onKey(event) {
    const isTyping = event.target.matches("input:not([type=checkbox]), select");
    if (event.key === "Escape") {
      if (document.body.matches(".filtering")) showFilters(false);
      else details.close();
    } else if (event.key === "/" && !isTyping) {
      event.preventDefault();
      byId("search").select();
    } else if (
      event.key === "z" &&
      (event.ctrlKey || event.metaKey) &&
      mode === "board" &&
      !isTyping
    ) {
      board.undo();
    } else if (event.key === "ArrowDown" && event.target === byId("search") && mode !== "board") {
      event.preventDefault();
      (mode === "cards" ? cards : table.scroller).focus(0);
    }
  }

  byId("sort").append(
    ...sortable.map((column) => new Option(column ? `By ${column.label}` : "Unsorted")),
  );
  byId("sort").onchange = (event) =>
    sortBy(sortable[event.target.selectedIndex], collection.sort.descending);
  byId("direction").onclick = () => sortBy(collection.sort.column, !collection.sort.descending);
  byId("search").oninput = (event) => {
    collection.query = event.target.value.trim();
    refresh();
  };
  byId("open-filters").onclick = () => showFilters(true);
  byId("close-filters").onclick = () => showFilters(false);
  for (const button of byId("modes").children) button.onclick = () => showAs(button.dataset.mode);
  addEventListener("keydown", onKey);
  document.body.classList.toggle(
    "pictured",
    collection.items.some((item) => item.picture),
  );
  collection.query = byId("search").value.trim();
  showAs("cards");
  collection.prepareSearch();
}

setUpTheme();
try {
  setUpView(await loadCollection());
} catch (error) {
  byId("count").textContent = "This file is damaged, or the browser is too old for it.";
  throw error;
}
