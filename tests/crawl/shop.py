"""A shop whose stock changes between crawls, and a user who crawls it."""

import json
import zlib
from itertools import count
from urllib.parse import parse_qsl, urlsplit

import mmd
from tests.crawl.support import Result, read_jsonl
from tests.servers import Answer

SHELF = """
name: shelf
extends: document
selector: 127.0.0.1/books
fields:
  items:
    each: .card
    fields: {link: {css: a, type: URL}, price: {css: .price, type: Float}}
follow: items.link
paging: a.next
"""
BOOK = """
name: book
extends: document
selector: 127.0.0.1/books/*
fields:
  title: h1
  stock: {css: .stock, type: Integer}
"""


class Shop:
    """Its list is paged by `?page=2`, or with `cursors` by `?after=ID`. Pages have ETags."""

    def __init__(self, serve, books=6, *, size=3, cursors=False, etags=True):
        self.books = {n: {"price": n + 0.5, "stock": n} for n in range(1, books + 1)}
        self.unlisted = set()
        self.size, self.cursors, self.etags = size, cursors, etags
        self.statuses = []
        self.site = serve({"*": self._answer})
        self.routes, self.url = self.site.routes, self.site.url

    def asked(self):
        """Return the paths that were asked for since the last call."""
        paths = self.site.pages
        self.site.requests.clear()
        self.statuses.clear()
        return paths

    def _answer(self, request):
        page = self.page(request.path)
        etag = f'"{zlib.crc32((page or "").encode())}"'
        status = 404 if page is None else 200
        if page and self.etags and request.headers.get("if-none-match") == etag:
            status, page = 304, ""
        self.statuses.append(status)
        page = page and f"{page}<footer>Served at {request.at}</footer>"
        return Answer(page or "", status, {"ETag": etag if self.etags else None})

    def page(self, path):
        parts = urlsplit(path)
        if parts.path != "/books":
            name = parts.path.removeprefix("/books/")
            book = self.books.get(int(name)) if name.isdecimal() else None
            extra = book and book.get("extra", "")
            return book and f"<h1>Book {name}</h1><p class=stock>{book['stock']}</p>{extra}"
        query, listed = dict(parse_qsl(parts.query)), sorted(self.books.keys() - self.unlisted)
        number = int(query.get("page", 1))
        rest = [n for n in listed if n > int(query.get("after", -1))][(number - 1) * self.size :]
        cards = "".join(
            f"<div class=card><a href=/books/{n}>See</a><b class=price>{self.books[n]['price']}</b>"
            f"<i class=old>99</i>{self.books[n].get('note', '')}</div>"
            for n in rest[: self.size]
        )
        if len(rest) > self.size:
            later = f"after={rest[self.size - 1]}" if self.cursors else f"page={number + 1}"
            cards += f"<a class=next href='/books?{later}'>Next</a>"
        return f"<title>Shelf</title>{cards}"


class Watch:
    """Runs one crawl again and again."""

    def __init__(self, inputs, output, **options):
        self.inputs, self.output = inputs, output
        self.wrappers = {"shelf.yaml": SHELF, "book.yaml": BOOK}
        self.options = {"depth": 1, "delay": 0, "retries": 0, "workers": 1} | options
        self.announced = []
        self._seen = 0
        self._numbers = count()

    def start(self, **options):
        options = {"output": self.output, "on_change": self.announced.append} | options
        options = self.options | {"on_failure": id} | options
        return mmd.crawl(self.inputs, repository=mmd.Repository(self.wrappers), **options)

    def __call__(self, **options):
        failures = []
        running = self.start(on_failure=failures.append, **options)
        result = Result(list(running), failures, running.summary)
        summary = result.summary
        parts = summary.records.total(), summary.duplicates, summary.failures.total()
        assert summary.total == sum(parts) + summary.left_out
        return result

    def edit(self, name, old, new):
        assert old in self.wrappers[f"{name}.yaml"]
        self.wrappers[f"{name}.yaml"] = self.wrappers[f"{name}.yaml"].replace(old, new)

    def records(self, output=None):
        records = (record.to_dict() for record in mmd.read_records(output or self.output))
        return sorted(records, key=lambda record: json.dumps(record, sort_keys=True))

    def fresh(self):
        """Return the records of a first crawl, made now."""
        output = self.output.with_name(f"fresh{next(self._numbers)}{self.output.suffix}")
        self(output=output, archive=None, cache=None)
        return self.records(output)

    def book(self, number):
        (found,) = [r for r in self.records() if r.get("title") == f"Book {number}"]
        return found

    def changes(self):
        """Return in brief the lines that the changes file has gained, which were announced too."""
        paths = [*self.output.parent.glob(f"{self.output.stem}*changes.jsonl")]
        paths += self.output.glob("changes.jsonl")
        lines = [line for path in paths for line in read_jsonl(path)][self._seen :]
        self._seen += len(lines)
        briefs = sorted(map(brief, lines), key=repr)
        assert briefs == sorted(map(brief, self.announced), key=repr)
        self.announced.clear()
        return briefs


def brief(change):
    subject = str(change.get("item", change["url"])).split("/", 3)[-1]
    subject = f"{change['list']}: {subject}" if "list" in change else subject
    if change["change"] != "changed":
        return change["change"], subject
    fields = {name: (each.get("old"), each.get("new")) for name, each in change["fields"].items()}
    return "changed", subject, fields
