from itertools import islice
from pathlib import Path

import click

from mmd.cli._damage import reporting_damage
from mmd.cli._options import repository_options
from mmd.cli._terminal import plural, say
from mmd.errors import UsageError
from mmd.repository import Repository


@click.command("view")
@click.argument("sources", metavar="OUT...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE.html", default="view.html", show_default=True)
@click.option("--title", help="The page's heading. Default: the name of OUT.")
@click.option("--explode", metavar="FIELD", help="Show the items of this list, not the records.")
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the first N.")
@click.option("--offline", is_flag=True, help="The page fetches no picture from any site.")
@click.option("--overwrite", is_flag=True, help="Replace FILE.html though it is not a view.")
@repository_options
def command(
    sources: tuple[str, ...],
    output: str,
    title: str | None,
    explode: str | None,
    limit: int | None,
    offline: bool,
    overwrite: bool,
    repository: Repository,
) -> None:
    """Make one web page of a crawl's records: cards, a table and a board.

    OUT is an output folder, a DocSet or a JSON Lines file, such as changes.jsonl. Pass the crawl's
    -w for its wrappers' presentation rules.

    \b
    mmd view mmd-out -o results.html
    mmd view mmd-out --explode search_results -o hits.html
    """
    from mmd.exporting.changes import are_changes, shown_changes
    from mmd.exporting.formats import DOCSET, JSON_LINES, format_of, split_suffix
    from mmd.exporting.readers import read_records, source_files
    from mmd.files import check_overwrite
    from mmd.output.destination import Destination
    from mmd.web.view import MAX_RECORDS, check_limits, exploded, is_view, with_rules, write_view

    target = Path(output)
    if target.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{output}: the name must end in .html")
    files = source_files(sources)
    for file in files:
        if format_of(file) not in (DOCSET, JSON_LINES, None):
            raise UsageError(f"{file}: a view is made from a folder, a DocSet or JSON Lines")
    check_overwrite(target, files, overwrite or is_view(target))
    outputs = [source for source in map(Path, sources) if source.is_dir() or format_of(source)]
    folders = [Destination(each).files_folder for each in outputs] + [f.parent for f in files]
    if not (limit or explode):  # Counting is much quicker than drawing.
        unchecked = read_records(files, on_damage=lambda _: None)
        check_limits(sum(1 for _ in islice(unchecked, MAX_RECORDS + 1)))
    with reporting_damage() as on_damage:
        stored = read_records(files, repository=repository, on_damage=on_damage)
        if are_changes(files):
            stored = map(
                repository["builtin.web_page"].shape.record, shown_changes(files, on_damage)
            )
        records = with_rules(stored, repository)
        count = write_view(
            islice(exploded(records, explode) if explode else records, limit),
            target,
            title=title or split_suffix(Path(sources[0]).resolve())[0],
            offline=offline,
            picture_folders=[folder / "images" for folder in folders],
        )
        say(f"wrote {target} with {count:,} {plural(count, 'record')}")
