from typing import Any

import click

from mmd.cli._crawl_options import crawl_options
from mmd.cli._crawling import run_crawl


@click.command()
@click.argument("engine")
@click.argument("query", metavar="QUERY", nargs=-1, required=True)
@click.option("--count", type=click.IntRange(0), default=0, help="Results to ask the engine for.")
@crawl_options
@click.pass_context
def command(
    context: click.Context, /, engine: str, query: tuple[str, ...], count: int, **options: Any
) -> None:
    """Crawl the results of a search.

    ENGINE names a search_engine of the wrappers. --depth 1 also fetches the pages found.

    \b
    Example:
      mmd search wikipedia "hook and loop" --depth 1 -o velcro.jsonl
    """
    from mmd.cli._crawl_report import report

    url = options["repository"].settings.search_url(engine, " ".join(query), count)
    summary = run_crawl([url], is_search=True, **options)
    report(summary)
    context.exit(summary.exit_status)
