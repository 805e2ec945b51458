"""Tells whether a wrapper still extracts what it did. Comments and presentation change nothing."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import sha256

from mmd.language.grammar import FIELD_TAGS, PRESENTATION
from mmd.language.source import Tag
from mmd.language.wrapper import Wrapper

SELECTORS, WHOLE = "/", "*"  # Beside the names of fields.
_IDLE = frozenset(["comment", "example_url", "style", *PRESENTATION.split()])
_NAMING_TYPES = ("type", "extends", "child_type", "child_extends", "arg")


def digests_of(wrapper: Wrapper) -> dict[str, str]:
    """Return one for each name of a field at any depth, one for the selectors, one for the rest."""
    parts: defaultdict[str, list[object]] = defaultdict(list)

    def outline(tag: Tag, path: str) -> object:
        children = []
        for child in tag.children:
            if child.name in FIELD_TAGS and (name := child.attributes.get("name")):
                parts[name].append((path, outline(child, f"{path}.{name}")))
            elif child.name == "selector":
                parts[SELECTORS].append(outline(child, SELECTORS))
            elif child.name not in _IDLE:
                children.append(child)
        if not path:  # The order of a wrapper's own keys does not count.
            children.sort(key=lambda child: child.name)
        attributes = sorted(item for item in tag.attributes.items() if item[0] not in _IDLE)
        text = tag.text if tag.name == "value" else tag.text.strip()
        return tag.name, attributes, text, [outline(child, f"{path}/") for child in children]

    parts[WHOLE].append(outline(wrapper.declaration.tag, ""))
    return {name: sha256(repr(part).encode()).hexdigest()[:12] for name, part in parts.items()}


def builds_on(wrapper: Wrapper) -> set[Wrapper]:
    """Return it with the user's wrappers that it extends, or that are types of its fields."""
    found, pending = {wrapper}, [wrapper]
    while pending:
        for name in _types_in(pending.pop().declaration.tag):
            if (other := wrapper.scope.find(name)) and not other.builtin and other not in found:
                found.add(other)
                pending.append(other)
    return found


def _types_in(tag: Tag) -> Iterator[str]:
    yield from (tag.attributes[name].strip() for name in _NAMING_TYPES if name in tag.attributes)
    for child in tag.children:
        yield from _types_in(child)
