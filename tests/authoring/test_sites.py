"""`mmd crawl --auto`, `mmd new --site` and `mmd.auto_crawl`, on small sites of several styles."""

import csv
import json
import re
from functools import partial
from itertools import pairwise
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

import mmd
from mmd.cli import _demo
from mmd.errors import NotLearnt
from tests.browser import CHROMIUM
from tests.crawl.support import read_jsonl
from tests.servers import Answer, redirect

WORDS = "amber birch cedar dune elm fern gorse heath iris juniper kelp larch moss nettle".split()
THINGS = [
    {
        "id": n,
        "title": f"{word.title()} lamp",
        "price": n + 0.5,
        "maker": f"{WORDS[-n].title()} & Co",
    }
    for n, word in enumerate(WORDS, 1)
]
FRAME = (
    "<!doctype html><title>{title} | Lamps</title><header><nav><a href=/>Home</a> "
    "<a href=/logout>Sign out</a></nav></header><main>{body}</main><footer>Lamps Ltd</footer>"
)
LINKS = "".join(f"<li><a href=/{word}>The {word} lamp</a> <b>£{len(word)}</b>" for word in WORDS)
needs_browser = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")


def cards(things, link="/lamps/{id}".format, pager=""):
    items = "".join(
        f'<li class=card><h3><a href="{link(**thing)}">{thing["title"]}</a></h3>'
        f"<b class=price>£{thing['price']:.2f}</b> <a href=/lamps/{thing['id']}/delete>Delete</a>"
        for thing in things
    )
    return FRAME.format(title="All", body=f"<h1>All lamps</h1><ul>{items}</ul>{pager}")


def detail(thing):
    body = f"<article><h1>{thing['title']}</h1><dl><dt>Maker<dd>{thing['maker']}</dl></article>"
    return FRAME.format(title=thing["title"], body=body)


def shop(link="/lamps/{id}".format, pages=("/lamps", "/lamps?page=2", "/lamps?page=3")):
    routes = {link(**thing): detail(thing) for thing in THINGS}
    for number, path in enumerate(pages):
        pager = "".join(f'<a href="{each}">Next</a>' for each in pages[number + 1 : number + 2])
        routes[path] = cards(THINGS[5 * number :][:5], link, pager)
    return routes


def as_json(value, **headers):
    return Answer(json.dumps(value), headers={"Content-Type": "application/json", **headers})


def query(request):
    return dict(parse_qsl(urlsplit(request.path).query))


@pytest.fixture
def auto(cli):
    """Return the records of a crawl that has no failure, with wrappers that pass their check."""

    def run(url, *options):
        result = cli("crawl", url, "--auto", "w", "--delay", 0, "-o", "out.jsonl", *options)
        assert result.exit_code == 0, result.output
        assert not Path("out.failures.jsonl").read_text()
        assert cli("check", "--strict", "w").exit_code == 0
        return read_jsonl(Path("out.jsonl"))

    return run


def joined(records, names=("title", "price")):
    rows = [record for record in records if "items" not in record]
    return sorted(tuple(row.get(name) for name in names) for row in rows)


def listed(records, names=("title", "price")):
    return [tuple(item[name] for name in names) for each in records for item in each["items"]]


ALL = [(thing["title"], thing["price"]) for thing in THINGS]


@pytest.mark.parametrize(
    ("link", "pages"),
    [
        ("/lamps/{id}".format, ("/lamps", "/lamps?page=2", "/lamps?page=3")),
        ("/lamps/{id}.html".format, ("/lamps/", "/lamps/page/2", "/lamps/page/3")),
        ("/lamp-{id}/".format, ("/", "/page/2/", "/page/3/")),
        ("/index.php?id={id}".format, ("/index.php", "/index.php?p=2", "/index.php?p=3")),
        (lambda id, **_: f"/{2024 - id // 13}/05/post-{id}", ("/blog", "/blog/2", "/blog/3")),
    ],
)
def test_a_listing_and_its_pages_make_one_table(serve, auto, link, pages):
    site = serve(shop(link, pages))
    records = auto(site.url(pages[0]))
    assert joined(records, ("title", "price", "maker")) == [
        (thing["title"], thing["price"], thing["maker"]) for thing in THINGS
    ]
    assert len(list(Path("w").glob("*.yaml"))) == 2
    assert not [path for path in site.paths if "delete" in path or "logout" in path]


