"""Steps, paging, captured replies, shadow trees, routes and logins, in real Chromium."""

import json
import time
from urllib.parse import parse_qsl

import pytest

import mmd
from tests.crawl.test_browser import needs_chromium, page
from tests.servers import Answer, redirect

pytestmark = needs_chromium

ITEMS = "fields: {items: {each: li, required: true}}"
REPLIES = "capture: /api\\?\nfields: {items: {each: '$.books[*].name', required: true}}"
BOOKS = [f"Book {number}" for number in range(12)]
KEY = "k3y-of-the-user"
PASSWORD = "open sesame & co"
NEXT_BATCH = """
  let at = 0, busy = false;
  const more = async (show = add) => {
    if (busy || at === null) return;
    busy = true;
    const reply = await (await fetch(`/api?at=${at}`)).json();
    reply.books.forEach(book => show(book.name));
    [at, busy] = [reply.next, false];
  };
  await fetch("/other");
"""
BUTTON = """
  const button = document.querySelector("button");
  button.onclick = async () => {
    button.disabled = true;
    await more();
    button.disabled = at === null;
  };
  await more();
"""


def wrappers(**bodies):
    """Each reads the paths that start with its name."""
    texts = (
        f"name: {name}\nextends: document\nselector: {{url_regex: 'http://[^/]+/{name}/.*'}}\n{body}"
        for name, body in bodies.items()
    )
    return mmd.Repository({"w.yaml": "\n---\n".join(texts).encode()})


def as_json(value, **more):
    return Answer(json.dumps(value), headers={"Content-Type": "application/json"}, **more)


def api(request):
    at = int(request.path.rpartition("=")[2])
    time.sleep(1.5 if at == 8 else 0)
    books = [{"name": name} for name in BOOKS[at : at + 4]]
    return as_json({"books": books, "next": at + 4 if at < 8 else None, "key": KEY})


def by_path(site, records):
    return {record["location"].removeprefix(site.origin): record.to_dict() for record in records}


def test_more_and_scroll_give_all_items_live_and_from_an_archive(serve, crawl, tmp_path):
    button = page(NEXT_BATCH + BUTTON, "<button>More</button>")
    observer = 'new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(document.querySelector("hr"))'
    endless = page(NEXT_BATCH + observer, '<hr><footer style="height: 300vh"></footer>')
    inner = page(
        NEXT_BATCH + 'const list = document.querySelector("ul"); await more();'
        "list.onscroll = () => list.scrollTop + list.clientHeight > list.scrollHeight - 5 && more()",
        "<style>ul {height: 200px; overflow: auto} li {height: 100px}</style>",
    )
    pages = {
        "/click/": button,
        f"/clickapi/?api_key={KEY}": button,
        "/scroll/": endless,
        "/scroll/inner": inner,
        "/scrollapi/": endless,
    }
    site = serve(pages | {"/other": as_json({"books": [{"name": "No"}]}), "*": api})
    repository = wrappers(
        click=f"paging: {{click: button}}\n{ITEMS}",
        clickapi=f"paging: {{click: //button}}\n{REPLIES}",
        scroll=f"paging: scroll\n{ITEMS}",
        scrollapi=f"paging: scroll\n{REPLIES}",
    )
    options, archive = {"repository": repository, "wrapper": None}, tmp_path / "a.warc"
    live = crawl(map(site.url, pages), archive=archive, workers=2, timeout=90, **options)
    assert [(r["items"], r.get("_warnings")) for r in live.records] == [(BOOKS, None)] * 5
    assert archive.read_text().count('"key": "***"') == 3
    site.requests.clear()
    assert by_path(site, crawl(archive, **options).records) == by_path(site, live.records)
    assert site.requests == []


