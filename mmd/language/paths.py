"""The path languages of rules: checking them, and anchoring them to their context."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from mmd.caching import lazy_pattern

# Keys and indexes joined by dots. These are walked directly, and step through lists.
SIMPLE_JSON_PATH = lazy_pattern(r"\$?(?:\.?[\w@:-]++|\.?\[\d+\])*|\.")

_NAME = r"[^\W\d][\w.-]*"
_TOKEN = lazy_pattern(
    rf"""'[^']*'|"[^"]*"|//?|::|\.\.|\d*\.?\d+|\$?{_NAME}(?::{_NAME})?(?:\s*\()?|\S"""
)
_LATER_PATH = lazy_pattern(r"[(|,=<>+\s-]/")
_CSS_NAME = r"-?[a-zA-Z_][\w-]*+"
_CSS_TEST = (
    rf"""[.#]{_CSS_NAME}|\[{_CSS_NAME}(?:[~|^$*]?=(?:{_CSS_NAME}|'[^'\\\n]*'|"[^"\\\n]*"))?\]"""
)
_CSS_FILTER = (
    rf"{_CSS_TEST}|:not\((?:{_CSS_TEST})\)|:(?:first|last)-(?:child|of-type)(?![\w-])"
    r"|:nth-(?:child|of-type)\([1-9]\d{0,5}\)"
)
_COMPOUND = rf"(?:\*|{_CSS_NAME}|{_CSS_TEST})(?:{_CSS_FILTER})*+"
_PLAIN_CSS = lazy_pattern(
    rf"((?:{_COMPOUND}(?:(?: *[>+~,] *| +)(?=[^:])|(?=::|$)))++)(?:::attr\(([a-z][a-z0-9_-]*)\))?",
    re.ASCII,
)
_PAGE_SCAN = lazy_pattern(r"(?<![\w.)\]*])//|\.\.//|\b(?:following|preceding)::")
_XPATH = lazy_pattern(
    r"[/(@]|\.\.?(/|$)|[a-z-]+\(|(?:[a-z-]*(?:sibling|self)|ancestor|parent|child|descendant|following|preceding)::"
)
MAX_NESTED_SCANS = 2
MAX_DESCENTS = 3
_LITERAL = lazy_pattern(r"""'[^']*'|"[^"]*\"""")
_NEXT_SIBLING = lazy_pattern(r"following-sibling::\*\[(?=[^\[\]]* and \(position\(\) = 1\)\])")
_NODE_TESTS = ("text", "node", "comment", "processing-instruction")
_FUNCTIONS = frozenset(
    "last position count id local-name namespace-uri name string concat starts-with contains "
    "substring-before substring-after substring string-length normalize-space translate boolean "
    "not true false lang number sum floor ceiling round and or div mod".split()
)


def relative(xpath: str, keep_descendant: bool = False) -> str:
    """Make each `/` or `//` that starts a path relative, except inside predicates."""
    if not xpath.startswith("/") and not _LATER_PATH.search(xpath):
        return xpath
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


def without_prefixes(xpath: str, dropped: set[str]) -> str:
    def bare(token: re.Match[str]) -> str:
        prefix, colon, name = token[0].partition(":")
        return name if colon and prefix in dropped else token[0]

    return _TOKEN.sub(bare, xpath) if dropped else xpath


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
    if xpath.count("[") >= MAX_NESTED_SCANS and _nested_scans(xpath) > MAX_NESTED_SCANS:
        return f"it searches the whole page at more than {MAX_NESTED_SCANS} levels of predicates"
    return None


def rule_language(text: str) -> str:
    """Tell which language a rule written as a bare text is in."""
    if text.startswith("$"):
        return "json_path"
    return "xpath" if _XPATH.match(text) else "css"


def _nested_scans(xpath: str) -> int:
    """Each level multiplies the work by the page's size, and a running XPath cannot be stopped."""
    scans, most = [False], 0
    for piece in re.split(r"([][])", _LITERAL.sub("", xpath).replace("]/", "]./")):
        if piece == "[":
            scans.append(False)
        elif piece == "]":
            scans.pop()
        elif _PAGE_SCAN.search(piece):
            scans[-1] = True
            most = max(most, sum(scans))
    return most


@cache
def css_to_xpath(css: str, xml: bool = False, without_self: bool = False) -> str:
    """Translate parsel's dialect of CSS. Raises `ValueError`."""
    from cssselect import SelectorError
    from parsel.csstranslator import GenericTranslator, HTMLTranslator

    css = _split_negations(css)
    if css.startswith(("::", ">", "+", "~")):
        css = f":scope{css}"
    axis = "descendant::" if without_self else "descendant-or-self::"
    try:
        xpath = (GenericTranslator if xml else HTMLTranslator)().css_to_xpath(css, axis)
    except (SelectorError, RecursionError) as error:
        raise ValueError(str(error)) from None
    # `a + b` asks for one sibling; said this way, the others are not all tested.
    xpath = _NEXT_SIBLING.sub("following-sibling::*[1][", xpath)
    # `:scope` is the context itself; said this way, it costs no walk of the subtree.
    return xpath.replace(f"{axis}*[position() = 1]", "self::*")


def _split_negations(css: str) -> str:
    """cssselect refuses `:not(a, b)`, which means `:not(a):not(b)`."""
    opened: list[str] = []

    def rewrite(piece: re.Match[str]) -> str:
        if piece[0] in ("(", ":not("):
            opened.append(piece[0])
        elif piece[0] == ")":
            del opened[-1:]
        return "):not(" if piece[0] == "," and opened[-1:] == [":not("] else piece[0]

    return re.sub(r"""\\.|'[^']*'|"[^"]*"|:not\(|[(),]""", rewrite, css)


def plain_css(css: str) -> tuple[str, str | None] | None:
    """Return the selector and the `::attr()` name of CSS that is valid and of the common kinds.

    Most rules are such, and reading them needs no parsel, which is slow to import.
    """
    match = _PLAIN_CSS.fullmatch(css)
    # In `a, b::attr(x)` the attribute belongs to the last selector alone.
    if match is None or (match[2] and "," in match[1]):
        return None
    return match[1], match[2]


def css_problem(css: str) -> str | None:
    try:
        if not plain_css(css.replace("::text", "::attr(a)")):
            css_to_xpath(css)
    except ValueError as error:
        is_path = "/" in css and xpath_problem(css) is None
        return f"{error}. If it is XPath, start it with ./" if is_path else str(error)
    return None


def table_problem(css: str) -> str | None:
    if "::" in css or ("/" in css and xpath_problem(css) is None):
        return "it is a CSS selector of the table. With XPath, find the rows by 'each' or 'xpath'"
    return css_problem(css)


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
    if _LITERAL.sub("", path).count("..") > MAX_DESCENTS:
        return f"it has more than {MAX_DESCENTS} '..', each of which multiplies the work"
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
