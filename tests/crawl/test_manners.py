import time
from email.utils import formatdate

import pytest

import mmd
from mmd.crawl.options import Options
from mmd.crawl.pace import Pace
from mmd.crawl.replies import Reply
from mmd.crawl.robots import Robots
from tests.crawl.support import gaps, numbered, titled_by_path, wait_until
from tests.servers import Answer, html, redirect

NOTHING = "User-agent: *\nDisallow: /"
SHOP = "User-agent: *\nDisallow: /s\nAllow: /s/open\nDisallow: /*.pdf$\nDisallow: /*?sort="


@pytest.mark.parametrize(
    ("text", "path", "allowed"),
    [
        (f"\ufeff{NOTHING}", "/a", False),
        (NOTHING.replace("\n", "\r") + " # all", "/a", False),
        (f"User-agent: mm\nAllow: /\n\n{NOTHING}", "/a", False),
        (f"User-agent: python\nUser-agent: mmdx\nAllow: /\n{NOTHING}", "/a", False),
        (f"{NOTHING}\nUser-agent: mmd/2\nDisallow:", "/a", True),
        ("User-agent: MMD\nDisallow: /a\nUser-agent: mmd\nDisallow: /b", "/a", False),
        ("User-agent: MMD\nDisallow: /a\nUser-agent: mmd\nDisallow: /b", "/b", False),
        ("User-agent: mmd\n\nSitemap: x\nUser-agent: other\nDisallow: /", "/a", False),
        ("Disallow: /", "/a", True),
        (SHOP, "/s/open/1", True),
        (SHOP, "/s/shut", False),
        (SHOP, "/a.pdf", False),
        (SHOP, "/a.pdf.pdf", False),
        (SHOP, "/a.pdf?x", True),
        (SHOP, "/a?sort=1", False),
        (f"{NOTHING}\nAllow: /index.html", "/", False),
        (f"{NOTHING}\nAllow: /$", "/", True),
        (f"{NOTHING}a\nAllow: /a", "/a", True),
        (f"{NOTHING}ü", "/%c3%bc", False),
        (f"{NOTHING}%7Ea", "/~a", False),
        (f"{NOTHING}a%2Fb", "/a/b", True),
        (f"{NOTHING}a%2A", "/a*", False),
        (NOTHING + "*a" * 40 + "b", "/" + "a" * 2000, True),
    ],
)
def test_rules(text, path, allowed):
    assert Robots(text.encode()).allows(f"http://a.test{path}") is allowed


def test_a_user_agent_of_ones_own_gets_its_own_group():
    text = b"User-agent: ours\nDisallow: /a\nUser-agent: mmd\nDisallow: /b"
    assert not Robots(text, "Ours/1.0").allows("http://a.test/a")
    assert not Robots(text, "Other/1.0").allows("http://a.test/b")


def test_robots_txt_is_obeyed_unless_ignored(serve, crawl):
    site = serve({"/robots.txt": SHOP + " " * 200, "*": titled_by_path})
    urls = [site.url("/s"), site.url("/a")]
    result = crawl(urls, max_bytes=150)
    assert (result.causes, site.paths) == (["robots.txt"], ["/robots.txt", "/a"])
    assert crawl(urls, ignore_robots=True).titles == ["/a", "/s"]
    assert site.paths.count("/robots.txt") == 1


def test_robots_txt_is_followed_through_five_redirects(serve, crawl):
    hops = {f"/{number}": redirect(f"/{number + 1}") for number in range(1, 5)}
    site = serve({"/robots.txt": redirect("/1"), **hops, "/5": NOTHING})
    assert crawl(site.url("/a")).causes == ["robots.txt"]


@pytest.mark.parametrize("outage", ["503", "429", "silence"])
def test_an_outage_of_robots_txt_blocks_all_until_the_next_run(serve, crawl, tmp_path, outage):
    def down(request):
        return site.closing.wait() and "" if outage == "silence" else Answer(status=int(outage))

    site = serve({"/robots.txt": down, "*": titled_by_path})
    result = crawl(numbered(site, 3), output=tmp_path, timeout=0.3 if outage == "silence" else 60)
    assert (len(result.failures), result.summary.exit_status, site.pages) == (3, 1, [])
    del site.routes["/robots.txt"]
    assert len(crawl(numbered(site, 3), output=tmp_path).records) == 3
    assert (tmp_path / "failures.jsonl").read_text() == ""


def test_robots_txt_is_read_again_and_the_old_rules_outlast_an_outage(serve, crawl, monkeypatch):
    monkeypatch.setattr("mmd.crawl.scheduler._ROBOTS_LIFE", 0.2)
    site = serve({"*": titled_by_path, "/0": lambda request: time.sleep(0.3) or html("/0")})
    site.routes["/robots.txt"] = lambda r: f"{NOTHING}1" if r.nth == 1 else Answer(status=500)
    result = crawl(numbered(site, 3), per_host=1)
    assert (result.titles, result.causes) == (["/0", "/2"], ["robots.txt"])
    assert site.paths.count("/robots.txt") > 1


def test_a_retry_after_date_is_read_by_the_servers_clock():
    fields = [
        ("date", formatdate(1000, usegmt=True)),
        ("retry-after", formatdate(1007, usegmt=True)),
    ]
    assert Reply("", 429, fields, b"").retry_after == 7
    assert Reply("", 429, [("retry-after", "soon")], b"").retry_after is None


