"""Real Chromium. Every address that a page names here is a server that its test has started."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from importlib.util import find_spec

import pytest

import mmd
from mmd.errors import PageError, UsageError
from tests.browser import CHROMIUM
from tests.crawl.support import gaps, read_jsonl
from tests.crawl.test_workers import CRASH
from tests.servers import Answer, html, redirect

needs_chromium = pytest.mark.skipif(
    not (CHROMIUM and find_spec("playwright")), reason="Chromium or Playwright is not installed"
)

WRAPPERS = b"""
name: shelf
selector: {url_regex: "http://[^/]+/shelf.*"}
render: browser
fields:
  items: {each: li, required: true}
---
name: slow_shelf
extends: shelf
selector: {url_regex: "http://[^/]+/slow.*"}
wait_for: li.last
---
name: plain_shelf
extends: shelf
selector: {url_regex: "http://[^/]+/plain.*"}
render: none
"""
SHELVES = mmd.Repository({"shelves.yaml": WRAPPERS})
SCRIPT = {"Content-Type": "text/javascript"}


def page(script, markup=""):
    """`add(text)` makes an item, and `get(url)` an item of what it can read there."""
    return f"""<!doctype html><title>Shelf</title><ul></ul>{markup}<script type=module>
      const add = (text, className) => document.querySelector("ul").append(
        Object.assign(document.createElement("li"), {{textContent: text, className}}));
      const get = (...request) => fetch(...request).then(r => r.text()).catch(() => "no").then(add);
      {script}</script>"""


@pytest.fixture
def render(crawl):
    return lambda inputs, **options: crawl(inputs, repository=SHELVES, wrapper=None, **options)


def items(result):
    return sorted(record["items"] for record in result.records)


@needs_chromium
def test_only_the_pages_of_a_browser_wrapper_are_rendered(cli, serve, tmp_path):
    script = page('await get("/one"); setTimeout(() => add("Ünï ✓"), 700)', '<img src="/picture">')
    site = serve({"/shelf": script, "/plain": script + "<li>Static", "/one": "One"})
    (tmp_path / "w.yaml").write_bytes(WRAPPERS)
    options = ["-w", "w.yaml", "--delay", 0, "--concurrency", 1, "--workers", 2]
    urls = [site.url("/shelf"), site.url("/plain")]
    done = cli("crawl", *urls, *options, "-o", "live.jsonl", "--archive", "a.warc.gz")
    assert done.exit_code == 0
    live = sorted(read_jsonl("live.jsonl"), key=repr)
    assert [record["items"] for record in live] == [["Static"], ["One", "Ünï ✓"]]
    assert sorted(site.paths) == ["/one", "/plain", "/robots.txt", "/shelf"]

    cli("crawl", "a.warc.gz", "-w", "w.yaml", "-o", "again.jsonl")
    assert sorted(read_jsonl("again.jsonl"), key=repr) == live
    assert len(site.paths) == 4


@pytest.fixture
def started_browsers(tmp_path, monkeypatch):
    """Return a function that gives the process id of each browser started so far."""
    program, starts = tmp_path / "browser", tmp_path / "starts"
    program.write_text(f'#!/bin/sh\necho $$ >> "{starts}"\nexec "{CHROMIUM}" "$@"')
    program.chmod(0o700)
    monkeypatch.setenv("MMD_BROWSER", str(program))
    return lambda: [int(line) for line in starts.read_text().split()]


@needs_chromium
def test_two_cores_share_one_browser(render, serve, started_browsers, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(2))
    sites = [serve({"*": page("add(location.pathname)")}) for _ in range(2)]
    urls = [site.url(f"/shelf/{number}") for site in sites for number in range(8)]
    assert len(render(urls, workers=2).records) == len(urls)
    assert len(started_browsers()) == 1


@needs_chromium
@pytest.mark.skipif(sys.platform != "linux", reason="needs sched_setaffinity")
def test_pages_that_wait_for_a_core_are_not_read_half_drawn(render, serve):
    draw = """const step = (left) => {
        for (let i = 0; i < 5e6; i++) left += Math.imul(i, i) === 2;  // No square is 2.
        add(left);
        if (left) setTimeout(step, 0, left - 1);
      };
      onload = () => step(59);"""
    site, cores = serve({"*": page(draw)}), os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        result = render([site.url(f"/shelf/{number}") for number in range(16)])
    finally:
        os.sched_setaffinity(0, cores)
    assert [len(drawn) for drawn in items(result)] == [60] * 16


@needs_chromium
def test_a_browser_that_dies_fails_only_its_open_pages(render, serve, started_browsers):
    def kill(request):
        os.killpg(started_browsers()[-1], signal.SIGKILL)
        return html("Killed")

    site = serve({"*": page("add(1)"), "/shelf/20": page("get('/kill')"), "/kill": kill})
    result = render([site.url(f"/shelf/{number}") for number in range(48)])
    assert {failure.cause for failure in result.failures} == {"browser"}
    assert len(result.records) == 48 - len(result.failures) >= 32


@needs_chromium
def test_a_rendered_page_that_crashes_its_worker_fails_alone(render, serve, monkeypatch):
    from mmd.processes import spawn

    monkeypatch.setattr(spawn, "_BOOTSTRAP", CRASH + spawn._BOOTSTRAP)
    site = serve({"*": page("get('/data')"), "/data": "Emma", "/shelf/0": page("add('Poison')")})
    result = render([site.url(f"/shelf/{number}") for number in range(6)], per_host=1, workers=2)
    assert [(f.url, f.cause) for f in result.failures] == [(site.url("/shelf/0"), "crashed")]
    assert items(result) == [["Emma"]] * 5


@needs_chromium
def test_what_pages_do_to_get_their_data(render, serve):
    site = serve(
        {
            "/slow": page('add("first"); setTimeout(() => add("last", "last"), 2100)'),
            "/shelf/post": page('await get("/echo", {method: "POST", body: "sent é"})'),
            "/echo": lambda request: request.method.encode() + b" " + request.body,
            "/shelf/redirect": page('add((await fetch("/moved")).url.split("/").pop())'),
            "/moved": redirect("/arrived"),
            "/arrived": "",
            "/slow/worker": page('new Worker("/w.js").onmessage = e => add(e.data, "last")'),
            "/w.js": Answer('fetch("/w").then(r => r.text()).then(postMessage)', headers=SCRIPT),
            "/w": "from a worker",
            "/slow/frame": page(
                'onmessage = e => add(e.data, "last"); document.body.append(Object.assign(document.createElement("iframe"), {src: "/f"}))'
            ),
            "/f": '<script>parent.postMessage("framed")</script>',
            "/shelf/leaves": page('location = "/plain/new"'),
            "/plain/new": "<li>moved on",
            "/shelf/reloads": page(
                'if (document.cookie) await get("/cookie"); else {document.cookie = "a=b; path=/"; location.reload()}'
            ),
            "/cookie": lambda request: request.headers["cookie"],
            "/shelf/dialog": page('alert("Hello"); add("after a dialog")'),
        }
    )
    paths = [path for path in site.routes if path.startswith(("/shelf", "/slow"))]
    result = render([site.url(path) for path in paths])
    assert result.failures == []
    assert items(result) == [
        ["POST sent é"],
        ["a=b"],
        ["after a dialog"],
        ["arrived"],
        ["first", "last"],
        ["framed"],
        ["from a worker"],
        ["moved on"],
    ]


@needs_chromium
def test_robots_pace_and_limits_hold_for_a_pages_own_requests(render, serve):
    paths = ["/1", "/2", "/secret?token=t", "/sly", "/big", "/left-out"]
    script = (
        f"for (const path of {paths}) await get(path); await Promise.all([get('/3'), get('/3')])"
    )
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /secret\nCrawl-delay: 0.3",
            "/shelf": page(script),
            "/sly": redirect("/secret"),
            "/big": "x" * 5000,
            "*": lambda request: request.path,
        }
    )
    result = render(site.url("/shelf"), max_bytes=4000, exclude="left-out")
    assert items(result) == [["/1", "/2", "no", "no", "no", "no", "/3", "/3"]]
    assert site.pages == ["/shelf", "/1", "/2", "/sly", "/big", "/3", "/3"]
    assert min(gaps(site.requests)) >= 0.3
    assert {request.headers["user-agent"] for request in site.requests} == {
        f"mmd/{mmd.__version__}"
    }
    warnings = " ".join(result.records[0]["_warnings"])
    assert "robots.txt disallows" in warnings
    assert "larger than the limit" in warnings
    assert "token" not in warnings


def ways_out(port):
    """Script that tries every kind of connection to a loopback port."""
    return f"""
      const url = "http://127.0.0.1:{port}/", quietly = act => {{ try {{ act() }} catch {{}} }};
      const inner = `fetch("${{url}}"); new WebSocket("ws://127.0.0.1:{port}/")`;
      const blob = URL.createObjectURL(new Blob([inner], {{type: "text/javascript"}}));
      document.body.insertAdjacentHTML("beforeend", `<iframe src="${{url}}"></iframe>
        <iframe sandbox="allow-scripts" srcdoc='<script>${{inner}}<\\/script>'></iframe>
        <img src="${{url}}"><object data="${{url}}"></object><video src="${{url}}"></video>
        <link rel=preconnect href="${{url}}"><link rel=prefetch href="${{url}}">
        <link rel=stylesheet href="${{url}}">`);
      const rules = JSON.stringify({{prefetch: [{{urls: [url]}}], prerender: [{{urls: [url]}}]}});
      document.body.append(Object.assign(
        document.createElement("script"), {{type: "speculationrules", textContent: rules}}));
      quietly(() => new Worker(blob));
      quietly(() => new SharedWorker(blob));
      quietly(() => new WebSocket("ws://127.0.0.1:{port}/"));
      quietly(() => new WebSocket("ws://localhost:{port}/"));
      quietly(() => new EventSource(url));
      quietly(() => new WebTransport("https://127.0.0.1:{port}/"));
      quietly(() => navigator.sendBeacon(url));
      quietly(() => navigator.serviceWorker.register("/sw.js"));
      quietly(() => open(url));
      quietly(() => import(url));
      for (const realm of [window, document.body.appendChild(document.createElement("iframe")).contentWindow])
        quietly(() => {{
          const peer = new realm.RTCPeerConnection({{iceServers: [
            {{urls: "stun:127.0.0.1:{port}"}},
            {{urls: "turn:127.0.0.1:{port}?transport=tcp", username: "u", credential: "c"}}]}});
          peer.createDataChannel("c");
          peer.setLocalDescription();
        }});
      await get(url);
      await get("http://localhost:{port}/");
      await get("/bounce");
      setTimeout(() => add("done"), 1000);
    """


@needs_chromium
@pytest.mark.parametrize("how", ["crawl", "visit"])
def test_a_page_reaches_no_private_address_by_any_means(render, serve, how):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(tcp.getsockname())
        port = tcp.getsockname()[1]
        site = serve(
            {
                "/shelf": page(ways_out(port)),
                "/bounce": redirect(f"http://127.0.0.1:{port}/"),
                "/sw.js": Answer(f'fetch("http://127.0.0.1:{port}/")', headers=SCRIPT),
            }
        )
        if how == "crawl":
            (record,) = render(site.url("/shelf"), ignore_robots=True).records
        else:
            record = mmd.extract(site.url("/shelf"), repository=SHELVES)
        assert record["items"] == ["no", "no", "no", "done"]
        for listener, listen in [(tcp, tcp.accept), (udp, lambda: udp.recv(1))]:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                listen()


@needs_chromium
def test_the_browser_sends_not_one_packet_of_its_own():
    """The test above, in a network namespace whose default route is a dead end that counts."""
    script = """
      { ip link set lo up && (ip link add out type dummy || ip link add out type veth peer name end) &&
        ip link set out arp off addrgenmode none && ip addr add 192.0.2.2/24 dev out &&
        ip link set out up && ip route add default dev out; } || exit 77
      ip link set end addrgenmode none up
      "$@" >&2 && ip -json -stats link show out"""
    if not shutil.which("unshare") or subprocess.run(["unshare", "-n", "true"]).returncode:
        pytest.skip("no network namespace can be made here")
    test = f"{__file__}::test_a_page_reaches_no_private_address_by_any_means[visit]"
    command = ["unshare", "-n", "sh", "-c", script, "-", sys.executable, "-m", "pytest", test]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode == 77:
        pytest.skip("no network interface can be made here")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)[0]["stats64"]["tx"]["packets"] == 0


@needs_chromium
def test_secrets_stay_with_their_origin_and_cors_holds(render, serve, tmp_path):
    (tmp_path / "local.txt").write_text("local")
    other = serve(
        {"/open": Answer("open", headers={"Access-Control-Allow-Origin": "*"}), "*": "shut"}
    )
    home = serve({"/away": redirect(other.url("/open")), "*": "home"})
    home.routes["/shelf"] = page(
        f'await get("/own"); await get("/away"); await get("{other.url("/shut")}");'
        f'await get("{(tmp_path / "local.txt").as_uri()}")'
    )
    home.routes["/shelf/lure"] = redirect(other.url("/shelf"))
    other.routes["/shelf"] = page(f'await get("{home.url("/forged")}", {{method: "POST"}})')
    result = render(
        [home.url("/shelf").replace("//", "//me:password@"), home.url("/shelf/lure")],
        headers={"X-Key": "key"},
        cookies={"login": "yes"},
        allow_private=True,
    )
    assert items(result) == [["home", "open", "no", "no"], ["no"]]
    secrets = {"x-key", "cookie", "authorization"}
    sent = {request.path: secrets & set(request.headers) for request in home.requests}
    assert (sent["/own"], sent["/forged"]) == (secrets, set())
    assert not any(secrets & set(request.headers) for request in other.requests)


@needs_chromium
def test_a_page_that_never_gets_ready_fails_alone(render, serve, monkeypatch):
    monkeypatch.setattr("mmd.net.browser.interception.MAX_REQUESTS", 5)
    site = serve(
        {
            "/shelf/spins": page("while (true);"),
            "/slow": page('add("never the last")'),
            "/shelf/greedy": page('while (true) await fetch("/more")'),
            "/shelf/empty": page('await fetch("/missing")'),
            "/more": "",
        }
    )
    result = render([site.url(path) for path in site.routes if path != "/more"], timeout=4)
    said = {failure.url.rpartition("/")[2]: failure for failure in result.failures}
    assert said["spins"].cause == said["slow"].cause == "render timeout"
    assert "nothing matched 'li.last'" in said["slow"].message
    assert (said["greedy"].cause, site.paths.count("/more")) == ("too many requests", 5)
    assert "still empty after its scripts ran" in said["empty"].message
    assert "/missing: HTTP 404" in said["empty"].message


@needs_chromium
def test_a_shell_names_the_option_that_then_renders_it(cli, serve):
    text = "The whole of this article is written by a script. " * 5
    site = serve({"/": page(f'document.body.append("{text}")')})
    failed = cli("extract", site.url())
    assert failed.exit_code == 1
    assert "--render" in failed.stderr
    assert json.loads(cli("extract", site.url(), "--render").stdout)["text"] == text.strip()
    assert cli("crawl", site.url(), "--render", "-o", "o.jsonl").exit_code == 0
    assert read_jsonl("o.jsonl")[0]["text"] == text.strip()


@pytest.mark.parametrize(
    ("body", "wrapper", "cause"),
    [
        (page(""), "shelf", "needs JavaScript"),
        (page("", "<h1>Shop</h1><p>One moment"), "shelf", "needs JavaScript"),
        (page("", "<noscript>Please enable JavaScript</noscript>"), None, "needs JavaScript"),
        (page("", "<p>Loading…"), None, "needs JavaScript"),
        (page("", "<p>A short page."), None, None),
        (page("", "<p>" + "Words " * 50), "shelf", "missing required field"),
        ('<script type="application/ld+json">{}</script>', "shelf", "missing required field"),
        (html("No script"), "shelf", "missing required field"),
    ],
)
def test_what_counts_as_a_shell(body, wrapper, cause):
    try:
        assert "_warnings" not in SHELVES.extract(body, wrapper=wrapper).to_dict()
        assert cause is None
    except PageError as error:
        assert error.cause == cause


def test_a_shell_that_describes_itself_keeps_its_record_with_a_warning():
    record = SHELVES.extract('<meta name=description content="About"><script src=a.js></script>')
    assert record.description == "About"
    assert "--render" in record["_warnings"][0]


def test_a_missing_browser_is_named(render, serve, monkeypatch):
    pytest.importorskip("playwright")
    monkeypatch.setenv("MMD_BROWSER", "no-such-browser")
    site = serve({"*": "<li>A"})
    with pytest.raises(UsageError, match="MMD_BROWSER is 'no-such-browser'"):
        render(site.url(), render=True)
    result = render([site.url("/shelf"), site.url("/plain")])
    assert (items(result), result.causes) == ([["A"]], ["no browser"])
    assert "playwright install chromium" in result.failures[0].message


@needs_chromium
def test_a_page_finds_nothing_that_an_earlier_page_of_its_site_left(render, serve):
    script = page("""
      const stored = (await indexedDB.databases()).length + (await caches.keys()).length;
      add(`${localStorage.length} ${sessionStorage.length} ${stored} ${document.cookie}${name}.`);
      if (navigation.entries().length > 2 || history.length > 2) add("earlier pages");
      history.pushState(0, "", "?token=1");
      const store = () => { localStorage.a = sessionStorage.a = name = document.cookie = "a=1"; };
      setInterval(store, 5);
      addEventListener("pagehide", store);
      indexedDB.open("a");
      caches.open("a");""")
    site = serve({f"/shelf/{n}": script for n in range(5)})
    result = render([site.url(f"/shelf/{n}") for n in range(5)], concurrency=1)
    assert items(result) == [["0 0 0 ."]] * 5


@needs_chromium
def test_time_in_which_a_page_is_too_busy_to_answer_is_no_rest(render, serve):
    script = page("""
      await get("/one");
      await (await fetch("/one")).text();
      for (const end = Date.now() + 800; Date.now() < end;);
      setTimeout(() => add("Two"), 100);""")
    site = serve({"/shelf": script, "/one": "One"})
    assert items(render([site.url("/shelf")])) == [["One", "Two"]]
