"""Every command that fetches takes the same options for headers, logins and proxies."""

import json
import socket
from pathlib import Path

import pytest

import mmd
from mmd.net.login import Login
from mmd.web.service.app import create_app
from mmd.web.service.settings import ServiceSettings
from tests.crawl.support import titled_by_path
from tests.crawl.test_login import PASSWORD, Members
from tests.servers import html
from tests.service import running


@pytest.fixture
def members(serve, monkeypatch):
    monkeypatch.setenv("MMD_PASSWORD", PASSWORD)
    return Members(serve)


def test_each_command_logs_in_once_and_sends_its_headers(members, cli):
    site = members.site
    options = [
        "--login",
        members.login.url,
        "--user",
        "ann@a.test",
        "--login-field",
        "team=red",
        "-H",
        "X-Key: k",
    ]
    commands = [
        ["extract", site.url("/a")],
        ["crawl", site.url("/a"), site.url("/b"), "--delay", 0],
        ["learn", site.url("/a"), site.url("/b"), "--field", "title=/a", "-o", "w.yaml"],
        ["repair", "w.yaml", site.url("/c")],
        ["check", "w.yaml", "--live"],
        ["new", site.url("/a"), "-o", "new.yaml"],
    ]
    for number, command in enumerate(commands, 1):
        result = cli(*command, *options)
        assert (result.exit_code, len(members.tries)) == (0, number), result.output
        assert "sesame" not in result.output
    assert all(request.headers["x-key"] == "k" for request in site.requests)
    assert not any(b"sesame" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--user", "a"], "--login URL and --user"),
        (["--login", "http://a.test/", "--user", "a"], "set MMD_PASSWORD"),
    ],
)
def test_half_a_login_is_refused(cli, monkeypatch, options, message):
    monkeypatch.delenv("MMD_PASSWORD", raising=False)
    result = cli("extract", "http://a.test/", *options)
    assert result.exit_code == 2 and message in result.stderr


def title_from(client, url):
    return client.post("/api/extract", json={"url": url}).json().get("title")


def test_the_service_keeps_its_login_renews_it_and_tries_a_wrong_password_once(members):
    members.lasts = 3
    with running(
        create_app(mmd.Repository(), ServiceSettings(request={"login": members.login}))
    ) as client:
        assert [title_from(client, members.site.url(f"/{n}")) for n in range(4)] == [
            "/0",
            "/1",
            "/2",
            "/3",
        ]
    assert len(members.tries) == 2
    wrong = Login(members.login.url, "ann@a.test", "guess")
    with running(create_app(mmd.Repository(), ServiceSettings(request={"login": wrong}))) as client:
        assert [title_from(client, members.site.url("/a")) for _ in range(3)] == [None] * 3
    assert len(members.tries) == 3


def test_the_services_secrets_go_only_to_the_site_that_they_are_for(serve, cli):
    ours, other = (
        serve({"/": lambda request: html(request.headers.get("x-key", "none"))}) for _ in range(2)
    )
    request = {"headers": {"X-Key": "k"}, "credentials_for": ours.origin}
    with running(
        create_app(mmd.Repository(), ServiceSettings(allow_private=True, request=request))
    ) as client:
        assert [title_from(client, site.url()) for site in (ours, other)] == ["k", "none"]
    assert "--credentials-for" in cli("serve", "-H", "X-Key: k", "--port", 0).stderr


def test_a_host_keeps_to_one_proxy_and_a_dead_proxy_rests(serve, cli):
    # Each stands in for a proxy: it is asked for whole URLs, and answers them itself.
    proxies, sites = [serve({"*": titled_by_path}) for _ in range(2)], [serve() for _ in range(12)]
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        addresses = [
            f"http://127.0.0.1:{dead.getsockname()[1]}",
            *(proxy.origin for proxy in proxies),
        ]
        options = [part for address in addresses for part in ("--proxy", address)]
        urls = [site.url(f"/{number}") for site in sites for number in range(3)]
        result = cli(
            "crawl", *urls, *options, "--delay", 0, "--retries", 0, "--ignore-robots", "-o", "-"
        )
        assert all(cli("extract", url, *options).exit_code == 0 for url in urls[::3])
    assert sorted(json.loads(line)["title"] for line in result.stdout.splitlines()) == sorted(urls)
    first, second = ({path.split("/")[2] for path in proxy.paths} for proxy in proxies)
    assert (
        first.isdisjoint(second)
        and len(first | second) == 12
        and not any(site.requests for site in sites)
    )


def test_a_repeated_header_sends_each_value(serve, cli):
    site = serve({"/": html("A")})
    cli("extract", site.url(), "-H", "Accept-Language: de", "-H", "accept-language: en")
    assert site.requests[0].headers["accept-language"] == "de, en"


def test_every_cookie_header_is_sent(serve, cli):
    site = serve({"/": html("A")})
    cli("extract", site.url(), "-H", "Cookie: a=1", "-H", "Cookie: b=2", "--cookie", "c=3")
    assert site.requests[0].headers["cookie"] == "a=1; b=2; c=3"
