"""A crawl's progress bar and its first failures, on stderr."""

from __future__ import annotations

import sys
import time
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from mmd.cli._terminal import say
from mmd.crawler.summary import Failure, Listener, Summary
from mmd.errors import Cause

if TYPE_CHECKING:
    from rich.progress import Progress

_SHOWN_OF_A_CAUSE = 3
_SHOWN_BAD_LINES = 10


class Reporter(Listener):
    def __init__(self, max_pages: int | None, to_stdout: bool = False) -> None:
        self._max_pages = max_pages
        self._to_stdout = to_stdout
        self._shown: Counter[str] = Counter()
        self._bar: Progress | None = None
        has_room = sys.stderr.isatty() and not (to_stdout and sys.stdout.isatty())
        self._next_count = time.monotonic() + 0.3 if has_room else float("inf")
        self._total = 0

    def notice(self, message: str) -> None:
        say(f"warning: {message}")

    def failure(self, failure: Failure) -> None:
        """Show the first few of each kind at once. The failures file, if any, has them all."""
        if not self._to_stdout:
            self._shown[failure.cause] += 1
        if failure.cause == Cause.BAD_LINE:
            if self._shown[failure.cause] <= _SHOWN_BAD_LINES:
                say(f"warning: {failure.message}")
        elif self._shown[failure.cause] <= _SHOWN_OF_A_CAUSE:
            say(f"failed: {failure.url}: {failure.message}")

    def progress(self, summary: Summary, pending: Callable[[], int]) -> None:
        done = summary.records.total() + summary.failures.total()
        if (now := time.monotonic()) >= self._next_count:
            self._total = min(done + pending(), self._max_pages or sys.maxsize)
            self._next_count = now + 100 * (time.monotonic() - now)  # 1% of the time at most.
            self._bar = self._bar or _start_bar()
        if self._bar:
            failed = f"{summary.failures.total():,} failed" if summary.failures else ""
            (task,) = self._bar.task_ids
            self._bar.update(task, completed=done, total=max(done, self._total), description=failed)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


def _start_bar() -> Progress:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        "{task.completed:,} of {task.total:,} pages",
        progress.TimeRemainingColumn(),
        "[red]{task.description}",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    bar.add_task("", total=0)
    bar.start()
    return bar
