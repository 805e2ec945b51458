import json
from difflib import unified_diff
from pathlib import Path
from typing import Any

import click

from mmd.authoring.examples import saving
from mmd.authoring.repairing.files import WrapperFile
from mmd.cli._authoring import load_pages, page_arguments
from mmd.cli._requests import request_options
from mmd.cli._terminal import emit, say


@click.command("repair")
@click.argument(
    "file", metavar="WRAPPER", type=click.Path(exists=True, dir_okay=False, path_type=Path)
)
@page_arguments
@click.option("--content-type", metavar="TYPE", help="The page's Content-Type.")
@click.option("--wrapper", metavar="NAME", help="Which wrapper, if the file has several.")
@click.option("--write", is_flag=True, help="Change the file, and save the pages as examples.")
@click.option("-w", "--wrappers", multiple=True, metavar="PATH", help="Files that it depends on.")
@request_options
def command(
    file: Path,
    sources: tuple[str, ...],
    urls: tuple[str, ...],
    content_type: str | None,
    wrapper: str | None,
    write: bool,
    wrappers: tuple[str, ...],
    request: dict[str, Any],
) -> None:
    """Find new rules for the fields that a redesign broke, and print the change as a diff.

    It compares PAGE with the wrapper's saved example, and tries new rules on any further pages. A
    field that it is unsure of is left as it is, and the exit status is then 1.

    \b
    mmd repair book.yaml redesigned.html --write
    """
    written = WrapperFile(file, wrappers)
    known = wrapper if wrapper in written.repository else None
    pages = load_pages(sources, urls, content_type, request, written.repository, known)
    name = written.choose(wrapper, pages[0])
    doubts: list[str] = []
    result = written.repair(name, pages, doubts.append)
    before, after = written.text.splitlines(), result.text.splitlines()
    for line in unified_diff(before, after, str(file), str(file), lineterm=""):
        emit(line)
    for field, _, value in result.mended:
        shown = "" if value is None else f": {json.dumps(value, ensure_ascii=False)[:80]}"
        say(f"mended {field}{shown}")
    for field in result.unsure:
        say(f"unsure of {field}: nothing on the page is clearly its value, so it is left alone")
    for doubt in dict.fromkeys(doubts):
        say(doubt)
    if result.mended and write:
        written.write(result.text)
        # An example with a field missing would make `mmd check` accept the loss.
        repository = written.load(result.text)
        saved = [saving.save_example(repository, name, p).path for p in pages if not result.unsure]
        say(f"Wrote {file}" + (f", and {', '.join(map(str, saved))}." if saved else "."))
    elif result.mended:
        say("Nothing is changed yet: --write applies this.")
    elif not result.unsure:
        say("No field is broken on this page.")
    if result.unsure:
        raise SystemExit(1)
