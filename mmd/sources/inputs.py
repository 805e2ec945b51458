"""Turns what the user names (URLs, lists, sitemaps, saved pages) into pages to start from."""

import gzip
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import ExitStack, closing, contextmanager
from enum import Enum
from itertools import chain, islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, TypeAlias, cast

from mmd.errors import PageError, UsageError
from mmd.extraction.resource import Resource
from mmd.files import StrPath
from mmd.net.addresses import typed_url, without_password
from mmd.net.compression import GZIP_MAGIC
from mmd.sources import sitemaps, url_lists
from mmd.sources.saved import PAGE_TYPES, suffix_of
from mmd.sources.seeds import BadLine, Seed, StoredAt, UntrustedURL, source_url
from mmd.text import decode, read_lines

if TYPE_CHECKING:
    from mmd.sources.warc.index import Index

Inputs: TypeAlias = StrPath | Iterable[StrPath]

TABLE_SUFFIXES = (".csv", ".tsv")
_LOOK_AHEAD = 2000  # Items of a generator, such as `Path.glob`, that are checked for files.
_MAX_IN_MEMORY = 2**20
_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_BINARY = re.compile("[\0-\x08]")  # One may be debris in a cell; many are not text.
_REMARK = re.compile(r"\s#")
_USERINFO = re.compile(rb"://[^/\r\n]*@")
_SECOND_URL = re.compile(r"\S\s+https?://", re.IGNORECASE)


class Kind(Enum):
    WARC = "a WARC file"
    SITEMAP = "a sitemap"
    PAGE = "a saved page"
    WORKBOOK = "a workbook"
    ROBOTS = "a robots.txt"
    TEXT = "a list"


class InputReader:
    """A `Path`, or a lone string, must be a file or a URL. Among many, a bad one is a bad line."""

    def __init__(self, inputs: Inputs) -> None:
        if isinstance(inputs, str | os.PathLike):
            inputs = [typed_input(inputs)]
        # Files are known beforehand so that no output replaces one.
        items = iter(inputs)
        known = list(items if isinstance(inputs, Sized) else islice(items, _LOOK_AHEAD))
        self.files = [Path(item) for item in known if is_file(item)]
        self.items = chain(known, items)
        self.is_sized = isinstance(inputs, Sized)  # If not, the caller's code may raise any time.
        texts = map(str, known)
        self._has_password = any(_USERINFO.search(ascii(t).encode()) for t in texts if "@" in t)
        self._unchecked = len(self.files) + known.count("-")

    @property
    def is_checked(self) -> bool:
        """Whether no later line can change what is done with the earlier ones.

        A file may be refused until it is opened as a list. A password is for all its origin's URLs.
        """
        return self._unchecked <= 0 and not self._has_password

    def __iter__(self) -> Iterator[Seed | BadLine]:
        with closing(_Archives()) as archives:
            for number, item in enumerate(self.items, 1):
                if item == "-":
                    yield from _read(None, archives, self._note_checked)
                elif not is_file(item):
                    yield seed_given(item, number)
                elif Path(item).is_dir():
                    yield from _read_folder(Path(item), archives)
                else:
                    yield from _read(Path(item), archives, self._note_checked)
            if archives.index:
                yield from archives.index.the_rest()

    def _note_checked(self, has_password: bool) -> None:
        self._unchecked -= 1
        self._has_password |= has_password


class _Archives:
    """The WARC files among the inputs share an index, which is made for the first."""

    index: "Index | None" = None

    def read(self, path: Path | None) -> Iterator[Seed | BadLine]:
        if path is None or not path.is_file():
            raise UsageError("a WARC must be given as a file, since it is read in parts")
        from mmd.sources.warc.index import Index

        self.index = self.index or Index()
        return self.index.pages_of(path)

    def close(self) -> None:
        if self.index:
            self.index.close()


def typed_input(source: StrPath) -> StrPath:
    """Return a URL or "-" as it is, and a file as a `Path`. Raises if it is none of them."""
    return source if source == "-" or source_url(source) else Path(source)


def is_file(item: StrPath) -> bool:
    if isinstance(item, os.PathLike):
        return source_url(item) is None
    if not isinstance(item, str):
        raise UsageError(f"an input must be a URL or a path, not {item!r}")
    return "://" not in item and item != "-" and os.path.exists(item)  # noqa: PTH110


