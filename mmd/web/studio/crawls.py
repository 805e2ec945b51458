"""The studio's two small crawls: a sample of a listing's linked pages, and a preview."""

import csv
import shlex
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.wrappers import draft_type
from mmd.authoring.listings import Listing
from mmd.authoring.listings.links import may_act
from mmd.authoring.sites.api import SiteWrappers
from mmd.authoring.sites.sampling import sample_site
from mmd.authoring.sites.writing import SiteWriter
from mmd.crawler.api import crawl
from mmd.crawler.summary import Failure
from mmd.errors import NotLearnt, PageError
from mmd.language import Field
from mmd.masking import masked_text
from mmd.repository import Repository
from mmd.semantics import Actions, Page
from mmd.sources.seeds import Seed
from mmd.web.studio.editing import Editor
from mmd.web.studio.placing import is_free
from mmd.web.studio.work import Work

_LIST_PAGES = 2
_LINKS = 3  # From each page.
_MOST_PAGES = 14
_MOST_ROWS = 100
_LONGEST = 300


def linked_wrappers(
    given: Repository, work: Work, seed: Seed, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Return a wrapper and its examples for each kind of page that the draft's list links to."""
    editor = Editor(work.draft.text, (), work.around(given))
    wrapper, repository = editor.wrapper, editor.repository
    name, link = next((path for path in wrapper.followed if len(path) == 2), ("", ""))
    if not name or not wrapper.fields[name].many:
        raise NotLearnt("These links are in no list's items. Open one, to make its wrapper.")
    listing = Listing(_draft_of(wrapper.fields[name], "items"), link)
    in_browser = bool(options.get("render") or wrapper.render)
    manners = {key: value for key, value in options.items() if key != "render"}
    sample = sample_site(seed, given, manners, in_browser, listing)
    for failure in sample.failures if not sample.linked else ():
        raise PageError(failure.cause, f"{failure.url}: {failure.message}")
    if not sample.linked:
        raise NotLearnt("Few of these links lead to pages of this site, so none was fetched.")
    writer = SiteWriter(
        lambda name: is_free(name, repository, work),
        lambda url: not repository.select(url).builtin,
        {"render": "browser"} if wrapper.render else {},
    )
    writer.add_linked(sample, listing)
    made = [(drafts.wrapper_text(draft), pages) for draft, pages in writer.site.wrappers]
    notes = writer.site.notes or ["Their pages add nothing to the items."] * (not made)
    return {"made": made, "notes": notes}


def _draft_of(field: Field, name: str) -> FieldDraft:
    rules = tuple(RuleDraft.of(rule) for rule in field.rules if rule.has_path)
    nested = [_draft_of(each, each.name) for each in field.fields.values() if each.rules]
    fields = tuple(each for each in nested if each.rules)
    return FieldDraft(name, rules, field.many, draft_type(field), fields=fields)


def preview(
    given: Repository, work: Work, seed: Seed, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Crawl a few pages from `seed` into the tables that the returned command writes."""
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
        pages = crawl(
            [seed], output=output, actions=actions, on_failure=failures.append, **settings
        )
        with closing(pages):
            read = sum(1 for _ in pages)
        tables = [_table(path, asked) for path in sorted(Path(scratch).glob("*.csv"))]
    folder = work.folder or Path("wrappers")
    others = [file for file in given.files if file in repository.files]
    others = [file for file in others if not Path(file).resolve().is_relative_to(folder.resolve())]
    command = ["mmd", "crawl", masked_text(seed.url)]
    command += [word for path in (*others, str(folder)) for word in ("-w", path)]
    command += ["--depth", str(settings["depth"]), "--same-site", "--items"]
    return {
        "pages": read,
        "tables": [table for table in tables if table["rows"]],
        "failures": [f"{each.url}: {each.message}" for each in failures],
        "command": shlex.join([*command, "-o", f"{wrapper.name}.csv"]),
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
