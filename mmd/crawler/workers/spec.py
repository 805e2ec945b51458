"""What a worker is told when it starts."""

from typing import NamedTuple

from mmd.crawler.scope import Scope
from mmd.net.options import DownloaderOptions
from mmd.output.encoding import OutputSpec
from mmd.repository import Repository


class WorkerSpec(NamedTuple):
    """It is pickled for a worker in another process."""

    repository: Repository
    wrapper: str | None  # To use for every page.
    markdown: bool
    timestamps: bool
    downloader: DownloaderOptions
    scope: Scope
    output: OutputSpec | None  # None if nothing is written.
    archive_suffix: str | None
    wants_values: bool
    bridges: tuple[str, ...]  # The names of the application's bridge functions.
    has_hooks: bool
    page_timeout: float