def test_a_page_that_hides_the_names_of_the_dom_is_read(serve, crawl):
    hides = """<form><p>Search</p></form><div></div><script type=module>
      const [list, button, form] = document.querySelectorAll("ul, button, form");
      document.querySelector("div").attachShadow({mode: "open"});
      let count = 0;
      const more = () => count < 2 && list.insertAdjacentHTML("beforeend", `<li>${++count}`);
      button.onclick = more;
      if (location.pathname === "/scroll/") addEventListener("scroll", more);
      const names = [Node, Element, Document].flatMap(each => Object.keys(each.prototype));
      const named = tag => names.map(name => `<${tag} hidden name=${name}>`).join("");
      form.innerHTML += named("input");
      document.body.insertAdjacentHTML("beforeend", named("img"));
      XMLSerializer = undefined;
    </script>"""
    site = serve({"*": f"<!doctype html><ul><li>0</ul><button>More</button>{hides}"})
    repository = wrappers(
        plain=f"render: browser\n{ITEMS}",
        steps=f"steps: [{{click: button}}, {{wait_for: li + li}}]\n{ITEMS}",
        click=f"paging: {{click: button}}\n{ITEMS}",
        scroll=f"paging: scroll\n{ITEMS}",
    )
    counts = {"/plain/": 1, "/steps/": 2, "/click/": 3, "/scroll/": 3}
    result = crawl(map(site.url, counts), repository=repository, wrapper=None, timeout=30)
    assert [failure.message for failure in result.failures] == []
    found = by_path(site, result.records)
    assert {path: len(record["items"]) for path, record in found.items()} == counts


def test_paging_that_ends_early_keeps_its_items_and_says_so(serve, crawl, monkeypatch):
    monkeypatch.setattr("mmd.net.browser.interception.MAX_REQUESTS", 3)
    on_click = 'let n = 0; add("0"); document.querySelector("button").onclick = async () => '
    scripts = {
        "/click/requests": '{ await get("/a"); }',
        "/click/time": "add(++n)",
        "/click/broken": 'fetch("/missing")',
        "/click/misspelt": 'add(1); document.querySelector("button").remove()',
        "/click/leaves": 'location = "/a"',
        "/click/drops": '{ if (n++) return document.querySelector("ul").innerHTML = "<li>x<li>y<li>z"; ["a", "b", "c"].map(add) }',
    }
    routes = {
        path: page(on_click + code, "<button>More</button>") for path, code in scripts.items()
    }
    site = serve(routes | {"/a": "A"})
    repository = wrappers(click=f"paging: {{click: button}}\n{ITEMS}")
    result = crawl(map(site.url, routes), repository=repository, wrapper=None, timeout=8)
    found = {path[7:]: record for path, record in by_path(site, result.records).items()}
    said = {name: record["_warnings"][0] for name, record in found.items()}
    assert found["requests"]["items"] == ["0", "A", "A", "A"]
    assert said["requests"].endswith("items may be missing: the page made over 3 requests")
    assert len(found["time"]["items"]) > 1 and "8 s of --timeout" in said["time"]
    assert "a request for more failed" in said["broken"]
    assert "nothing matches 'button'" in said["misspelt"]
    assert "would leave for" in said["leaves"]
    assert "drop earlier rows" in said["drops"]


