"""Where a page leads: its refresh, its links and frames, and the encoding of their queries."""

import pytest

import mmd
from mmd.extraction.links import links_of, refresh_target
from mmd.extraction.resource import Resource

HERE = "https://a.test/old/page"
NEW = "https://a.test/old/new"
STORY = "<p>The night ferry ran again on Monday, after a winter in dry dock.</p>" * 12


def resource(body, encoding="utf-8", **headers):
    data = body.encode(encoding.replace("shift_jis", "cp932"), "xmlcharrefreplace")
    page = Resource(data, HERE, f"text/html; charset={encoding}")
    page.headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return page


def refresh(content):
    return f'<meta content="{content}" HTTP-EQUIV=Refresh>'


@pytest.mark.parametrize(
    "content",
    [
        "0;url=new",
        " 0 , URL = 'new' x",
        "0 new",
        ".5;new",
        "0; url='new",
        "5.9; url=new ",
        "30;new",
    ],
)
def test_a_refresh_is_read_as_html_says(content):
    assert refresh_target(resource(refresh(content) + "<p>Moved.")) == NEW
    assert refresh_target(resource("<p>Moved.", refresh=content)) == NEW


@pytest.mark.parametrize(
    "body",
    [
        refresh("30"),
        refresh("0; url=page#top"),
        refresh("soon; url=new"),
        refresh("0x; url=new"),
        refresh("-1; url=new"),
        refresh("0; url=javascript:go()"),
        refresh("9" * 5000 + "; url=new") + STORY,
        refresh("5; url=new") + STORY,
        refresh("600; url=new") + "<form><input name=a></form>",
        refresh("60") + refresh("0; url=new"),
        f"<noscript>{refresh('0; url=new')}</noscript>",
        f"<!-- {refresh('0; url=new')} -->",
    ],
    ids=range(12),
)
def test_what_is_no_redirect(body):
    assert refresh_target(resource(body)) is None


def test_a_refresh_is_obeyed_behind_a_long_head():
    head = f"<html><style>{'a {} ' * 10_000}</style>"
    assert refresh_target(resource(head + refresh("0; url=new"))) == NEW


def test_a_refresh_at_once_leaves_no_time_to_read():
    assert refresh_target(resource(refresh("junk") + refresh("0; url=new") + STORY)) == NEW


def test_links_are_anchors_areas_and_frames():
    body = "<a href=1></a><a href=1></a><area href=/2><iframe src=3></iframe><a href=mailto:a@b>"
    assert links_of(resource(body + "<iframe src=''></iframe>")) == [
        "https://a.test/old/1",
        "https://a.test/2",
        "https://a.test/old/3",
    ]
    assert links_of(resource("<frameset><frame src=new></frameset>")) == [NEW]


@pytest.mark.parametrize(
    ("tag", "header", "is_followed"),
    [
        ("name=ROBOTS content='noindex,NoFollow'", "", False),
        ("name=mmd content=none", "", False),
        ("name=otherbot content=nofollow", "", True),
        ("name=robots content='noindex, max-image-preview: none'", "", True),
        ("", "noindex, nofollow", False),
        ("", "mmd: none", False),
        ("", "otherbot: noindex, nofollow", True),
        ("", "otherbot: noindex\nnofollow", False),
        ("", "max-image-preview: none", True),
        ("", "unavailable_after: 25 Jun 2030 15:00:00 GMT, nofollow", False),
    ],
)
def test_nofollow(tag, header, is_followed):
    page = resource(f"<meta {tag}><a href=new></a>", x_robots_tag=header)
    assert links_of(page) == [NEW] * is_followed


@pytest.mark.parametrize(
    ("encoding", "link", "expected"),
    [
        ("windows-1251", "/я?q=я&a=%D1#я", "/%D1%8F?q=%FF&a=%D1#%D1%8F"),
        ("shift_jis", "/?q=表①", "/?q=%95\\%87@"),
        ("iso-8859-1", "/?q=é船", "/?q=%E9%26%2333337%3B"),
        ("utf-16", "/?q=é", "/?q=%C3%A9"),
        ("utf-8", "/?q=é", "/?q=%C3%A9"),
    ],
)
def test_a_query_is_written_in_the_pages_encoding(encoding, link, expected):
    page = resource(f"<a href='{link}'>x</a>", encoding)
    assert links_of(page) == [f"https://a.test{expected}"]
    source = "name: w\nextends: document\nfields: {link: {css: a, type: URL}}"
    record = mmd.Repository({"w.yaml": source}).extract(page, wrapper="w")
    assert record.link == f"https://a.test{expected}"


def test_every_encoding_of_the_standard_has_a_codec():
    names = (
        "ibm866 koi8-r koi8-u macintosh x-mac-cyrillic gbk gb18030 big5 euc-jp iso-2022-jp euc-kr"
    )
    labels = [*names.split(), "windows-874", "x-user-defined", "iso-8859-8-i"]
    labels += [f"windows-{n}" for n in range(1250, 1259)]
    labels += [f"iso-8859-{n}" for n in (2, 3, 4, 5, 6, 7, 8, 10, 13, 14, 15, 16)]
    for label in labels:
        page = Resource(b"<a href='?q=&#1103;'>", HERE, f"text/html; charset={label}")
        (link,) = links_of(page)
        assert link.startswith(f"{HERE}?q=%"), label
