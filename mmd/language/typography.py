"""Printers' signs, and how a keyboard types them.

Unicode's NFKC would not do: it joins a fraction to the number before it, and makes 102 of 10².
"""

import re
from collections.abc import Callable, Collection
from unicodedata import normalize

SIGNS = {
    "fractions": {
        sign: normalize("NFKC", sign).replace("\u2044", "/") for sign in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞\u2044"
    },
    "quotes": dict.fromkeys("\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u2033", '"'),
    "dashes": dict.fromkeys("\u2010\u2011\u2013\u2014\u2212", "-"),
    "ellipses": {"…": "..."},
    "times": {"\u00d7": "x"},
}


def simplifier(kept: Collection[str]) -> Callable[[str], str]:
    """Return a function that replaces the signs of every kind but these."""
    typed = {k: v for kind in SIGNS if kind not in kept for k, v in SIGNS[kind].items()}
    table = str.maketrans(typed)
    if "fractions" in kept:
        return lambda text: text.translate(table)
    return lambda text: re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", text).translate(table)