def read_csv(path="out.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def test_the_demo_site_needs_no_wrapper(cli):
    with _demo.serving(0) as url:
        assert cli("crawl", url, "--auto", "w", "--delay", 0, "-o", "out.csv").exit_code == 0
    assert cli("check", "--strict", "w").exit_code == 0
    with (Path(_demo.__file__).parent / "worlds.tsv").open(encoding="utf-8") as source:
        worlds = list(csv.DictReader(source, delimiter="\t"))
    assert [(row["title"], row["kind"], row["orbits"], row["summary"]) for row in read_csv()] == [
        (world["name"], world["kind"], world["orbits"], world["summary"]) for world in worlds
    ]


def test_a_table_has_each_item_in_order_even_if_its_page_fails(serve, cli):
    site = serve(shop() | {"/lamps/7": Answer("Gone", status=410)})
    cli("crawl", site.url("/lamps"), "--auto", "w", "--delay", 0, "-o", "out.csv")
    rows = read_csv()
    assert [(row["title"], float(row["price"])) for row in rows] == ALL
    assert [row["maker"] for row in rows] == [t["maker"] * (t["id"] != 7) for t in THINGS]
    assert list(rows[0])[:4] == ["title", "link", "price", "maker"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "sqlite", "parquet", "json", "xml", "md"])
@pytest.mark.parametrize("start", ["/lamps", "/api"])
def test_items_are_rows_in_every_export(serve, cli, suffix, start):
    site = serve(shop() | {"/api": unpaged_api})
    result = cli("crawl", site.url(start), "--auto", "w", "--delay", 0, "-o", f"out.{suffix}")
    assert result.exit_code == 0, result.output
    assert [path.name for path in Path().glob(f"*.{suffix}")] == [f"out.{suffix}"]
    if suffix == "json":
        rows = json.loads(Path("out.json").read_text())
        assert [(row["title"], row["price"]) for row in rows] == ALL


def test_a_page_neither_repeats_its_item_nor_replaces_it_with_something_else(serve, auto):
    routes = shop()
    for thing in THINGS:
        facts = f"<dt>Price<dd>£{thing['id'] * 3}.25<dt>Maker<dd>{thing['maker']}"
        body = f"<h1>Buy the {thing['title']} today</h1><dl>{facts}</dl>"
        routes[f"/lamps/{thing['id']}"] = FRAME.format(title="Lamp", body=body)
    records = auto(serve(routes).url("/lamps"))
    assert joined(records, ("title", "price", "page_price")) == [
        (thing["title"], thing["price"], thing["id"] * 3 + 0.25) for thing in THINGS
    ]
    assert "Buy the" not in str(records)


def test_a_page_repeats_no_day_count_or_name_of_its_item(serve, auto):
    routes, items = {}, ""
    for thing in THINGS:
        number, day = thing["id"], f"2024-05-{thing['id']:02}"
        facts = f"<dt>Listed<dd>{day}<dt>Offers<dd>{number % 3}<dt>Maker<dd>{thing['maker']}"
        seller = WORDS[number % 2]
        body = f"<h1>{thing['title']}</h1><dl>{facts}<dt>Seller<dd>{seller}</dl>"
        routes[f"/lamps/{number}"] = FRAME.format(title="Lamp", body=body)
        items += f"<li><h3><a href=/lamps/{number}>{thing['title']}</a></h3>"
        items += f"<time datetime={day}T09:30:00Z>May</time><i class=shop>{seller}</i>"
        items += f"<b class=bids>{number % 3}</b>" * bool(number % 3)
    routes["/lamps"] = FRAME.format(title="All", body=f"<ul>{items}</ul>")
    records = auto(serve(routes).url("/lamps"))
    assert "seller" not in str(records)
    assert joined(records, ("title", "bids", "date", "listed", "offers")) == [
        (t["title"], t["id"] % 3, f"2024-05-{t['id']:02}T09:30:00+00:00", None, None)
        for t in THINGS
    ]


