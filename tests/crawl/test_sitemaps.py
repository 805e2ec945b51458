import gzip

import pytest

from mmd import PageError, Resource, UsageError
from mmd.request import Provenance
from mmd.sources.inputs import InputReader
from mmd.sources.sitemaps import listed_urls
from tests.crawl.test_inputs import ONE, TWO, sitemap

ROBOTS = f"User-agent: *\nDisallow: /x\nSitemap: {ONE} # all\r\nsitemap:/2\n# Sitemap: /old"


def listed(body, url="http://a.test/map", kind="text/plain"):
    return listed_urls(Resource(body.encode() if isinstance(body, str) else body, url, kind))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "body", [f"{ONE}\n{TWO}", f"\r\n# pages\r\n {ONE} \r\n\r\n{TWO}\r\n", sitemap(ONE, TWO)]
)
def test_a_sitemap_is_known_by_its_content(body, encoding):
    assert listed(body.encode(encoding)) == [ONE, TWO]


@pytest.mark.parametrize(
    "written", ["?a=1&copy=2&amp;b=3", "?a=1&#38;copy=2&b=3", "<![CDATA[?a=1&copy=2&b=3]]>"]
)
def test_an_ampersand_need_not_be_escaped(written, tmp_path):
    body, urls = sitemap(ONE + written, f"{TWO}?x&y"), [f"{ONE}?a=1&copy=2&b=3", f"{TWO}?x&y"]
    assert listed(body) == urls
    (tmp_path / "map.gz").write_bytes(gzip.compress(body.encode("utf-16")))
    assert [seed.url for seed in InputReader(tmp_path / "map.gz")] == urls


def test_a_blank_line_may_follow_a_byte_order_mark():
    body = f'\ufeff\n<?xml version="1.0"?><urlset><url><loc>{ONE}</loc></url></urlset>'
    assert listed(body) == [ONE]


def test_a_sitemap_may_declare_entities_but_they_read_no_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    body = "<!DOCTYPE urlset [<!ENTITY e {}>]><urlset><url><loc>/&e;</loc></url></urlset>"
    assert listed(body.format("'page'")) == ["http://a.test/page"]
    with pytest.raises(PageError, match="not well-formed") as refusal:
        listed(body.format(f"SYSTEM '{secret.as_uri()}'"))
    assert "hunter2" not in str(refusal.value)


def test_a_fault_far_into_a_sitemap_loses_and_repeats_no_url():
    urls = [f"{ONE}/{number}" for number in range(5000)]
    urls[4000] += "?a=1&b=2"
    assert listed(sitemap(*urls)) == urls


def test_a_sitemap_file_is_not_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("mmd.sources.sitemaps.MAX_BYTES", 100_000)
    body = "\n" + sitemap(*(f"{ONE}/{number}" for number in range(5000)))
    (path := tmp_path / "map.xml").write_text(body)
    assert len(list(InputReader(path))) == 5000
    path.write_text(body.replace("/4000", "&"))
    with pytest.raises(UsageError, match=r"entries the sitemap is damaged.*larger than the limit"):
        list(InputReader(path))


def test_a_sitemap_that_would_fill_the_memory_is_refused(monkeypatch):
    with pytest.raises(PageError, match="6,000,001 elements"):
        listed(f"<urlset>{'<a/>' * 6_000_000}</urlset>")
    monkeypatch.setattr("mmd.sources.sitemaps._MAX_FETCHED", 1)
    with pytest.raises(PageError, match="more than 1 URLs"):
        listed(sitemap(ONE, TWO))


def test_a_sitemap_that_is_cut_off_is_not_taken_for_whole():
    with pytest.raises(PageError, match="not well-formed"):
        listed(sitemap(ONE, TWO)[:-25])


@pytest.mark.parametrize(
    "body", ["", f"<p>{ONE}", f"{ONE} is down", f"{ONE}\n\nSee that page.", ROBOTS, "<rss/>"]
)
def test_other_pages_are_no_sitemaps(body):
    assert listed(body) is None


def test_a_robots_txt_that_was_asked_for_gives_its_sitemaps(tmp_path):
    page = Resource(ROBOTS, "http://a.test/robots.txt")
    assert listed_urls(page) == [ONE, TWO]
    page.provenance = Provenance("http://a.test/")
    assert listed_urls(page) is None
    (tmp_path / "robots.txt").write_text(f"User-agent: *\nSitemap: {ONE}\n")
    assert [seed.url for seed in InputReader(tmp_path / "robots.txt")] == [ONE]


def test_an_endless_chain_of_indexes_ends(serve, crawl):
    def index(request):
        child = f"<sitemap><loc>{site.url(f'/{int(request.path[1:]) + 1}')}</loc></sitemap>"
        return f"<sitemapindex>{child}</sitemapindex>" if len(site.pages) < 50 else "Enough"

    site = serve({"*": index})
    assert (crawl(site.url("/0")).causes, len(site.pages)) == (["too large"], 11)
