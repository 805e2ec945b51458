"""What an element can be told by, and what each mark costs: how likely it is to change."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from mmd.extraction import html

_NAME = re.compile(r"-?[a-zA-Z_][a-zA-Z0-9_-]*")
_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_NAMING_ATTRIBUTES = (
    "itemprop property name data-testid data-test data-test-id data-qa data-cy data-hook "
    "data-component data-field data-role slot rel role"
).split()
_OF_ONE_PAGE = re.compile(r"\d{3}|[a-z][_-]\d+[_-][a-z]|^(category|tag|tags|postid|status|format)-")
_GENERATED = re.compile(
    r"^(css|sc|jsx|svelte|emotion)-|ctl\d|"
    r"\d[a-zA-Z]|[a-zA-Z]\d+[_-]?$|[A-Z]{2}[a-z]?[A-Z]|[a-z][A-Z][a-z]?[A-Z]"
)
_STATE = re.compile(
    r"(^|[_-])(active|selected|current|first|last|odd|even|open|closed|hidden|visible|"
    r"lazy\w*|loaded|is|has|no)($|[_-])"
)
_STYLING = re.compile(
    r"^(tw|gt)-|^(-?[mp][trblxyse]?|[wh]|min|max|gap|col(?=-?\d|-(?:xs|sm|md|lg|xl))|"
    r"span|text|font|bg|border|rounded|shadow|d|fs|fc|fw|"
    r"flex|grid|items|justify|align|ai|jc|float|pull|leading|tracking|space|overflow|z|color|u)[\d-]|"
    r"^(row|col|flex|grid|block|inline|relative|absolute|container|wrapper|wrap|inner|clearfix|"
    r"clear|left|right|center|bold|small|large|uppercase|underline|btn|cf)$|"
    r"(^|[_-])(bold|normal|italic|uppercase|block-text|align)($|[_-])"
)
HIDDEN_BY_CLASS = (  # At every width.
    ":is(.hidden, .tw-hidden, .d-none, .is-hidden):not([class*=':'], [class*=-md-])"
)
# What opens on a click. A hidden block may be a tab, which has content.
_CLOSED = (
    "dialog, [role=dialog], [role=menu], [role=listbox], .modal, .dropdown-menu, .dropdown > .menu,"
    f":is(span, p, a, form){HIDDEN_BY_CLASS}, {HIDDEN_BY_CLASS}:has(> form)"
)
LISTED = re.compile(r"(?:(?<![a-z])t|T)ag(?!line)|(?i:categor|genre|author|topic|labels|keyword)")
ICON = re.compile(r"(?:icon|fa|bi|lucide)-+(?!solid|regular|fw|sm|lg)([a-z]{3,})")
_LINK_START = re.compile(r"(?:https?://[\w.-]+)?/?[a-z]{3,}[/?]|mailto:|tel:")
_TAG_COSTS = {"h1": 1.2, "title": 2.0, "div": 4.0, "span": 4.0, "html": 9.0, "body": 9.0}
_TAG_COSTS |= dict.fromkeys("main article time address blockquote cite h2 h3".split(), 2.6)


@lru_cache(maxsize=4096)
def words_of(name: str) -> frozenset[str]:
    """The words of a class or a field's name, so that `productTitle` meets `titles`."""
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(name))


def words_for(field: str) -> frozenset[str]:
    """The words that a page may use for a field."""
    words = words_of(field)
    return words | {"name", "headline"} if "title" in words else words


def is_of_one_page(name: str) -> bool:
    return name_cost(name) >= 6


def is_generated(name: str) -> bool:
    return bool(_GENERATED.search(name))


@lru_cache(maxsize=4096)
def name_cost(name: str) -> float:
    if _OF_ONE_PAGE.search(name) or _STATE.search(name):
        return 6.0
    if _STYLING.search(name):
        return 3.6
    return 3.2 if _GENERATED.search(name) or len(name) > 45 else 1.5


def closed_in(root: html.Element | html.Document) -> list[html.Element]:
    """Return the dialogs and closed menus."""
    return [each for each in root.select(_CLOSED) if is_closed(each)]