def test_a_value_that_each_title_holds_keeps_its_column(serve, auto):
    things = [
        thing | {"title": f"{maker} reading lamp L{thing['id']} in {colour}", "maker": maker}
        for thing, maker, colour in zip(THINGS, map(str.title, WORDS), WORDS[::-1], strict=True)
    ]
    routes = {f"/lamps/{thing['id']}": detail(thing) for thing in things}
    records = auto(serve(routes | {"/lamps": cards(things)}).url("/lamps"))
    assert joined(records, ("title", "maker")) == [(t["title"], t["maker"]) for t in things]


@pytest.mark.parametrize(
    "prices",
    [
        "<s class=was>£{was}</s> <span class=now>£{now}</span>",
        "<p class=price><s class=was>£{was}</s> <b>£{now}</b></p>",
        "<p class=price><del>£{was}</del> <ins>£{now}</ins></p>",
    ],
)
@pytest.mark.parametrize("every", [1, 3])
def test_a_struck_out_price_is_not_the_price(serve, auto, prices, every):
    routes = shop()
    for thing in THINGS:
        shown = prices.format(was=f"{thing['price'] + 7:.2f}", now=f"{thing['price']:.2f}")
        if thing["id"] % every:
            shown = re.sub(r"<(s|del)\b.*</\1>", "", shown)
        routes[f"/lamps/{thing['id']}"] = detail(thing).replace("<dl>", f"{shown}<dl>")
    records = auto(serve(routes).url("/lamps"))
    assert joined(records, ("title", "price")) == [(t["title"], t["price"]) for t in THINGS]
    assert not any("page_price" in record for record in records)
    if every == 1:
        assert joined(records, ("title", "old_price")) == [(name, now + 7) for name, now in ALL]


SALES = [
    "<p class=price>[<s>£{was}</s> ]£{now}</p>",
    "<p class=price>[<del><span class=amount>£{was}</span></del> <ins>]<span class=amount>£{now}</span></p>",
    "<p class=price>[<del>Was <span>£{was}</span></del> ]<b>£{now}</b></p>",
    "[<i style='text-decoration:line-through'>£{was}</i> ]<b>£{now}</b>",
]


@pytest.mark.parametrize("markup", SALES, ids=["bare", "nested", "worded", "styled"])
@pytest.mark.parametrize("every", [1, 3])
@pytest.mark.parametrize("where", ["card", "page"])
def test_a_sale_gives_its_present_price(serve, auto, markup, every, where):
    routes, items = {}, ""
    for thing in THINGS:
        shown = markup.format(was=f"{thing['price'] + 70:.2f}", now=f"{thing['price']:.2f}")
        shown = re.sub(r"\[(.*)\]", "" if thing["id"] % every else r"\1", shown)
        link = f"/lamps/{thing['id']}"
        routes[link] = detail(thing).replace("<dl>", shown * (where == "page") + "<dl>")
        items += f"<li class=card><h3><a href={link}>{thing['title']}</a></h3>"
        items += shown * (where == "card") + "</ins></li>"
    routes["/lamps"] = FRAME.format(title="All", body=f"<h1>All lamps</h1><ul>{items}</ul>")
    assert joined(auto(serve(routes).url("/lamps")), ("title", "price")) == ALL


def test_pages_that_need_no_rule_are_followed(serve, auto):
    routes = shop()
    for thing in THINGS:
        data = {"@type": "Product", "name": thing["title"], "brand": thing["maker"]}
        script = f"<script type=application/ld+json>{json.dumps(data)}</script>"
        body = f"{script}<h1>{thing['title']}</h1>"
        routes[f"/lamps/{thing['id']}"] = FRAME.format(title=thing["title"], body=body)
    assert joined(auto(serve(routes).url("/lamps")), ("title", "price", "brand")) == [
        (thing["title"], thing["price"], thing["maker"]) for thing in THINGS
    ]


def test_pages_that_add_nothing_are_said_to_be_left_out(serve, cli):
    site = serve({"/lamps": cards(THINGS), "*": FRAME.format(title="Lamp", body="<p>Sold out")})
    result = cli("crawl", site.url("/lamps"), "--auto", "w", "--delay", 0, "-o", "out.csv")
    assert "so they have no wrapper" in result.stderr and "parse_document" not in result.stderr
    assert [(row["title"], float(row["price"])) for row in read_csv()] == ALL


def test_a_link_for_more_is_taken_if_it_gives_other_items(serve, auto):
    routes = shop(pages=()) | {"/log?before=k": cards(THINGS[7:])}
    routes["/log"] = cards(THINGS[:7], pager="<a href=/log?before=k>More ↓</a>")
    assert joined(auto(serve(routes).url("/log"))) == ALL


