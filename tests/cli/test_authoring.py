"""`mmd learn`, `mmd new` and `mmd repair`."""

import json
from pathlib import Path

import pytest

from tests.authoring.test_learning import CARDS, URL


@pytest.fixture
def learn(cli):
    Path("page.html").write_text(f"<h1>Café books</h1>{CARDS}", encoding="utf-8")
    return lambda *options: cli(
        "learn", "page.html", "--url", URL, "--content-type", "text/html; charset=utf-8", *options
    )


@pytest.mark.parametrize("file", ["shelf.yaml", "new/shelf.xml"])
def test_a_learnt_wrapper_passes_its_check(cli, learn, file):
    fields = [
        "title=Café books",
        "books.name=Dune",
        "books.cost=9.50",
        "books.name=Emma",
        "isbn=978",
    ]
    result = learn("-o", file, *(f"--field={field}" for field in fields))
    assert "not found: isbn = '978'" in result.stderr
    assert cli("check", "--strict", file).exit_code == 0
    record = json.loads(cli("extract", "page.html", "--url", URL, "-w", file).stdout)
    assert record["books"][3] == {"name": "Ulysses", "cost": 12.0}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_without_a_file_the_wrapper_is_printed(learn, encoding):
    Path("values.json").write_text('{"title": "Café books"}', encoding=encoding)
    assert "  title: h1\n" in learn("--values", "values.json").stdout
    assert not Path("examples").exists()


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ('{"a":\n}', "values.json:2: not valid JSON"),
        ('{"a": "x", "a": "y"}', "'a' is given twice"),
        ('[{"a": "x"}, {"a": "y"}]', "A list of records needs a name"),
    ],
)
def test_a_bad_values_file_is_refused(learn, values, message):
    Path("values.json").write_text(values)
    result = learn("--values", "values.json")
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_no_file_is_replaced_unasked(cli, learn):
    Path("examples").mkdir()
    for name in ("shelf.yaml", "examples/shelf.html"):
        Path(name).write_text("mine")
    options = ["--field", "title=Café books", "-o", "shelf.yaml"]
    assert learn(*options).exit_code == cli("new", "page.html", "-o", "shelf.yaml").exit_code == 2
    assert Path("shelf.yaml").read_text() == "mine"
    assert learn(*options, "--force").exit_code == learn(*options, "--force").exit_code == 0
    assert Path("examples/shelf.html").read_text() == "mine"
    assert len(list(Path("examples").glob("*.expected.json"))) == 1


def test_new_suggests_a_type_its_data_and_the_records(cli):
    item = {"@type": "Product", "name": "Book box", "color": "Green", "offers": {"price": "30"}}
    data = f'<script type="application/ld+json">{json.dumps(item)}</script>'
    Path("page.html").write_text(f"{data}<h1>Book box</h1>{CARDS}")
    assert cli("new", "page.html", "--url", URL).exit_code == 0
    assert "extends: product" in Path("shop.yaml").read_text()
    assert cli("check", "--strict", "shop.yaml").exit_code == 0
    record = json.loads(cli("extract", "page.html", "--url", URL, "-w", "shop.yaml").stdout)
    assert (record["title"], record["price"], record["color"]) == ("Book box", 30, "Green")
    assert record["items"][1]["link"] == "https://shop.test/b/Emma"


@pytest.mark.parametrize("file", ["shelf.yaml", "shelf.xml"])
def test_repair_writes_only_when_asked(cli, learn, file):
    learn("-o", file, "--field=books.cost=9.50", "--field=books.cost=6.25")
    before = Path(file).read_text()
    Path("new.html").write_text(CARDS.replace("cost", "amount"))
    assert ".amount" in cli("repair", file, "new.html").stdout
    assert Path(file).read_text() == before
    assert cli("repair", file, "new.html", "--write").exit_code == 0
    assert "2 examples passed" in cli("check", file).output
    assert "No field is broken" in cli("repair", file, "new.html").stderr


def test_repair_takes_from_a_further_page_what_the_first_lacks(cli, learn):
    learn("-o", "shelf.yaml", "--field=books.cost=9.50", "--field=books.cost=6.25")
    Path("closed.html").write_text("<p>Closed for the summer</p>")
    Path("new.html").write_text(CARDS.replace("cost", "amount"))
    result = cli("repair", "shelf.yaml", "closed.html", "new.html")
    assert (result.exit_code, ".amount" in result.stdout) == (0, True)


def test_repair_says_what_it_cannot_do(cli, learn):
    learn("-o", "shelf.yaml", "--field=cost=9.50")
    Path("new.html").write_text("<p>Closed for the summer</p>")
    result = cli("repair", "shelf.yaml", "new.html", "--write")
    assert (result.exit_code, result.stdout, "unsure of cost" in result.stderr) == (1, "", True)
    Path("examples/shelf.expected.json").unlink()
    assert "no saved example" in cli("repair", "shelf.yaml", "new.html").stderr


@pytest.mark.parametrize("suffix", ["yaml", "xml"])
def test_what_new_and_learn_write_crawls_a_paged_site_unedited(cli, serve, suffix):
    def listing(numbers, pager):
        card = (
            '<li class=card><a href="/p/lamp-{0}"><h3>Lamp {0}</h3></a><b class=price>{0}9</b></li>'
        )
        return f"<title>Lamps</title><ul>{''.join(map(card.format, numbers))}</ul><p>{pager}</p>"

    back = '<a href="?page={}">Prev</a> '.format
    site = serve(
        {
            "/shop?page=1": listing([1, 2, 3], '<a href="?page=2">Next »</a>'),
            "/shop?page=2": listing([4, 5, 6], back(1) + '<a href="?page=3">Next »</a>'),
            "/shop?page=3": listing([7], back(2)),
            "*": '<nav><a href="/my/cart">Cart</a></nav><h1>Lamp</h1><a href="/makers/1">By</a>',
        }
    )
    start = f"{site.origin}/shop?page=1"
    cli("new", start, "-o", f"w/shop.{suffix}")
    lamp = f"{site.origin}/p/lamp-1"
    learnt = cli("learn", lamp, "--field", "title=Lamp", "-o", f"w/lamp.{suffix}")
    assert "whole site" not in learnt.stderr
    assert "whole site" in cli("new", f"{site.origin}/2020/about").stderr
    assert cli("which", f"{site.origin}/makers/1", "-w", "w").stdout.endswith("web_page\n")
    assert cli("check", "w", "--strict").exit_code == 0
    assert "lamp: 7, shop: 3" in cli("crawl", start, "-w", "w", "--depth", 1, "--delay", 0).stderr