def _opened(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from None


def _read_folder(folder: Path, archives: _Archives) -> Iterator[Seed | BadLine]:
    from mmd.sources.folders import files_in

    for path in files_in(folder):
        if suffix_of(path) == ".warc":
            yield from archives.read(path)
        else:
            columns = {"file": path.relative_to(folder).as_posix()}
            yield Seed(path.absolute().as_uri(), columns, StoredAt(str(path.absolute())))


@contextmanager
def content_of(path: Path | None) -> Iterator[IO[bytes]]:
    """Open a file, or stdin, and unpack it."""
    try:
        with ExitStack() as stack:
            stream = stack.enter_context(_opened(path)) if path else sys.stdin.buffer
            yield _unpacked(stream, path, stack)
    except (PageError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UsageError(f"{path or 'stdin'}: {error}") from None


def _unpacked(stream: IO[bytes], path: Path | None, stack: ExitStack) -> IO[bytes]:
    """Return the content in a file that can be read more than once."""
    file = stream
    if path is None or not stream.seekable():
        file = stack.enter_context(tempfile.SpooledTemporaryFile(_MAX_IN_MEMORY))  # noqa: SIM115
        shutil.copyfileobj(stream, file)
        file.seek(0)
    if _head(file).startswith(GZIP_MAGIC):
        return cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb")))
    return file


def _head(file: IO[bytes]) -> bytes:
    head = file.read(sitemaps.HEAD_BYTES)
    file.seek(0)
    return head


def _may_have_password(file: IO[bytes]) -> bool:
    found = False
    while not found and (lines := file.read(_MAX_IN_MEMORY) + file.readline()):
        found = b"@" in lines and bool(_USERINFO.search(lines.replace(b"\0", b"")))  # As in UTF-16.
    file.seek(0)
    return found


def kind_of(file: IO[bytes], path: Path | None) -> Kind:
    suffix, head = suffix_of(path) if path else "", _head(file)
    start = decode(head).lstrip()
    if suffix == ".warc" or head.startswith(b"WARC/"):
        return Kind.WARC
    if sitemaps.is_sitemap(Resource(head).head):
        return Kind.SITEMAP
    if path and (suffix in PAGE_TYPES or start[:9].lower() in ("<!doctype", "<html>")):
        return Kind.PAGE
    if head.startswith(_ZIP):
        return Kind.WORKBOOK
    if head.startswith(_OLD_OFFICE) or len(_BINARY.findall(start)) * 50 > len(start):
        name = path or "stdin"
        raise UsageError(f"{name} is not a text file. Save the list as CSV (UTF-8), or as .xlsx.")
    return Kind.ROBOTS if path and path.name == "robots.txt" else Kind.TEXT


def _read(
    path: Path | None, archives: _Archives, on_checked: Callable[[bool], None]
) -> Iterator[Seed | BadLine]:
    name, suffix = str(path or "stdin"), suffix_of(path) if path else ""
    if suffix == ".warc":  # Its reader copes with a damaged start.
        yield from archives.read(path)
        return
    with content_of(path) as file:
        match kind_of(file, path):
            case Kind.WARC:
                yield from archives.read(path)
            case Kind.SITEMAP:
                for location in sitemaps.locations(file):
                    yield seed_of(url_lists.Entry(*location), name)
            case Kind.PAGE if path:
                yield Seed(path.absolute().as_uri(), stored_at=StoredAt(str(path.absolute())))
            case Kind.WORKBOOK:
                from mmd.sources import workbooks

                for sheet, row in workbooks.entries(file.read(), name):
                    yield seed_of(row, sheet)
            case Kind.ROBOTS:
                for location in sitemaps.named_by_robots(read_lines(file, name)):
                    yield seed_of(url_lists.Entry(*location), name)
            case Kind.TEXT:
                has_password = _may_have_password(file)
                lines, is_table = read_lines(file, name), suffix in TABLE_SUFFIXES
                rows = url_lists.table(lines, name, is_table=is_table).rows
                on_checked(has_password)  # Finding its encoding has read it to the end.
                for _, _, entry in rows:
                    if entry:
                        yield seed_of(entry, name)


def seed_given(item: StrPath, number: int) -> Seed | BadLine:
    if "://" in str(item):
        is_trusted = not isinstance(item, UntrustedURL)
        return seed_of(url_lists.Entry(number, str(item)), "inputs", is_trusted)
    text = without_password(str(item))
    return BadLine(text, f"inputs:{number}: {text!r} is neither a URL nor a file")


def seed_of(entry: url_lists.Entry, name: str, is_trusted: bool = True) -> Seed | BadLine:
    text = _REMARK.split(entry.text, maxsplit=1)[0] if "#" in entry.text else entry.text
    has_several = text.count("://") > 1 and _SECOND_URL.search(text)
    url = None if has_several else typed_url(text)
    if url is not None:
        return Seed(url, entry.columns, is_trusted=is_trusted)
    text = without_password(entry.text)[:200]
    problem = f"{text!r} is not a web URL" if text else "the row has no URL"
    if has_several:
        text, problem = "", "it has several URLs; give each a line of its own"
    return BadLine(text, f"{name}:{entry.line}: {problem}", entry.columns, is_blank=not entry.text)
