"""A form's values are sent in its page's encoding, as a link's query is."""

import pytest

from mmd.extraction.forms import submission
from mmd.extraction.resource import Resource


@pytest.mark.parametrize(
    ("label", "text", "sent"),
    [
        ("shift_jis", "①", "%87%40"),
        ("euc-kr", "똠", "%8Cc"),
        ("x-mac-cyrillic", "Я", "%9F"),
        ("windows-874", "ก", "%A1"),
        ("windows-1252", "€Я", "%80%26%231071%3B"),
        ("utf-16le", "é", "%C3%A9"),
        ("unknown", "é", "%C3%A9"),
    ],
)
def test_a_label_means_what_it_does_in_a_browser(label, text, sent):
    markup = f"<form accept-charset={label}><input name=q></form>"
    page = Resource(markup.encode(), "http://a.test/", "text/html; charset=utf-8")
    request = submission(page, page.html.select_one("form"), {"q": text})
    assert request.url == f"http://a.test/?q={sent}"
