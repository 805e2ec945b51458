"""Settles `2,750` or `04/05/2021` by the other values of its column, and then by its page."""

import re
import weakref
from collections import Counter
from urllib.parse import urlsplit

from mmd.caching import cached_property
from mmd.extraction import html
from mmd.extraction.resource import Resource
from mmd.metadata.evidence import Conventions, Evidence
from mmd.metadata.written import locales

_START, _END = r"(?<![\d.,/-])(?<!\d )(?<!\d, )", r"(?![.,/-]?\d)"
_SMALL, _OVER_12, _DAY = r"(?:0?[1-9]|1[0-2])", r"(?:1[3-9]|2\d|3[01])", r"\d\d?"


def _decimals(mark: str, group: str) -> str:
    fraction = r"(?:\d\d?|\d{4,})"
    return (
        rf"(?<![\d.,])(?:\d+{mark}{fraction}|0{mark}\d+|\d+{group}\d{{3}}[.,]\d[\d.,]*)(?![.,]?\d)"
    )


def _date(*parts: str) -> str:
    return _START + "[-/.] ?".join(parts) + _END


def _price(mark: str, group: str) -> str:
    amount = rf"\d+{mark}\d\d(?![.,]?\d)"
    grouped = rf"\d{{1,3}}{group}\d{{3}}(?:{mark}\d\d|{group}\d{{3}})(?![.,]?\d)"
    return rf"[$€£] ?{amount}|(?<![\d.,])(?:{amount} ?(?:[$€£]|kr|zł)|{grouped})"


# What shows that a column does not follow a convention.
_AGAINST = {
    ".": _decimals(",", r"\."),
    ",": _decimals(r"\.", ","),
    "DMY": _date(_SMALL, _OVER_12, r"\d{2,4}"),
    "MDY": _date(_OVER_12, _SMALL, r"\d{2,4}"),
    "YMD": _date(_DAY, _OVER_12, _DAY),
}
# On a page `4.5` may be a version or a rating that a script wrote, so only prices count.
_AGAINST_ON_PAGE = _AGAINST | {".": _price(",", r"\."), ",": _price(r"\.", ",")}
_AGAINST_ON_PAGE |= {
    "DMY": _date(_SMALL, _OVER_12, r"\d{4}"),
    "MDY": _date(_OVER_12, _SMALL, r"\d{4}"),
}
_ENGLISH = r"\b(?:the|and|with|this|that|from|your|you|are)\b"
# Countries' domains that are sold to the world.
_GLOBAL_DOMAINS = frozenset("ai cc co eu fm gg io me ms nu sh tk to tv ws".split())
_MAX_TEXT = 100_000


class PageEvidence(Evidence):
    """A page's language, and its other numbers and dates. Each is looked for on first need."""

    def __init__(self, resource: Resource) -> None:
        # The page holds this, and a cycle would keep its tree until the collector runs.
        self._resource: Resource = weakref.proxy(resource)
        self._chosen: dict[Conventions, str] = {}

    @cached_property
    def language(self) -> str:
        language = locales.normal(self._declared().partition(",")[0])
        if language in ("en", "en-us", "es", "de", "fr", "it", "pt", "zh"):
            # These differ by country, and templates call every site en-US.
            country = (urlsplit(self._resource.url).hostname or "").rpartition(".")[2]
            if len(country) == 2 and country.isalpha() and country not in _GLOBAL_DOMAINS:
                return f"{language[:2]}-{'gb' if country == 'uk' else country}"
        return language

    def _declared(self) -> str:
        resource = self._resource
        if resource.kind == "xml":
            root = resource.xml.root
            own = root.get("{http://www.w3.org/XML/1998/namespace}lang")
            return own or root.findtext("{*}channel/{*}language") or ""
        if resource.kind != "html":
            return ""
        root_ = resource.html.select_one("html")
        if root_ and (own := root_.attr("lang") or root_.attr("xml:lang")):
            return own
        meta = 'meta[http-equiv="content-language" i], meta[property="og:locale"]'
        return ((element := resource.html.select_one(meta)) and element.attr("content")) or ""

    def choose(self, options: Conventions, usual: str = "") -> str:
        if usual:
            return usual
        if options not in self._chosen:
            self._chosen[options] = self._choose(options)
        return self._chosen[options]

    def _choose(self, options: Conventions) -> str:
        against = Counter({o: len(re.findall(_AGAINST_ON_PAGE[o], self._text)) for o in options})
        by_language = options & self._conventions("." in options)
        if len(by_language) == 1:
            # A page whose own values say otherwise is not in the language that it claims.
            is_belied = against[min(by_language)] > min(against.values())
            return "" if is_belied else min(by_language)
        left = [option for option in by_language or options if not against[option]]
        return left[0] if len(left) == 1 and any(against.values()) else ""

    def _conventions(self, of_numbers: bool) -> Conventions:
        language = self.language
        if not language and len(set(re.findall(_ENGLISH, self._text[:10_000]))) >= 3:
            language = "en"
        if not language:
            return frozenset()
        if of_numbers:
            return frozenset(locales.decimal_mark(language))
        # English alone does not tell the order of day and month.
        return frozenset(("DMY", "MDY")) if language == "en" else locales.date_orders(language)

    @cached_property
    def _text(self) -> str:
        resource = self._resource
        return html.text_of(resource.html)[:_MAX_TEXT] if resource.kind == "html" else ""


class ColumnEvidence(Evidence):
    """The texts that one field has had on a page."""

    def __init__(self, resource: Resource, is_shown: bool) -> None:
        self.texts: list[str] = []
        self._is_shown = is_shown
        self._resource = resource
        self._ruled_out: set[str] = set()
        self._answers: dict[tuple[Conventions, str], str] = {}

    @cached_property
    def language(self) -> str:
        return self._resource.derived(PageEvidence).language

    def choose(self, options: Conventions, usual: str = "") -> str:
        if (answer := self._answers.get((options, usual))) is None:
            answer = self._answers[options, usual] = self._choose(options, usual)
        return answer

    def _choose(self, options: Conventions, usual: str) -> str:
        left = options - self._ruled_out
        if usual:
            return usual if usual in left else ""
        if len(left) < 2:
            return min(left, default="")
        by_page = self._resource.derived(PageEvidence).choose(left)
        # On a German page, `data-lat="52.520"` may well be written for a script.
        return "" if by_page == "," and not self._is_shown else by_page

    def changes_an_answer(self) -> bool:
        """Learn from all the texts, and tell whether a value must therefore be read again."""
        if not self._answers:
            return False
        text = "\n".join(self.texts)
        asked = {option for options, _ in self._answers for option in options}
        self._ruled_out = {option for option in asked if re.search(_AGAINST[option], text)}
        earlier, self._answers = self._answers, {}
        return any(self.choose(*question) != answer for question, answer in earlier.items())
