"""The options of `crawl` and `search`, which `run_crawl` takes."""

import click

from mmd.cli._options import actions_option, option, parse_size, repository_options, stacked
from mmd.cli._requests import request_options


def _depth(context: click.Context, _: click.Parameter, text: str | None) -> int | str | None:
    if text is None or text == "all":
        return text
    if not text.isdecimal():
        raise click.BadParameter("give a whole number, or 'all'")
    return int(text)


def _refreshed(
    context: click.Context, _: click.Parameter, names: tuple[str, ...]
) -> bool | tuple[str, ...]:
    for name in names:
        if "/" in name or "." in name.removeprefix("builtin."):
            raise click.BadParameter(f"it takes a wrapper's name, so put {name} before it")
    return "" in names or names


crawl_options = stacked(
    option(
        "-o",
        "--output",
        metavar="OUT",
        default="mmd-out",
        help="A folder of DocSets (default: mmd-out), a file such as NAME.jsonl, NAME.xlsx "
        "or NAME.md, or - for JSON Lines on stdout.",
    ),
    option("--overwrite", help="Start afresh, replacing the output."),
    option("--retry-failed", help="When resuming, try the failed pages again."),
    click.option(
        "--refresh",
        metavar="[WRAPPER]",
        is_flag=False,
        flag_value="",
        multiple=True,
        callback=_refreshed,
        help="Ask for the pages again, or only for this wrapper's, and list what has changed.",
    ),
    option("--older-than", metavar="AGE", help="Refresh only pages this old, such as 12h or 7d."),
    option("--timestamps", help="Add _fetched_at to records."),
    option("--skeleton", metavar="FILE", help="Write DocSets with this skeleton."),
    option("--rows", help="Give the input table back, row for row, with the fields filled in."),
    option("--items", help="In a table, give each item of a listing a row, with its own page."),
    option("--wrapper", metavar="NAME", help="Use this wrapper for every page."),
    repository_options,
    actions_option,
    option("--depth", metavar="N|all", callback=_depth, help="Follow links this far. Default: 0."),
    option(
        "--follow",
        metavar="PATTERN",
        multiple=True,
        help="Also follow every link that this regular expression is found in, to any depth "
        "unless --depth is given. Repeatable.",
    ),
    option("--exclude", metavar="PATTERN", multiple=True, help="Fetch no such URL. Repeatable."),
    option("--same-site", help="Follow links only to the inputs' hosts and their subdomains."),
    option("--paginate", help="Follow next-page links, even at depth 0."),
    option("--max-pages", metavar="N", type=int, help="Stop when the crawl has this many pages."),
    option("--workers", metavar="N", type=int, help="Processes; 1 is this one. Default: by need."),
    option("--concurrency", metavar="N", type=int, help="Requests in flight. Default: 64."),
    option("--per-host", metavar="N", type=int, help="Requests in flight to a host. Default: 4."),
    option(
        "--delay",
        metavar="SECONDS",
        type=float,
        help="Wait between requests to a host; 0 for no wait. Default: adapts to the host.",
    ),
    option("--ignore-robots", help="Do not read robots.txt."),
    option("--retries", metavar="N", type=int, help="For failures that may pass. Default: 2."),
    option("--timeout", metavar="SECONDS", type=float, help="For a whole request. Default: 60."),
    option("--page-timeout", metavar="SECONDS", type=float, help="For extraction. Default: 60."),
    option("--max-bytes", metavar="SIZE", callback=parse_size, help="Of a body. Default: 64M."),
    request_options,
    option("--archive", metavar="FILE", help="Also save the pages, in a .warc.gz or .warc file."),
    option("--cache", metavar="DIR", help="Keep replies here, and revalidate them next time."),
    option("--markdown", help="Give the default parser's text as Markdown."),
    option("--cluster", metavar="ADDRESS", help="Fetch and extract on this Dask cluster."),
)
