"""Writes drafts as XML."""

from collections.abc import Iterable, Mapping, Sequence

from mmd.authoring.drafts.model import FieldDraft, Ops, RuleDraft, WrapperDraft

_IN_TEXT = {ord("&"): "&amp;", ord("<"): "&lt;"}
_IN_ATTRIBUTE = _IN_TEXT | {ord('"'): "&quot;", 9: "&#9;", 10: "&#10;", 13: "&#13;"}


def wrapper_text(draft: WrapperDraft) -> str:
    attributes = {"name": draft.name, "extends": draft.extends, **draft.attributes}
    wrapper = element("meta_metadata", attributes, member_lines(draft))
    return "".join(f"{line}\n" for line in element("meta_metadata_repository", {}, wrapper))


def member_lines(draft: WrapperDraft) -> list[str]:
    members = []
    if not isinstance(draft.selector, str):
        members += element("selector", draft.selector)
    elif "/" in draft.selector:
        members += element("selector", {"url_path_tree": f"http://{draft.selector}"})
    elif draft.selector:
        members += element("selector", {"domain": draft.selector})
    members += [line for url in draft.example_urls for line in element("example_url", {"url": url})]
    members += [line for field in draft.fields for line in field_lines(field)]
    members += [line for path in draft.follow for line in element("follow", {"path": path})]
    if not isinstance(draft.paging, str):
        members += element("paging", draft.paging)
    elif draft.paging:
        members.append(_text_element("paging", draft.paging))
    return members


def _text_element(tag: str, text: str) -> str:
    return f"<{tag}>{text.translate(_IN_TEXT).replace(']]>', ']]&gt;')}</{tag}>"


def field_lines(field: FieldDraft) -> list[str]:
    steps, children = rules_parts(field.rules)
    options, more = options_parts(field)
    children += more
    children += [line for nested in field.fields for line in field_lines(nested)]
    if field.fields or field.record_type:
        tag, key = ("collection", "child_type") if field.many else ("composite", "type")
        types = {key: field.record_type} if field.record_type else {}
    elif field.many:
        tag, types = "collection", {"child_scalar_type": field.type or "String"}
    else:
        tag, types = "scalar", {"scalar_type": field.type} if field.type else {}
    return element(tag, {"name": field.name, **steps, **types, **options}, children)


def options_parts(field: FieldDraft) -> tuple[dict[str, str], list[str]]:
    """Return the attributes and the children that give a field its options and ops."""
    attributes, children = dict(field.options), []
    if pattern := attributes.pop("split", ""):
        settings = {"name": "regex_split", "regex": pattern, "for_each_element": "true"}
        children += element("field_parser", settings)
    return attributes, children + _op_lines(field.ops)


def _op_lines(ops: Ops) -> list[str]:
    return [line for name, settings in ops for line in element(name, dict(settings))]


def rules_parts(rules: Sequence[RuleDraft]) -> tuple[dict[str, str], list[str]]:
    """Return the attributes and the children that give a field these rules."""
    if len(rules) == 1 and not rules[0].ops:
        return rules[0].steps, []
    return {}, [line for rule in rules for line in _rule_lines(rule)]


def _rule_lines(rule: RuleDraft) -> list[str]:
    if len(rule.steps) == 1 and not rule.ops:
        [(step, text)] = rule.steps.items()
        return [_text_element(step, text)]
    return element("rule", rule.steps, _op_lines(rule.ops))


def attributes_text(attributes: Mapping[str, str]) -> str:
    return "".join(f' {name}="{attributes[name].translate(_IN_ATTRIBUTE)}"' for name in attributes)


def element(tag: str, attributes: Mapping[str, str], children: Iterable[str] = ()) -> list[str]:
    start, inner = f"<{tag}{attributes_text(attributes)}", [f"  {line}" for line in children]
    return [f"{start}>", *inner, f"</{tag}>"] if inner else [f"{start}/>"]
