import csv
import json
import sqlite3
import sys
from contextlib import closing
from datetime import UTC, date, datetime
from xml.etree import ElementTree

import openpyxl
import polars
import pytest

import mmd
from mmd.exporting.writers import excel as excel_file
from mmd.metadata import PartialDate, to_json
from tests.output.records import FILM, FULL, SPARSE, book, film

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1", "{=1}", "<r><t>x</t></r>"]


@pytest.fixture(params=["out", "out.jsonl"])
def source(request, crawled):
    return crawled(SPARSE, FULL, FILM, name=request.param)


def csv_rows(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return [{k: v for k, v in row.items() if v} for row in csv.DictReader(file, **options)]


def sheet_rows(sheet):
    header, *rows = sheet.values
    return [{k: v for k, v in zip(header, row, strict=True) if v is not None} for row in rows]


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def test_json_and_json_lines(source, tmp_path):
    expected = to_json([SPARSE, FULL, FILM])
    (lines,) = mmd.export(source, tmp_path / "a.jsonl")
    assert list(map(json.loads, lines.read_text().splitlines())) == expected
    assert json.loads(mmd.export(source, tmp_path / "a.json")[0].read_text()) == expected


@pytest.mark.parametrize(("suffix", "dialect"), [("csv", "excel"), ("tsv", "excel-tab")])
def test_csv_has_every_column_and_a_file_for_each_type(source, tmp_path, suffix, dialect):
    books, films = mmd.export(source, tmp_path / f"a.{suffix}")
    assert (books.name, films.name) == (f"a.book.{suffix}", f"a.film.{suffix}")
    sparse, full = csv_rows(books, dialect=dialect)
    assert sparse == SPARSE
    for name in ("tags", "extra", "remarks", "_input", "_warnings"):
        if name in full:
            assert json.loads(full[name]) == FULL[name]
    cells = [full[name] for name in ("title", "order", "in_print", "published", "maker.city")]
    assert cells == [FULL["title"], "-5", "true", "2008-05-20", "Tyler"]
    assert json.loads(full["remarks"]) == FULL["remarks"]


def test_no_csv_cell_is_a_formula(crawled, tmp_path):
    source = crawled(*(book(title=text) for text in [*FORMULAS, "-5", "it's"]))
    titles = [row["title"] for row in csv_rows(mmd.export(source, tmp_path / "a.csv")[0])]
    assert titles == [*(f"'{text}" for text in FORMULAS[:-2]), *FORMULAS[-2:], "-5", "it's"]
    raw = csv_rows(mmd.export(source, tmp_path / "b.csv", raw_text=True)[0])
    assert [row["title"] for row in raw[:-2]] == FORMULAS


def test_xml_has_scalars_as_attributes(crawled, tmp_path):
    source = crawled(FULL, film(title="bell\a <b>"))
    first, second = ElementTree.parse(mmd.export(source, tmp_path / "a.xml")[0]).getroot()
    assert (first.tag, first.get("title"), first.get("order")) == ("book", FULL["title"], "-5")
    assert [tag.text for tag in first.findall("tags")] == ["x", "y"]
    assert first.find("maker").attrib == FULL["maker"]
    assert [each.get("text") for each in first.iter("remark")] == ["Good", "Yes", "Long"]
    assert second.get("title") == "bell\ufffd <b>"


def test_sqlite_has_typed_columns_and_child_tables(source, tmp_path):
    (path,) = mmd.export(source, tmp_path / "a.sqlite")
    assert query(
        path, 'SELECT title, "order", price, in_print, published, maker_city FROM book'
    ) == [
        ("Sparse", None, None, None, None, None),
        (FULL["title"], -5, 12.5, 1, "2008-05-20", "Tyler"),
    ]
    assert query(path, "SELECT _parent_id, _position, value FROM book_tags") == [
        (2, 1, "x"),
        (2, 2, "y"),
    ]
    assert query(path, "SELECT text, stars FROM book_remarks") == [("Good", 4), ("Long", None)]
    assert query(path, "SELECT minutes FROM film") == [(90,)]
    assert query(path, "PRAGMA foreign_key_list(book_tags)")[0][2:5] == (
        "book",
        "_parent_id",
        "_id",
    )
    assert query(path, "PRAGMA foreign_key_check") == []


def test_parquet_has_nested_types(crawled, tmp_path):
    sparse, full = polars.read_parquet(
        mmd.export(crawled(SPARSE, FULL), tmp_path / "a.parquet")[0]
    ).to_dicts()
    assert {name: value for name, value in sparse.items() if value is not None} == SPARSE
    for name in ("title", "order", "price", "in_print", "published", "tags", "maker"):
        assert full[name] == FULL[name]
    assert full["remarks"][0] == {"text": "Good", "stars": 4, "replies": ['{"text":"Yes"}']}


@pytest.mark.parametrize(
    ("dates", "as_text"),
    [
        ([datetime(2020, 1, 2, 3, 4)], False),
        ([datetime(2020, 1, 2, 3, 4, tzinfo=UTC)], False),
        ([date(2020, 1, 2), datetime(2020, 1, 2, 3, 4)], True),
        ([PartialDate(2020)], True),
    ],
)
def test_no_part_of_a_date_is_invented(crawled, dates, as_text):
    column = mmd.to_polars(crawled(*(book(published=each) for each in dates)))["published"]
    assert column.to_list() == (to_json(dates) if as_text else dates)


def test_huge_integers_keep_their_digits(crawled, tmp_path):
    source = crawled(book(order=1), book(order=2**63, remarks=[{"stars": -(2**70)}]))
    (database,) = mmd.export(source, tmp_path / "a.db")
    assert query(database, 'SELECT "order" FROM book') == [("1",), (str(2**63),)]
    assert query(database, "SELECT stars FROM book_remarks") == [(str(-(2**70)),)]
    assert mmd.to_polars(source)["order"].to_list() == ["1", str(2**63)]
    sheet = openpyxl.load_workbook(mmd.export(source, tmp_path / "a.xlsx")[0]).active
    assert [row["order"] for row in sheet_rows(sheet)] == [1, str(2**63)]


def test_excel_has_typed_cells_and_no_formula(crawled, tmp_path):
    source = crawled(FULL, *(film(title=text) for text in FORMULAS))
    workbook = openpyxl.load_workbook(mmd.export(source, tmp_path / "a.xlsx")[0])
    (row,) = sheet_rows(workbook["book"])
    cells = [row[name] for name in ("title", "order", "price", "in_print", "published", "tags")]
    assert cells == [FULL["title"], -5, 12.5, True, datetime(2008, 5, 20), '["x","y"]']
    assert [row["title"] for row in sheet_rows(workbook["film"])] == FORMULAS
    assert all(cell.data_type != "f" for cells in workbook["film"] for cell in cells)


def test_excel_loses_nothing_past_its_limits(crawled, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(excel_file, "MAX_ROWS", 4)
    text = "😀abc" * 12_000
    source = crawled(*(film(minutes=n) for n in range(4)), film(title=text))
    workbook = openpyxl.load_workbook(mmd.export(source, tmp_path / "a.xlsx")[0])
    rows = sheet_rows(workbook["film"]) + sheet_rows(workbook["film_2"])
    assert [row.get("minutes") for row in rows] == [0, 1, 2, 3, None]
    start = rows[-1]["title"].removesuffix(" [continued in the sheet 'overflow']")
    assert start + "".join(row["text"] for row in sheet_rows(workbook["overflow"])) == text
    assert "longer than an Excel cell" in caplog.text


@pytest.mark.parametrize(
    ("suffix", "rows"),
    [
        ("jsonl", lambda path: path.read_text()),
        ("json", lambda path: json.loads(path.read_text())),
        ("csv", csv_rows),
        ("xml", lambda path: list(ElementTree.parse(path).getroot())),
        ("sqlite", lambda path: query(path, "SELECT * FROM records")),
        ("parquet", lambda path: polars.read_parquet(path).rows()),
        ("xlsx", lambda path: sheet_rows(openpyxl.load_workbook(path).active)),
        ("docset", lambda path: list(mmd.docset.open(path))),
    ],
)
def test_no_records_still_make_a_valid_file(crawled, suffix, rows):
    assert len(rows(crawled(name=f"a.{suffix}"))) == 0


def test_fields_and_explode(source, tmp_path):
    fields = ["TITLE", "remarks.text", "tags[2]"]
    books, films = mmd.export(source, tmp_path / "a.csv", fields=fields)
    assert csv_rows(books)[1] == {
        "title": FULL["title"],
        "remarks.text": '["Good","Long"]',
        "tags[2]": "y",
    }
    assert csv_rows(films) == [{"title": "Moving"}]
    (rows,) = mmd.export(source, tmp_path / "b.csv", explode="remarks", fields=["order", "remarks"])
    assert [(row.get("order"), row.get("remarks.text")) for row in csv_rows(rows)] == [
        (None, None),
        ("-5", "Good"),
        ("-5", "Long"),
    ]
    nested = mmd.to_polars(source, explode="remarks.replies", fields=["remarks.replies.text"])
    assert nested.rows() == [(None,), ("Yes",), (None,)]
    with pytest.raises(mmd.UsageError, match="Did you mean 'title'"):
        mmd.export(source, tmp_path / "c.csv", fields=["titel"])
    with pytest.raises(mmd.UsageError, match="not a list"):
        mmd.export(source, tmp_path / "c.csv", explode="title")


def test_frames(source):
    frame = mmd.to_pandas(source, "book")
    assert (str(frame["order"].dtype), frame["order"][1]) == ("Int64", -5)
    assert (frame["maker.city"][1], frame["tags"][1]) == ("Tyler", ["x", "y"])
    assert mmd.to_polars(source, "film")["minutes"].to_list() == [90]
    with pytest.raises(mmd.UsageError, match="book, film"):
        mmd.to_pandas(source)


def test_names_from_a_file_stay_names(tmp_path):
    from mmd.docset import Group, Item, Skeleton

    names = ["_id", 'a"); DROP TABLE x', "=cmd", "1 x", "xmlns", "a_b"]
    for number, name in enumerate(["../../x" * 50, "sqlite_master"]):
        skeleton = Skeleton(name, Group([*map(Item, names), Item("a", Group([Item("b")]))]))
        with mmd.docset.create(tmp_path / f"{number}.docset", skeleton) as writer:
            writer.write(dict.fromkeys(names, "v") | {"a": {"b": "w"}})
    out = tmp_path / "deep" / "out"
    paths = mmd.export(tmp_path, out / "a.csv")
    assert {path.resolve().parent for path in paths} == {out}
    assert "'=cmd" in csv_rows(paths[0])[0]
    (database,) = mmd.export(tmp_path, out / "a.db")
    assert query(database, "SELECT * FROM _sqlite_master") == [(1, *"vvvvvvw")]
    root = ElementTree.parse(mmd.export(tmp_path, out / "a.xml")[0]).getroot()
    assert list(root[0].attrib.values()) == list("vvvvvv")
    assert len(openpyxl.load_workbook(mmd.export(tmp_path, out / "a.xlsx")[0]).sheetnames) == 2


def test_an_export_harms_no_file(source, tmp_path):
    (tmp_path / "a.json").write_text("earlier")
    with pytest.raises(mmd.UsageError, match="--overwrite"):
        mmd.export(source, tmp_path / "a.json")
    assert (
        len(json.loads(mmd.export(source, tmp_path / "a.json", overwrite=True)[0].read_text())) == 3
    )
    own = source if source.is_file() else source / "book.docset"
    with pytest.raises(mmd.UsageError, match="also an input"):
        mmd.export(own, own, overwrite=True)


@pytest.mark.parametrize(
    ("lines", "rows"),
    [
        (['{"a":{"b":null,"c":[]}}', '{"a":{"b":"x"},"d":null}'], [{}, {"a.b": "x"}]),
        (['{"a":NaN,"b":"\\ud83d"}', '{"a":1e999,"b":1}'], [{"b": "\ufffd"}, {"b": "1"}]),
        (['{"a.b":"x","c[1]":2}'], [{"a.b": "x", "c[1]": "2"}]),
    ],
)
def test_json_lines_from_other_programs(tmp_path, lines, rows):
    (tmp_path / "a.jsonl").write_text("\n".join(lines))
    assert csv_rows(*mmd.export(tmp_path / "a.jsonl", tmp_path / "a.csv")) == rows


@pytest.mark.parametrize(
    ("data", "message"), [(b"[1]\n", "not a JSON record"), ("{}".encode("utf-16"), "UTF-16")]
)
def test_json_lines_with_no_whole_line_is_not_taken_for_empty(tmp_path, data, message):
    (tmp_path / "a.jsonl").write_bytes(data)
    with pytest.raises(mmd.docset.DocSetError, match=message):
        mmd.export(tmp_path / "a.jsonl", tmp_path / "a.csv")


def test_null_keeps_its_place_in_a_list(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"a":[1,null,2]}')
    (path,) = mmd.export(tmp_path / "a.jsonl", tmp_path / "a.docset")
    assert list(mmd.docset.open(path)) == [{"a": [1, None, 2]}]


def test_a_late_value_changes_its_parquet_column(crawled, tmp_path):
    late = book(order=2**70, published=PartialDate(2008))
    source = crawled(*[book(order=1, published=date(2008, 5, 20))] * 300, late)
    (path,) = mmd.export(source, tmp_path / "a.parquet", fields=["order", "published"])
    assert polars.read_parquet(path).rows() == [("1", "2008-05-20")] * 300 + [(str(2**70), "2008")]


@pytest.mark.parametrize(
    ("library", "module", "suffix"),
    [("pyarrow", "parquet", "parquet"), ("xlsxwriter", "excel", "xlsx")],
)
def test_a_missing_extra_is_named_before_a_crawl(crawled, monkeypatch, library, module, suffix):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"mmd.exporting.writers.{module}", raising=False)
    with pytest.raises(mmd.MmdError, match="pip install"):
        crawled(name=f"a.{suffix}")


def test_a_url_lists_cells_get_columns_that_stay_text(tmp_path):
    rows = [{"id": "007"}, {"id": "8", "=late, odd.name": "=1+1"}]
    lines = (json.dumps({"_type": "t", "title": "x", "_input": row}) for row in rows)
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    mmd.export(tmp_path / "in.jsonl", tmp_path / "out.csv")
    first, second = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (first["_input.id"], second["_input.=late, odd.name"]) == ("007", "'=1+1")


def from_json(tmp_path, name, *records):
    (tmp_path / "in.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    return mmd.export(tmp_path / "in.jsonl", tmp_path / name)[0]


def test_a_sheets_name_is_cut_as_excel_counts(tmp_path):
    path = from_json(tmp_path, "a.xlsx", *({"_type": "😀" * n, "a": n} for n in (20, 21)))
    assert openpyxl.load_workbook(path).sheetnames == ["😀" * 15, "😀" * 14 + "_2"]


def test_columns_that_do_not_fit_go_on_in_another_table(tmp_path, monkeypatch):
    wide = [{"_type": "t"} | {f"f{n}": n + row for n in range(2100)} for row in range(2)]
    path = from_json(tmp_path, "a.sqlite", *wide)
    assert query(path, "SELECT f0, f2099 FROM t JOIN t_2 USING (_id)") == [(0, 2099), (1, 2100)]
    monkeypatch.setattr(excel_file, "MAX_COLUMNS", 1500)
    left, right = map(sheet_rows, openpyxl.load_workbook(from_json(tmp_path, "a.xlsx", *wide)))
    assert [one | other for one, other in zip(left, right, strict=True)] == wide