def test_no_side_door_skips_robots_txt_or_the_delay_whatever_the_workers(serve, crawl):
    other = serve({"/robots.txt": f"{NOTHING}shut\nCrawl-delay: 0.1", "*": titled_by_path})
    other.routes["/flaky"] = lambda request: Answer(html("Flaky"), 200 if request.nth > 1 else 500)
    site = serve({"*": titled_by_path})
    site.routes |= {
        "/0": redirect(other.url("/shut/redirect")),
        "/1": redirect(other.url("/redirected")),
        "/2": html("Links", other.url("/shut/link"), other.url("/linked"), other.url("/flaky")),
    }
    actions, refused = mmd.Actions(), []

    @actions.bridge
    async def handle_note(page, title):
        if title == "/3":
            await page.fetch(other.url("/fetched"))
            with pytest.raises(mmd.PageError) as error:
                await page.fetch(other.url("/shut/fetch"))
            refused.append(error.value.cause)

    options = {"depth": 1, "workers": 2, "retries": 1, "allow_private": True, "per_host": 20}
    result = crawl(numbered(site, 20), actions=actions, **options)
    assert result.causes + refused == ["robots.txt"] * 3
    for each in (site, other):
        assert (each.paths[0], each.paths.count("/robots.txt")) == ("/robots.txt", 1)
    assert sorted(other.pages) == ["/fetched", "/flaky", "/flaky", "/linked", "/redirected"]
    assert min(gaps(other.requests)) >= 0.1


def test_a_delay_is_kept_for_each_host(serve, crawl):
    site = serve({"*": titled_by_path})
    crawl(numbered(site, 4), delay=0.06)
    assert min(gaps(site.requests)) >= 0.06


def test_the_limits_on_requests_in_flight(serve, crawl):
    def crowded(request):
        wait_until(lambda: site.most_at_once >= limit)
        time.sleep(0.03)  # For one too many to arrive.
        return html("Page")

    for options, limit in [({}, 4), ({"per_host": 2}, 2), ({"concurrency": 3}, 3)]:
        site = serve({"*": crowded})
        crawl(numbered(site, 8), **options)
        assert site.most_at_once == limit


def test_a_host_is_paced_by_default(serve, crawl):
    site = serve({"*": titled_by_path})
    started = time.monotonic()
    crawl(numbered(site, 3), delay=None)
    assert site.requests[-1].at - started > 0.4


def test_the_default_pace_follows_how_the_host_copes():
    def gap_after(replies, seconds, strained=False):
        pace = Pace(Options())
        for _ in range(replies):
            pace.finished(0.0, seconds, strained=strained)
        pace.started(1000.0)
        return pace.next_at - 1000.0

    assert gap_after(50, 0.001) == pytest.approx(0.05, rel=0.01)
    assert gap_after(50, 4.0) == pytest.approx(2.0, rel=0.01)
    assert gap_after(3, 0.001, strained=True) == 2.0


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_the_whole_host_while_others_go_on(serve, crawl, as_date):
    def busy(request):
        if request.nth > 1:
            return html("At last")
        wait = formatdate(time.time() + 2, usegmt=True) if as_date else 1
        return Answer(status=429, headers={"Retry-After": wait})

    site, other = serve({"/0": busy, "*": titled_by_path}), serve({"*": titled_by_path})
    result = crawl(numbered(site, 2) + numbered(other, 2), per_host=1, retries=1)
    assert len(result.records) == 4
    assert site.requests[2].at - site.requests[1].at >= 0.99
    assert other.requests[-1].at < site.requests[2].at


@pytest.mark.parametrize(
    "routes",
    [
        {"/robots.txt": "User-agent: *\nCrawl-delay: 86400"},
        {"*": Answer(status=503, headers={"Retry-After": 86400})},
    ],
)
def test_a_wait_past_the_cap_defers_the_host_and_is_not_shortened(serve, crawl, tmp_path, routes):
    site, other = serve(routes), serve({"*": titled_by_path})
    urls = numbered(site, 3) + numbered(other, 1)
    first = crawl(urls, output=tmp_path, per_host=1, retries=2)
    assert (first.titles, first.causes) == (["/0"], ["deferred"] * 3)
    assert "86,400 s" in first.failures[0].message
    asked = site.pages
    assert crawl(urls, output=tmp_path).causes == ["deferred"] * 3
    assert site.pages == asked and len(asked) <= 1


def test_a_wrapper_can_back_off_from_a_site(serve, crawl):
    site = serve({"*": html("Sorry") + "<p class=blocked>Too fast</p>"})
    assert crawl(numbered(site, 9), per_host=1).causes.count("deferred") >= 7


def test_a_repositorys_site_settings_pace_a_host(serve, crawl):
    sites = '<sites><site domain="localhost" min_download_interval="0.3"/></sites>'
    files = {"sites.xml": f"<meta_metadata_repository>{sites}</meta_metadata_repository>".encode()}
    site = serve({"*": titled_by_path}, host="localhost")
    crawl(numbered(site, 1), repository=mmd.Repository(files), wrapper=None, delay=None)
    assert gaps(site.requests)[0] >= 0.3


def test_no_robots_txt_takes_long_to_read():
    """Each of these would take hours if the time grew with the square of its length."""
    spaces = f"a{' ' * 1_000_000}b\n{NOTHING}"
    agents = "".join(f"user-agent:{n}\n" for n in range(30_000)) + NOTHING + "\nallow:" * 70_000
    for text in (spaces, agents):
        assert not Robots(text.encode()).allows("http://a.test/a")


def test_robots_txt_saved_as_utf_16_is_obeyed():
    assert not Robots(NOTHING.encode("utf-16")).allows("http://a.test/a")
