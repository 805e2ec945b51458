"""Reads a wrapper file written in XML."""

from lxml import etree

from mmd.language.source import MAX_DEPTH, SourceFile, Tag


def read_xml(file: SourceFile) -> Tag:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(file.data, parser)
    except etree.XMLSyntaxError as error:
        cause = (error.msg or "it is empty").rsplit(", line ", 1)[0]
        hint = "Write & as &amp; and < as &lt;." if "ntityRef" in cause or "'<'" in cause else ""
        raise file.error(error.lineno or 1, f"not well-formed XML: {cause}", hint=hint) from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise file.error(1, "a wrapper file may not declare entities")
    file.package = root.get("package", "")
    return _tag(root, file, 0)


def _tag(element: etree._Element, file: SourceFile, depth: int) -> Tag:
    line = element.sourceline or 0
    if depth > MAX_DEPTH:
        raise file.error(line, f"elements nest more than {MAX_DEPTH} deep")
    attributes = {name: value for name, value in element.items() if name[0] != "{"}
    children = [_tag(child, file, depth + 1) for child in element if isinstance(child.tag, str)]
    name = str(element.tag).rpartition("}")[2]
    return Tag(name, file, line, attributes, children, element.text or "")
