"""A shop's own number for a product."""

from __future__ import annotations

import re

from mmd.caching import lazy_pattern
from mmd.extraction.default import values
from mmd.extraction.default.mentions import nearest
from mmd.extraction.default.offers import offers, variants
from mmd.extraction.default.others import is_of_others
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.embedded import Item

_CODE = lazy_pattern(
    r"(?<![\w./-])(?:\d{2,4}(?: \d{2,4}){1,3}(?=\n)"
    r"|(?=[A-Za-zА-Я_./-]{0,24}\d)[A-Za-zА-Я\d][A-Za-zА-Я\d_./-]{1,28}[A-Za-zА-Я\d](?![\w%@]|,\d))",
    re.ASCII,
)
_THING = (
    r"product|item|article|catalog(?:ue)?|(?<!in )stock|style|(?<!manufacturer )part"
    r"|artikel|art|bestell|produkt"
)
_NUMBER = r"code|number|no|id|#|nummer|numer|nr|kod"
_LABEL = lazy_pattern(
    rf"(?:\b(?:sku|asin|r[eé]f(?:[eé]r[eê]n[cz]\w{{1,2}})?|артикул|арт"
    r"|varenummer|cikkszám|tuotenumero"
    rf"|(?:{_THING})\W{{0,2}}(?:{_NUMBER})"
    r"|(?:[ck][oó]d(?:e(?= prod| art)|igo|ice)?|(?<!промо.)код)(?!\s?$)(?: d[eo]l?)?"
    r"(?:\.? (?:prod|art|товар|zbož|tovar)\w*)?|(?:ürün|stok) kodu)"
    r"|商品(?:[編编][號号]|番号|コード)|[貨货][號号]|品番|상품\s?(?:번호|코드))"
    r"(?:(?<=#)|(?![a-z]))[\s.:：#№]{0,6}$",
    re.IGNORECASE,
)
_NAMED = ", ".join(
    ["[itemprop=sku]", "[itemprop=productID]", "[class*=sku i]", "[id*=sku i]"]
    + [f"[class*=product i][class*={word} i]" for word in ("code", "ref")]
)
_IN_SCRIPT = lazy_pattern(r"""sku["']?\s?:\s?["'](?=[^"'\\]{0,29}\d)([^"'\\]{3,30})["']""")
_MAX_CODES = 300


def sku(item: Item, page: PageFacts) -> str:
    """The number that a buyer is shown counts for more than one that only programs are given."""
    declared = values.texts(
        [one.get("sku") for one in (*variants(item, page), *offers(item, page))]
    )
    if declared and declared[0] in page.shown.text:
        return declared[0]
    return (
        _shown(page)
        or values.text(declared)
        or values.text(item.get("productID")).removeprefix("sku:")
        or page.tags.text("product:retailer_item_id", "product:retailer_part_no", "product:sku")
        or _only_one_in_scripts(page)
        or _in_address(page)
    )


def _shown(page: PageFacts) -> str:
    """Return the first code after the headline that a label, or its element's name, calls one."""
    shown = page.shown
    named = set(page.document.select(_NAMED))
    found = []
    for match in nearest(_CODE.finditer(shown.text), shown, _MAX_CODES):
        at = shown.piece_at(match.start())
        is_named = shown.element(at) in named and shown.pieces[at] == match[0]
        if is_named or _LABEL.search(shown.text, max(match.start() - 32, 0), match.start()):
            element = shown.element(at)
            if not is_of_others(element, page) and not element.closest("a, footer"):
                found.append((at, match[0]))
    # A code that stands before the headline is close to it, or else it is another product's.
    distances = [(max(at - shown.headline, 10 * (shown.headline - at)), code) for at, code in found]
    return min(distances)[1] if distances else ""


def _only_one_in_scripts(page: PageFacts) -> str:
    """Scripts also describe other products, whose numbers are seldom shown."""
    scripts = page.document.select("script:not([src])")
    codes = {code for script in scripts for code in _IN_SCRIPT.findall(script.text)}
    if len(codes) > 1:
        codes &= set(page.shown.pieces)
    return codes.pop() if len(codes) == 1 else ""


def _in_address(page: PageFacts) -> str:
    """Return a long number from the URL, if the page also shows it or sends it with an order."""
    path = page.address.partition("//")[2].partition("/")[2].partition("?")[0]
    sent = {one.attr("value") for one in page.document.select("form input[value]")}
    for code in reversed(
        re.findall(r"(?<![A-Z\d])(?=[A-Z]{0,4}\d)[A-Z\d]{6,20}(?![A-Za-z\d])", path[:300])
    ):
        if code not in page.window_title and (code in sent or code in page.shown.text):
            return str(code)
    return ""
