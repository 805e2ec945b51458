import httpx
import pytest

import mmd
from mmd.net.addresses import host_of, is_plainly_private, is_public, web_url
from mmd.sources.seeds import UntrustedURL
from tests.crawl.support import titled_by_path, web
from tests.servers import html, redirect


@pytest.mark.parametrize(
    ("first", "second", "requests"),
    [
        ("HTTP://A.test:80#x", "http://a.test/", 1),
        ("http://a.test/%7e%c3%bc", "http://a.test/x/../~ü", 1),
        ("http://a.test/v/aB", "http://a.test/v/ab", 2),
        ("http://a.test/a%2Fb", "http://a.test/a/b", 2),
        ("http://a.test/?k=1&k=0", "http://a.test/?k=0&k=1", 2),
    ],
)
def test_only_spellings_of_one_url_are_one_page(crawl, first, second, requests):
    log = []
    crawl([first, second], transport=web({}, log), ignore_robots=True)
    assert len(log) == requests


def test_a_url_is_sent_as_it_was_given(serve, crawl):
    site = serve({"*": titled_by_path})
    paths = ["/%7ea%2fb", "/?b=1&a=%20+&b=0", "/a//b;c=[1]|2", "/100%", "/empty?"]
    crawl(map(site.url, paths))
    assert sorted(site.pages) == sorted(paths)


def test_an_input_that_a_stranger_chose_may_not_be_private(serve):
    site, failures = serve({"*": titled_by_path}), []
    assert not list(mmd.crawl([UntrustedURL(site.url())], on_failure=failures.append))
    assert ([each.cause for each in failures], site.requests) == (["private address"], [])


def test_a_link_is_not_mangled_on_the_way_out(crawl):
    actions, log = mmd.Actions(), []

    @actions.bridge
    def parse_document(page, location):
        page.follow(f"{location}&p=2")

    pages = {"http://a.test/": html("A", "http://bücher.test/ü?a=1&copy=2")}
    crawl("http://a.test/", transport=web(pages, log), actions=actions, depth=1)
    assert log[-1].headers["host"] == "xn--bcher-kva.test"
    assert log[-1].url.raw_path == b"/%C3%BC?a=1&copy=2&p=2"


@pytest.mark.parametrize(
    "address",
    "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 "
    "255.255.255.255 ::1 :: fe80::1 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 "
    "64:ff9b::a00:1 2002:a00:1::".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["11.0.0.1", "2600::1", "::ffff:11.0.0.1", "64:ff9b::b00:1"])
def test_addresses_that_are_public(address):
    assert is_public(address)


@pytest.mark.parametrize("host", ["0x7f.1", "2130706433", "0177.1:81", "[::1]:81", "x.localhost."])
def test_other_spellings_of_loopback(host):
    assert is_plainly_private(host_of(web_url(f"http://{host}/")))


def test_a_page_cannot_steer_the_crawl_to_a_private_address(serve, crawl):
    inside = serve({"*": html("Inside")})
    disguised = f"http://0x7f.1:{inside.server_port}/link"
    site = serve(
        {
            "/": html("Start", disguised, "/out", "/file", "file:///x", "/own"),
            "/out": redirect(inside.url("/redirect")),
            "/file": redirect("file:///x"),
            "/own": html("Own"),
        }
    )
    for ignore_robots in (False, True):
        result = crawl(site.url(), depth=1, ignore_robots=ignore_robots)
        assert result.titles == ["Own", "Start"]
        assert result.causes == ["bad redirect", "private address", "private address"]
    assert not inside.requests
    assert crawl(site.url(), depth=1, allow_private=True).titles.count("Inside") == 2
    assert crawl([site.url(), inside.url()], depth=1).titles.count("Inside") == 3


def test_a_name_is_judged_by_the_address_that_it_gives(serve, crawl, monkeypatch):
    inside = serve({"*": html("Inside")})
    site = serve({"/": html("Start", f"http://localhost:{inside.server_port}/")})
    monkeypatch.setattr("mmd.net.downloader.is_plainly_private", lambda host: False)
    assert crawl(site.url(), depth=1).causes == ["private address"]
    assert not inside.requests


def test_robots_txt_and_sitemaps_cannot_steer_it_either(serve, crawl):
    inside = serve({"*": html("Inside")})
    detour = serve({"/robots.txt": redirect(inside.url("/robots.txt"))})
    listing = serve({"/": f"<urlset><url><loc>{inside.url()}</loc></url></urlset>"})
    assert crawl([detour.url(), listing.url()]).causes == ["private address"] * 2
    assert not inside.requests


def test_the_rule_holds_through_the_callers_transport(crawl):
    away = httpx.Response(302, headers={"location": "http://127.0.0.1/"})
    assert crawl("http://a.test/", transport=web({"http://a.test/": away})).causes == [
        "private address"
    ]
