"""A sheet's sizes, hidden parts and merged cells, which openpyxl reads only with all its cells."""

import posixpath
from zipfile import ZipFile

from lxml import etree

from mmd.errors import import_extra
from mmd.exporting.sheets import Geometry, Size

_LAST_COLUMN = 16_384
_TRUE = ("1", "true")


def geometry_of(archive: ZipFile, title: str) -> Geometry:
    bounds = import_extra("openpyxl.utils.cell", "excel").range_boundaries
    geometry, row = Geometry({}, {}, []), -1
    with archive.open(_part_of(archive, title)) as part:
        tags = ("{*}col", "{*}row", "{*}mergeCell")
        for _, element in etree.iterparse(part, tag=tags, resolve_entities=False):
            name = etree.QName(element).localname
            if name == "row":
                row = int(element.get("r", row + 2)) - 1
                if any(size := _size(element, "ht", "customHeight")):
                    geometry.rows[row] = size
            elif name == "col":
                span = range(int(element.attrib["min"]) - 1, int(element.attrib["max"]))[
                    :_LAST_COLUMN
                ]
                geometry.columns.update(dict.fromkeys(span, _size(element, "width", "customWidth")))
            elif all(corners := bounds(element.get("ref"))):
                left, top, right, bottom = (number - 1 for number in corners)
                geometry.merges.append((top, left, bottom, right))
            element.clear()
    return geometry


def _size(element: etree._Element, name: str, flag: str) -> Size:
    length = float(element.get(name, 0)) if element.get(flag) in _TRUE else None
    return Size(length or None, element.get("hidden") in _TRUE)


def _part_of(archive: ZipFile, title: str) -> str:
    book = _related(archive, "", "substring-after(@Type, 'ships/') = $value", "officeDocument")
    link = _find(archive, book, "//*[@sheetId][@name = $value]/@*[local-name() = 'id']", title)
    return _related(archive, book, "@Id = $value", link)


def _related(archive: ZipFile, part: str, condition: str, value: str) -> str:
    folder, name = posixpath.split(part)
    links = posixpath.join(folder, "_rels", f"{name}.rels")
    target = _find(archive, links, f"*[{condition}]/@Target", value)
    return posixpath.normpath(posixpath.join(folder, target)).lstrip("/")


def _find(archive: ZipFile, part: str, path: str, value: str) -> str:
    root = etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))
    return str(root.xpath(f"string({path})", value=value))
