"""Names a slot's field: after its label, its markup, the form of its values or where it links."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import urlsplit

from mmd.authoring.comparing.outline import Box
from mmd.authoring.comparing.slots import Slot
from mmd.authoring.learning.types import is_date
from mmd.authoring.page_index.labels import TIME_UNIT
from mmd.authoring.page_index.marks import name_cost
from mmd.authoring.page_index.names import name_from, name_from_markup
from mmd.authoring.page_index.prices import MONEY, OLD
from mmd.extraction import html

# What pages of many kinds are about. Markup that uses one of these words is trusted more.
_USUAL = frozenset(
    "title name subtitle price msrp cost author byline by brand manufacturer maker model sku isbn "
    "date published posted updated created year time duration runtime rating score genre category "
    "tag type status state stock availability address street locality city region postal zip "
    "country location phone tel telephone email website url company employer organization org "
    "salary publisher director cuisine description summary abstract ingredient instruction "
    "height weight size color team position engine mpg version license language format".split()
)
_HASH = re.compile(r"^(css|sc|jsx|svelte|emotion)-.*|[a-z]*\d+[a-z]+\d[a-z\d]*")
_FORMS: dict[str, Callable[[str], object]] = {
    "price": MONEY.fullmatch,
    "phone": re.compile(
        r"(?:\+?\d{1,3}[ .-]?)?\(?\d{3}\)?[ ./-]{0,2}\d{3}[ .-]\d{4}\b.{0,12}"
    ).fullmatch,
    "email": re.compile(r"[\w.+-]+@[\w-]+\.[\w.-]+").fullmatch,
    "website": re.compile(r"(?:https?://|www\.)\S+").fullmatch,
    "isbn": re.compile(r"97[89]-?\d[\d-]{8,12}").fullmatch,
    "date": is_date,
    "address": re.compile(
        r"\d+\w? .*\b(?:St|Street|Ave|Avenue|Rd|Road|Blvd|Dr|Drive|Way)\b.*"
    ).fullmatch,
    "city": re.compile(r"[^\d,]{2,30}, ?[A-Z]{2}(?:,? \d{5}(?:-\d{4})?)?").fullmatch,
    "number": re.compile(r"#\d+").fullmatch,
    "year": re.compile(r"\(?(?:19|20)\d\d\)?").fullmatch,
}
COUNT = re.compile(r"\(?(\d[\d,.]*) ([^\W\d]{4,}?)s?\)?")  # As in "284 points".
_PLAINER = {"by": "author", "tel": "phone", "desc": "description", "descript": "description"}


class Name(NamedTuple):
    text: str
    worth: float  # How much the evidence for it says that the slot is a field.


def is_usual(name: str) -> bool:
    return any(word.removesuffix("s") in _USUAL or word in _USUAL for word in name.split("_"))


def is_plain(name: str) -> bool:
    return all(map(is_usual, name.split("_")))


def name_of(slot: Slot, label: str, texts: Sequence[str]) -> Name:
    """`texts` are the field's values. A label that is only some fixed words may lose to markup."""
    marked = [*from_markup(slot.first.box)]
    if slot.many:
        marked = [name._replace(text=plural(name.text)) for name in marked]
    names = [*marked, *_from_form(texts), *from_link(slot)]
    if (name := name_from(label)) and name not in ("in", "on", "at", "to", "of"):
        is_stated = slot.first.is_stated or label != slot.first.label
        is_row = slot.first.is_row
        names.append(Name(name, 3.5 if is_stated else 3 if is_row else 2 - 0.3 * name.count("_")))
    names = [Name(text, worth + is_usual(text)) for text, worth in names]
    names.append(Name("description", 1.5) if slot.first.is_prose else Name("", 0))
    best, *others = sorted(names, key=lambda name: -name.worth)
    best = best._replace(text=_PLAINER.get(best.text, best.text))
    is_struck = all(_is_struck(piece.box) for piece in slot.pieces.values())
    if is_struck and best.text in _USUAL:
        best = best._replace(text=f"old_{best.text}")
    return Name(best.text, best.worth + 0.3 * sum(name.worth for name in others[:1]))


def _is_struck(box: Box) -> bool:
    element = box.node if isinstance(box.node, html.Element) else box.node.parent
    return isinstance(element, html.Element) and element.closest(OLD) is not None


def plural(name: str) -> str:
    return name + "s" * (name.rpartition("_")[2] in _USUAL and name[-1] not in "sy")


def from_markup(box: Box) -> Iterator[Name]:
    own = box.wrappers()
    around = [each for each in islice(box.outermost.lineage(), 1, 4) if each.size < box.size + 12]
    for each in (*own, *around):
        for name in each.names:
            if name_cost(name[1:]) < 3.5 and (text := name_from_markup(_HASH.sub("", name[1:]))):
                is_meant = name[0] == "="
                yield Name(
                    text, (2.5 if is_meant else 1.5) if each in own else 0.6 - 0.02 * each.size
                )
        if each.tag in ("address", "time"):
            yield Name("date" if each.tag == "time" else each.tag, 1.2)


def _from_form(texts: Sequence[str]) -> Iterator[Name]:
    for name, fits in _FORMS.items():
        if sum(len(text) < 90 and bool(fits(text)) for text in texts[:8]) > 0.7 * len(texts[:8]):
            yield Name(name, 3.5 if name == "number" else 1.4)
            return
    whole = (text for text in texts if text.isascii() and "." not in text)
    counts = [match[2] for text in whole if (match := COUNT.fullmatch(text))]
    if len(counts) == len(texts) and len({*counts}) == 1 and not TIME_UNIT.fullmatch(counts[0]):
        yield Name(f"{counts[0].lower()}_count", 2.6 * any(text.endswith("s") for text in texts))


def from_link(slot: Slot) -> Iterator[Name]:
    """Links to `/genre/war` and `/genre/love` are genres."""
    words = Counter[str]()
    for outline, piece in slot.pieces.items():
        link = piece.box.wrappers()[0].node if piece.box.wrappers() else None
        if isinstance(link, html.Element) and (link := link.closest("a[href]")):
            url = outline.page_index.resource.resolve(link.attr("href") or "") or ""
            path = urlsplit(url).path if url.startswith(("http", "/")) else ""
            words.update(dict.fromkeys(re.findall(r"/([a-z]{3,14})(?=/.)", path)[::-1], 1))
    for word, count in words.items():
        if count == len(slot.pieces) and name_from_markup(word):
            yield Name(word, 0.5)
