from pathlib import Path
from typing import Any

import click

from mmd.authoring.examples import saving
from mmd.authoring.suggesting import suggest
from mmd.cli._authoring import deliver, load_pages, name_for, page_options


@click.command("new")
@click.argument("source", metavar="URL|FILE")
@click.option("--url", help="The address of a saved page.")
@page_options
def command(
    source: str,
    url: str | None,
    content_type: str | None,
    name: str | None,
    output: Path | None,
    force: bool,
    request: dict[str, Any],
) -> None:
    """Write a starting wrapper for a page, and save the page as its first example.

    Its fields are suggested by the page's embedded data and repeating records. Without -o, the
    file is NAME.yaml.

    \b
    mmd new https://shop.test/books/ -o books.yaml
    """
    syntax = saving.syntax_of(output)
    [page] = load_pages([source], [url] if url else [], content_type, request)
    name = name or name_for(output, page)
    wrapper = suggest([page], name, syntax)
    output = output or Path(f"{name}.yaml")
    saving.refuse_existing(output, force)
    deliver(wrapper, [page], output)
