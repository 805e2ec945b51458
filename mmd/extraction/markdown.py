"""Writes a part of a page as Markdown."""

import copy
import re
from collections.abc import Iterable

from turbohtml import Markdown

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.html import Element
from mmd.extraction.pictures import picture_source
from mmd.extraction.resource import Resource

_OPTIONS = Markdown(tables=Markdown.Tables(cell_blocks="text"))
_MAX_SPAN = 30
_UNSEEN = ",".join([*sorted(html.UNSEEN), "svg, object, select, textarea", html.HIDDEN])
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_CODE = "pre, code"
_TABLE_PARTS = "caption, thead, tbody, tfoot, tr, th, td"
_LANGUAGE = lazy_pattern(r"(?<!\S)(?:language|lang|highlight(?:-source)?)-([\w+#]{1,20})(?!\S)")
_NO_LANGUAGE = "default", "none", "text", "plaintext"
# The converter would write `max\_size`, which no search finds. Inside a word, `_` is no markup.
_IN_WORD = lazy_pattern(r"(?<=[^\W_])_++(?=[^\W_])")
# Unicode keeps these for use inside programs. `_NO_TAG` marks a `>` of the page's own text.
_UNDERSCORE, _NO_TAG = "\ufdd0", "\ufdd1"
_CHANGES = str.maketrans({_UNDERSCORE: "", _NO_TAG: "", ">": f">{_NO_TAG}"})
_TO_CHANGE = lazy_pattern(f"[_\xa0{''.join(map(chr, _CHANGES))}]")
# The converter keeps as HTML an emphasis that begins or ends with anything but plain ASCII.
# Between spaces or punctuation, stars always work.
_EMPHASIS = lazy_pattern(
    rf"(?<![^\s(\[])<(strong|em)>(?![\s{_NO_TAG}])([^<*\n]++)(?<=\S)</\1>(?![^\s.,:;!?)\]])"
)
_SAFE_URL = lazy_pattern(r"https?:|mailto:|ftp:|tel:|(?![^/?#]*:)", re.IGNORECASE)


def to_markdown(element: Element, resource: Resource) -> str:
    """Return `element` with headings, lists, tables, fenced code and absolute links."""
    root = Element("div", children=[copy.deepcopy(element)])
    root.select("*")[0].remove(_UNSEEN)
    for part in root.select("sup, [data-cfemail]"):
        if part.select_one("a") is None:
            part.text = html.raised(html.text_of(part))
    for block in root.select("pre"):
        _name_language(block)
    for table in root.select("table"):
        # A pipe table has one line to a cell. Pages are also laid out with tables.
        blocks = f"table, pre, {_HEADINGS}" + ("" if table.select_one("th") else ", blockquote")
        is_simple = table.select_one(blocks) is None
        if is_simple:
            _flatten(table)
        # What the converter cannot make a pipe table of, it would copy as the page's own HTML.
        if not is_simple or table.to_markdown(_OPTIONS).startswith("<table"):
            _unfold(table)
    for line_break in root.select(":is(div, blockquote, li, dd) > br + br:not(pre *)"):
        _end_paragraph(line_break)
    for link in root.select("a[href]"):
        _resolve_link(link, resource)
    for picture in root.select("img"):
        if source := _url(picture_source(picture), resource):
            picture.attrs["src"] = source
        else:
            picture.extract()
    for part in reversed(root.select("a, ul > li")):
        if not part.text.strip() and part.select_one("img") is None:
            part.unwrap()
    return _written(root)


def paragraphs_to_markdown(paragraphs: Iterable[str]) -> str:
    """Return plain text with all that Markdown would read as markup escaped."""
    return _written(
        Element("div", children=[Element("p", children=[html.Text(text)]) for text in paragraphs])
    )


def _written(root: Element) -> str:
    for node in root.descendants:
        if type(node) is html.Text and _TO_CHANGE.search(node.data):
            text = node.data.translate(_CHANGES)
            if "\xa0" in text and not (type(node.parent) is Element and node.parent.closest(_CODE)):
                text = text.replace("\xa0", " ")
            node.data = _IN_WORD.sub(lambda found: _UNDERSCORE * len(found[0]), text)
    markdown = _EMPHASIS.sub(_with_stars, root.to_markdown(_OPTIONS))
    return markdown.replace(_UNDERSCORE, "_").replace(_NO_TAG, "")


def _with_stars(emphasis: re.Match[str]) -> str:
    stars = "*" if emphasis[1] == "em" else "**"
    return f"{stars}{emphasis[2]}{stars}"


def _end_paragraph(line_break: Element) -> None:
    """Two breaks in a row are how many pages end a paragraph."""
    before = next(
        one for one in line_break.previous_siblings if type(one) is Element or one.text.strip()
    )
    if isinstance(before, Element) and before.tag in ("br", "p"):
        before.tag = line_break.tag = "p"


def _name_language(block: Element) -> None:
    """The converter reads a language only from `<pre><code class="language-NAME">`."""
    around = [block.select_one("code"), block, block.parent, block.parent and block.parent.parent]
    classes = " ".join(one.attr("class") or "" for one in around if isinstance(one, Element))
    names = (name for name in _LANGUAGE.findall(classes) if name not in _NO_LANGUAGE)
    if (name := next(names, None)) is not None:
        code = Element("code", {"class": f"language-{name}"})
        block.strip_tags("code").wrap_children(code)


def _unfold(table: Element) -> None:
    pending = [table]
    while pending:
        part = pending.pop()
        pending += (one for one in part if isinstance(one, Element) and one.matches(_TABLE_PARTS))
        part.tag = "div"


def _flatten(table: Element) -> None:
    """Give every row the same number of cells, with no spans and no lists."""
    for item in table.select("li + li"):
        item.insert_before(html.Text("; "))
    table.strip_tags("ul, ol, menu, li")
    for quotation in table.select("blockquote"):
        quotation.tag = "div"
    covered: dict[int, int] = {}  # The last row that a cell from above takes up, by column.
    widths = {}
    for number, row in enumerate(table.select("tr")):
        column = 0
        for cell in row.select("th, td"):
            while covered.get(column, -1) >= number:
                cell.insert_before(Element("td"))
                column += 1
            width, height = _take_span(cell, "colspan"), _take_span(cell, "rowspan")
            cell.insert_after(*(Element("td") for _ in range(width - 1)))
            if column < _MAX_SPAN:
                covered |= dict.fromkeys(range(column, column + width), number + height - 1)
            column += width
        widths[row] = column
    most = min(max(widths.values(), default=0), _MAX_SPAN)
    for row, width in widths.items():
        row.extend([Element("td") for _ in range(most - width)])


def _take_span(cell: Element, name: str) -> int:
    span = str(cell.attrs.pop(name, ""))[:4]
    return min(int(span) or 1, _MAX_SPAN) if span.isdecimal() else 1


def _resolve_link(link: Element, resource: Resource) -> None:
    reference, text = link.attr("href") or "", link.text.strip()
    if (
        "#" in reference
        and text in ("¶", "#", "§", "🔗", "\u200b", "")
        and not link.select_one("img")
    ):
        link.extract()  # A heading's link to itself.
    elif not (url := _url(reference, resource)):
        link.unwrap()
    elif heading := link.select_one(_HEADINGS):
        # A link in Markdown cannot hold blocks.
        heading.wrap_children(Element("a", {"href": url}))
        link.unwrap()
    else:
        link.attrs["href"] = url


def _url(reference: str | None, resource: Resource) -> str:
    url = resource.resolve(reference.strip()) if reference else None
    return url if url and _SAFE_URL.match(url) else ""
