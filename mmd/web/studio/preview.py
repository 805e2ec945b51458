"""A crawl of a few pages into the table that the whole crawl would write."""

import csv
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.listings.links import may_act
from mmd.authoring.sites.api import SiteWrappers
from mmd.crawler.api import crawl
from mmd.crawler.summary import Failure
from mmd.errors import UsageError, WrapperError
from mmd.repository import Repository
from mmd.semantics import Actions, Page
from mmd.web.studio.command import crawl_command
from mmd.web.studio.folder import is_inside
from mmd.web.studio.reading import Reading
from mmd.web.studio.work import Work

_LIST_PAGES = 2
_LINKS = 3  # From each page.
_MOST_PAGES = 14
_MOST_ROWS = 100
_LONGEST = 300


def start_of(given: Repository, work: Work) -> tuple[int, str]:
    """Return the draft and page where a crawl starts: the listing that leads to the current one."""
    linked, names = {}, {}
    for number, draft in enumerate(work.drafts):
        try:
            over = replace(work, current=number).around(given)
            repository, wrapper = drafts.load(draft.text, over=over)
        except WrapperError as error:  # The crawl would go on without it.
            raise UsageError(f"First mend or close wrapper {number + 1}: {error.message}") from None
        names[number] = wrapper.name
        for page in [*draft.pages.values()][: bool(wrapper.followed)]:
            urls = Reading(repository, wrapper, page).followed[:_MOST_ROWS]
            linked[number] = {repository.select(url).name for url in urls}
    path = [work.current]
    while above := [n for n in linked if n not in path and names[path[-1]] in linked[n]]:
        path.append(above[0])
    first = next(iter(work.drafts[path[-1]].pages), "")
    return path[-1], first if path[-1] in linked else work.shown


def preview(given: Repository, work: Work, url: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Crawl a few pages from `url` into the tables that the returned command writes."""
    repository, wrapper = drafts.load(work.draft.text, over=work.around(given))
    settings = SiteWrappers(repository, wrapper.name).crawl_options(options)
    actions, failures, asked, turns = Actions(), list[Failure](), set[str](), list[str]()

    @actions.after
    def keep_few_links(page: Page) -> None:
        links = [link for link in page.links if not (link.next_page or may_act(link.url))][:_LINKS]
        onward = [link for link in page.links if link.next_page][: len(turns) + 1 < _LIST_PAGES]
        turns.extend(link.url for link in onward)
        asked.update(link.url for link in links)
        page.links[:] = [*links, *onward]

    with TemporaryDirectory() as scratch:
        settings |= {"max_pages": _MOST_PAGES, "workers": 1, "retries": 0}
        output = Path(scratch, "table.csv")
        pages = crawl(url, output=output, actions=actions, on_failure=failures.append, **settings)
        with closing(pages):
            read = sum(1 for _ in pages)
        tables = [_table(path, asked) for path in sorted(Path(scratch).glob("*.csv"))]
    folder = work.folder or Path("wrappers")
    others = [f for f in given.files if f in repository.files and not is_inside(Path(f), folder)]
    paths = [*others, str(folder)]
    return {
        "pages": read,
        "tables": [table for table in tables if table["rows"]],
        "failures": [f"{each.url}: {each.message}" for each in failures],
        "command": crawl_command(url, paths, settings["depth"], wrapper.name, options),
    }


def _table(path: Path, asked: set[str]) -> dict[str, Any]:
    """An item whose page was not asked for is left out, since its row would only look empty."""
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8-sig", newline="") as file:
        columns, *rows = [*csv.reader(file)] or [[]]
    rows = [row for row in rows if not asked.isdisjoint(row)] or rows
    shown = [place for place, name in enumerate(columns) if name == "_warnings" or name[0] != "_"]
    shown = [p for p in shown if columns[p] != "_warnings" or any(row[p] for row in rows)]
    return {
        "columns": [columns[place] for place in shown],
        "rows": [[row[place][:_LONGEST] for place in shown] for row in rows[:_MOST_ROWS]],
    }
