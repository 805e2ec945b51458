"""People's names out of the words of a byline."""

from __future__ import annotations

import re
from itertools import takewhile

from mmd.caching import lazy_pattern

_BY = lazy_pattern(
    r"^(?:(?:written|posted|published|words|story|recipe|text) )?by:? +"
    r"|^(?:von|par|por|door) (?=\S+ \S)",  # But not in "Von Miller".
    re.IGNORECASE,
)
NO_NAME = lazy_pattern(
    r"^(?:https?:)?/|^www\.|^\w+\.com/|^@|^[\d\W]*$|^(?:null|undefined|none)$"
    r"|\b(?:develop|design|power|sponsor)(?:ed by |:)",
    re.IGNORECASE,
)
JOB = lazy_pattern(
    r"\b(?:writer|editor|reporter|correspondent|contributor|columnist|journalist|staff|news)$"
    r"|^the ",
    re.IGNORECASE,
)
_OUTLET = lazy_pattern(r" [-–—|/] | <|(?<=\w{3})/(?=[A-Z])|, (?:[a-z]+|\w+\.\w{2,3})$")
_BETWEEN_NAMES = lazy_pattern(r",? (?:and|&|und|et) |[,;] ")


def names_in(text: str) -> list[str]:
    """Split `By Ann Lee and Bo Wu`, but not `Lee, Ann` or `Food and Wine`."""
    if NO_NAME.search(text):
        return []
    text = bare_name(text)
    parts = _BETWEEN_NAMES.split(text)
    return parts if all(" " in part for part in parts) else [text]


def bare_name(name: str) -> str:
    """Drop a `By` before the names, and everything from a job or a paper after them."""
    first, *rest = _BY.sub("", name).split(", ")
    kept = takewhile(lambda part: " " not in first or not JOB.search(part), rest)
    return ", ".join([first, *kept])


def without_outlet(name: str) -> str:
    """Return `Ann Lee` for `Ann Lee | The Gazette`."""
    before = _OUTLET.split(name)[0]
    return before if " " in before else name
