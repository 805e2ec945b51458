import sys
from typing import Any

import click

from mmd.cli._crawl_options import crawl_options
from mmd.cli._crawling import run_crawl
from mmd.cli._terminal import say


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "--auto",
    metavar="DIR",
    help="INPUT is the URL of a listing: write its site's wrappers into this folder, unless they "
    "are there, and crawl its pages and items.",
)
@crawl_options
@click.pass_context
def command(
    context: click.Context, /, inputs: tuple[str, ...], auto: str | None, **options: Any
) -> None:
    """Fetch many pages and write their records.

    INPUT is a URL, a list of URLs (text, CSV or .xlsx; - reads stdin), a sitemap, a WARC file,
    a saved page or a folder of them. The same command run again resumes.

    \b
    Examples:
      mmd crawl urls.txt -w wrappers/
      mmd crawl https://shop.test/books --auto wrappers/ -o books.xlsx
      mmd crawl https://example.org/ --follow /blog/ --same-site -o posts.jsonl
    """
    from mmd.cli._crawl_report import report
    from mmd.sources.inputs import typed_input

    if "-" in inputs and sys.stdin.isatty():
        say("Type a URL a line, and then Ctrl-D.")
    if auto is not None:
        from mmd.cli._authoring import site_wrappers

        if inputs[1:]:
            raise click.UsageError("--auto takes the URL of one listing")
        options = site_wrappers(inputs[0], auto, options | options["request"]).crawl_options(
            options
        )
    summary = run_crawl([typed_input(text) for text in inputs], **options)
    report(summary)
    context.exit(summary.exit_status)