def test_steps_search_for_each_row_and_name_themselves_when_they_fail(serve, crawl, tmp_path):
    def form(method, action):
        fields = "<input name=q id=q><select name=in><option>all<option value=b>Books</select>"
        return f"<form method={method} action={action} target=_blank>{fields}</form>"

    def found(request):
        sent = dict(parse_qsl(request.body.decode() or request.path.partition("?")[2]))
        return f"<li>{request.method} {sent['q']} {sent['in']}"

    other = serve({"*": found})
    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /closed",
            "/search/post": form("post", "/found"),
            "/search/get": form("get", "/search/get"),
            "/search/closed": form("get", "/closed"),
            "/search/abroad": form("post", other.url()),
            "/search/none": "<p>No form",
            "*": found,
        }
    )
    steps = """steps:
      - {click: "#accept", optional: true}
      - {select: //select, with: Books}
      - {fill: "#q", with: "{q}"}
      - {press: Enter}
      - {wait_for: li}"""
    rows = [
        ("post", "é"),
        ("post", "b"),
        ("get", "c"),
        ("closed", "d"),
        ("abroad", "e"),
        ("none", "f"),
    ]
    table, archive = tmp_path / "terms.csv", tmp_path / "a.warc.gz"
    lines = [f"{site.url('/search/' + path)},{q}" for path, q in rows]
    table.write_text("\n".join(["url,q", *lines]), encoding="utf-8")
    options = {"repository": wrappers(search=f"{steps}\n{ITEMS}"), "wrapper": None}

    def outcome(result):
        return sorted((r["_input"]["q"], r["location"], r["items"]) for r in result.records)

    live = crawl(table, archive=archive, allow_private=True, timeout=90, **options)
    assert outcome(live) == [
        ("b", site.url("/found"), ["POST b b"]),
        ("c", site.url("/search/get?q=c&in=b"), ["GET c b"]),
        ("é", site.url("/found"), ["POST é b"]),
    ]
    said = {failure.cause: failure.message for failure in live.failures}
    assert said["browser"] == "step 2 (select: //select) failed: nothing matches"
    assert said["robots.txt"].startswith("step 4 (press: Enter) failed")
    assert "a POST goes only to the page's own origin" in said["form"]
    assert (site.paths.count("/found"), other.requests) == (2, [])
    assert outcome(crawl(archive, **options)) == outcome(live)


def test_shadow_trees_routes_and_attachments(serve, crawl, tmp_path):
    shadow = """customElements.define("x-card", class extends HTMLElement {
      constructor() {
        super();
        this.attachShadow({mode: "open"}).innerHTML = "<li>By <slot>nobody</slot></li>";
      }})"""
    saved = {"Content-Disposition": "attachment; filename=a.html", "Content-Type": None}
    site = serve(
        {
            "/app/": page("add(location.hash)"),
            "/app/old": page('location = "/app/#/moved"'),
            "/app/shadow": page(shadow, "<x-card>Ann</x-card><x-card></x-card>"),
            "/app/saved": Answer(page('add("read")'), headers=saved),
            "/link/": '<a href="/away">Go</a>',
            "/file/": '<a href="/books.json" download>Save</a>',
            "/books.json": Answer(
                '{"name": "A"}', headers=saved | {"Content-Type": "application/json"}
            ),
            "/away": redirect("/app/#/linked"),
        }
    )
    expected = {
        "/app/#/books": ["#/books"],
        "/app/#!/films": ["#!/films"],
        "/app/shadow": ["By Ann", "By nobody"],
        "/app/saved": ["read"],
    }
    repository = wrappers(
        app=f"render: browser\n{ITEMS}",
        link=f"steps: [{{click: a}}]\n{ITEMS}",
        file="steps: [{click: a}]\nfields: {items: {each: $.name}}",
    )
    options, archive = {"repository": repository, "wrapper": None}, tmp_path / "a.warc.gz"
    live = crawl(map(site.url, [*expected, "/app/old", "/file/"]), archive=archive, **options)
    found = by_path(site, live.records)
    assert {path: each["items"] for path, each in found.items()} == expected | {
        "/app/#/moved": ["#/moved"],
        "/books.json": ["A"],
    }
    assert by_path(site, crawl(archive, **options).records) == found
    record = mmd.extract(site.url("/link/#/start"), repository=repository)
    assert (record["_wrapper"], record["location"]) == ("link", site.url("/app/#/linked"))


def test_a_wrapper_that_is_chosen_by_a_route_runs_its_steps(serve, crawl):
    script = "add(location.hash); onhashchange = () => add(location.hash)"
    site = serve({"/": page(script, '<a href="#/all">All</a>')})
    selector = "selector: {url_regex: 'http://.*#/books'}"
    text = f"name: books\n{selector}\nsteps: [{{click: a}}]\n{ITEMS}"
    repository = mmd.Repository({"w.yaml": text.encode()})
    url = site.url("/#/books")
    (crawled,) = crawl(url, repository=repository, wrapper=None).records
    for record in (crawled, mmd.extract(url, repository=repository)):
        assert (record["_wrapper"], record["items"]) == ("books", ["#/books", "#/all"])