def test_a_list_with_no_next_page_is_said_to_end(serve, cli):
    routes = shop(pages=()) | {"/log?show=14": cards(THINGS)}
    routes["/log"] = cards(THINGS[:7], pager="<a href=/log?show=14>more</a>")
    result = cli("new", serve(routes).url("/log"), "--site", "-o", "w")
    assert "No next page was found" in result.stderr
    assert "paging" not in Path("w/lamp_list.yaml").read_text()


def test_each_kind_of_linked_page_gets_a_wrapper(serve, auto):
    routes = shop(lambda id, **_: f"/lamps/{id}" if id % 2 else f"/films/{id}")
    for thing in THINGS[1::2]:
        video = f"<h1>{thing['title']}</h1><table><tr><th>Minutes<td>{thing['id']}</table>"
        routes[f"/films/{thing['id']}"] = FRAME.format(title="Film", body=video)
    records = auto(serve(routes).url("/lamps"))
    assert joined(records) == ALL
    for record in (record for record in records if "items" not in record):
        assert f"/{record['_wrapper']}s/" in record["location"]


@pytest.mark.parametrize("path", ["/lamps/{id}", "/rooms/{room}/{id}"])
def test_a_list_of_categories_leads_on_to_their_items(serve, auto, path):
    rooms, routes = ["hall", "study", "porch"], {}
    for number, room in enumerate(rooms):
        link = partial(path.format, room=room)
        routes |= {link(**thing): detail(thing) for thing in THINGS[number::3]}
        routes[f"/rooms/{room}"] = cards(THINGS[number::3], link)
    links = "".join(f"<li><a href=/rooms/{room}>For the {room}</a>" for room in rooms)
    routes["/"] = FRAME.format(title="Rooms", body=f"<h1>Rooms</h1><ul class=rooms>{links}</ul>")
    assert joined(auto(serve(routes).url("/")), ("title", "maker")) == [
        (thing["title"], thing["maker"]) for thing in THINGS
    ]


def test_dated_items_are_the_rows_though_their_pages_list_more(serve, auto):
    def projects(words, owner, pager=""):
        row = (
            "<li><h3><a href=/{0}>{0}</a> / <a href=/{0}/{1}>{1}</a></h3><time>2024-05-1{2}</time>"
        )
        rows = "".join(row.format(owner, word, len(word)) for word in words)
        return FRAME.format(title="All", body=f"<ul>{rows}</ul>{pager}")

    def project(request):
        files = cards(THINGS, lambda id, **_: f"{request.path}/files/{id}")
        return files.replace(
            "All lamps", f"Files</h1><p class=licence>Use {request.path[::-1]}<h1>"
        )

    routes = {"*": project, "/all?page=4": projects(WORDS[11:], "bob")}
    for n, path in enumerate(["/all", "/all?page=2", "/all?page=3"]):
        routes[path] = projects(WORDS[4 * n : 11][:4], "ada", f"<a href=?page={n + 2}>Next</a>")
    site = serve(routes)
    records = auto(site.url("/all"))
    assert sorted(each["title"] for each in records if each["_wrapper"] == "item") == WORDS
    assert not [path for path in site.paths if "/files/" in path]


def test_the_sample_is_small_and_polite(serve, cli):
    things = [thing | {"id": 100 * n + thing["id"]} for n in range(9) for thing in THINGS]
    routes = {f"/lamps/{thing['id']}": detail(thing) for thing in things}
    routes["/robots.txt"] = "User-agent: *\nDisallow: /lamps/1$\nCrawl-delay: 0.1"
    routes["/lamps"] = routes["*"] = lambda request: cards(
        things[(number := int(query(request).get("page", 1))) * 14 - 14 :][:14],
        pager=f'<a href="?page={number + 1}">Next</a>',
    )
    site = serve(routes)
    assert cli("new", site.url("/lamps"), "--site", "-o", "w", "-H", "X-Key: k").exit_code == 0
    assert 8 < len(site.requests) <= 30 and "/lamps/1" not in site.paths
    assert all(request.headers["x-key"] == "k" for request in site.requests[1:])
    assert min(b.at - a.at for a, b in pairwise(site.requests[1:])) > 0.05


