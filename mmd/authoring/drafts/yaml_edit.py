"""Changes one field in the text of a YAML wrapper file, and leaves every other character."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from mmd.authoring.drafts import yaml_text
from mmd.authoring.drafts.model import FieldDraft, WrapperDraft
from mmd.errors import UsageError
from mmd.language.grammar import RULE_STEPS
from mmd.language.paths import rule_language

_RULE_KEYS = (*RULE_STEPS, "from", "each")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def set_field(text: str, wrapper: str, parents: Sequence[str], draft: FieldDraft) -> str:
    if parents:
        text = _unfolded(text, wrapper, _keys_to(parents))
    data = yaml_text.field_data(draft)
    path = _keys_to([*parents, draft.name])
    owner = _wrapper(text, wrapper)
    for depth, key in enumerate(path):
        if not isinstance(owner, MappingNode):
            # A field that was only its rules gets other keys.
            written = {"from": _data(owner)} if _data(owner) else {}
            return _put(text, wrapper, path[:depth], written | _nested(path[depth:], data))
        if (member := _member(owner, key)) is None:
            return _put(text, wrapper, path[: depth + 1], _nested(path[depth + 1 :], data))
        _refuse_shared(text, *member)
        owner = member[1]
    if not isinstance(owner, MappingNode):
        is_kept = not draft.rules and _data(owner)
        return _put(text, wrapper, path, _as_mapping(owner) | data if is_kept else data)

    old_keys = [key.value for key, _ in owner.value if key.value in _RULE_KEYS]
    if not isinstance(data, dict):
        is_step = len(draft.rules) == 1 and old_keys != ["from"]
        data = draft.rules[0].steps if is_step else {"from": data}
    data.pop("fields", None)
    stale = [key for key in old_keys if key not in data] if draft.rules else []
    for key, value in data.items():
        takes_place = key in _RULE_KEYS and key not in old_keys and stale
        text = _put(text, wrapper, [*path, stale.pop(0) if takes_place else key], value, key)
    for key in stale:
        text = _remove(text, wrapper, [*path, key])
    for nested in draft.fields:
        text = set_field(text, wrapper, [*parents, draft.name], nested)
    return text


def rename_field(text: str, wrapper: str, path: Sequence[str], name: str) -> str:
    key = _field_key(text, wrapper, path)
    return text[: key.start_mark.index] + yaml_text.scalar(name) + text[key.end_mark.index :]


def remove_field(text: str, wrapper: str, path: Sequence[str]) -> str:
    _field_key(text, wrapper, path)
    steps = _keys_to(path)
    while len(_owner(text, wrapper, steps).value) == 1:  # YAML has no empty block.
        steps.pop()
    return _remove(text, wrapper, steps)


def set_member(text: str, wrapper: str, key: str, draft: WrapperDraft) -> str:
    return set_attribute(text, wrapper, key, yaml_text.wrapper_data(draft)[key])


def set_attribute(text: str, wrapper: str, key: str, value: Any) -> str:
    if value:
        return _put(text, wrapper, [key], value)
    return _remove(text, wrapper, [key]) if _member(_wrapper(text, wrapper), key) else text


def _keys_to(path: Sequence[str]) -> list[str]:
    return [key for name in path for key in ("fields", name)]


def _field_key(text: str, wrapper: str, path: Sequence[str]) -> Node:
    key = node = _wrapper(text, wrapper)
    for step in _keys_to(path):
        _refuse_shared(text, key, node)
        if not (member := _member(node, step)):
            raise UsageError(f"'{'.'.join(path)}' is not written under this wrapper's 'fields'")
        key, node = member
    return key


def _as_mapping(rules: Node) -> dict[str, Any]:
    written = _data(rules)
    return {rule_language(written) if isinstance(written, str) else "from": written}


def _unfolded(text: str, wrapper: str, path: Sequence[str]) -> str:
    """Make a block of a list's `{each: …}`, or all the fields that it gets would join that line."""
    owner = node = _wrapper(text, wrapper)
    for name in path:
        if not (member := _member(node, name)):
            return text
        owner, (key, node) = node, member
    if not (isinstance(node, MappingNode) and node.flow_style) or _member(node, "fields"):
        return text
    end = node.end_mark.index
    written = text[key.start_mark.index : _line_end(text, end)].rstrip()
    is_plain = not any(
        isinstance(token, yaml.AnchorToken | yaml.AliasToken)
        for token in yaml.scan(text[key.start_mark.index : end], yaml.BaseLoader)
    )
    if getattr(owner, "flow_style", False) or "\n" in written or written[-1] != "}" or not is_plain:
        return text
    indent = key.start_mark.column + 2
    block = [line for k, v in _data(node).items() for line in yaml_text.entry(k, v, indent)]
    return "\n".join([text[: node.start_mark.index].rstrip(), *block]) + text[end:]


