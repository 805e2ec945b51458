import ada_url
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mmd
from mmd import urls

PIECES = [
    *"/./?#&=%'^|{ \\\n:@Aü",
    "..",
    "a",
    "%2e",
    "%41",
    "//",
    "a.test",
    "0x7f.1",
    ":80",
    "xn--",
]
texts = st.lists(st.sampled_from(PIECES), max_size=7).map("".join)


@settings(max_examples=1500)
@given(
    st.sampled_from(
        ["http://a.test/d/p?q#f", "https://u:p@a.test:8443/", "file:///d/p", "data:a/b"]
    ),
    st.sampled_from(["", "/", "/a", "http://", "https://b.test", "https://b.test/", "data:a"]),
    texts,
)
def test_the_shortcut_for_plain_links_agrees_with_the_url_parser(base, start, rest):
    try:
        expected = ada_url.join_url(base, start + rest)
    except ValueError:
        expected = None
    assert urls.resolve(base, start + rest) == expected


@pytest.mark.parametrize("host", ["10.0.0.255", "10.0.0.256", "10.0.0.01", "10.0.1", "a.test"])
@pytest.mark.parametrize("port", ["", ":80", ":0080", ":8080", ":59999", ":65536"])
def test_the_shortcut_agrees_on_addresses_and_ports(host, port):
    url = f"http://{host}{port}/a"
    expected = ada_url.normalize_url(url) if ada_url.check_url(url) else None
    assert urls.resolve("", url) == expected


def test_selection_needs_an_absolute_url():
    with pytest.raises(mmd.InvalidURL, match="not an absolute URL"):
        mmd.Repository.load().select("/page")
