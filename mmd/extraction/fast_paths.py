"""Rules that the HTML tree can answer from its index of tags, many times faster than by XPath."""

import re
from collections.abc import Callable
from typing import TypeAlias

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.nodes import Item
from mmd.language import paths

FastPath: TypeAlias = Callable[[html.Document | html.Element], list[Item]]

_NAME = r"[a-z][a-z0-9_-]*"
_TEXT = r"""(?:'[^'"\\\n]+'|"[^'"\\\n]+")"""
_TEST = lazy_pattern(
    rf"\[\s*(?:@({_NAME})(?:\s*=\s*({_TEXT}))?"
    rf"|(contains|starts-with)\(\s*@({_NAME})\s*,\s*({_TEXT})\s*\))\s*\]"
)
_STEP = lazy_pattern(rf"(//?)({_NAME}|\*)((?:{_TEST.pattern})*)")
_XPATH = lazy_pattern(rf"\.?(?=//)(?P<steps>(?:{_STEP.pattern})+)(?:/@(?P<attribute>{_NAME}))?")
# The first compound of a plain selector; it ends at a combinator outside brackets.
_FIRST = lazy_pattern(r"""(?:[^\s>+~\[]|\[(?:[^\]'"]|'[^']*'|"[^"]*")*\])+""")
_COMMA = lazy_pattern(r"""(?:[^,'"]|'[^']*'|"[^"]*")+""")


def for_xpath(xpath: str, only_first: bool = False) -> FastPath | None:
    if not (match := _XPATH.fullmatch(xpath)):
        return None
    selector = "".join(
        (" " if step[1] == "//" else ">") + step[2] + _TEST.sub(_attribute_test, step[3])
        for step in _STEP.finditer(match["steps"])
    )
    return _fast_path(selector, match["attribute"], only_first)


def for_css(css: str, only_first: bool = False) -> FastPath | None:
    plain = paths.plain_css(css)
    return _fast_path(*plain, only_first) if plain else None


def for_nested_css(
    css: str, without_self: bool
) -> Callable[[html.Element], list[Item] | None] | None:
    """The function gives None where the selector may start at the element itself."""
    if not (plain := paths.plain_css(css)):
        return None
    selectors = [selector.strip() for selector in _COMMA.findall(plain[0])]
    firsts = ",".join(first[0] for first in map(_FIRST.match, selectors) if first)
    # A lone compound needs no anchor, and is found faster without one.
    anchored = (part if _FIRST.fullmatch(part) else f":scope {part}" for part in selectors)
    selector = ",".join(anchored)
    if not (select := _fast_path(selector, plain[1])):
        return None
    if without_self:
        return select
    if plain[1] is None:  # The usual field, which is spared a call.
        return lambda element: None if element.matches(firsts) else element.select(selector)
    return lambda element: None if element.matches(firsts) else select(element)


def _attribute_test(test: re.Match[str]) -> str:
    name, value, function, argument, part = test.groups()
    if function:
        return f"[{argument}{'*' if function == 'contains' else '^'}={part} s]"
    # Without `s`, CSS would ignore letter case in some attributes, as XPath never does.
    return f"[{name}={value} s]" if value else f"[{name}]"


def _fast_path(selector: str, attribute: str | None, only_first: bool = False) -> FastPath | None:
    try:
        html.Element("p").select_one(selector)
    except ValueError:
        return None
    selector = selector if attribute is None else f"{selector}[{attribute}]"

    def first(node: html.Document | html.Element) -> list[Item]:
        if (element := node.select_one(selector)) is None:
            return []
        return [element if attribute is None else element.attr(attribute)]

    if only_first:
        return first
    if attribute is None:
        return lambda node: node.select(selector)
    return lambda node: [element.attr(attribute) for element in node.select(selector)]
