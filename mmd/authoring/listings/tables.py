"""Finds the columns of a table that has headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.listings.links import are_actions
from mmd.authoring.listings.naming import Column, main_link, typed, with_names
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html
from mmd.extraction.html import Element
from mmd.extraction.tables import Grid, Tables
from mmd.language.columns import field_name
from mmd.language.source import NAME

_BLANK = re.compile(r"[-–—]|n/a|N/A")
_ARROWS = " ▼▲▾▴↑↓⇅↕"
_MAX_COLUMNS = 200


def table_columns(grid: Grid, rows: Sequence[PageIndex]) -> list[Column]:
    """Return a column for each heading of `grid`, and one for the rows' own links."""
    headings = list(filter(None, dict.fromkeys(grid.names)))[:_MAX_COLUMNS]
    cells = {heading: dict(_cells(rows, heading)) for heading in headings}
    links = [link for heading in headings for link in _link(heading, cells[heading], rows)]
    link = main_link(links, len(rows)) or main_link(list(_link("", _whole(rows), rows)), len(rows))
    columns = [replace(link, hints=["link"])] if link else []
    for heading in headings:
        column = _column(heading, cells[heading])
        own = next((each for each in links if each.hints == [heading]), None)
        is_button = len(set(column.texts.values())) <= 1 and any(
            cell.select_one("button, form, [type=checkbox]:not([disabled])")
            or (len({a.attr("href") for c in cells[heading].values() for a in c.select("a")}) > 1)
            for cell in list(cells[heading].values())[:1]
        )
        if own and own is not link and is_button:
            columns.append(replace(own, hints=column.hints))
        elif not is_button and not (own and own is link and column.hints == ["link"]):
            columns += _parted(column, cells[heading]) if own else [column]
    return with_names(columns)


def _cells(rows: Sequence[PageIndex], heading: str) -> Iterator[tuple[int, Element]]:
    for number, row in _whole(rows).items():
        grid = rows[number].resource.derived(Tables).grid_at(row)
        if grid and heading in grid.names:
            line, place = grid.rows.get(row, []), grid.names.index(heading)
            yield from ((number, cell) for cell in line[place : place + 1] if cell)


def _whole(rows: Sequence[PageIndex]) -> dict[int, Element]:
    return {n: row.context for n, row in enumerate(rows) if isinstance(row.context, Element)}


def _link(heading: str, cells: dict[int, Element], rows: Sequence[PageIndex]) -> Iterator[Column]:
    found = {n: a for n, cell in cells.items() if (a := cell.select_one("a[href]"))}
    urls = {n: rows[n].resource.resolve(a.attr("href") or "") or "" for n, a in found.items()}
    urls = {n: url for n, url in urls.items() if not url.startswith(("javascript:", "mailto:"))}
    if urls and not are_actions(urls.values(), [a.text.strip() for a in found.values()]):
        rule = RuleDraft(column=heading.strip(_ARROWS), css="a")
        yield Column(FieldDraft("", (rule,), type="URL"), urls, [heading])


def _parted(column: Column, cells: dict[int, Element]) -> list[Column]:
    """A link with a note after it, such as a row's name and its key, is two values."""
    parts = {n: cell.select(":scope > *") for n, cell in cells.items() if n in column.texts}
    pairs = {n: each for n, each in parts.items() if len(each) == 2 and each[0].tag == "a"}
    tags = {note.tag for _, note in pairs.values() if note.text.strip()}
    if len(pairs) < len(parts) or len(tags) != 1 or tags == {"a"}:
        return [column]
    texts = [{n: html.text_of(pair[place]) for n, pair in pairs.items()} for place in (0, 1)]
    is_key = all((pairs[n][0].attr("href") or "").endswith(f"/{t}") for n, t in texts[1].items())
    names = column.hints[0], column.hints[0] + ("_id" if is_key else "_note")
    rules = (replace(column.draft.rules[0], css=css) for css in ("a", f"a + {tags.pop()}"))
    return [
        typed(Column(FieldDraft("", (rule,)), each, [name]))
        for rule, each, name in zip(rules, texts, names, strict=True)
    ]


def _icons(cells: dict[int, Element]) -> tuple[str, str, dict[int, str]] | None:
    """Return the CSS, the regex and the values for cells that show only an icon of a font."""
    for name in ("title", "aria-label", "class"):
        css = f"[{name}]" if name != "class" else ":is(i, span)[class]"
        icons = {n: icon for n, cell in cells.items() if (icon := cell.select_one(css))}
        texts = {number: icon.attr(name) or "" for number, icon in icons.items()}
        if icons and not any(cell.select_one("a, button, input") for cell in cells.values()):
            is_labelled = len({text.rpartition(": ")[0] for text in texts.values()} - {""}) == 1
            if is_labelled:
                texts = {number: text.rpartition(": ")[2] for number, text in texts.items()}
            return f"{css}::attr({name})", "([^: ][^:]*)$" * is_labelled, texts
    return None


def _column(heading: str, cells: dict[int, Element]) -> Column:
    name = field_name(heading) or {"#": "number", "%": "percent"}.get(heading, "")
    rule = RuleDraft(column=heading.strip(_ARROWS) or heading)
    draft = FieldDraft("", (rule,))
    texts = {number: text for number, cell in cells.items() if (text := html.text_of(cell))}
    pictures = {n: img for n, cell in cells.items() if (img := cell.select_one("img"))}
    if pictures and not texts:
        texts = {number: picture.attr("alt") or "" for number, picture in pictures.items()}
        is_icon = all(texts.values()) and len(set(texts.values())) <= max(len(texts) / 3, 2)
        rule = replace(rule, css="img::attr(alt)" if is_icon else "img")
        draft = FieldDraft("", (rule,), type="" if is_icon else "URL")
    elif not texts and (icons := _icons(cells)):
        css, pattern, texts = icons
        draft = FieldDraft("", (replace(rule, css=css, regex=pattern),))
    elif blank := next(filter(_BLANK.fullmatch, texts.values()), None):
        draft = replace(draft, rules=(replace(rule, regex=f"^(?!{blank}$).+"),))
        texts = {number: text for number, text in texts.items() if text != blank}
    return typed(Column(draft, texts, [name if NAME.fullmatch(name) else "column"]))
