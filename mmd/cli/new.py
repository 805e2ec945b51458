from pathlib import Path
from typing import Any

import click

from mmd.authoring.examples import saving
from mmd.authoring.suggesting import suggest
from mmd.cli._authoring import (
    deliver,
    load_pages,
    name_for,
    page_arguments,
    page_options,
    site_wrappers,
)
from mmd.cli._terminal import say
from mmd.errors import UsageError


@click.command("new")
@page_arguments
@click.option(
    "--site",
    is_flag=True,
    help="PAGE is the URL of a listing: sample its site, and write the wrappers of the listing "
    "and of its items' pages into the folder that -o names (default: wrappers).",
)
@page_options
def command(
    sources: tuple[str, ...],
    urls: tuple[str, ...],
    site: bool,
    content_type: str | None,
    name: str | None,
    output: Path | None,
    force: bool,
    request: dict[str, Any],
) -> None:
    """Write a wrapper with no example values, and save the pages as its examples.

    PAGE is a URL or a saved file. Several pages of one kind show which parts vary. Without -o, the
    file is NAME.yaml.

    \b
    mmd new https://shop.test/books/1 https://shop.test/books/2 -o book.yaml
    mmd new https://shop.test/books/ --site -o wrappers/
    """
    if site:
        if sources[1:] or urls or content_type or name or force:
            raise UsageError(
                "--site takes one URL, and no --url, --content-type, --name or --force"
            )
        folder = output or Path("wrappers")
        site_wrappers(sources[0], folder, request)
        say(f"To crawl it: mmd crawl URL --auto {folder}")
        return
    syntax = saving.syntax_of(output)
    pages = load_pages(sources, urls, content_type, request)
    name = name or name_for(output, pages[0])
    output = output or Path(f"{name}.yaml")
    saving.refuse_existing(output, force)
    wrapper, doubts = suggest(pages, name, syntax)
    deliver(wrapper, pages, output)
    for doubt in doubts:
        say(doubt)
