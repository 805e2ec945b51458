import tempfile
import time
from pathlib import Path

import click

from mmd.cli._terminal import aligned, emit, say

_COLUMNS = ("title", "kind", "orbits", "diameter_km", "mission", "visited", "features")


@click.command()
@click.option("-o", "--output", metavar="OUT", help="Keep the records here, as `mmd crawl` does.")
@click.option("--serve", is_flag=True, help="Keep the site up afterwards, to try commands on.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="Default: any free port.")
@click.option("--overwrite", is_flag=True, help="Replace OUT.")
@click.pass_context
def command(
    context: click.Context, output: str | None, serve: bool, port: int, overwrite: bool
) -> None:
    """Crawl a small site served on this machine, and show its records.

    \b
    Example:
      mmd demo -o worlds --serve
    """
    import mmd
    from mmd.cli import _demo
    from mmd.cli._crawl_report import report

    with _demo.serving(port) as url, tempfile.TemporaryDirectory() as scratch:
        say("Crawling a guide to the solar system, served on this machine:\n")
        say(f"  mmd crawl {url} -w {_demo.WRAPPERS} --depth 1 --delay 0 --actions images\n")
        crawl = mmd.crawl(
            url,
            repository=mmd.Repository.load(_demo.WRAPPERS),
            actions=mmd.ready_made("images").actions,
            output=output or Path(scratch, "out"),
            overwrite=overwrite,
            depth=1,
            delay=0,
        )
        worlds = [record for record in crawl if record["_type"] == "world"]
        worlds.sort(key=lambda world: -world["diameter_km"])
        _show([[_text(world[name]) for name in _COLUMNS] for world in worlds])
        if not output:
            crawl.summary.paths.clear()
        report(crawl.summary)
        if not output:
            say("\n`mmd demo -o worlds` keeps the records; `mmd crawl --help` starts on your own.")
        elif Path(output).is_dir():
            say(f"\n`mmd view {output}` makes a web page of them.")
        if serve:
            say(f"\nThe site stays at {url} until Ctrl-C.")
            while True:
                time.sleep(3600)
    context.exit(crawl.summary.exit_status)


def _text(value: object) -> str:
    return ", ".join(value) if isinstance(value, list) else str(value or "")


def _show(rows: list[list[str]]) -> None:
    rule = ["-" * max(map(len, column)) for column in zip(_COLUMNS, *rows, strict=True)]
    for line in aligned([_COLUMNS, rule, *rows]):
        emit(line)
    click.echo()
