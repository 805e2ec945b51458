"""One HTML file that shows a collection of records."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Iterator
from hashlib import sha256
from html import escape
from itertools import islice
from pathlib import Path
from string import Template
from typing import BinaryIO

import msgspec
from isal import igzip

from mmd.errors import UsageError, did_you_mean
from mmd.files import StrPath, replacing
from mmd.language import Wrapper
from mmd.metadata import Metadata, Values
from mmd.metadata.presentation import present, record_css, to_html
from mmd.web.cards import describe
from mmd.web.columns import Columns
from mmd.web.fills import Fills, group_of
from mmd.web.reports import Reports
from mmd.web.scripts import joined
from mmd.web.thumbnails import Thumbnails

MAX_RECORDS = 100_000
MAX_BYTES = 512 << 20
STATIC = Path(__file__).parent / "static"
_STYLES = "theme view/view view/results view/quality view/board view/narrow".split()
_RECORDS_A_BLOCK = 250
_GENERATOR = b'<meta name="generator" content="mmd view">'


def write_view(
    records: Iterable[Metadata],
    path: StrPath,
    *,
    title: str = "Records",
    offline: bool = False,
    picture_folders: Iterable[StrPath] = (),
    failures: Iterable[Values] = (),
    changes: Iterable[Values] = (),
    wrappers: Iterable[Wrapper] = (),
) -> int:
    """Write the page and return the number of records. `path` is replaced only once it is whole.

    Pictures that `--actions images` saved in `picture_folders` go inside the page. The browser
    fetches the others from their sites, unless `offline`. `failures` and `changes` get lists of
    their own. With the `wrappers`, a field that no record has is reported too.
    """
    script = joined(STATIC / "view/main.js")
    head = Template(_read("view/view.html")).substitute(
        title=escape(title),
        style="\n".join([*(_read(f"{name}.css") for name in _STYLES), record_css()]),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        picture_sources="data:" if offline else "data: http: https:",
    )
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        file.write(head.encode(errors="replace"))
        reports = Reports(failures, changes, MAX_RECORDS)
        lists = _Lists(file, Thumbnails(map(Path, picture_folders)), offline, reports)
        count = lists.write("records", records, wrappers)
        lists.write("failures", reports.failures())
        lists.write("changes", reports.changes())
        lists.finish()
    return count


class _Lists:
    """Writes lists of items in packed blocks, and then what holds for each list as a whole."""

    def __init__(
        self, file: BinaryIO, thumbnails: Thumbnails, offline: bool, reports: Reports
    ) -> None:
        self._reports = reports
        self._file, self._thumbnails, self._offline = file, thumbnails, offline
        self._about: dict[str, dict[str, object]] = {}
        self._size = 0

    def write(
        self, name: str, records: Iterable[Metadata], wrappers: Iterable[Wrapper] = ()
    ) -> int:
        columns, fills = Columns(), Fills({wrapper.name: wrapper for wrapper in wrappers})

        def item(record: Metadata) -> dict[str, object]:
            root = present(record)
            group = group_of(record._values, root.name)
            change, news = (
                self._reports.note(record._values, root) if name == "records" else ("", "")
            )
            described = describe(root, columns, {"_wrapper": group, "_change": change})
            self._thumbnails.add(described["picture"])
            html = to_html(root, pictures=not self._offline)
            filled = fills.note(group, record)
            return described | {"html": html, "filled": filled, "news": news}

        count, items = 0, map(item, records)
        while block := list(islice(items, _RECORDS_A_BLOCK)):
            encoded = msgspec.json.encode(block)
            count, self._size = count + len(block), self._size + len(encoded)
            check_limits(count, self._size)
            self._file.write(_data(name, encoded))
        total = self._reports.totals.get(name, count)
        self._about[name] = {"columns": columns.finished(), "fills": fills.rates(), "total": total}
        return count

    def finish(self) -> None:
        about = {"lists": self._about, "thumbnails": [*self._thumbnails.made.items()]}
        self._file.write(_data("about", msgspec.json.encode(about)))


def check_limits(count: int, size: int = 0) -> None:
    """A browser holds it all in memory."""
    if count > MAX_RECORDS:
        raise UsageError(f"a view holds at most {MAX_RECORDS:,} records; pass --limit")
    if size > MAX_BYTES:
        most = count - _RECORDS_A_BLOCK
        raise UsageError(f"a view holds at most {MAX_BYTES >> 20} MB unpacked; pass --limit {most}")


def is_view(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _GENERATOR in file.read(300)


def exploded(records: Iterable[Metadata], name: str) -> Iterator[Metadata]:
    """Yield the items of each record's list `name`, as records that name their page in `_from`."""
    lists: set[str] = set()
    for record in records:
        values = record._values
        lists |= {key for key, value in values.items() if isinstance(value, list)}
        field = record._shape.fields.get(name)
        shape = field and field.shape
        source = {"_from": values["location"]} if "location" in values else {}
        for item in values[name] if isinstance(values.get(name), list) else ():
            fields = item if isinstance(item, dict) else {"title": item}
            kind = {"_type": shape.type_name if shape else name}
            yield (shape or record._shape).record(fields | source | kind)
    if name not in lists:
        hint = did_you_mean(name, lists) or f" The lists are: {', '.join(sorted(lists)) or 'none'}."
        raise UsageError(f"no record has a list named '{name}'.{hint}")


def _read(name: str) -> str:
    return (STATIC / name).read_text("utf-8")


def _data(kind: str, encoded: bytes) -> bytes:
    """In base64, no text from a page can end the element that holds it."""
    packed = b64encode(igzip.compress(encoded, 2, mtime=0))
    return b'<script type="application/gzip" class="%s">%s</script>\n' % (kind.encode(), packed)
