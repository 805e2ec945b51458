"""The table of ops: changes to a field's text, and to URLs in `filter_location`."""

import re
from collections.abc import Callable
from contextlib import suppress
from html import unescape
from html.entities import html5
from typing import NamedTuple, TypeAlias
from urllib.parse import quote, quote_plus, unquote, unquote_plus

from mmd import urls
from mmd.caching import lazy_pattern
from mmd.errors import Cause, PageError
from mmd.language import typography
from mmd.language.model import Op
from mmd.language.patterns import Pattern
from mmd.language.source import Tag

Apply: TypeAlias = Callable[[str], str | None]
Build: TypeAlias = Callable[[Tag], Apply]


class OpKind(NamedTuple):
    attributes: list[str]  # The first is the one that YAML's short form sets.
    build: Build


OPS: dict[str, OpKind] = {}
MAX_GROWTH = 1_000_000


def read_ops(parent: Tag) -> tuple[Op, ...]:
    return tuple(
        Op(tag.name, tag.attributes, OPS[tag.name].build(tag), tag.position)
        for tag in parent.children
        if tag.name in OPS
    )


def apply_ops(ops: tuple[Op, ...], text: str) -> str | None:
    original_length = len(text)
    for op in ops:
        result = op.apply(text)
        if result is None:
            return None
        text = result
        if len(text) > MAX_GROWTH:
            check_growth(len(text), original_length, f"{op.position}: '{op.name}'")
    return text


def check_growth(length: int, original_length: int, culprit: str) -> None:
    """Steps that each multiply a text would soon exhaust memory."""
    if length > MAX_GROWTH + 10 * original_length:
        raise PageError(Cause.VALUE_TOO_LONG, f"{culprit} makes a text of {length:,} characters")


def _op(names: str, attributes: str = "") -> Callable[[Build], Build]:
    def register(build: Build) -> Build:
        OPS.update(dict.fromkeys(names.split(), OpKind(attributes.split(), build)))
        return build

    return register


@_op("replace", "pattern to first_only")
def _replace(tag: Tag) -> Apply:
    return _replacer(tag, tag.pattern("pattern"), tag.get("to"))


@_op("filter regex_op", "regex replace")
def _filter(tag: Tag) -> Apply:
    return _replacer(tag, tag.pattern("regex"), tag.get("replace"))


def _replacer(tag: Tag, pattern: Pattern, to: str) -> Apply:
    def translate(piece: re.Match[str]) -> str:
        if piece[1]:
            return rf"\g<{_group(tag, pattern, int(piece[1]))}>"
        return piece[0][-1].replace("\\", r"\\")

    template = re.sub(r"\$(\d)|\\.?", translate, to)
    count = 1 if tag.flag("first_only") else 0
    return lambda text: pattern.sub(template, text, count)


def _group(tag: Tag, pattern: Pattern, group: int) -> int:
    if not tag.file.builtin and not 0 <= group <= pattern.compiled.groups:
        raise tag.error(f"the pattern '{pattern.source}' has no group {group}")
    return group


@_op("match", "pattern group on_match on_find on_fail")
def _match(tag: Tag) -> Apply:
    pattern = tag.pattern("pattern")
    group = _group(tag, pattern, tag.integer("group") or 0)
    on_match, on_find, on_fail = map(tag.attributes.get, ("on_match", "on_find", "on_fail"))

    def apply(text: str) -> str | None:
        if on_match is not None and pattern.fullmatch(text):
            return on_match
        if match := pattern.search(text):
            return match[group] if on_find is None else on_find
        return text if on_fail is None else on_fail

    return apply


@_op("encode_url")
def _encode_url(tag: Tag) -> Apply:
    return lambda text: quote(text, safe="")


@_op("append", "value")
def _append(tag: Tag) -> Apply:
    value = tag.need("value")
    return lambda text: text + value


@_op("prepend", "value")
def _prepend(tag: Tag) -> Apply:
    value = tag.need("value")
    return lambda text: value + text


@_op("substring", "after before inclusive_after inclusive_before begin end")
def _substring(tag: Tag) -> Apply:
    after, before = tag.get("after"), tag.get("before")
    inclusive_after, inclusive_before = tag.get("inclusive_after"), tag.get("inclusive_before")
    begin, end = tag.integer("begin"), tag.integer("end")

    def apply(text: str) -> str:
        start, stop = begin, end
        if (marker := after or inclusive_after) and marker in text:
            start = text.index(marker) + len(after)
        if (marker := before or inclusive_before) and marker in text:
            stop = text.rindex(marker) + (0 if before else len(marker))
        return text[start:stop]

    return apply


