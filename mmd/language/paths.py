"""The path languages of rules: checking them, and anchoring them to their context."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

# Keys and indexes joined by dots. These are walked directly, and step through lists.
SIMPLE_JSON_PATH = re.compile(r"\$?(?:\.?[\w@:-]++|\.?\[\d+\])*|\.")

_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(
    rf"""'[^']*'|"[^"]*"|//?|::|\.\.|\d*\.?\d+|\$?{_NAME}(?::{_NAME})?(?:\s*\()?|\S"""
)
_LATER_PATH = re.compile(r"[(|,=<>+\s-]/")
_NODE_TESTS = ("text", "node", "comment", "processing-instruction")
_FUNCTIONS = frozenset(
    "last position count id local-name namespace-uri name string concat starts-with contains "
    "substring-before substring-after substring string-length normalize-space translate boolean "
    "not true false lang number sum floor ceiling round and or div mod".split()
)


def relative(xpath: str, keep_descendant: bool = False) -> str:
    """Make each `/` or `//` that starts a path relative, except inside predicates."""
    operands = _operands(xpath)
    starts = [
        token.start()
        for token in (operands if _LATER_PATH.search(xpath) else islice(operands, 1))
        if token[0] == "/" or (token[0] == "//" and not keep_descendant)
    ]
    return "." if xpath == "/" else _insert(xpath, starts, ".")


@cache
def absolute(xpath: str) -> str:
    """Start each relative path at the document node, which lxml cannot be given as a context."""
    return _insert(xpath, [token.start() for token in _operands(xpath) if _is_step(token[0])], "/")


@cache
def prefixes(xpath: str) -> frozenset[str]:
    names = (token for token in _TOKEN.findall(xpath) if token[0] not in "'\":")
    wildcards = re.findall(rf"({_NAME}):\*", xpath)
    return frozenset([*(name.split(":")[0] for name in names if ":" in name), *wildcards])


def variables(xpath: str) -> list[str]:
    return [token[1:] for token in _TOKEN.findall(xpath) if token[0] == "$"] if "$" in xpath else []


def xpath_problem(xpath: str) -> str | None:
    from lxml import etree

    try:
        etree.XPath(xpath, regexp=False, smart_strings=False)
    except (etree.XPathSyntaxError, ValueError) as error:
        return str(error).lower()
    if "(" in xpath:
        for token in _TOKEN.findall(xpath):
            name = token[:-1].strip()
            if token[-1] == "(" and name and name not in _FUNCTIONS and name not in _NODE_TESTS:
                return f"XPath 1.0 has no function {name}()"
    return None


@cache
def css_to_xpath(css: str, xml: bool = False) -> str:
    """Translate parsel's dialect of CSS. Raises `ValueError`."""
    from cssselect import SelectorError
    from parsel.csstranslator import GenericTranslator, HTMLTranslator

    if css.startswith("::"):
        css = f":scope{css}"
    try:
        xpath = (GenericTranslator if xml else HTMLTranslator)().css_to_xpath(css)
    except (SelectorError, RecursionError) as error:
        raise ValueError(str(error)) from None
    # `:scope` is the context itself; said this way, it costs no walk of the subtree.
    return xpath.replace("descendant-or-self::*[position() = 1]", "self::*")


def css_problem(css: str) -> str | None:
    try:
        css_to_xpath(css)
    except ValueError as error:
        return str(error)
    return None


def full_json_path(path: str) -> str:
    """Spell a path as RFC 9535 does: `$` may be left out, and `.[0]` is `[0]`."""
    path = path if path.startswith("$") else f"$.{path}"
    return re.sub(r"(?<!\.)\.\[", "[", path)


def json_path_problem(path: str) -> str | None:
    if SIMPLE_JSON_PATH.fullmatch(path):
        return None
    import jsonpath_rfc9535

    try:
        jsonpath_rfc9535.compile(full_json_path(path))
    except (jsonpath_rfc9535.JSONPathError, RecursionError) as error:
        return str(error)
    if re.search(r"\b(match|search)\s*\(", path):
        return "match() and search() have no time limit; use regex on the field"
    return None


def _operands(xpath: str) -> Iterator[re.Match[str]]:
    """Yield the first token of each operand outside predicates."""
    depth, expecting, in_step = 0, True, False
    for token in _TOKEN.finditer(xpath):
        text = token[0]
        if text in "[]":
            depth += 1 if text == "[" else -1
            expecting = in_step = False
        elif depth == 0:
            if expecting:
                yield token
            is_operator = not expecting and not in_step and text in ("*", "and", "or", "div", "mod")
            expecting = is_operator or text[-1] == "(" or text in ",|=<>+-"
            in_step = text in ("/", "//", "::", "@", ":")


def _is_step(token: str) -> bool:
    if token[-1] == "(":
        return token[:-1].strip() in _NODE_TESTS
    return token in (".", "..", "@", "*") or token[0].isalpha() or token[0] == "_"


def _insert(text: str, places: list[int], addition: str) -> str:
    for place in reversed(places):
        text = text[:place] + addition + text[place:]
    return text
