"""A crawl's failures and changes as records to show, and what they say about its own records."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from mmd.metadata import Metadata, Values
from mmd.metadata.presentation import Node
from mmd.metadata.shape import FieldShape, Shape


def _shape(name: str, **fields: str) -> Shape:
    """Each field has the presentation flags that are named."""
    flags = {key: tuple((flag, "true") for flag in text.split()) for key, text in fields.items()}
    return Shape(name, lambda: [FieldShape(key, presentation=each) for key, each in flags.items()])


_FAILURE = _shape("failure", location="as_composite_scalar", cause="is_facet")
_CHANGE = _shape("change", change="is_facet", fields="is_facet", refresh="is_facet show_in_snippet")


class Reports:
    """Keeps the last `most` failures and changes. `totals` counts them all."""

    def __init__(self, failures: Iterable[Values], changes: Iterable[Values], most: int) -> None:
        self.totals: dict[str, int] = {}
        self._failures = self._last("failures", failures, most)
        self._changes = self._last("changes", changes, most)
        self._failed = {
            str(each.get("earlier_location", each["location"])): each for each in self._failures
        }
        self._titles = dict.fromkeys(map(_subject, self._changes), "")
        latest = max((change["refresh"] for change in self._changes), default="")
        news = [change for change in self._changes if change["refresh"] == latest]
        self._news = {
            each["location"]: ("changed", each["list"]) for each in news if "list" in each
        }
        for each in news:
            differences = each["description"] if "fields" in each else ""
            self._news[_subject(each)] = each["change"], differences

    def _last(self, name: str, lines: Iterable[Values], most: int) -> list[Values]:
        last = deque(enumerate(lines, 1), most)
        self.totals[name] = last[-1][0] if last else 0
        return [line for _, line in last]

    def note(self, values: Values, root: Node) -> tuple[str, str]:
        """Return what the last refresh did to a record, in a word and in full.

        Changes are named after the records and items that have been noted.
        """
        address = str(values.get("location") or _link_of(root))
        for item in (item for field in root.children for item in field.children if self._titles):
            if self._titles.get(link := _link_of(item)) == "" and item.text != link:
                self._titles[link] = item.text
        if address in self._titles and root.text:
            self._titles[address] = root.text
        # An item of an exploded list has no wrapper, and is not the page that it links to.
        if "_wrapper" in values and (failure := self._failed.get(address)):
            return "not renewed", str(failure.get("message", ""))
        return self._news.get(address, ("", ""))

    def failures(self) -> Iterator[Metadata]:
        return map(_FAILURE.record, self._failures)

    def changes(self) -> Iterator[Metadata]:
        for change in self._changes:
            title = self._titles[_subject(change)] or change["title"]
            yield _CHANGE.record(change | {"title": title})


def _link_of(item: Node) -> str:
    links = (node.link for node in item.children if node.kind == "value" and node.link)
    return item.link or next(links, "")


def _subject(change: Values) -> str:
    return str(change.get("item", change["title"]) if "list" in change else change["location"])
