import pytest

from mmd.errors import WrapperError
from tests.wrappers import from_yaml


def load(selector):
    return from_yaml(f"name: w\nselector: {selector}")


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        ("a.test/*.html", "whole segment"),
        ("{url_stripped: a.test/*/x}", "one exact URL"),
        ("{domain: a.test/shop}", "has no path"),
        ("{domain: a.test, suffix: pdf}", "cannot narrow"),
        ("{url_path_tree: a.test/d, url_regex: x}", "not both"),
        ("{params: {a: b}}", "names no URL"),
    ],
)
def test_a_selector_that_would_not_match_as_it_reads_is_refused(selector, message):
    with pytest.raises(WrapperError, match=message):
        load(selector)


@pytest.mark.parametrize(
    ("selector", "match", "miss"),
    [
        ("a.test/p?view=book", "http://a.test/p?n=1&view=book", "http://a.test/p?view=film"),
        ("a.test/p?id=*", "http://a.test/p?id=7", "http://a.test/p"),
        ("localhost:8000", "http://localhost:8000/", "http://localhost:9000/"),
    ],
)
def test_a_written_query_or_port_counts(selector, match, miss):
    repository = load(selector)
    assert [repository.select(url).name for url in (match, miss)] == ["w", "web_page"]


def test_extending_ones_own_name_keeps_the_location_filter():
    builtin = from_yaml("")
    filtering = [wrapper for wrapper in builtin if wrapper.location_filter]
    assert filtering
    for wrapper in filtering:
        own = from_yaml(f"name: {wrapper.name}\nextends: {wrapper.name}")
        assert own[wrapper.name].location_filter == wrapper.location_filter