def _nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def _data(node: Node) -> Any:
    if isinstance(node, MappingNode):
        return {key.value: _data(value) for key, value in node.value}
    return [_data(item) for item in node.value] if isinstance(node, SequenceNode) else node.value


@lru_cache(maxsize=1)  # One edit asks several times.
def _wrapper(text: str, name: str) -> Node:
    for document in yaml.compose_all(text, _LOADER):
        for node in document.value if isinstance(document, SequenceNode) else [document]:
            if (member := _member(node, "name")) and member[1].value == name:
                return node
    raise UsageError(f"the file has no wrapper named '{name}'")


def _member(node: Node, key: str) -> tuple[Node, Node] | None:
    members = node.value if isinstance(node, MappingNode) else ()
    return next((member for member in members if member[0].value == key), None)


def _refuse_shared(text: str, key: Node, value: Node) -> None:
    if text.startswith("&", value.start_mark.index):
        raise UsageError(f"'{key.value}' has a YAML anchor or alias, so other fields would change")


def _owner(text: str, wrapper: str, path: Sequence[str]) -> MappingNode:
    node = _wrapper(text, wrapper)
    for key in path[:-1]:
        member = _member(node, key)
        assert member
        node = member[1]
    assert isinstance(node, MappingNode)
    return node


def _end(node: Node, text: str) -> int:
    """A block's own end mark lies past the comments and blank lines that follow it."""
    if isinstance(node, ScalarNode) or node.flow_style:  # type: ignore[attr-defined]
        return len(text[: node.end_mark.index].rstrip())
    key, last = node.value[-1] if isinstance(node, MappingNode) else (node, node.value[-1])
    if last.start_mark.index < key.start_mark.index:  # An alias, whose marks are its anchor's.
        return _line_end(text, key.start_mark.index)
    return _end(last, text)


def _line_end(text: str, index: int) -> int:
    return end if (end := text.find("\n", index)) >= 0 else len(text)


def _put(text: str, wrapper: str, path: Sequence[str], value: Any, new_key: str = "") -> str:
    """Set the member at `path`, adding it after the others if it is new."""
    owner, key = _owner(text, wrapper, path), new_key or path[-1]
    member = _member(owner, path[-1])
    if member:
        _refuse_shared(text, *member)
        if key == path[-1] and _data(member[1]) == value:
            return text
    if owner.flow_style:
        written = f"{key}: {yaml_text.inline(value, in_flow=True)}"
        if member:
            return text[: member[0].start_mark.index] + written + text[_end(member[1], text) :]
        at = _end(owner.value[-1][1], text) if owner.value else owner.start_mark.index + 1
        return text[:at] + (", " if owner.value else "") + written + text[at:]
    indent = owner.value[0][0].start_mark.column
    lines = yaml_text.entry(key, value, indent)
    if not member:
        at = _line_end(text, _end(owner, text))
        return text[:at] + "".join(f"\n{line}" for line in lines) + text[at:]
    start, end = member[0].start_mark.index, _end(member[1], text)
    lines[:0] = [" " * indent + comment for comment in _comments(text[start:end])]
    return text[:start] + "\n".join(lines).lstrip() + text[end:]


def _remove(text: str, wrapper: str, path: Sequence[str]) -> str:
    owner = _owner(text, wrapper, path)
    place = [key.value for key, _ in owner.value].index(path[-1])
    key, value = owner.value[place]
    start, end = key.start_mark.index, _end(value, text)
    if owner.flow_style:
        if place:
            return text[: _end(owner.value[place - 1][1], text)] + text[end:]
        return text[:start] + text[owner.value[1][0].start_mark.index :]
    if text[text.rfind("\n", 0, start) + 1 : start].strip() or "\n" not in text[:start]:
        return text[:start] + text[owner.value[place + 1][0].start_mark.index :]  # After a '-'.
    line_end = _line_end(text, end)
    kept = [f"\n{' ' * key.start_mark.column}{c}" for c in _comments(text[start:line_end])]
    return text[: text.rindex("\n", 0, start)] + "".join(kept) + text[line_end:]


def _comments(source: str) -> list[str]:
    """Return the comments of a `key: value`: what starts with # outside its texts."""
    for token in yaml.scan(source, yaml.BaseLoader):
        if isinstance(token, yaml.ScalarToken) and token.start_mark and token.end_mark:
            start, end = token.start_mark.index, token.end_mark.index
            source = source[:start] + source[start:end].replace("#", " ") + source[end:]
    return re.findall(r"#.*", source)
