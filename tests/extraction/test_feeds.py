"""Feeds follow their specifications."""

from base64 import b64encode

import pytest

import mmd
from tests.wrappers import extract

ATOM = "http://www.w3.org/2005/Atom"
REPOSITORY = mmd.Repository.load()


def read(body, content_type=None):
    record = REPOSITORY.extract(body, "http://a.test/d/feed", content_type=content_type).to_dict()
    assert "_warnings" not in record
    return record


def entry(inner, on_entry="", on_feed=""):
    feed = f'<feed xmlns="{ATOM}" {on_feed}><entry {on_entry}>{inner}</entry></feed>'
    return read(feed)["entries"][0]


@pytest.mark.parametrize(
    ("on_feed", "on_entry", "on_link", "url"),
    [
        ("", "http://b.test/x/y", "", "http://b.test/x/1"),
        ("", "", "//b.test", "http://b.test/1"),
        ("news/", "", "", "http://a.test/d/news/1"),
        ("http://b.test/x/", "y/", "../z/", "http://b.test/x/z/1"),
        ("news/", "2021/", "", "http://a.test/d/news/2021/1"),
    ],
)
def test_xml_base_holds_where_it_stands(on_feed, on_entry, on_link, url):
    feed, own, link = (base and f'xml:base="{base}"' for base in (on_feed, on_entry, on_link))
    found = entry(
        f'<link {link} href="1"/><link {link} rel="enclosure" href="1"/>'
        f"<author {link}><name>A</name><uri>1</uri></author>"
        f'<content {link} type="html">&lt;img src="1"&gt; a &amp;lt; b</content>',
        own,
        feed,
    )
    assert {found["location"], found["enclosure"], found["image"]} == {url}
    assert (found["authors"][0]["location"], found["text"]) == (url, "a < b")


PREFIXED = f"""<a:feed xmlns:a="{ATOM}" xmlns:h="http://www.w3.org/1999/xhtml"><a:title>T</a:title>
<a:entry><a:title>E</a:title><a:link href="/1"/>
<a:content type="xhtml"><h:div><h:p>one</h:p><h:p>two</h:p></h:div></a:content></a:entry></a:feed>"""


@pytest.mark.parametrize("content_type", [None, "application/atom+xml", "text/xml", "text/html"])
def test_atom_may_have_a_prefix(content_type):
    record = read(PREFIXED, content_type)
    assert record["title"] == "T"
    assert record["entries"] == [{"title": "E", "location": "http://a.test/1", "text": "one\ntwo"}]


def test_rules_may_write_that_prefix_or_not():
    assert extract("a: /a:feed/a:title\nb: /feed/title", PREFIXED) == {"a": "T", "b": "T"}


def test_an_extension_may_have_any_prefix():
    item = '<item><d:creator xmlns:d="http://purl.org/dc/elements/1.1/">A</d:creator></item>'
    assert read(f"<rss><channel>{item}</channel></rss>")["entries"] == [
        {"authors": [{"name": "A"}]}
    ]


@pytest.mark.parametrize(
    ("attributes", "data", "text"),
    [
        ('type="application/octet-stream"', "é <b>".encode(), "é <b>"),
        ('type="text/html" mode="base64"', b"<b>a</b>", "a"),
        ('type="image/png"', b"\x89PNG\0", None),
        ('type="text/plain"', b"abc", "YWJj"),
    ],
)
def test_base64_content(attributes, data, text):
    content = f"<id>1</id><content {attributes}>\n{b64encode(data).decode()}\n</content>"
    assert entry(content).get("text") == text


def test_atoms_plain_text_stays_as_it_is():
    text = "?a=1&amp;copy=2 &lt;b&gt;"
    record = read(f'<feed xmlns="{ATOM}"><title>{text}</title><subtitle>{text}</subtitle></feed>')
    assert record["title"] == record["description"] == "?a=1&copy=2 <b>"


@pytest.mark.parametrize(
    ("label", "codec", "title"),
    [
        ("GB2312", "gbk", "朱镕基"),
        ("Shift_JIS", "cp932", "①番"),
        ("EUC-KR", "cp949", "똠방"),
        ("ISO-8859-1", "cp1252", "“é”"),
        ("UTF-16", "utf-16", "é"),
        ("UTF-16", "utf-16-be", "é"),
        ("no-such-name", "utf-8", "é"),
    ],
)
@pytest.mark.parametrize("in_header", [False, True])
def test_labels_mean_what_they_do_in_a_browser(label, codec, title, in_header):
    declared = "utf-8" if in_header else label
    feed = f'<?xml version="1.0" encoding="{declared}"?><rss><channel><title>{title} & on</title>'
    content_type = f"text/xml; charset={label}" if in_header else None
    assert read(f"{feed}</channel></rss>".encode(codec), content_type)["title"] == f"{title} & on"


def test_a_title_keeps_a_query_and_a_date_may_have_a_short_year():
    title = "?a=1&amp;copy=2 &amp;copy; A"
    assert entry(f'<title type="html">{title}</title>')["title"] == "?a=1&copy=2 © A"
    item = f"<item><title>{title}</title><pubDate>Tue, 26 Oct 10 14:00:00 GMT</pubDate></item>"
    [found] = read(f"<rss><channel>{item}</channel></rss>")["entries"]
    assert (found["title"], found["published"][:16]) == ("?a=1&copy=2 © A", "2010-10-26T14:00")


@pytest.mark.parametrize("content_type", [None, "application/rss+xml"])
@pytest.mark.parametrize("start", ["\ufeff\n", "\r\n\ufeff", "\ufeff\ufeff", "\n\ufeff \ufeff"])
def test_blank_lines_and_byte_order_marks_before_a_feed_are_ignored(start, content_type):
    feed = '<?xml version="1.0"?><rss version="2.0"><channel><title>Да</title></channel></rss>'
    assert read((start + feed).encode(), content_type) == read(feed.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "koi8-r", "windows-1251"])
@pytest.mark.parametrize("start", ["\ufeff", "\n\ufeff", "\ufeff\r\n\ufeff", "\v"])
def test_a_feeds_declared_encoding_holds_after_another_files_byte_order_mark(start, encoding):
    feed = f'<?xml version="1.0" encoding="{encoding}"?><rss><channel><title>Новости порта</title>'
    body = start.encode() + f"{feed}</channel></rss>".encode(encoding)
    assert read(body)["title"] == "Новости порта"
