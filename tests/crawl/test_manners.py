from email.utils import formatdate

import pytest

import mmd
from mmd.net.response import Response
from mmd.net.robots import Robots
from tests.crawl.simulation import Simulation
from tests.crawl.support import gaps, numbered, titled_by_path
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


def pages(count, host="a.test"):
    return [f"http://{host}/{number}" for number in range(count)]


def test_robots_txt_is_read_again_each_day_and_the_old_rules_outlast_an_outage():
    def robots(sent):
        return f"{NOTHING}399" if sent.nth == 1 else 500

    run = Simulation(pages(400), robots=robots, delay=250, retries=0)
    asked = [sent.at for sent in run.requests if sent.url.endswith("/robots.txt")]
    assert asked == pytest.approx([0, 24 * 3600], abs=300)
    assert {url: cause for url, cause in run.causes.items() if cause} == {
        "http://a.test/399": "robots.txt"
    }


def test_a_retry_after_date_is_read_by_the_servers_clock():
    fields = [
        ("date", formatdate(1000, usegmt=True)),
        ("retry-after", formatdate(1007, usegmt=True)),
    ]
    assert Response("", 429, fields, b"").wait == 7
    assert Response("", 429, [("retry-after", "soon")], b"").wait == 0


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


def test_a_delay_counts_from_the_response_and_is_kept_for_each_host():
    run = Simulation(pages(4) + pages(4, "b.test"), delay=6, seconds=1)
    for host in ("a.test", "b.test"):
        assert gaps([sent for sent in run.requests if host in sent.url]) == [7] * 4
    assert run.now == 29


def test_a_crawl_delay_outranks_the_users_own():
    run = Simulation(pages(5), robots="User-agent: *\nCrawl-delay: 30", delay=0, per_host=8)
    assert min(gaps(run.requests)) >= 30


@pytest.mark.parametrize(
    ("options", "limit"), [({}, 4), ({"per_host": 2}, 2), ({"concurrency": 3}, 3)]
)
def test_the_limits_on_requests_in_flight(options, limit):
    assert max(sent.at_once for sent in Simulation(pages(20), delay=0, **options).requests) == limit


@pytest.mark.parametrize(
    ("seconds", "status", "gap"), [(0.001, None, 0.05), (4, None, 2), (0.001, 429, 15)]
)
def test_the_default_pace_follows_how_the_host_copes(seconds, status, gap):
    run = Simulation(pages(60), lambda sent: status, seconds=seconds, retries=0)
    assert gaps(run.requests)[0] >= 0.25
    assert gaps(run.requests)[-1] == pytest.approx(gap, rel=0.02)


def test_retry_after_holds_the_whole_host_while_others_go_on():
    def busy(sent):
        if (sent.url, sent.nth) == ("http://a.test/0", 1):
            return Response(sent.url, 429, [("retry-after", "120")])
        return None

    run = Simulation(pages(3) + pages(3, "b.test"), busy, per_host=1)
    assert set(run.causes.values()) == {None}
    assert [sent.at > 120 for sent in run.pages if "a.test" in sent.url] == [
        False,
        True,
        True,
        True,
    ]
    assert max(sent.at for sent in run.pages if "b.test" in sent.url) < 1


def test_retries_wait_longer_each_time():
    first, second, third = gaps(Simulation(pages(1), lambda sent: 500, delay=0, retries=3).pages)
    assert 0.5 < first < 1 < second < 2 < third < 4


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


def test_a_repositorys_site_settings_pace_a_host():
    sites = '<sites><site domain="a.test" min_download_interval="30"/></sites>'
    files = {"sites.xml": f"<meta_metadata_repository>{sites}</meta_metadata_repository>"}
    assert min(gaps(Simulation(pages(3), repository=mmd.Repository(files)).requests)) >= 30


def test_no_robots_txt_takes_long_to_read():
    """Each of these would take hours if the time grew with the square of its length."""
    spaces = f"a{' ' * 1_000_000}b\n{NOTHING}"
    agents = "".join(f"user-agent:{n}\n" for n in range(30_000)) + NOTHING + "\nallow:" * 70_000
    for text in (spaces, agents):
        assert not Robots(text.encode()).allows("http://a.test/a")


def test_robots_txt_saved_as_utf_16_is_obeyed():
    assert not Robots(NOTHING.encode("utf-16")).allows("http://a.test/a")
