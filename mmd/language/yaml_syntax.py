"""Reads a wrapper file written in YAML into the tags that its XML form would have."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TypeAlias

from mmd.errors import did_you_mean
from mmd.language.grammar import GRAMMAR
from mmd.language.ops import OPS
from mmd.language.paths import rule_language
from mmd.language.source import SourceFile, Tag
from mmd.language.yaml_actions import read_actions
from mmd.language.yaml_nodes import YamlNode, read_documents
from mmd.language.yaml_requests import REQUEST_KEYS, request_parts

Reader: TypeAlias = Callable[[YamlNode], list[Tag]]

# Keys that other tools have.
_FIELD_HINTS = {
    "selector": "A field's rule goes under 'css:' or 'xpath:'.",
    **dict.fromkeys(["attr", "attribute"], "An attribute is part of the rule: a::attr(href)."),
    **dict.fromkeys(["multiple", "list", "all"], "For a list, write its rule under 'each:'."),
}


def read_yaml(file: SourceFile, data: bytes) -> Tag:
    root = Tag("meta_metadata_repository", file, 1)
    for node in [item for document in read_documents(file, data) for item in document.items()]:
        if node.mapping().keys() <= SETTINGS_KEYS.keys():
            root.children += _tag(root.name, node, SETTINGS_KEYS).children
        else:
            root.children.append(_tag("meta_metadata", node, WRAPPER_KEYS))
    return root


def _tag(kind: str, node: YamlNode, readers: Mapping[str, Reader], /, **attributes: str) -> Tag:
    """Keys with a reader become children, and the others attributes."""
    tag = node.tag(kind, **attributes)
    for key, value in node.mapping().items():
        if key in readers:
            tag.children += readers[key](value)
        elif key in GRAMMAR[kind].attributes and key not in attributes:
            tag.attributes[key] = value.text()
        else:
            known = [*readers, *GRAMMAR[kind].attributes - attributes.keys()]
            # One wrong letter is a third of a short key.
            hint = did_you_mean(key, known, 0.65 if len(key) < 4 else 0.7)
            if kind == "field":
                hint = _FIELD_HINTS.get(key, hint)
            if "fields" in readers and not hint:
                hint = "A field goes under 'fields:'."
            raise value.error(f"unknown key '{key}'", key, hint)
    return tag


def _each(read: Callable[[YamlNode], Tag]) -> Reader:
    return lambda node: [read(item) for item in node.items()]


def _texts(name: str) -> Reader:
    return _each(lambda node: node.text_tag(name))


def _named(kind: str, key: str, short: str = "") -> Reader:
    """Read a mapping whose keys are each tag's `key`, and whose bare values are its `short`."""

    def read(name: str, node: YamlNode) -> Tag:
        if short and isinstance(node.value, str):
            return node.tag(kind, **{key: name} | ({short: node.value} if node.value else {}))
        return _tag(kind, node, {}, **{key: name})

    return lambda node: [read(name, value) for name, value in node.mapping().items()]


def _inside(kind: str, read: Reader) -> Reader:
    return lambda node: [node.tag(kind, read(node))]


def _rule(node: YamlNode) -> Tag:
    if isinstance(node.value, dict):
        return _tag("rule", node, RULE_KEYS)
    if not node.text().strip():
        raise node.error("the rule is empty", hint="Quote a selector that starts with '#'.")
    return node.text_tag(rule_language(node.text().strip()))


def _op(node: YamlNode) -> Tag:
    members = node.mapping() if isinstance(node.value, dict) else {node.text(): None}
    if len(members) != 1:
        raise node.error(
            "an op is one name with its settings, as in `replace: {pattern: a, to: b}`"
        )
    [(name, settings)] = members.items()
    if name not in OPS:
        raise node.error(f"unknown op '{name}'", name, did_you_mean(name, OPS))
    if settings is None:
        return node.tag(name)
    if isinstance(settings.value, dict):
        return _tag(name, settings, {})
    if OPS[name].attributes:
        return node.tag(name, **{OPS[name].attributes[0]: settings.text()})
    return node.tag(name, _texts("name")(settings))


def _template(node: YamlNode) -> list[Tag]:
    def parts() -> Iterator[Tag]:
        for piece in re.findall(r"\{\{|\}\}|\{[^{}]*\}|[^{}]+|.", node.text()):
            if name := re.fullmatch(r"\{([^\W\d_][\w-]*)\}", piece):
                yield node.tag("value", from_scalar=name[1], from_var=name[1])
            elif piece[0] not in "{}" or piece in ("{{", "}}"):
                yield Tag(
                    "value", node.file, node.line, text=piece[0] if piece[0] in "{}" else piece
                )
            else:
                hint = "Write {name} for a field or variable, and {{ or }} for a brace."
                raise node.error(f"'{piece}' in a template names no field", piece, hint)

    return [node.tag("concatenate_values", list(parts()))]