def test_links_to_other_sites_are_values_and_are_not_followed(serve, auto):
    other = serve({"*": "<h1>Elsewhere</h1>"})
    site = serve({"/": cards(THINGS, lambda id, **_: other.url(f"/{id}"))})
    assert listed(auto(site.url("/"))) == ALL
    assert not other.requests


@pytest.mark.parametrize("start", ["/lamps", "/"])
def test_a_folder_is_used_again_and_its_files_are_kept(serve, auto, start):
    site = serve(shop() | {"/": redirect("/lamps")})
    Path("w").mkdir()
    Path("w/lamp.yaml").write_text("name: mine\n")
    auto(site.url(start))
    listing = Path("w/lamp_list.yaml")
    listing.write_text(listing.read_text().replace("price:", "cost:"))
    files = {path: path.read_bytes() for path in Path("w").glob("*.yaml")}
    assert files[Path("w/lamp.yaml")] == b"name: mine\n"
    site.routes["/lamps/1"] = detail(THINGS[0])
    records = list(mmd.auto_crawl(site.url(start), "w", delay=0))
    assert joined([record.to_dict() for record in records], ("title", "cost")) == ALL
    assert {path: path.read_bytes() for path in Path("w").glob("*.yaml")} == files


def test_a_page_that_is_no_listing_gets_a_message_and_no_wrapper(serve, cli):
    prose = "".join(f"<p>{f'The {word} lamp was lit at dusk, and burned. ' * 6}" for word in WORDS)
    related = "".join(f"<li><a href=/{word}>More on {word}</a> <i>{word}</i>" for word in WORDS[:4])
    body = f"<article><h1>Lamps</h1>{prose}</article><aside><ul>{related}</ul></aside>"
    site = serve({"/story": FRAME.format(title="Lamps", body=body)})
    result = cli("crawl", site.url("/story"), "--auto", "w")
    assert result.exit_code == 1 and "does not look like a listing" in result.stderr
    assert "404" in cli("new", site.url("/gone"), "--site", "-o", "w").stderr
    with pytest.raises(NotLearnt):
        mmd.auto_crawl(site.url("/story"), "w")
    assert not list(Path().iterdir()) and site.pages.count("/amber") == 0


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>Nothing found</h1><aside><ul>{LINKS}</ul></aside>",
        f"<h1>Oak lamp</h1><p>£4.50</p><h2>You may like</h2><ul>{LINKS}</ul>",
        "<h1>Care</h1>"
        + "".join(f"<p><b>{word}</b> <i>{f'Dust {word}. ' * 9}</i>" for word in WORDS),
        {"status": "ok", "checks": [{"name": "disk", "ok": True}]},
    ],
    ids=["a sidebar", "related items", "paragraphs", "one record"],
)
def test_a_list_that_is_beside_the_point_is_no_listing(serve, body):
    page = FRAME.format(title="Lamps", body=body) if type(body) is str else as_json(body)
    with pytest.raises(NotLearnt):
        mmd.auto_crawl(serve({"/": page}).url("/"), "w", delay=0)


@pytest.mark.parametrize("heading", ["Popular lamps", "Recently added", "Trending"])
def test_a_pages_own_list_may_have_a_heading_that_sidebars_have_too(serve, tmp_path, heading):
    body = f"<h1>Lamps</h1><h2>{heading}</h2><ul>{LINKS}</ul>"
    site = serve({"/": FRAME.format(title="Lamps", body=body)})
    listing, *_ = mmd.auto_crawl(site.url("/"), tmp_path, delay=0)
    assert len(listing["items"]) == len(WORDS)


def test_such_a_heading_after_a_products_price_makes_no_listing(serve, tmp_path):
    own = "<h1>Oak lamp</h1><span class=price>£4.50</span><button>Add to cart</button>"
    body = f"{own}<h2>Recently viewed</h2><ul>{LINKS}</ul>"
    site = serve({"/oak-lamp": FRAME.format(title="Oak lamp", body=body)})
    with pytest.raises(NotLearnt):
        mmd.auto_crawl(site.url("/oak-lamp"), tmp_path, delay=0)


def by_offset(start):
    return THINGS[int(start) :][:5], (int(start) + 5) * (int(start) + 5 < len(THINGS))


