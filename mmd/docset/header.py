"""The `<CoDoSA_Metadata>` XML, which is both a skeleton file and a DocSet's header."""

from __future__ import annotations

import re
from typing import NoReturn, TypeAlias

from lxml import etree

from mmd.docset.skeleton import MAX_SIBLINGS, SEQUENCE_TAG, Group, Item, Skeleton
from mmd.errors import Position, SkeletonError, UnknownItem, did_you_mean

ROOT = "CoDoSA_Metadata"
VERSION_ITEM, VERSION = "mmd_Format", "1"
DELIMITER_ITEM = "instance_Delimiter"
DELIMITERS = {"LF": b"\n", "CR": b"\r", "LC": b"\n\r"}
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

HEADER_ITEMS = (
    "creation_Date dataset_Identifier dataset_Description dataset_Contact source_Description "
    "source_URL source_Date agent_Type agent_Name agent_Developer semantic_Domain "
    f"{DELIMITER_ITEM} append_Date append_Description {VERSION_ITEM}"
).split()
_HEADER_SPELLINGS = {name.lower(): name for name in HEADER_ITEMS} | {
    name.lower().replace("dataset", "docset"): name for name in HEADER_ITEMS
}
_ITEMS = ["simple_Item", "complex_Item"]
_SHARED_PROPERTIES = ["identifier", "description", "tag", "min", "max", "semantic", "type"]
_PROPERTIES = {
    "simple_Item": [*_SHARED_PROPERTIES, "format", "default"],
    "complex_Item": [*_SHARED_PROPERTIES, "record_Type", *_ITEMS],
}
_IDENTIFIER = re.compile(r"[^.\[\]\x00-\x1f]+")
_TAG = re.compile(r"[^\s\[\]\\]{1,2}")

_Element: TypeAlias = "etree._Element"


def header_name(name: str) -> str:
    """Return Figure 7's spelling of a `<document_Set>` item, or `name` if the paper has none."""
    return _HEADER_SPELLINGS.get(name.lower(), name)


def parse_skeleton(xml: bytes, file: str = "skeleton") -> Skeleton:
    """Raises `SkeletonError`, with the file and line."""
    return _Parser(file).parse(xml)


