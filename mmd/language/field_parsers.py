"""The table of field parsers, each of which turns one text into a list of mappings."""

import re
from collections.abc import Callable
from typing import TypeAlias

from mmd.errors import did_you_mean
from mmd.language.model import FieldParser
from mmd.language.source import Tag, is_true

Parse: TypeAlias = Callable[[str], list[dict[str, str]]]


def read_field_parser(tag: Tag) -> FieldParser:
    name = tag.need("name")
    if name in FIELD_PARSERS:
        parse = FIELD_PARSERS[name](tag)
    else:
        hint = did_you_mean(name, FIELD_PARSERS)
        tag.warn(f"there is no field parser '{name}', so this field gets no value.{hint}")
        parse = _nothing
    return FieldParser(name, parse, tag.flag("for_each_element"), tag.position)


def _nothing(text: str) -> list[dict[str, str]]:
    return []


def _regex_find(tag: Tag, attribute: str = "regex") -> Parse:
    pattern = tag.pattern(attribute)
    normalize = is_true(tag.get("normalize_text", "true"))

    def parse(text: str) -> list[dict[str, str]]:
        matches = pattern.matches(" ".join(text.split()) if normalize else text)
        groups = [group for match in matches for group in (match[0], *match.groups(""))]
        return [{f"${number}": group for number, group in enumerate(groups)}] if groups else []

    return parse


def _regex_split(tag: Tag) -> Parse:
    pattern = tag.pattern("regex")
    kept = slice(tag.integer("begin_index"), tag.integer("end_index"))
    return lambda text: [{"$0": piece} for piece in pattern.split(text)[kept] if piece.strip()]


def _regex_split_and_find(tag: Tag) -> Parse:
    split = _regex_split(tag) if tag.get("regex") else lambda text: [{"$0": text}]
    find = _regex_find(tag, "regex_find")
    return lambda text: [found for piece in split(text) for found in find(piece["$0"])]


def parse_bibtex(text: str) -> list[dict[str, str]]:
    """Return the first entry of `text`: `@type`, `@key` and each tag, without braces or quotes."""
    head = re.search(r"@(\w+)\s*[{(]\s*([^,\s]*)\s*,", text)
    if head is None:
        return []
    entry = {"@type": head[1].lower(), "@key": head[2]}
    pieces, depth, quoted = [""], 0, False
    for token in re.findall(r'\\.|[{}",]|[^\\{}",]+', text[head.end() :]):
        depth += {"{": 1, "}": -1}.get(token, 0)
        if depth < 0:
            break
        if token == '"' and depth == 0:
            quoted = not quoted
        elif token == "," and depth == 0 and not quoted:
            pieces.append("")
        elif token not in "{}":
            pieces[-1] += token
    tags = (piece.partition("=") for piece in pieces if "=" in piece)
    return [entry | {name.strip().lower(): " ".join(value.split()) for name, _, value in tags}]


FIELD_PARSERS: dict[str, Callable[[Tag], Parse]] = {
    "regex_find": _regex_find,
    "regex_split": _regex_split,
    "regex_split_and_find": _regex_split_and_find,
    "bibtex": lambda tag: parse_bibtex,
}
