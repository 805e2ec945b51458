from pathlib import Path

import pytest

from mmd.errors import PageError

FIXTURES = Path(__file__).parents[2] / "fixtures"
LABELS = (
    "application/rss+xml application/atom+xml application/rdf+xml application/x-rss+xml text/xml "
    "application/rss text/html text/plain application/octet-stream"
)


@pytest.mark.parametrize(
    ("name", "title", "count", "every_entry_has"),
    [
        ("feeds/atom-daring-fireball.xml", "Daring Fireball", 48, "title authors published text"),
        ("feeds/json-daring-fireball.json", "Daring Fireball", 48, "title authors published text"),
        ("feeds/json-npr-technology.json", "Technology", 25, "title description published"),
        ("feeds/rss1-biorxiv.xml", "bioRxiv Subject Collection: Plant Biology", 30, "authors id"),
        ("feeds/rss2-macworld.xml", "Macworld", 30, "title authors published image"),
        ("feeds/rss2-scripting-news.xml", "Scripting News", 50, "id published"),
        ("encodings/windows-1251-newsru.xml", "NEWSru.com", 30, "title keywords published"),
        ("sitemaps/sitemaps-org.xml", None, 84, "modified"),
    ],
)
def test_real_feeds(real_page, name, title, count, every_entry_has):
    record = real_page(name)
    assert (record["_type"], record.get("title"), len(record["entries"])) == ("feed", title, count)
    for entry in record["entries"]:
        assert {"location", *every_entry_has.split()} <= entry.keys()


def test_a_feed_in_a_legacy_encoding(real_page):
    assert real_page("encodings/windows-1251-newsru.xml")["description"] == "Новости"


@pytest.mark.parametrize("name", ["rss", "rss_1", "atom", "sitemap", "sitemap_index"])
@pytest.mark.parametrize("content_type", LABELS.split())
def test_an_xml_format_is_known_under_any_content_type(repo, name, content_type):
    body = (FIXTURES / f"{name}.xml").read_bytes()
    record = repo.extract(body, url="https://a.test/news.php", content_type=content_type)
    assert record["_wrapper"] == name


@pytest.mark.parametrize("content_type", ["application/json", "text/json", "text/plain", None])
def test_json_feed_is_known_under_any_content_type(repo, content_type):
    body = (FIXTURES / "json_feed.json").read_bytes()
    record = repo.extract(body, url="https://a.test/news", content_type=content_type)
    assert record["_wrapper"] == "json_feed"


def test_rdf_that_is_no_feed_fails(repo):
    body = '<rdf:RDF xmlns:rdf="urn:rdf"><rdf:Description/></rdf:RDF>'
    with pytest.raises(PageError):
        repo.extract(body, url="https://a.test/me", content_type="application/rdf+xml")
