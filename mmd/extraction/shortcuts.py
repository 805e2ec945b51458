"""Rules that the HTML tree can answer from its index of tags, many times faster than by XPath."""

import re
from collections.abc import Callable
from typing import TypeAlias

from mmd.extraction import html
from mmd.extraction.nodes import Item

Shortcut: TypeAlias = Callable[[html.Document], list[Item]]

_NAME = r"[a-z][a-z0-9_-]*"
_TEXT = r"""(?:'[^'"\\\n]+'|"[^'"\\\n]+")"""
_TEST = re.compile(
    rf"\[\s*(?:@({_NAME})(?:\s*=\s*({_TEXT}))?"
    rf"|(contains|starts-with)\(\s*@({_NAME})\s*,\s*({_TEXT})\s*\))\s*\]"
)
_STEP = re.compile(rf"(//?)({_NAME}|\*)((?:{_TEST.pattern})*)")
_XPATH = re.compile(rf"\.?(?=//)(?P<steps>(?:{_STEP.pattern})+)(?:/@(?P<attribute>{_NAME}))?")
_CSS = re.compile(
    r"""(?P<selector>(?:[\w\s.#>+~,*-]|\[[\w-]+(?:[~|^$*]?=(?:[\w-]+|'[^']*'|"[^"]*"))?\])+)"""
    rf"(?:(?<![\s>+~,])::attr\((?P<attribute>{_NAME})\))?"
)


def for_xpath(xpath: str) -> Shortcut | None:
    if not (match := _XPATH.fullmatch(xpath)):
        return None
    selector = "".join(
        (" " if step[1] == "//" else ">") + step[2] + _TEST.sub(_attribute_test, step[3])
        for step in _STEP.finditer(match["steps"])
    )
    return _shortcut(selector, match["attribute"])


def for_css(css: str) -> Shortcut | None:
    match = _CSS.fullmatch(css)
    # In `a, b::attr(x)` the attribute belongs to the last selector alone.
    if match is None or (match["attribute"] and "," in match["selector"]):
        return None
    return _shortcut(match["selector"], match["attribute"])


def _attribute_test(test: re.Match[str]) -> str:
    name, value, function, argument, part = test.groups()
    if function:
        return f"[{argument}{'*' if function == 'contains' else '^'}={part} s]"
    # Without `s`, CSS would ignore letter case in some attributes, as XPath never does.
    return f"[{name}={value} s]" if value else f"[{name}]"


def _shortcut(selector: str, attribute: str | None) -> Shortcut | None:
    try:
        html.Element("p").select_one(selector)
    except ValueError:
        return None
    if attribute is None:
        return lambda document: document.select(selector)
    selector = f"{selector}[{attribute}]"
    return lambda document: [element.attr(attribute) for element in document.select(selector)]
