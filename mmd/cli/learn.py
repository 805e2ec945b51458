from pathlib import Path
from typing import Any

import click

from mmd.authoring.examples import saving
from mmd.authoring.learning import learn
from mmd.authoring.learning.values_file import read_fields, read_values
from mmd.cli._authoring import deliver, load_pages, name_for, page_arguments, page_options
from mmd.cli._terminal import say
from mmd.errors import UsageError


@click.command("learn")
@page_arguments
@click.option(
    "--values",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A JSON object from field names to values. One for each page, in order.",
)
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar="NAME=VALUE",
    help="A value of the first page. Repeat a name for a list; LIST.NAME for records.",
)
@page_options
def command(
    sources: tuple[str, ...],
    urls: tuple[str, ...],
    files: tuple[Path, ...],
    fields: tuple[str, ...],
    content_type: str | None,
    name: str | None,
    output: Path | None,
    force: bool,
    request: dict[str, Any],
) -> None:
    """Write a wrapper from pages and some of the values that they show.

    Two items of a list are enough to get all of it.

    \b
    mmd learn page.html --url https://shop.test/books/7 -o book.yaml \\
        --field title="Dune" --field tags=desert --field tags=classic
    """
    syntax = saving.syntax_of(output)
    if output:
        saving.refuse_existing(output, force)
    values = [record for file in files for record in read_values(file)] or [{}]
    if len(values) > len(sources):
        raise UsageError(
            f"there are values for {len(values)} pages, but only {len(sources)} given. "
            'A list of records needs a name: {"items": [...]}'
        )
    if not (files or fields):
        raise UsageError("show what to learn, with --field NAME=VALUE or --values FILE")
    if isinstance(values[0], dict):
        values[0] |= read_fields(fields)
    pages = load_pages(sources, urls, content_type, request)
    examples = [(page, values[n] if n < len(values) else {}) for n, page in enumerate(pages)]
    learnt = learn(examples, name or name_for(output, pages[0]), syntax)
    deliver(learnt, pages, output)
    for doubt in learnt.doubts:
        say(doubt)
    for missing in learnt.missing[:20]:
        text = missing.text if len(missing.text) < 80 else f"{missing.text[:80]}…"
        say(f"{sources[missing.page]}: not found: {missing.field} = {text!r}")
    if learnt.missing[20:]:
        say(f"and {len(learnt.missing) - 20} more values")