def cursor_api(request):
    things, after = by_offset(query(request).get("pageToken", "c0")[1:])
    return as_json({"items": things, **({"nextPageToken": f"c{after}"} if after else {})})


def offset_api(request):
    start = query(request).get("skip", 0)
    return as_json({"products": by_offset(start)[0], "total": 14, "skip": int(start)})


def page_api(request):
    return as_json(by_offset(5 * int(query(request).get("page", 1)) - 5)[0])


def link_api(request):
    things, after = by_offset(query(request).get("from", 0))
    return as_json(things, **({"Link": f'</api?from={after}>; rel="next"'} if after else {}))


def unpaged_api(request):
    return as_json({"data": THINGS})


@pytest.mark.parametrize("api", [cursor_api, offset_api, page_api, link_api, unpaged_api])
def test_an_api_is_paged(serve, auto, api):
    assert listed(auto(serve({"*": api}).url("/api"))) == ALL


def test_an_api_that_shows_browsers_a_page_is_asked_for_json(serve, auto):
    def api(request):
        if request.headers["accept"] == "application/json":
            return link_api(request)
        return Answer(f"<h1>Lamps</h1><pre>{THINGS}</pre>", headers={"Vary": "Accept, Cookie"})

    assert listed(auto(serve({"*": api}).url("/api"))) == ALL


@pytest.mark.parametrize("key", ["page", "nextCursor"])
def test_data_in_a_script_is_paged_by_what_stands_beside_it(serve, auto, key):
    def shell(request):
        number = int(query(request).get("page") or query(request).get("cursor", "c1")[1:])
        beside = {"page": number} if key == "page" else {key: f"c{number + 1}" * (number < 3)}
        data = json.dumps({"props": {"lamps": by_offset(5 * number - 5)[0], **beside}})
        return f"<div id=app></div><script type=application/json>{data}</script>"

    assert listed(auto(serve({"*": shell}).url("/lamps"))) == ALL


def test_a_key_in_the_url_is_in_no_file(serve, auto):
    auto(serve({"*": unpaged_api}).url("/api?api_key=Zx81kq77Lm02"))
    assert not [p for p in Path("w").rglob("*.*") if b"Zx81kq77Lm02" in p.read_bytes()]


def test_a_next_button_is_sent(serve, auto):
    def listing(request):
        start = int(dict(parse_qsl(request.body.decode())).get("start", 0))
        things, after = by_offset(start)
        form = f"<form method=post><button id=go name=start value={after}>Next</button></form>"
        return cards(things, pager=form * bool(after))

    assert joined(auto(serve(shop() | {"/lamps": listing}).url("/lamps"))) == ALL


APP = """<!doctype html><title>Lamps</title><main><ul id=all></ul><button id=more>%s</button></main>
<script>let page = 0
async function load() {
  const things = await (await fetch(`/api/lamps?page=${++page}`)).json()
  const rows = things.map(t => `<li><h3>${t.title}</h3><b class=price>£${t.price}</b></li>`)
  all.innerHTML = %s + rows.join("")
  more.hidden = things.length < 5
}
more.onclick = load; load()</script>"""


@needs_browser
@pytest.mark.parametrize(
    ("app", "setting"),
    [
        (APP % ("Load more", "all.innerHTML"), "render: browser"),
        (APP % ("Next", "''"), "capture: /api/lamps"),
    ],
    ids=["rows are added", "rows are replaced"],
)
def test_a_list_that_a_script_loads_is_read_in_the_browser(serve, auto, app, setting):
    assert listed(auto(serve({"/": app, "*": page_api}).url("/"))) == ALL
    assert setting in next(Path("w").glob("*.yaml")).read_text()


@needs_browser
def test_items_whose_pages_a_script_fills_in_are_read_in_the_browser(serve, auto):
    shell = """<!doctype html><main id=it></main><script>
    fetch("/api" + location.pathname).then(reply => reply.json()).then(t => {
      it.innerHTML = `<h1>${t.title}</h1><dl><dt>Maker<dd>${t.maker}</dl>` })</script>"""
    routes = {f"/api/lamps/{thing['id']}": as_json(thing) for thing in THINGS}
    records = auto(serve(routes | {"/lamps": cards(THINGS[:4]), "*": shell}).url("/lamps"))
    assert joined(records, ("title", "maker")) == [(t["title"], t["maker"]) for t in THINGS[:4]]
