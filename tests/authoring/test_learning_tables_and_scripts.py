"""Learning finds cells by their headings, and values in scripts."""

import json

import pytest

import mmd
from mmd.authoring.learning import Pick, learn
from mmd.authoring.suggesting import suggest
from tests.authoring.test_learning import URL, each_syntax, read, taught
from tests.extraction.test_script_data import flight, nuxt, scripts

DEPOTS = """<table id=depots><tr><th>Region<th>Town<th>Vans
<tr><td rowspan=2>North<td><a href=/a>Alby</a><td>4<tr><td><a href=/b>Brock</a><td>7
<tr><td>South<td><a href=/c>Carn</a><td>2<tr><td>West<td><a href=/d>Dell</a><td>9</table>"""
MOVED = "<table id=depots><tr><th>Vans<th>Town<th>Region<tr><td>1<td><a href=/e>Eyre</a><td>East"
EYRE = {"region": "East", "town": "Eyre", "vans": 1}


@each_syntax
@pytest.mark.parametrize("first", [("North", "Alby", 4), ("North", "Brock", 7)])
def test_rows_are_learnt_by_their_headings(syntax, first):
    rows = [dict(zip(EYRE, row, strict=True)) for row in (first, ("South", "Carn", 2))]
    text = taught(DEPOTS, {"rows": rows}, syntax)
    assert read(text, DEPOTS)["rows"][1] == {"region": "North", "town": "Brock", "vans": 7}
    assert read(text, MOVED) == {"rows": [EYRE]}


@each_syntax
def test_a_list_of_values_is_a_column(syntax):
    text = taught(DEPOTS, {"vans": [4, 7], "links": ["/a", "/b"]}, syntax)
    assert read(text, MOVED) == {"vans": [1], "links": ["https://shop.test/e"]}


def test_of_two_columns_that_fit_the_one_with_the_fields_name_wins():
    page = "<table><tr><th>ID<th>Stock<tr><td>1<td>1<tr><td>2<td>2<tr><td>3<td>8</table>"
    text = taught(page, {"rows": [{"stock": 1}, {"stock": 2}]})
    assert read(text, page)["rows"][2] == {"stock": 8}


def test_a_new_wrapper_has_every_column():
    record = read(suggest([mmd.Resource(f"<form>{DEPOTS}</form>", URL)], "depots")[0].text, MOVED)
    assert record["items"] == [EYRE | {"link": "https://shop.test/e"}]


@pytest.mark.parametrize(
    "page",
    [
        lambda code: scripts(f"var item = {{code: '{code}', sold: !0}}"),
        lambda code: scripts(f"s = JSON.parse({json.dumps(json.dumps({'code': code}))})"),
        lambda code: flight(f'5:["$","$L6",null,{{"item":{{"code":"{code}"}}}}]\n'),
        lambda code: nuxt({"data": 1}, {"code": 2}, code),
        lambda code: scripts(f"__NUXT__=(function(a){{return {{code:a}}}}('{code}'))"),
    ],
)
def test_values_in_scripts(page):
    text = taught("<p>Kettle" + page("K-100"), {"code": "K-100"})
    assert "regex" not in text
    assert read(text, "<p>Pot" + page("P-2")) == {"code": "P-2"}


def test_a_picked_lazy_picture_is_the_real_one():
    body = "<img class=photo src=/blank.gif data-src=/k.jpg>"
    page = mmd.Resource(body, URL)
    text = learn([(page, {"photo": Pick(page.html.select_one("img"), "src")})], "w").text
    assert (
        read(text, body)
        == read(text, "<img class=photo src=/k.jpg>")
        == {"photo": "https://shop.test/k.jpg"}
    )


def test_show_check_and_explain_know_tables(cli, tmp_path):
    (tmp_path / "p.html").write_text(DEPOTS)
    (tmp_path / "w.yaml").write_text(
        "name: w\nselector: shop.test\nfields:\n  rows: {table: table, columns: [Twon, Vans: Integer]}\n"
        "  none: {table: .x, column: Town}\n  link: {column: Town, css: 'a::attr(href)'}\n"
    )
    assert "column Vans" in cli("show", "w", "-w", "w.yaml").stdout
    assert cli("check", "w.yaml").exit_code == 0
    explained = cli("extract", "p.html", "--url", URL, "-w", "w.yaml", "--explain").stdout
    assert "column Vans (w.yaml:4): matches in 4 of 4" in explained
    assert "no match\n      the table has no column 'Twon'. Did you mean 'Town'?" in explained
    assert "there is no table with rows of data" in explained


def test_learning_reads_a_column_as_extraction_does():
    page = "<ul><li>4.744<li>12.5<li>0.25</ul>"
    text = taught(page, {"sizes": [4.744, 12.5, 0.25]}, "yaml")
    assert read(text, page)["sizes"] == [4.744, 12.5, 0.25]
