"""What the commands that write wrappers share."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import click

from mmd.authoring.examples import saving
from mmd.authoring.learning import LearntWrapper
from mmd.authoring.learning.selector import selector_for
from mmd.authoring.sites.api import SiteWrappers, wrappers_for
from mmd.cli._options import stacked
from mmd.cli._requests import request_options
from mmd.cli._terminal import aligned, emit, say
from mmd.errors import UsageError
from mmd.extraction.resource import Resource
from mmd.files import StrPath
from mmd.net.options import RequestOptions
from mmd.repository import Repository
from mmd.visit import Visitor

page_arguments = stacked(
    click.argument("sources", metavar="PAGE...", nargs=-1, required=True),
    click.option("--url", "urls", multiple=True, help="The address of each saved page, in order."),
)
page_options = stacked(
    click.option("--content-type", metavar="TYPE", help="The page's Content-Type."),
    click.option("--name", help="The wrapper's name. By default, the file's or the site's."),
    click.option(
        "-o",
        "--output",
        type=click.Path(path_type=Path),
        help="A .yaml or .xml file. Its examples are saved in examples/ beside it.",
    ),
    click.option("--force", is_flag=True, help="Replace the file if it exists."),
    request_options,
)


def load_pages(
    sources: Sequence[str],
    urls: Sequence[str],
    content_type: str | None,
    request: dict[str, Any],
    repository: Repository | None = None,
    wrapper: str | None = None,
) -> list[Resource]:
    if len(urls) > len(sources):
        raise UsageError("--url is given more often than there are pages")
    visitor = Visitor(repository or Repository(), RequestOptions(**request))
    visitor.check_inputs(sources)
    addresses: list[str | None] = [*urls, *[None] * len(sources)]
    return [
        visitor.load(source, url, content_type, wrapper)
        for source, url in zip(sources, addresses, strict=False)
    ]


def site_wrappers(url: str, folder: StrPath, options: dict[str, Any]) -> SiteWrappers:
    """Find or write the wrappers of a listing's site, and show what they give."""
    site = wrappers_for(url, folder, options, say)
    if site.written:
        say(f"Wrote {', '.join(map(str, site.written))}, and examples for `mmd check {folder}`.")
        say("\n" + "\n".join(_table(site.rows)) + "\n")
    else:
        say(f"Using {site.repository[site.listing].position.file}. To write it anew, delete it.")
    for note in site.notes:
        say(f"note: {note}")
    return site


def _table(rows: list[dict[str, Any]]) -> list[str]:
    """A line for each column, so that none is cut off however many there are."""
    names = dict.fromkeys(name for row in rows for name in row if name[0] != "_")
    width = max(shutil.get_terminal_size().columns - max(map(len, names), default=0), 60) // 3 - 3

    def cell(value: Any) -> str:
        text = " ".join((", ".join(map(str, value)) if type(value) is list else str(value)).split())
        if len(text) <= width:
            return text
        return "…" + text[1 - width :] if "://" in text[:8] else text[: width - 1] + "…"

    return aligned(
        [[f"  {name}", *(cell(row.get(name, "")) for row in rows[:3])] for name in names]
    )


def name_for(output: Path | None, page: Resource) -> str:
    site = (urlsplit(page.url).hostname or "").removeprefix("www.").rpartition(".")[0]
    name = re.sub(r"[^\w-]+", "_", output.stem if output else site)
    return name if name[:1].isalpha() else f"page_{name}".rstrip("_")


def deliver(learnt: LearntWrapper, pages: Sequence[Resource], output: Path | None) -> None:
    """Save the wrapper or print it, and show what it gives."""
    if output:
        saved = saving.save_wrapper(output, learnt.text, learnt.name, pages)
        say(f"Wrote {output}, and {', '.join(map(str, saved))} for `mmd check {output}`.")
    else:
        emit(learnt.text.rstrip("\n"))
    for name, value in learnt.records[0].items():
        count = f"{len(value)} × " if isinstance(value, list) else ""
        shown = json.dumps(value[0] if count else value, ensure_ascii=False)
        say(f"  {name}: {count}{shown if len(shown) < 90 else shown[:90] + '…'}")
    if not any(page.url.startswith("http") for page in pages):
        say(f"With no --url it has no selector: use it with --wrapper {learnt.name}.")
    elif "url_stripped" in learnt.text:
        return
    elif isinstance(selector := selector_for(pages), str) and re.fullmatch("[^/]+/?", selector):
        say(f"Its selector, {selector}, takes the whole site. Narrow it if that has other pages.")