def _ruled(kind: str, readers: Mapping[str, Reader]) -> Reader:
    def read(name: str, node: YamlNode) -> Tag:
        if not isinstance(node.value, dict):
            return node.tag(kind, _rules(node), name=name)
        tag = _tag(kind, node, readers, name=name)
        if "each" in node.value or "split" in node.value:
            tag.attributes["many"] = "true"
        return tag

    return lambda node: [read(name, value) for name, value in node.mapping().items()]


def _fields(node: YamlNode) -> list[Tag]:
    return _ruled("field", FIELD_KEYS)(node)


def _field_parser(node: YamlNode) -> list[Tag]:
    if isinstance(node.value, str):
        return [node.tag("field_parser", name=node.value)]
    return [_tag("field_parser", node, {})]


def _split(node: YamlNode) -> list[Tag]:
    return [
        node.tag("field_parser", name="regex_split", regex=node.text(), for_each_element="true")
    ]


def _columns(node: YamlNode) -> list[Tag]:
    """A list of headings, of which any may be `heading: type`; or all of them as one mapping."""
    tags = []
    for item in node.items():
        if isinstance(item.value, dict):
            pairs = [(value, f"{key}: {value.text()}") for key, value in item.value.items()]
        else:
            pairs = [(item, text) for text in item.text().split(",")] if item is node else []
        for place, text in pairs or [(item, f"{item.text()}:")]:
            tags.append(Tag("columns", place.file, place.line, text=text))
    return tags


def _selectors(node: YamlNode) -> list[Tag]:
    """A list of domains stands for one selector on each."""
    tags = []
    for item in node.items():
        if isinstance(item.value, dict) and "domain" in item.value:
            tags += [
                _selector(YamlNode(item.file, item.line, item.value | {"domain": domain}))
                for domain in item.value["domain"].items()
            ]
        else:
            tags.append(_selector(item))
    return tags


def _selector(node: YamlNode) -> Tag:
    if isinstance(node.value, dict):
        return _tag("selector", node, SELECTOR_KEYS)
    return node.tag(
        "selector", **{"url_path_tree" if "/" in node.text() else "domain": node.text()}
    )


def _paging(node: YamlNode) -> list[Tag]:
    if isinstance(node.value, dict):
        return [_tag("paging", node, PAGING_KEYS)]
    return [
        node.text_tag("paging") if isinstance(node.value, str) else node.tag("paging", _rules(node))
    ]


def _location_op(node: YamlNode) -> Tag:
    if isinstance(node.value, dict) and "alternative_host" in node.value:
        return node.value["alternative_host"].text_tag("alternative_host")
    return _op(node)


_rules = _each(_rule)
RULE_KEYS: dict[str, Reader] = {"ops": _each(_op), "template": _template}
VARIABLE_KEYS: dict[str, Reader] = {"ops": _each(_op), "from": _rules}
FIELD_KEYS: dict[str, Reader] = {
    **RULE_KEYS,
    "from": _rules,
    "each": _rules,
    "fields": _fields,
    "variables": _ruled("def_var", VARIABLE_KEYS),
    "field_parser": _field_parser,
    "split": _split,
    "columns": _columns,
}
SELECTOR_KEYS: dict[str, Reader] = {
    "params": _named("param", "name", "value"),
    "suffix": _texts("suffix"),
    "mime_type": _texts("mime_type"),
    "fields": _named("field", "name", "value"),
}
PAGING_KEYS: dict[str, Reader] = {"from": _rules, "ops": _each(_op)}
REQUEST_READERS: dict[str, Reader] = {
    k: partial(request_parts, k) for k in REQUEST_KEYS if k != "with"
}
WRAPPER_KEYS: dict[str, Reader] = {
    "selector": _selectors,
    "example_url": _each(lambda node: node.tag("example_url", url=node.text())),
    "fields": _fields,
    "variables": FIELD_KEYS["variables"],
    "filter_location": _inside("filter_location", _each(_location_op)),
    "generics": _named("generic_type_var", "name", "arg"),
    "link_with": _named("link_with", "name", "by_id"),
    "url_generator": _named("url_generator", "engine", "use_id"),
    "mixins": _texts("mixins"),
    "request": lambda node: [_tag("request", node, REQUEST_READERS)],
    "follow": lambda node: _texts("follow")(node) or [node.tag("follow", path="none")],
    "paging": _paging,
    "steps": _inside("steps", _each(lambda node: _tag("step", node, {}))),
    "actions": _inside("semantic_actions", read_actions),
    "before_actions": _inside("before_semantic_actions", read_actions),
    "after_actions": _inside("after_semantic_actions", read_actions),
}
SETTINGS_KEYS: dict[str, Reader] = {
    "search_engines": _inside("search_engines", _named("search_engine", "name", "url_prefix")),
    "sites": _inside("sites", _named("site", "domain", "min_download_interval")),
    "user_agents": _inside("user_agents", _named("user_agent", "name", "string")),
    "named_styles": _inside("named_styles", _named("named_style", "name")),
    "cookie_processing": _named("cookie_processing", "domain"),
}
