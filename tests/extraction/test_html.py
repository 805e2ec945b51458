import gzip
from urllib.parse import urlsplit

import pytest
from lxml import etree

import mmd
from mmd.extraction import fast_paths, html
from mmd.language import paths
from tests.wrappers import extract


@pytest.mark.parametrize(
    ("body", "charset", "expected"),
    [
        (b"\xef\xbb\xbf<p>\xc3\xa9", "windows-1251", "é"),
        (b"<meta charset=windows-1251><p>\xe4\xe0", None, "да"),
        (b"<p>\x80", "iso-8859-1", "€"),
        (b"<p>\x87\x40", "shift_jis", "①"),
        (b"<p>\xe9\x46", "gb2312", "镕"),
        *[(b"<meta charset=koi8-r><p>\xc4", label, "д") for label in ("none", "hex", "utf-7")],
        (b"<meta charset=utf-16><p>\xc3\xa9", None, "é"),
        ("<p>é".encode("utf-16"), None, "é"),
        (b"<p>\xc3\xa9", None, "é"),
        (b"<p>a\xffb", "utf-8", "a\ufffdb"),
        (b"<p>\x81", '"windows-1252"', "\x81"),
        ("<p>a\ud83d", None, "a\ufffd"),
    ],
)
def test_pages_decode_as_in_a_browser(body, charset, expected):
    content_type = f"text/html; charset={charset}" if charset else None
    record = extract("a: p\nb: {regex: '<p>(.*)'}", body, content_type=content_type)
    assert (record["a"], record["b"]) == (expected, expected)


@pytest.mark.parametrize(
    "start",
    [
        "<div>" * 500,
        f"<script>{'x' * 11_000_000}</script>",
        "<html></html>",
        "<p>\0",
        "<noscript><iframe/></noscript>",
    ],
    ids=["deep", "huge script", "after the end", "NUL", "open in noscript"],
)
def test_the_rest_of_a_page_is_never_lost(start):
    assert extract("a: h1\nb: body", f"{start}<h1>end</h1>") == {"a": "end", "b": "end"}


@pytest.mark.parametrize(
    ("rule", "end"), [("h1 b", ""), ("h1", "</div>" * 3000 + "<p>x")], ids=["open", "closed"]
)
def test_nesting_past_the_parsers_limit_is_reported(rule, end):
    record = extract(f"a: {rule}", f"{'<div>' * 3000}<h1><b>end</b></h1>{end}")
    assert "nests past 512 levels" in record["_warnings"][0]


def test_the_tree_is_the_browsers():
    page = "<table><tr><td>1</table><ul><li>a<div></li><li>b</li></ul>"
    fields = "rows: {each: table > tbody > tr}\nitems: {each: ul > li}"
    assert extract(fields, page) == {"rows": ["1"], "items": ["a", "b"]}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "empty page"),
        (b" \n", "empty page"),
        (b"%PDF-1.4", "wrong content type"),
        (b'{"a": 1}', "wrong content type"),
    ],
)
def test_what_is_no_page_gives_no_record(body, cause):
    with pytest.raises(mmd.PageError) as caught:
        extract("a: p", body, content_type="text/html")
    assert caught.value.cause == cause


@pytest.mark.parametrize(
    ("name", "charset", "word"),
    [
        ("euc-jp-rakuten", "EUC-JP", "楽天"),
        ("gbk-baidu", "gb2312", "百度"),
        ("shift-jis-dti", "Shift_JIS", "ト"),
        ("windows-1252-automobilwoche", "windows-1252", "ä"),
    ],
)
def test_real_pages_in_older_encodings(corpus, name, charset, word):
    body = gzip.decompress((corpus / f"sites/encodings/{name}.html.gz").read_bytes())
    for content_type in (f"text/html; charset={charset}", None):
        text = extract("text: html", body, content_type=content_type)["text"]
        assert word in text
        assert "\ufffd" not in text


XPATHS = [
    "//a/@href",
    "//meta[@property='og:title']/@content",
    "//link[@rel='Stylesheet']",
    "//*[@id]/@id",
    "//div[contains(@class, 'a')]//p/a[starts-with(@href, '/')]",
    "//li[2]/a[1]/@href",
    "(//p)[last()]/preceding-sibling::*[1]",
    "//h2/following::p[1] | //h1/ancestor::div",
    "//p[string-length(normalize-space()) > 80 and not(a)]",
    "//ul[count(li) > 3]/li[position() mod 2 = 0]/..",
]
SELECTORS = ["a[href]::attr(href)", "div > p a", "h1, h2", "li + li", "[class*=a] img::attr(src)"]


def copy_for_lxml(node, parent=None):
    """The same tree, so that only the XPath engines differ."""
    names = ("id", "class", "href", "rel", "property", "content", "src")
    attributes = {
        name: repr(value)[1:-1] for name in names if (value := node.attr(name)) is not None
    }
    element = etree.Element(node.tag if node.tag.isalnum() else "other", attributes)
    for child in node.children:
        if isinstance(child, html.Element):
            element.append(copy_for_lxml(child))
        elif isinstance(child, html.Text):
            etree.SubElement(element, "plain-text").text = child.data
    etree.strip_tags(element, "plain-text")
    return element


def test_xpath_and_its_fast_paths_agree_with_lxml(corpus):
    compared = 0
    for path in sorted((corpus / "articles/pages").iterdir())[::12]:
        document = html.parse(gzip.decompress(path.read_bytes()))
        tree = copy_for_lxml(document.root).getroottree()
        rules = [(xpath, fast_paths.for_xpath(xpath)) for xpath in XPATHS]
        rules += [(paths.css_to_xpath(css), fast_paths.for_css(css)) for css in SELECTORS]
        for xpath, fast_path in rules:
            found = html.XPath(xpath)(document)
            ours = [repr(item)[1:-1] if isinstance(item, str) else item.tag for item in found]
            theirs = [item if isinstance(item, str) else item.tag for item in tree.xpath(xpath)]
            assert [n for n in ours if n.isalnum() or n in theirs] == [
                n for n in theirs if n != "other"
            ], xpath
            assert fast_path is None or fast_path(document) == found, xpath
            compared += len(found) if fast_path else 0
    assert compared > 1000


@pytest.mark.parametrize(
    ("path", "expected"),
    [("//a", "/x"), ("//p", "/x"), ("//a/@href", "/x"), ("//i", "/y.png"), ("//b", None)],
)
def test_an_element_that_xpath_selects_gives_its_link_and_not_its_words(path, expected):
    page = "<p><a href=/x>Read on</a></p><i>/y.png</i><b>Sold out</b>"
    link = extract(f"link: {{xpath: {path}, type: URL}}", page).get("link")
    assert (link and urlsplit(link).path) == expected


@pytest.mark.parametrize("rule", ["css: b", "xpath: //b"])
def test_an_element_with_words_and_no_link_is_a_warning(rule):
    record = extract(f"link: {{{rule}, type: URL}}", "<b>item/42</b>")
    assert record == {"_warnings": ["link: it is a URL, but 'item/42' has no link"]}
