"""Writes drafts as YAML, in the short forms that a person would use."""

import json
import re
from collections.abc import Sequence
from typing import Any

from mmd.authoring.drafts.model import FieldDraft, Ops, RuleDraft, WrapperDraft
from mmd.language.paths import rule_language

WIDTH = 100
_PLAIN = re.compile(r"(?:[\w$./(^\\]|::\w)(?:(?!: | #)[ -~\w])*(?<![ :])")
_FLOW_SYMBOLS = re.compile(r"[,\[\]{}?]|^:")


def wrapper_text(draft: WrapperDraft) -> str:
    members = wrapper_data(draft)
    lines = [line for key in members if members[key] for line in entry(key, members[key])]
    return "".join(f"{line}\n" for line in lines)


def wrapper_data(draft: WrapperDraft) -> dict[str, Any]:
    return {
        "name": draft.name,
        "extends": draft.extends,
        "selector": draft.selector if isinstance(draft.selector, str) else dict(draft.selector),
        "example_url": _one_or_list(draft.example_urls),
        **draft.attributes,
        "fields": fields_data(draft.fields),
        "follow": _one_or_list(draft.follow),
        "paging": draft.paging if isinstance(draft.paging, str) else dict(draft.paging),
    }


def _one_or_list(texts: Sequence[str]) -> str | list[str]:
    return texts[0] if len(texts) == 1 else list(texts)


def fields_data(fields: Sequence[FieldDraft]) -> dict[str, Any]:
    return {field.name: field_data(field) for field in fields}


def field_data(field: FieldDraft) -> Any:
    rules, type_name = rules_data(field.rules), field.type or field.record_type
    others: dict[str, Any] = ({"type": type_name} if type_name else {}) | dict(field.options)
    if field.ops:
        others["ops"] = _ops_data(field.ops)
    if field.fields:
        others["fields"] = fields_data(field.fields)
    if not field.rules:
        return others | ({"many": "true"} if field.many else {})
    if field.many and len(field.rules) == 1 and field.rules[0].table and not field.rules[0].ops:
        return field.rules[0].steps | others  # It is a list already.
    if field.many:
        return {"each": rules, **others}
    if len(field.rules) == 1 and not field.rules[0].ops and (others or isinstance(rules, dict)):
        return field.rules[0].steps | others
    return {"from": rules, **others} if others or isinstance(rules, dict) else rules


def rules_data(rules: Sequence[RuleDraft]) -> Any:
    data = [_rule_data(rule) for rule in rules]
    return data[0] if len(data) == 1 else data


def _rule_data(rule: RuleDraft) -> Any:
    steps: dict[str, Any] = rule.steps
    if rule.ops:
        return steps | {"ops": _ops_data(rule.ops)}
    step, text = next(iter(steps.items()))
    return text if len(steps) == 1 and rule_language(text) == step else steps


def _ops_data(ops: Ops) -> list[Any]:
    return [{name: dict(settings)} if settings else name for name, settings in ops]


def entry(key: str, value: Any, indent: int = 0) -> list[str]:
    """Return the lines of `key: value`: one if it is short and flat, or else a block."""
    margin = " " * indent
    line = f"{margin}{scalar(key)}: {inline(value)}"
    has_block = key == "fields" or (isinstance(value, dict) and "fields" in value)
    if isinstance(value, str) or (len(line) <= WIDTH and not has_block and _depth(value) < 2):
        return [line]
    if isinstance(value, dict):
        members = [line for name in value for line in entry(name, value[name], indent + 2)]
    else:
        members = [f"{margin}  - {inline(item)}" for item in value]
    return [f"{margin}{scalar(key)}:", *members]


def _depth(value: Any) -> int:
    if isinstance(value, str):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def inline(value: Any, in_flow: bool = False) -> str:
    if isinstance(value, str):
        return scalar(value, in_flow)
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {inline(value[key], True)}" for key in value) + "}"
    return "[" + ", ".join(inline(item, True) for item in value) + "]"


def scalar(text: str, in_flow: bool = False) -> str:
    if _PLAIN.fullmatch(text) and not (in_flow and _FLOW_SYMBOLS.search(text)):
        return text
    if not text.isprintable():
        escaped = (json.dumps(c)[1:-1] if c in '"\\' or not c.isprintable() else c for c in text)
        return f'"{"".join(escaped)}"'
    if "'" in text and '"' not in text and "\\" not in text:
        return f'"{text}"'
    return "'" + text.replace("'", "''") + "'"
