"""Reads the keys of a request that is written in YAML."""

import json
from typing import Any

from mmd.caching import lazy_pattern
from mmd.language.source import Tag
from mmd.language.yaml_nodes import YamlNode

_PARTS = {"params": "param", "headers": "header", "form": "form_field", "with": "form_field"}
REQUEST_KEYS = (*_PARTS, "json")
_TYPED = lazy_pattern(r"-?(0|[1-9]\d{0,30})(\.\d+)?([eE][-+]?\d{1,2})?|true|false|null")


def request_parts(key: str, node: YamlNode) -> list[Tag]:
    if key == "json":
        return [Tag("json", node.file, node.line, text=json.dumps(_typed(node)))]
    return [
        item.tag(_PARTS[key], name=name, value=item.text())
        for name, value in node.mapping().items()
        for item in value.items()
    ]


def _typed(node: YamlNode) -> Any:
    if isinstance(node.value, list):
        return list(map(_typed, node.value))
    if isinstance(node.value, str):
        is_typed = not node.is_quoted and _TYPED.fullmatch(node.value or "null")
        return json.loads(node.value or "null") if is_typed else node.value
    for name, value in node.value.items():
        if len(node.value) == 1 and value.value == "" and not value.is_quoted:
            raise value.error(
                f"'{name}' has no value", name, f'Write "{{{name}}}" with quotes, or null.'
            )
    return {name: _typed(value) for name, value in node.value.items()}
