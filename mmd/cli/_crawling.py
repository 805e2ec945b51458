"""Runs a crawl for `crawl` and `search`."""

from __future__ import annotations

import json
import signal
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from mmd.cli._terminal import emit, say

if TYPE_CHECKING:
    from mmd.crawler.summary import Summary
    from mmd.files import StrPath
    from mmd.repository import Repository
    from mmd.semantics import Actions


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
    from mmd.cli._crawl_progress import Reporter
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
    wants_links = (options.depth or options.paginate) and not options.items
    if wants_links and not options.follow and _found_no_link(summary):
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
