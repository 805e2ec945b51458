"""What `crawl`, `search` and `demo` share: the options of a crawl, and running one."""

from __future__ import annotations

import json
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

import click

from mmd.cli._options import actions_option, option, parse_size, repository_options, stacked
from mmd.cli._requests import request_options
from mmd.cli._terminal import emit, say

if TYPE_CHECKING:
    from mmd.crawler.summary import Summary
    from mmd.files import StrPath
    from mmd.repository import Repository
    from mmd.semantics import Actions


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


def run_crawl(
    inputs: Sequence[StrPath],
    *,
    repository: Repository,
    actions: Actions | None = None,
    request: Mapping[str, Any] = {},
    is_search: bool = False,
    **given: Any,
) -> Summary:
    """Crawl, with progress on a terminal."""
    from mmd.processes.spawn import import_lightly

    import_lightly("httpx")
    from mmd.cli._crawl_report import Reporter
    from mmd.crawler.driver import drive
    from mmd.crawler.engine import Setup
    from mmd.crawler.options import CrawlOptions
    from mmd.crawler.summary import Summary
    from mmd.crawler.workers.launchers import FORK, SPAWN
    from mmd.semantics import Actions
    from mmd.sources.inputs import InputReader

    given = {name: value for name, value in given.items() if value is not None}
    to_stdout = given.get("output") == "-"
    if to_stdout:
        del given["output"]
    options = CrawlOptions(**request, **given)
    launchers = SPAWN if actions else FORK
    summary, reader = Summary(), InputReader(inputs)
    reporter = Reporter(options.max_pages, to_stdout)
    setup = Setup(
        reader, repository, actions or Actions(), options, reporter, summary, to_stdout, is_search
    )
    with (
        closing(reporter),
        _stop_on_signal(summary) as stop,
        closing(drive(setup, launchers, stop)) as pages,
    ):
        for values in pages:
            if to_stdout:
                emit(json.dumps(repository.record(values).to_dict(), ensure_ascii=False))
                sys.stdout.flush()
    if (options.depth or options.paginate) and not options.follow and _found_no_link(summary):
        say(
            "note: no page led to another. A wrapper follows links with the action "
            "parse_document; --follow PATTERN needs no wrapper."
        )
    return summary


def _found_no_link(summary: Summary) -> bool:
    left = summary.left_out or summary.duplicates
    is_whole = summary.records and not (summary.resumed or summary.interrupted)
    return bool(is_whole and summary.pages <= summary.inputs and not left)


@contextmanager
def _stop_on_signal(summary: Summary) -> Iterator[threading.Event]:
    """The first signal ends the crawl in good order; a second does not wait for even that."""
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        # Until pages are being fetched, there is nothing to save, and input may be awaited.
        if summary.interrupted or not summary.inputs:
            raise KeyboardInterrupt
        summary.interrupted = True
        stop.set()

    in_main = threading.current_thread() is threading.main_thread()
    numbers = [signal.SIGINT, signal.SIGTERM] if in_main else []
    before = {number: signal.signal(number, handle) for number in numbers}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