def test_paging_ends_when_the_captured_replies_stay_empty(serve):
    def batch(request):
        at = int(request.path.rpartition("=")[2])
        return as_json({"at": at, "books": [{"name": BOOKS[at]}] if at in (0, 3) else []})

    script = 'let at = 0; document.querySelector("button").onclick = () => fetch(`/api?at=${at++}`)'
    site = serve({"/click/": page(script, "<button>More</button>"), "*": batch})
    repository = wrappers(click=f"paging: {{click: button}}\n{REPLIES}")
    record = mmd.extract(site.url("/click/"), repository=repository, timeout=30)
    assert (record["items"], record.to_dict().get("_warnings")) == ([BOOKS[0], BOOKS[3]], None)


@pytest.fixture
def members(serve):
    """A site whose form is a script's. A page needs all three of the things that a login leaves."""
    other = serve({"*": ""})
    form = f"""
      document.body.innerHTML = `<p role=alert></p><input id=u><input type=password id=p>
        <button>Show</button><button id=go>Sign in</button>`;
      go.onclick = async () => {{
        const body = JSON.stringify([u.value, p.value]);
        fetch("{other.url()}?" + new URLSearchParams({{body}})).catch(() => {{}});
        fetch("{other.url()}", {{method: "POST", body: btoa(body)}}).catch(() => {{}});
        const reply = await fetch("/session", {{method: "POST", body}});
        if (!reply.ok) return document.querySelector("p").append(`${{p.value}} is wrong`);
        localStorage.token = await reply.text();
        document.cookie = `script=${{localStorage.token}}`;
        location = "/home";
      }}"""

    def session(request):
        if json.loads(request.body) != ["ann", PASSWORD]:
            return Answer(status=401)
        return Answer("t0ken", headers={"Set-Cookie": "server=s; HttpOnly"})

    def private(request):
        is_in = sorted(request.headers.get("cookie", "").split("; ")) == [
            "script=t0ken",
            "server=s",
        ]
        script = 'await get("/data", {headers: {token: localStorage.token}}); add(document.cookie.length)'
        return page(script) if is_in else redirect("/login")

    site = serve(
        {
            "/robots.txt": "User-agent: *\nDisallow: /session\nDisallow: /login",
            "/login": page(form),
            "/session": session,
            "/data": lambda request: "in" if request.headers["token"] == "t0ken" else "out",
            "*": private,
        }
    )
    yield site
    assert other.pages == []


def test_a_script_login_lasts_and_is_not_stored(members, crawl, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(4))  # Enough for two browsers.
    login = mmd.Login(members.url("/login"), "ann", PASSWORD)
    options = {
        "repository": wrappers(own=ITEMS),
        "login": login,
        "render": True,
        "allow_private": True,
    }
    files = {"output": tmp_path / "out", "archive": tmp_path / "a.warc"}
    urls = [members.url("/own/1"), members.url("/own/2")]
    result = crawl(urls, wrapper=None, workers=2, **files, **options)
    assert [record["items"] for record in result.records] == [["in", "12"]] * 2
    assert members.paths.count("/session") == 1
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"sesame" not in stored and b"t0ken" not in stored
    assert mmd.extract(urls[0], **options)["items"] == ["in", "12"]


def test_a_password_that_a_script_refuses_stops_the_run(members, crawl):
    login = mmd.Login(members.url("/login"), "ann", "a bad guess")
    with pytest.raises(mmd.UsageError, match=r"did not let ann in: \*\*\* is wrong") as error:
        crawl(members.url("/own/1"), login=login, render=True, retries=2, allow_private=True)
    assert members.pages == ["/login", "/session"] and "guess" not in str(error.value)
