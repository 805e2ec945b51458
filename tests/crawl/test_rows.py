"""`--rows`: the user's table comes back, row for row, with the fields filled in."""

import csv
import subprocess
import zipfile
from datetime import date, datetime, time

import openpyxl
import pytest
from openpyxl.styles import Alignment, Color, Font, PatternFill

import mmd
from mmd.errors import UsageError
from tests.crawl.support import start_crawl, titled_by_path, wait_until
from tests.servers import Answer, html, redirect

WRAPPERS = """
name: shop
extends: document
selector: {url_regex: "https?://[^/]+/shop/.*"}
fields:
  title: h1
  price: {css: .price, type: Float}
  opened: {css: time, type: Date}
  tags: {each: .tag}
  fax: .fax
  owner: {css: .owner, fields: {name: b}}
  staff: {each: .staff, fields: {name: b, role: i}}
---
name: member
extends: document
selector: {url_regex: "https?://[^/]+/person/.*"}
fields: {title: h1, age: {css: .age, type: Integer}}
---
name: search_form
extends: document
fields: {hit: h2}
actions: [{submit_form: form, with: {q: "{q}"}}]
"""
ANN = """<h1>Ann's</h1><p class=price>9.5</p><time>2020-05-17</time>
<p class=tag>tea</p><p class=tag>cake</p>"""
BO = """<h1>=1+1</h1><p class=owner><b>Bo</b></p>
<p class=staff><b>Cy</b><i>cook</i></p><p class=staff><b>Di</b></p>"""


@pytest.fixture
def site(serve):
    return serve(
        {
            "/shop/ann": ANN,
            "/shop/bo": BO,
            "/shop/old": redirect("/shop/ann"),
            "/shop/older": redirect("/shop/ann"),
            "/person/eve": "<h1>Eve</h1><p class=age>41</p>",
            "/robots.txt": "User-agent: *\nDisallow: /private",
        }
    )