class _Parser:
    def __init__(self, file: str) -> None:
        self._file = file
        self._references: list[tuple[Item, _Element]] = []

    def parse(self, xml: bytes) -> Skeleton:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(xml, parser)
        except etree.XMLSyntaxError as error:
            position = Position(self._file, error.lineno or 0)
            raise SkeletonError(f"the XML is not well-formed: {error.msg}", position) from error
        for entity in root.iter(etree.Entity):
            self._fail(entity, f"the entity {entity.text} is not expanded; write its text instead")
        if _name(root).lower() != ROOT.lower():
            self._fail(root, f"expected <{ROOT}>, found <{_name(root)}>")
        sections, _ = self._parts(root, ["document_Set", "document_Schema"])
        if "document_Schema" not in sections:
            self._fail(root, "there is no <document_Schema>")
        header = [self._header_item(element) for element in sections.get("document_Set", ())]
        parts, items = self._parts(sections["document_Schema"], ["document_Name", *_ITEMS])
        name = _text(parts["document_Name"]) if "document_Name" in parts else ""
        top = self._group(items)
        for item, element in zip(top, items, strict=True):
            if item.tag[:1] == SEQUENCE_TAG:
                self._fail(element, f"the tag {SEQUENCE_TAG} belongs to the sequence number")
        self._link(top)
        return Skeleton(name or "document", top, header)

    def _header_item(self, element: _Element) -> tuple[str, str]:
        name, text = header_name(_name(element)), _text(element)
        if name == DELIMITER_ITEM and text and (text := text.upper()) not in DELIMITERS:
            self._fail(element, f"<{name}> is '{text}', and must be LF, CR or LC")
        if name == VERSION_ITEM and text != VERSION:
            self._fail(element, f"this is format '{text}'; upgrade mmd, which reads {VERSION}")
        return name, text

    def _parts(
        self, parent: _Element, allowed: list[str]
    ) -> tuple[dict[str, _Element], list[_Element]]:
        """Return the elements that may come once, by name, and then the items."""
        spellings = {name.lower(): name for name in allowed}
        single: dict[str, _Element] = {}
        items = []
        for element in parent:
            name = spellings.get(_name(element).lower())
            if name is None:
                hint = did_you_mean(_name(element), allowed)
                self._fail(element, f"<{_name(parent)}> cannot hold <{_name(element)}>.{hint}")
            if name in single:
                self._fail(element, f"<{name}> comes twice")
            if name in _ITEMS:
                element.tag = name
                items.append(element)
            else:
                single[name] = element
        return single, items

    def _group(self, elements: list[_Element]) -> Group:
        group = Group()
        tags: dict[str, set[str]] = {}
        for element in elements:
            item = self._item(element)
            if other := group.find(item.identifier):
                self._fail(
                    element,
                    f"'{item.identifier}' clashes with its sibling '{other.identifier}' "
                    "(paths ignore letter case)",
                )
            if item.tag:
                alike = tags.setdefault(item.tag[0], set())
                if alike and (len(item.tag) == 1 or alike & {item.tag, item.tag[0]}):
                    self._fail(element, f"the tag '{item.tag}' cannot be told from a sibling's")
                alike.add(item.tag)
            if len(group) == MAX_SIBLINGS:
                self._fail(element, f"an item may have at most {MAX_SIBLINGS} siblings")
            group.add(item)
        return group

    def _item(self, element: _Element) -> Item:
        parts, children = self._parts(element, _PROPERTIES[_name(element)])
        texts = {name: text for name, part in parts.items() if (text := _text(part))}
        identifier = texts.get("identifier", "")
        if not identifier:
            self._fail(element, f"<{_name(element)}> needs an <identifier>")
        if not _IDENTIFIER.fullmatch(identifier):
            self._fail(
                parts["identifier"], f"{identifier!r} cannot hold '.', '[', ']' or line ends"
            )
        item = Item(identifier, default=texts.get("default"))
        for name in ("description", "tag", "semantic", "format", "type"):
            setattr(item, name, texts.get(name, ""))
        if item.tag and not _TAG.fullmatch(item.tag):
            self._fail(parts["tag"], "a tag is one or two characters: no blank, bracket or \\")
        if "min" in texts:
            item.min = self._count(parts["min"], 0)
        if "max" in texts:
            item.max = None if texts["max"].lower() == "unbounded" else self._count(parts["max"], 1)
        if item.max is not None and item.min > item.max:
            self._fail(parts["min"], f"{identifier}: <min> {item.min} is above <max> {item.max}")
        if item.default is not None:
            try:
                item.scalar.accept(item.default)
                (item.scalar.read or str)(item.default)
            except ValueError:
                self._fail(parts["default"], f"{identifier}: expected {item.scalar.expected}")
        if element.tag == "complex_Item":
            if item.type and not children:
                self._references.append((item, parts["type"]))
            else:
                item.children = self._group(children)
                item.children.owner = item
                item.children.record_type = texts.get("record_Type", "")
        return item

    def _count(self, element: _Element, least: int) -> int:
        text = _text(element)
        if not re.fullmatch("[0-9]{1,18}", text) or int(text) < least:
            expected = f"a whole number from {least}{', or unbounded' if least else ''}"
            self._fail(element, f"<{_name(element)}> is '{text}', and must be {expected}")
        return int(text)

    def _link(self, top: Group) -> None:
        """Give each complex item whose `<type>` is a path the children at that path."""
        groups = []
        for item, element in self._references:
            try:
                groups.append(_children_at(top, item.type))
            except UnknownItem as error:
                self._fail(
                    element,
                    f"{item.identifier} has no items, so its <type> must be the path of a complex "
                    f"item that lists its own; at '{item.type}', {error.reason}",
                )
        for (item, _), group in zip(self._references, groups, strict=True):
            item.children = group

    def _fail(self, element: _Element, message: str) -> NoReturn:
        raise SkeletonError(message, Position(self._file, element.sourceline or 0)) from None


def _children_at(group: Group, path: str) -> Group:
    for name in path.split("."):
        item = group.find(name)
        if item is None:
            raise group.unknown(name, path)
        if item.children is None:
            raise UnknownItem(path, "name", f"{name} lists none")
        group = item.children
    return group


def _name(element: _Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _text(element: _Element) -> str:
    return "".join(map(str, element.itertext())).strip()


def skeleton_xml(skeleton: Skeleton, tags: bool = True) -> bytes:
    """Return the XML, with no line end after it."""
    lines = [f"<{ROOT}>", "  <document_Set>"]
    lines += [f"    {_element(name, text)}" for name, text in skeleton.header]
    lines += ["  </document_Set>", f"  <document_Schema>{_element('document_Name', skeleton.name)}"]
    _write_items(skeleton.root, "    ", tags, lines)
    lines += ["  </document_Schema>", f"</{ROOT}>"]
    return "\n".join(lines).encode()


def _write_items(group: Group, indent: str, tags: bool, lines: list[str]) -> None:
    for item in group:
        kind = _ITEMS[item.children is not None]
        listed = item.children if item.defines_children else None
        properties = {
            "identifier": item.identifier,
            "description": item.description,
            "tag": item.tag if tags else "",
            "semantic": item.semantic,
            "format": item.format,
            "default": item.default,
            "type": item.type,
            "record_Type": listed.record_type if listed is not None else "",
            "min": str(item.min),
            "max": str(item.max or "unbounded"),
        }
        elements = "".join(_element(name, text) for name, text in properties.items() if text)
        lines.append(f"{indent}<{kind}>{elements}{'' if listed else f'</{kind}>'}")
        if listed:
            _write_items(listed, f"{indent}  ", tags, lines)
            lines.append(f"{indent}</{kind}>")


def _element(name: str, text: str) -> str:
    element = etree.Element(name)
    element.text = NOT_IN_XML.sub("\ufffd", text)
    return etree.tostring(element, encoding="unicode")