def is_closed(element: html.Element) -> bool:
    """A page may also show its own content in a dialog."""
    return element.matches(_CLOSED) and not element.select_one("h1, main")


def is_in_closed(element: html.Element) -> bool:
    around = element.closest(_CLOSED)
    return around is not None and is_closed(around)


def elements_among(nodes: Iterable[html.Node], most: int) -> list[html.Element]:
    return list(islice((node for node in nodes if isinstance(node, html.Element)), most))


def element_before(element: html.Element) -> html.Element | None:
    return next(iter(elements_among(element.previous_siblings, 1)), None)


def classes_of(element: html.Element) -> list[str]:
    return [name for name in (element.attr("class") or "").split() if _NAME.fullmatch(name)]


def tag_of(element: html.Element) -> str:
    return element.tag if _NAME.fullmatch(element.tag) and element.tag.islower() else "*"


def marks_of(element: html.Element, field: str, value: str = "") -> list[tuple[str, float]]:
    """Return simple selectors of an element, cheapest first. The bare tag is always one.

    A name that echoes the field's is trusted more. One that echoes the value is of this page only.
    """
    tag, wanted = tag_of(element), words_for(field)
    echoed = words_of(value) - wanted if len(value) < 60 else frozenset()

    def cost(name: str, base: float) -> float:
        words = words_of(name)
        is_echo = bool(echoed) and echoed <= words
        return base + 4 * is_echo - 0.7 * bool(wanted & words) + len(name) / 500

    marks = [(f".{name}", cost(name, name_cost(name))) for name in classes_of(element)]
    if _NAME.fullmatch(name := element.attr("id") or ""):
        marks.append((f"#{name}", cost(name, name_cost(name) - 0.2 + 2 * name[-1].isdigit())))
        if numbered := re.fullmatch(r"([a-zA-Z][a-zA-Z_-]{2,})\d+([a-zA-Z_-]*)", name):
            end = f"[id$='{numbered[2]}']" if numbered[2] else ""
            marks.append((f"[id^='{numbered[1]}']{end}", cost(name, 3.4)))
    for attribute in _NAMING_ATTRIBUTES:
        if re.fullmatch(r"[\w:. -]{1,50}", name := element.attr(attribute) or ""):
            test = f"[{attribute}={name if _NAME.fullmatch(name) else repr(name)}]"
            base = name_cost(name) + (0.6 if attribute in ("rel", "role") else -0.2)
            marks.append((f"meta{test}" if tag == "meta" else test, cost(name, base)))
    for name in (element.attr("class") or "").split():
        # A CSS module's name ends in a hash that the next build changes.
        if module := re.fullmatch(r"([A-Za-z][\w-]{4,}?__)(?=[\w-]*[\dA-Z])[\w-]{5,6}", name):
            marks.append((f"[class*={module[1]}]", cost(module[1], 1.9)))
    if start := _LINK_START.match(element.attr("href") or ""):
        marks.append((f"{tag}[href^='{start[0]}']", max(cost(start[0], 3.1), 3.1)))
    marks = sorted(marks, key=lambda mark: mark[1])[:4]
    tag_cost = 0.75 if tag == "h1" and "name" in wanted else _TAG_COSTS.get(tag, 3.0)
    return sorted([*marks, (tag, tag_cost)], key=lambda mark: mark[1])


def is_named_as_item(element: html.Element) -> bool:
    """Tags and names are a list even if each page, or each record, has as many."""
    around = element.parent if isinstance(element.parent, html.Element) else element
    names = " ".join([*classes_of(element), *classes_of(around), element.attr("rel") or ""])
    return bool(LISTED.search(names)) and not element.select(":scope > li")


def kind_of(element: html.Element) -> tuple[str, ...]:
    """Items of one list are of one kind: the same tags and main classes, some levels up."""
    kind = []
    for node in (element, *elements_among(element.ancestors, 3)):
        main = next((name for name in classes_of(node) if name_cost(name) < 6), "")
        kind.append(f"{node.tag}.{main}")
    return tuple(kind)
