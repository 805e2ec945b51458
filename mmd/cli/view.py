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

    OUT is a crawl's output, a DocSet or a JSON Lines file. The page also has the crawl's failures,
    its changes and how well each field is filled. -w replaces the crawl's own wrappers.

    \b
    mmd view mmd-out -o results.html
    mmd view mmd-out --explode search_results -o hits.html
    """
    from mmd.exporting.formats import split_suffix
    from mmd.exporting.readers import read_records
    from mmd.files import check_overwrite
    from mmd.web.outputs import Outputs
    from mmd.web.view import MAX_RECORDS, check_limits, exploded, is_view, write_view

    target = Path(output)
    if target.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{output}: the name must end in .html")
    is_given = bool(repository.files) or not repository.has_builtin
    with reporting_damage() as on_damage:
        outputs = Outputs([*map(Path, sources)], repository if is_given else None, on_damage)
        check_overwrite(target, outputs.files, overwrite or is_view(target))
        if not (limit or explode):  # Counting is much quicker than drawing.
            unchecked = read_records(outputs.record_files, on_damage=lambda _: None)
            check_limits(sum(1 for _ in islice(unchecked, MAX_RECORDS + 1)))
        records = outputs.records()
        count = write_view(
            islice(exploded(records, explode) if explode else records, limit),
            target,
            title=title or split_suffix(Path(sources[0]).resolve())[0],
            offline=offline,
            picture_folders=outputs.picture_folders,
            failures=outputs.failures(),
            changes=outputs.changes(),
            wrappers=outputs.wrappers(),
        )
        has_records = bool(outputs.record_files)
        say(
            f"wrote {target}"
            + (f" with {count:,} {plural(count, 'record')}" if has_records else "")
        )