@_op("strip", "any_of")
def _strip(tag: Tag) -> Apply:
    characters = tag.get("any_of") or None
    return lambda text: text.strip(characters)


@_op("plain_typography", "keep")
def _plain_typography(tag: Tag) -> Apply:
    kept = tag.get("keep").split()
    for kind in kept:
        if kind not in typography.SIGNS:
            raise tag.error(f"'{kind}' is not one of: {', '.join(typography.SIGNS)}", kind)
    return typography.simplifier(kept)


@_op("decode_url")
def _decode_url(tag: Tag) -> Apply:
    return _unescape


def _unescape(text: str) -> str:
    """What is not UTF-8 is read as JavaScript's `escape()` writes it: `%F6` and `%u20AC`."""
    if not re.search(r"%u[0-9A-Fa-f]{4}", text):
        with suppress(UnicodeDecodeError):
            return unquote(text, errors="strict")
    units = re.sub(
        r"(?i)%(?:u([\da-f]{4})|([\da-f]{2}))", lambda m: chr(int(m[1] or m[2], 16)), text
    )
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


@_op("decode_html")
def _decode_html(tag: Tag) -> Apply:
    return lambda text: _REFERENCE.sub(_decoded, text) if "&" in text else text


_REFERENCE = lazy_pattern(r"&(?:#\w+;?|([a-zA-Z0-9]+)([;=]?))")


def _decoded(reference: re.Match[str]) -> str:
    """As in an attribute: `?a=1&copy=2` and `&notice` hold no reference."""
    name, end = reference.groups()
    is_known = not name or (end != "=" and name + end in html5)
    return unescape(reference[0]) if is_known else reference[0]


@_op("decode_base64")
def _decode_base64(tag: Tag) -> Apply:
    def apply(text: str) -> str | None:
        from base64 import urlsafe_b64decode

        try:
            return urlsafe_b64decode(text + "==").decode()
        except ValueError:
            return None

    return apply


@_op("get_param", "name otherwise")
def _get_param(tag: Tag) -> Apply:
    name, otherwise = tag.need("name"), tag.attributes.get("otherwise")
    return lambda url: urls.params(url).get(name, url if otherwise is None else otherwise)


@_op("strip_param", "name")
def _strip_param(tag: Tag) -> Apply:
    name = tag.need("name")
    return lambda url: _edit_query(url, lambda pairs: [p for p in pairs if _key(p) != name])


@_op("strip_params_but")
def _strip_params_but(tag: Tag) -> Apply:
    names = {child.text.strip() for child in tag.all("name")}
    return lambda url: _edit_query(url, lambda pairs: [p for p in pairs if _key(p) in names])


@_op("set_param", "name value only_when_not_set")
def _set_param(tag: Tag) -> Apply:
    name, only_when_not_set = tag.need("name"), tag.flag("only_when_not_set")
    pair = f"{quote_plus(name)}={quote_plus(tag.get('value'))}"

    def apply(url: str) -> str:
        if only_when_not_set and name in urls.params(url):
            return url
        return _edit_query(url, lambda pairs: _override(pairs, [pair]))

    return apply


@_op("override_params")
def _override_params(tag: Tag) -> Apply:
    def apply(url: str) -> str:
        url, _, fragment = url.partition("#")
        overrides = [pair for pair in fragment.split("&") if "=" in pair]
        return _edit_query(url, lambda pairs: _override(pairs, overrides))

    return apply


def _key(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def _override(pairs: list[str], overrides: list[str]) -> list[str]:
    by_key = {_key(pair): pair for pair in overrides}
    present = set(map(_key, pairs))
    replaced = [by_key.get(_key(pair), pair) for pair in pairs]
    return replaced + [pair for key, pair in by_key.items() if key not in present]


def _edit_query(url: str, edit: Callable[[list[str]], list[str]]) -> str:
    """Parameters stay raw `name=value` texts, so the untouched keep their order and encoding."""
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    query = "&".join(edit([pair for pair in query.split("&") if pair]))
    return f"{path}{'?' if query else ''}{query}{mark}{fragment}"
