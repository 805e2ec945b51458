"""Compares the texts of one slot word by word, to part values from the words around them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mmd.authoring.learning.types import is_date
from mmd.authoring.sequences import shared_start

SEGMENTS = re.compile(r"\s+(?:[-|\u2013\u2014·•»/]|::)\s+|:\s+|\s*\|\s*")
_EDGES = re.compile(r"^(?:[\s:,;|·•»>]|[-\u2013]\s)+|(?:[\s:,;|·•(¶]|\s[-\u2013])+$")
_INNER = re.compile(r"\s*[|·•]\s*(?:([^\W\d][\w ]{1,20}):\s*)?|[\s,;]+([^\W\d][\w-]{1,20}):\s")
_BRACKETED = re.compile(r"(.{2,80}?)\s*\(([^()]{4,30})\)")
_LEADS_IN = frozenset("by on from in at von par por".split())


class Part(NamedTuple):
    label: str
    texts: list[str]  # One for each text that was given; empty if that lacks the part.
    is_extra: bool = False  # The text that it is a part of is a value too.


def bare(text: str) -> str:
    return _EDGES.sub("", text) if len(text) < 300 else text


def parts_of(texts: Sequence[str], label: str) -> Iterator[Part]:
    """Yield the values in texts such as `Posted 3 May` and `6 ft | Weight: 90 kg`."""
    if len(texts) < 2 or max(map(len, texts)) > 200:
        yield Part(label, [*texts])
        return
    splits = [_INNER.split(text) for text in texts]
    shapes = [tuple(a or b or "" for a, b in zip(s[1::3], s[2::3], strict=True)) for s in splits]
    shape, count = Counter(shapes).most_common(1)[0]
    if shape and count > max(0.7 * len(texts), 1):
        labels = [label, *shape]
        for number in range(len(labels)):
            own = [
                s[3 * number] if each == shape else ""
                for s, each in zip(splits, shapes, strict=True)
            ]
            # A label of several words begins in what was taken for the value before it.
            words = _shared_words(own, last=True) if "".join(shape[number : number + 1]) else ""
            if words[:1].isupper():
                labels[number + 1] = f"{words} {shape[number]}"
                own = [text.removesuffix(words) for text in own]
            yield _without_lead(labels[number], [*map(bare, own)])
        return
    yield _without_lead(label, texts)
    matches = [_BRACKETED.fullmatch(text) for text in texts]
    if all(
        match and (is_date(match[2]) or re.fullmatch(r"[12]\d{3}", match[2])) for match in matches
    ):
        pairs = [match.groups() for match in matches if match]
        yield Part("date" if len(pairs[0][1]) > 4 else "year", [b for _, b in pairs], True)
        yield Part(f"{label} name", [a for a, _ in pairs], True)


def _shared_words(texts: Sequence[str], last: bool = False) -> str:
    """Return the words that all texts start with, or end with, if each has others too."""
    step = -1 if last else 1
    words = shared_start([text.split()[::step][:-1] for text in texts if text])
    return " ".join(words[::step])


def _without_lead(label: str, texts: Sequence[str]) -> Part:
    lead = "" if label else _shared_words(texts)
    rests = [text.removeprefix(lead).strip() for text in texts]
    if re.fullmatch(r"[^\W\d]{2,}(?: [^\W\d]+){0,2}\W?", lead) and len({*rests}) > 1:
        words = lead.lower().split()
        if words[-1] in _LEADS_IN or all(re.fullmatch(r"\W?\d[\d\W]*|", rest) for rest in rests):
            named = " ".join(word for word in words if word not in _LEADS_IN)
            return Part(named or "author" * (words[-1] == "by"), rests)
    return Part(label, [*texts])


def without_site_name(titles: Sequence[str]) -> list[str]:
    """Leave out the segments at either end that every title has."""
    start = "".join(shared_start(titles))
    end = "".join(shared_start([title[::-1] for title in titles]))[::-1]
    head = max((match.end() for match in SEGMENTS.finditer(start)), default=0)
    tail = len(end) - match.start() if (match := SEGMENTS.search(end)) else 0
    return [title[head : len(title) - tail] or title for title in titles]
