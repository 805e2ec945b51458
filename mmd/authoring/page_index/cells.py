"""Proposes the rules that find a table's rows, and a cell by its column's heading."""

import re
from collections.abc import Iterator

from mmd.authoring.drafts import RuleDraft
from mmd.authoring.page_index.marks import elements_among, marks_of, words_of
from mmd.authoring.page_index.occurrences import PageIndex
from mmd.extraction import html
from mmd.extraction.tables import Grid, Tables


def headed_grid(page_index: PageIndex, row: html.Element | None) -> Grid | None:
    """Return the grid of a row of data, if its table marks its headings."""
    grid = page_index.resource.derived(Tables).grid_at(row) if row and row.tag == "tr" else None
    return grid if grid and row in grid.body_rows and grid.has_marked_headings else None


def row_rules(page_index: PageIndex, row: html.Element) -> Iterator[tuple[RuleDraft, float]]:
    if grid := headed_grid(page_index, row):
        yield from ((RuleDraft(table=css), cost) for css, cost in _table_marks(grid))


def cell_rules(
    page_index: PageIndex, element: html.Element, field: str, many: bool
) -> Iterator[tuple[RuleDraft, float]]:
    """A heading says what a cell means, and stays when columns move or cells span rows."""
    cell = element.closest("td, th")
    is_in_row = isinstance(page_index.context, html.Element) and page_index.context.tag == "tr"
    row = page_index.context if is_in_row else cell and cell.closest("tr")
    if not (cell and row and (grid := headed_grid(page_index, row)) and cell in grid.rows[row]):
        return
    index = grid.rows[row].index(cell)
    if not (heading := "".join(grid.names[index : index + 1])):
        return
    cost = -0.3 if words_of(field) & words_of(heading) else 0.7
    cost += 2 * bool(re.search(r"\d", heading))  # A year or a count may be another next time.
    if is_in_row:
        tables = [("", 0.0)]
    elif many or len(grid.data_rows) == 1:
        tables = [(css, extra + 0.3) for css, extra in _table_marks(grid)]
    else:
        return
    inside = [("", 0.0)] if element == cell else marks_of(element, field)
    for table, table_cost in tables:
        for css, extra in inside:
            rule = RuleDraft(table=table * many, column=heading, css=css)
            yield rule, cost + table_cost + extra / 8


def _table_marks(grid: Grid) -> list[tuple[str, float]]:
    around = elements_among(grid.table.ancestors, 3)
    marks = [
        (mark, cost / 2 + 0.2 * level)
        for level, element in enumerate([grid.table, *around])
        for mark, cost in marks_of(element, "")[:2]
        if not level or mark != element.tag
    ]
    return sorted(marks, key=lambda pair: pair[1])[:4]