@pytest.fixture
def fill(crawl, tmp_path, monkeypatch):
    """Crawl a file, or the text of a CSV file, and return the rows of the output."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shops.yaml").write_text(WRAPPERS)
    usual = {"repository": mmd.Repository.load("shops.yaml"), "wrapper": None, "rows": True}

    def run(inputs, output="out.csv", **options):
        if "\n" in inputs:
            (tmp_path / "in.csv").write_text(inputs)
            inputs = "in.csv"
        run.summary = crawl(inputs, output=output, **usual | options).summary
        return read(run.summary.paths[0])

    return run


def read(path):
    if path.suffix == ".xlsx":
        return [list(row) for row in openpyxl.load_workbook(path).worksheets[0].values]
    with path.open(newline="") as file:
        return list(csv.reader(file, "excel-tab" if path.suffix == ".tsv" else "excel"))


def column(rows, name):
    return [row[rows[0].index(name)] for row in rows[1:]]


def save(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save("in.xlsx")
    return book


def test_a_messy_workbook_comes_back_row_for_row(fill, site):
    ann, day = site.url("/shop/ann"), datetime(2024, 3, 2)
    given = [
        ["Shops, spring"],
        [],
        ["Zip", "Website", "Price", "Seen", "Active", "Opens"],
        [1234, ann, 0.25, day, True, time(9, 30)],
        ["007", None, 12, None, False],
        [3, "ask Bo"],
        [],
        [4, ann, 1],
        [5, site.url("/shop/gone")],
        [6, site.url("/shop/old")],
        [7, site.url("/private")],
    ]
    book = save(Shops=given)
    sheet = book["Shops"]
    sheet.merge_cells("A1:F1")
    sheet["A1"].font, sheet["A1"].alignment = Font(size=16), Alignment(horizontal="center")
    for cell in sheet[3]:
        cell.font = Font(bold=True, color=Color(theme=0))
        cell.fill = PatternFill("solid", fgColor=Color(theme=4))
    for name, format in {"A4": "00000", "C4": "0%", "D4": "dd/mm/yyyy"}.items():
        sheet[name].number_format = format
    sheet["A900"].font = Font(bold=True)
    book.save("in.xlsx")

    rows = fill("in.xlsx", "out.xlsx")

    assert [row[:6] for row in rows] == [row + [None] * (6 - len(row)) for row in given]
    fields, nothing = ["Ann's", ann, 9.5, datetime(2020, 5, 17), "tea; cake"], [None] * 5
    assert [row[6:] for row in rows[2:]] == [
        ["_status", "title", "location", "price_2", "opened", "tags"],
        ["ok", *fields],
        ["no URL", *nothing],
        ["bad URL", *nothing],
        [None, *nothing],
        ["ok", *fields],
        ["HTTP 404", *nothing],
        ["ok", *fields],
        ["robots.txt", *nothing],
    ]
    assert "repeated URL" not in fill.summary.failures
    assert fill.summary.total == 7
    (sheet,) = openpyxl.load_workbook("out.xlsx")
    assert (sheet.title, sheet.freeze_panes, sheet.auto_filter.ref) == ("Shops", "A4", "A3:L11")
    assert (sheet["A1"].font.size, sheet["A1"].alignment.horizontal) == (16, "center")
    assert str(sheet.merged_cells) == "A1:F1"
    looks = {(cell.font.bold, cell.font.color.rgb, cell.fill.fgColor.rgb) for cell in sheet[3]}
    assert looks == {(True, "FFFFFFFF", "FF4F81BD")}
    formats = [sheet[name].number_format for name in ("A4", "C4", "D4", "K4")]
    assert formats == ["00000", "0%", "dd/mm/yyyy", "yyyy-mm-dd"]
    assert sheet["E4"].data_type == "b"
    assert sheet.column_dimensions["B"].width > len(ann)
    assert fill("in.xlsx")[3][:7] == ["01234", ann, "0.25", "2024-03-02", "True", "09:30:00", "ok"]


def test_types_share_columns_and_nested_values_are_readable(fill, site):
    rows = fill(f"id,url\n1,{site.url('/shop/bo')}\n2,{site.url('/person/eve')}\n")
    shop, person = (dict(zip(rows[0][2:], row[2:], strict=True)) for row in rows[1:])
    assert shop == {
        "_status": "ok",
        "_type": "shop",
        "title": "'=1+1",
        "age": "",
        "owner.name": "Bo",
        "staff": "name: Cy, role: cook\nname: Di",
    }
    assert (person["_type"], person["title"], person["age"]) == ("member", "Eve", "41")


@pytest.mark.parametrize("order", [("old", "older", "ann"), ("ann", "old", "older")])
def test_each_line_of_a_list_gets_the_page_that_it_leads_to(fill, site, order):
    urls = [site.url(f"/shop/{name}") for name in (*order, "ann?utm_source=x", "old")]
    rows = fill("# shops\n" + "\n".join(urls), "out.tsv", concurrency=1)
    assert column(rows, "url") == urls
    assert column(rows, "title") == ["Ann's"] * 5


def test_a_csv_files_cells_are_numbers_and_dates_in_excel_only_where_that_is_sure(fill, site):
    url = site.url("/shop/ann")
    rows = fill(f"sep=;\nn;zip;cost;size;url\n1;01234;9.50;1.234;{url}\n2;99999;;2;\n", "out.xlsx")
    assert [row[:4] for row in rows[1:]] == [[1, "01234", 9.5, "1.234"], [2, "99999", None, "2"]]
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert sheet["C2"].number_format == "0.00"
    assert all(cell.font.bold for cell in sheet[1])
    rows = fill(f"seen,due,url\n2024-03-02,02/03/2024,{url}\n", "out.xlsx")
    assert rows[1][:2] == [datetime(2024, 3, 2), "02/03/2024"]


def test_no_cell_is_a_formula_and_no_secret_is_shown(fill, site):
    site.routes["*"] = lambda request: html(request.path)
    with_key = site.url("/shop/x?api_key=hunter2hunter2")
    with_password = site.url("/shop/bo").replace("//", "//me:hunter2@")
    book = save(S=[["note", "url"], ["x", with_key], ["y", with_password], ["z", "here"]])
    book["S"]["B4"].hyperlink = with_key
    book["S"]["A2"].value, book["S"]["A2"].data_type = "=2+2", "s"
    book.save("in.xlsx")
    rows = fill("in.xlsx", "out.xlsx")
    assert column(rows, "_status") == ["ok"] * 3
    assert (rows[1][0], column(rows, "title")[1]) == ("=2+2", "=1+1")
    with zipfile.ZipFile("out.xlsx") as archive:
        everything = b"".join(map(archive.read, archive.namelist()))
    assert b"hunter2" not in everything and b"<f>" not in everything
    link = openpyxl.load_workbook("out.xlsx").active["B4"]
    assert (link.value, link.hyperlink.target) == ("here", site.url("/shop/x?api_key=***"))
    assert fill("in.xlsx")[1][:2] == ["'=2+2", site.url("/shop/x?api_key=***")]


def test_sheets_stay_sheets(fill, site):
    shops, people = [["url"], [site.url("/shop/ann")]], [[7, site.url("/person/eve")]]
    book = save(Shops=shops, Notes=[["Due", date(2027, 1, 5)]], People=people, Hidden=shops)
    book["Hidden"].sheet_state = "hidden"
    book.save("in.xlsx")
    fill("in.xlsx", "out.xlsx")
    sheets = {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook("out.xlsx")}
    assert list(sheets) == ["Shops", "Notes", "People"]
    assert sheets["Notes"] == [("Due", datetime(2027, 1, 5))]
    assert sheets["People"][0] == ("column1", "url", "_status", "title", "age")
    fill("in.xlsx")
    assert [path.name for path in fill.summary.paths] == ["out.Shops.csv", "out.People.csv"]


def test_the_table_follows_a_crawl_that_goes_on_and_a_list_that_changes(fill, site):
    ann, bo, new = (site.url(f"/shop/{name}") for name in ("ann", "bo", "new"))
    table = f"id,url\n1,{ann}\n2,{bo}\n3,{new}\n"
    assert "_status" not in fill(table, rows=False, max_pages=1)[0]
    assert column(fill(table, max_pages=1), "_status") == ["ok", "not crawled", "not crawled"]
    assert column(fill(table, exclude="/bo"), "_status") == ["ok", "excluded", "HTTP 404"]
    site.routes["/shop/new"] = Answer(status=500)
    assert column(fill(table, retry_failed=True), "_status") == ["ok", "ok", "HTTP 500"]
    rows = fill(f"id,url\n0,{site.url('/person/eve')}\nrenamed,{ann}\n")
    assert [*zip(column(rows, "id"), column(rows, "title"), strict=True)] == [
        ("0", "Eve"),
        ("renamed", "Ann's"),
    ]
    assert site.pages.count("/shop/ann") == 1


def test_a_row_gets_the_answer_to_the_form_that_it_fills(fill, site):
    site.routes["/search"] = "<form action=/search><input name=q></form>"
    site.routes["*"] = lambda request: f"<h2>{request.path.partition('=')[2].upper()}</h2>"
    url = site.url("/search")
    rows = fill(f"q,url\nred,{url}\nblue,{url}\nred,{url}\n", wrapper="search_form")
    assert column(rows, "hit") == ["RED", "BLUE", "RED"]


def test_hidden_parts_sizes_and_merged_cells_are_kept(fill, site):
    ann, bo = site.url("/shop/ann"), site.url("/shop/bo")
    rows = [["North", "secret", ann], [None, "b"], [], ["South", "c", bo]]
    for heading in ([], [["Area", "Margin", "url"]]):
        book = save(S=heading + rows)
        sheet, first = book["S"], len(heading) + 1
        for letter in "AC":
            sheet.merge_cells(f"{letter}{first}:{letter}{first + 1}")
        sheet.column_dimensions["A"].width = 30
        sheet.column_dimensions["B"].hidden = True
        sheet.column_dimensions.group("D", "Z", hidden=True)
        sheet.row_dimensions[first].height = 45
        sheet.row_dimensions[first + 2].hidden = sheet.row_dimensions[first + 3].hidden = True
        book.save("in.xlsx")

        filled = fill("in.xlsx", "out.xlsx")

        assert [row[:3] for row in filled[1:]] == [(row + [None] * 3)[:3] for row in rows]
        assert column(filled, "title") == ["Ann's", "Ann's", None, "=1+1"]
        sheet = openpyxl.load_workbook("out.xlsx").active
        assert sorted(map(str, sheet.merged_cells)) == ["A2:A3", "C2:C3"]
        assert [name for name, each in sheet.column_dimensions.items() if each.hidden] == ["B"]
        assert [name for name, each in sheet.row_dimensions.items() if each.hidden] == [4, 5]
        assert (sheet.column_dimensions["A"].width, sheet.row_dimensions[2].height) == (30, 45)


def test_each_row_has_its_own_page_after_kills(serve, tmp_path):
    site, table, output = serve({"*": titled_by_path}), tmp_path / "in.csv", tmp_path / "out.csv"
    paths = [f"/{number % 350}" for number in range(400)]
    table.write_text("id,url\n" + "".join(f"{n},{site.url(p)}\n" for n, p in enumerate(paths)))
    for reached in (40, 200):
        with start_crawl(table, "--rows", "-o", output, "--delay", 0.004) as process:
            wait_until(lambda: len(site.pages) >= reached)  # noqa: B023
            process.kill()
    assert not output.exists()
    with start_crawl(table, "--rows", "-o", output) as process:
        errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert read(output)[1:] == [[str(n), site.url(p), "ok", p] for n, p in enumerate(paths)]


def test_an_output_that_was_edited_is_not_replaced(fill, site, tmp_path):
    table = f"id,url\n1,{site.url('/shop/ann')}\n"
    fill(table)
    (tmp_path / "out.csv").write_text("mine")
    assert fill(table) == [["mine"]]
    with pytest.raises(UsageError, match="was edited"):
        fill(table + "2,\n")
    assert (tmp_path / "out.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ("in.csv", {"output": "out"}, "needs -o NAME.xlsx"),
        ("in.csv", {"output": "out.jsonl"}, "needs -o NAME.xlsx"),
        ("in.csv", {"output": None}, "needs -o NAME.xlsx"),
        ("in.csv", {"output": "in.csv", "overwrite": True}, "is also an input"),
        ("in.csv", {"depth": 1}, "linked pages would have no place"),
        ("page.html", {}, "page.html is a saved page"),
        (".", {}, "is a folder"),
    ],
)
def test_what_it_cannot_do_is_refused_before_any_request(
    fill, site, tmp_path, inputs, options, message
):
    (tmp_path / "in.csv").write_text(site.url("/shop/ann"))
    (tmp_path / "page.html").write_text(ANN)
    with pytest.raises(UsageError, match=message):
        fill(inputs, **options)
    assert not site.requests


def test_the_command_fills_in_a_table_from_stdin(serve, tmp_path):
    site, output = serve({"/a": html("A")}), tmp_path / "out.csv"
    process = start_crawl("-", "--rows", "-o", output, stdin=subprocess.PIPE)
    _, errors = process.communicate(f"id,url\n1,{site.url('/a')}\n2,{site.url('/a')}\n")
    assert process.returncode == 0, errors
    assert read(output)[1:] == [[n, site.url("/a"), "ok", "A"] for n in "12"]


def test_a_refresh_reaches_the_table(fill, site):
    table = f"id,url\n1,{site.url('/shop/ann')}\n2,{site.url('/shop/bo')}\n"
    fill(table)
    site.routes["/shop/ann"] = ANN.replace("9.5", "7.5")
    del site.routes["/shop/bo"]
    rows = fill(table, refresh=True)
    assert (column(rows, "price"), column(rows, "_status")) == (["7.5", ""], ["ok", "HTTP 404"])
    site.routes["/shop/ann"] = Answer(status=500)
    rows = fill(table, refresh=True)
    assert (column(rows, "price")[0], column(rows, "_status")[0]) == ("7.5", "HTTP 500")


def test_a_dash_in_a_cell_stays_a_dash(fill, site):
    rows = fill(f"url,fax\n{site.url('/shop/ann')},-\n{site.url('/shop/bo')},-A1\n")
    assert column(rows, "fax") == ["-", "'-A1"]


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('url,a,b\n{},  indented," x, y"\n', ["  indented", " x, y"]),
        ('url,a,b\n{},1, "x, y"\n', ["1", "x, y"]),
        ("url, a, b\n{}, 1, x\n", ["1", "x"]),
    ],
)
def test_a_cell_keeps_its_leading_spaces_unless_they_pad_the_delimiter(site, fill, text, cells):
    assert fill(text.format(site.url("/shop/ann")))[1][1:4] == [*cells, "ok"]


def test_a_formula_that_was_never_calculated_comes_back_as_text(site, fill):
    book = openpyxl.Workbook()
    for row in (["url", "n", "twice"], [site.url("/shop/ann"), 2, "=B2*2"]):
        book.active.append(row)
    book.save("in.xlsx")
    fill("in.xlsx", "out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=B2*2", "s")
