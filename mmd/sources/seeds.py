"""A page to start from, and telling a URL from a file."""

import re
from pathlib import Path
from typing import NamedTuple

from mmd.caching import lazy_pattern
from mmd.errors import Cause, InvalidURL, UsageError
from mmd.files import StrPath
from mmd.net.addresses import typed_url, without_password

_SCHEME = lazy_pattern(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)


class StoredAt(NamedTuple):
    """Where a page is on disk: a whole file, or a record of a WARC file."""

    path: str
    offset: int | None = None
    length: int = 0
    body_offset: int | None = None  # Of the record that has a revisit's body.
    body_length: int = 0
    body_path: str | None = None  # If that record is in another file.


class UntrustedURL(str):
    """An input that a stranger chose, as a visitor of the studio does."""


class Seed(NamedTuple):
    url: str
    row: dict[str, str] | None = None  # The rest of its row in a table.
    stored_at: StoredAt | None = None
    is_trusted: bool = True  # Or else a stranger chose it, and it gets only what a link does.


class BadLine(NamedTuple):
    text: str
    message: str
    row: dict[str, str] | None = None
    cause: str = Cause.BAD_LINE
    is_blank: bool = False  # A row whose URL cell is empty.


def source_url(source: StrPath) -> str | None:
    """Return the URL that `source` means, or None if it is a file. Raises if it is neither."""
    if isinstance(source, str) and _SCHEME.match(source):
        if url := typed_url(source):
            return url
        raise InvalidURL(f"{without_password(source)!r} is not an http or https URL")
    if Path(source).exists():
        return None
    # `example.org/page` could be either, and a misspelt file name must not become a request.
    hint = " If it is a web page, put https:// before it." if typed_url(str(source)) else ""
    raise UsageError(f"{without_password(str(source))}: no such file.{hint}")
