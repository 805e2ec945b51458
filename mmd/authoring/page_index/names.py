"""Makes fields' names of a page's words."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, count
from unicodedata import normalize

# Words of markup that say how a thing is shown, and not what it is.
_LAYOUT = (
    "js ui txt div span td tr li ul value val values text content contents item items field data "
    "info detail details block box wrap wrapper container inner outer main section module mod col "
    "column row cell left right top bottom middle center link links list header hd bd ft body big "
    "small large medium normal bold strong grey gray black white red blue green dark light primary "
    "secondary entry panel holder placeholder font table tbl line component element el widget "
    "layout meta clear clearfix muted quiet ng binding render rendered markup markdown prose raw "
    "rich typeset typography ellipsis truncate icon button btn noprint notranslate offscreen "
    "cursor inline flex grid wp md"
).split()
_OF_LAYOUT = re.compile(
    f"{'|'.join(_LAYOUT)}|(?:{'|'.join(w for w in _LAYOUT if len(w) > 3)}){{2}}"
)
# These say little on a page, though in a list's item they may name a column.
_EMPTY = frozenset(
    "qa ctl ctrl uc lbl lit lnk hl str label page first last head heading std default area place "
    "style group view the of on new one two three four full base more display seo".split()
)


def free_name(names: Sequence[str], is_free: Callable[[str], object]) -> str:
    """Return the first name that is free, or else the first with a number."""
    return next(filter(is_free, chain(names, (f"{names[0]}_{number}" for number in count(2)))))


def plural(name: str) -> str:
    return name if name.endswith("s") else re.sub(r"(?<=[^aeiou])y$", "ie", name) + "s"


def is_of_layout(word: str) -> bool:
    """As `wrapper` is, and `bodywrapper`."""
    return bool(_OF_LAYOUT.fullmatch(word))


def name_from(text: str) -> str:
    """`List Price:` and `listPrice` give `list_price`. A text with no letter gives none."""
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", normalize("NFKC", text))
    words = re.findall(r"[^\W_]+", re.sub(r"\(s\)|['\u2019]", "", parted).lower())[:5]
    if not any(word[0].isalpha() for word in words):
        return ""
    return "_".join(words if words[0][0].isalpha() else ["value", *words])


def name_from_markup(name: str) -> str:
    """`product-info__sale-price` gives `sale_price`, and `left-col` gives none."""
    for part in reversed(name.partition("--")[0].split("__")):
        words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part)
        words = [word for word in map(str.lower, words) if word not in _EMPTY and len(word) > 1]
        telling = [word for word in words if not is_of_layout(word)]
        if len(joined := "_".join(list(dict.fromkeys(telling))[-2:])) > 2:
            return joined
    return ""
