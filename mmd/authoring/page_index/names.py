"""Makes fields' names of a page's words."""

import re
from unicodedata import normalize

# Words of markup that say how a thing is shown, and not what it is.
_EMPTY = frozenset(
    "a b c p l o u js ui qa ctl ctrl uc lbl lit lnk hl txt str div span td tr li ul label "
    "value val values text content contents item items field data info detail details block "
    "box wrap wrapper container inner outer main page section module mod col column row cell "
    "left right top bottom middle center first last link links list header head hd bd ft body "
    "heading big small large medium normal bold strong grey gray black white red blue green "
    "dark light std default primary secondary entry panel area holder placeholder place style "
    "font table tbl line group component element widget view layout meta the of on clear "
    "clearfix new muted quiet ng binding render rendered markup markdown prose raw rich one two "
    "three four full base icon button btn more noprint display seo wp".split()
)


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
        telling = [word for word in map(str.lower, words) if word not in _EMPTY and len(word) > 1]
        if len(joined := "_".join(list(dict.fromkeys(telling))[-2:])) > 2:
            return joined
    return ""
