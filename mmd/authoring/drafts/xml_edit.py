"""Changes one field in the text of an XML wrapper file, and leaves every other character."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from mmd.authoring.drafts import xml_text
from mmd.authoring.drafts.model import FieldDraft, WrapperDraft
from mmd.errors import UsageError
from mmd.language.grammar import FIELD_TAGS, RULE_STEPS, SCRIPT_TAGS

# The file has been loaded, so it is well-formed. lxml cannot say where in a line a tag is.
_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<[?!].*?>|<(/?)([^\s/>]+)((?:"[^"]*"|'[^']*'|[^'">])*?)(/?)>""",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""(\s+)([^\s=]+)\s*=\s*("[^"]*"|'[^']*')""")


@dataclass
class _Element:
    opening: re.Match[str]
    end: int = 0
    children: list[_Element] = field(default_factory=list)

    @property
    def tag(self) -> str:
        return self.opening[2]

    @property
    def attributes(self) -> dict[str, str]:
        return {name: value[1:-1] for _, name, value in _ATTRIBUTE.findall(self.opening[3])}

    def child(self, tags: Collection[str], name: str) -> _Element | None:
        named = [c for c in self.children if c.tag in tags and c.attributes.get("name") == name]
        return named[-1] if named else None


def set_field(text: str, wrapper: str, parents: Sequence[str], draft: FieldDraft) -> str:
    path = [*parents, draft.name]
    owner, old = _find(text, wrapper, parents), _find(text, wrapper, path)
    if owner is None:
        raise UsageError(f"wrapper '{wrapper}' does not itself declare '{'.'.join(parents)}'")
    if old is None:
        before = [child for child in owner.children if child.tag not in SCRIPT_TAGS]
        text = _insert(text, owner, before[-1] if before else None, xml_text.field_lines(draft))
        # A list of texts that gets a field becomes a list of records.
        return _set_attributes(text, owner, {}, ["child_scalar_type"])
    if old.tag == "scalar" and (draft.many or draft.fields):
        lines = f"\n{_margin(text, old)}".join(xml_text.field_lines(draft))
        return text[: old.opening.start()] + lines + text[old.end :]

    steps, alternatives = xml_text.rules_parts(draft.rules)
    for child in reversed(old.children if draft.rules else []):
        if child.tag in ("rule", *RULE_STEPS):
            comments = re.findall(r"(?s)<!--.*?-->", text[child.opening.start() : child.end])
            head = text[: child.opening.start()]
            text = (head + "".join(comments) if comments else head.rstrip()) + text[child.end :]
    options, more = xml_text.options_parts(draft)
    alternatives += more
    if draft.type:
        options["child_scalar_type" if old.tag == "collection" else "scalar_type"] = draft.type
    if alternatives:
        text = _insert(text, old, None, alternatives)
    edited = _find(text, wrapper, path)
    assert edited
    text = _set_attributes(text, edited, steps | options, RULE_STEPS if draft.rules else ())
    for nested in draft.fields:
        text = set_field(text, wrapper, path, nested)
    return text


def rename_field(text: str, wrapper: str, path: Sequence[str], name: str) -> str:
    return _set_attributes(text, _declared(text, wrapper, path), {"name": name}, ())


def remove_field(text: str, wrapper: str, path: Sequence[str]) -> str:
    return _without(text, _declared(text, wrapper, path))


def set_member(text: str, wrapper: str, key: str, draft: WrapperDraft) -> str:
    for child in reversed(_declared(text, wrapper, ()).children):
        text = _without(text, child) if child.tag == key else text
    owner, lines = _declared(text, wrapper, ()), xml_text.member_lines(draft)
    before = [] if key == "selector" else [c for c in owner.children if c.tag not in SCRIPT_TAGS]
    return _insert(text, owner, before[-1] if before else None, lines) if lines else text


def set_attribute(text: str, wrapper: str, key: str, value: str) -> str:
    return _set_attributes(text, _declared(text, wrapper, ()), {key: value} if value else {}, [key])


def _declared(text: str, wrapper: str, path: Sequence[str]) -> _Element:
    if not (found := _find(text, wrapper, path)):
        raise UsageError(f"wrapper '{wrapper}' does not itself declare '{'.'.join(path)}'")
    return found


def _without(text: str, element: _Element) -> str:
    return text[: element.opening.start()].rstrip() + text[element.end :]


def _find(text: str, wrapper: str, path: Sequence[str]) -> _Element | None:
    root = _parse(text)
    found = root if root.tag == "meta_metadata" else root.child(["meta_metadata"], wrapper)
    for name in path:
        found = found and found.child(FIELD_TAGS, name)
    return found


def _parse(text: str) -> _Element:
    stack: list[_Element] = []
    for markup in _MARKUP.finditer(text):
        if markup[2] and not markup[1]:
            stack.append(_Element(markup))
        if markup[1] or markup[4]:
            closed = stack.pop()
            closed.end = markup.end()
            if not stack:
                return closed
            stack[-1].children.append(closed)
    raise UsageError("the file is not well-formed XML")


def _margin(text: str, element: _Element) -> str:
    line = text[text.rfind("\n", 0, element.opening.start()) + 1 : element.opening.start()]
    return line[: len(line) - len(line.lstrip())]


def _insert(text: str, owner: _Element, after: _Element | None, lines: list[str]) -> str:
    own = _margin(text, owner)
    step = "\t" if "\t" in own else "  "
    margin = _margin(text, after or owner.children[0]) if owner.children else own + step
    added = "".join(f"\n{margin}{line}" for line in lines)
    if owner.opening[4]:
        head = text[: owner.opening.start(4)].rstrip()
        return f"{head}>{added}\n{own}</{owner.tag}>{text[owner.opening.end() :]}"
    at = after.end if after else owner.opening.end()
    if remark := re.compile(r"[ \t]*<!--[^\n]*?-->").match(text, at):
        at = remark.end()
    return text[:at] + added + text[at:]


def _set_attributes(
    text: str, element: _Element, values: Mapping[str, str], dropped: Collection[str]
) -> str:
    pending = dict(values)

    def change(attribute: re.Match[str]) -> str:
        name = attribute[2]
        if name not in pending:
            return "" if name in dropped else attribute[0]
        return attribute[1] + xml_text.attributes_text({name: pending.pop(name)}).lstrip()

    start = element.opening.start(3)
    written = element.opening[3].rstrip()
    changed = _ATTRIBUTE.sub(change, written) + xml_text.attributes_text(pending)
    return text[:start] + changed + text[start + len(written) :]
