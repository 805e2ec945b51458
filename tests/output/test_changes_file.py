"""A refresh's changes file, exported and viewed."""

import base64
import csv
import gzip
import json
import re

import openpyxl
import pytest
from click.testing import CliRunner

import mmd
from mmd.cli import view
from mmd.exporting.formats import FORMATS

AT, BOOK, SHELF = "2027-01-02T06:00:00Z", "https://shop.test/books/1", "https://shop.test/"
CHEAPER = {"change": "changed", "url": BOOK, "at": AT, "fields": {"price": {"old": 9.5, "new": 0}}}
NEW_ITEM = {"change": "added", "url": SHELF, "at": AT, "list": "books", "item": 7}
NEW_ITEM["fields"] = {"title": {"new": "=1+1"}, "tags": {"new": ["new", "sale"]}}
GONE = {"change": "removed", "url": BOOK, "at": AT, "fields": {}}
HEADER = ["change", "url", "at", "list", "item", "field", "old", "new"]


@pytest.fixture
def changes(tmp_path):
    def write(*lines, name="changes.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(line) + "\n" for line in lines))
        return tmp_path / name

    return write


def as_csv(source, **options):
    (path,) = mmd.export(source, source.with_suffix(".csv"), **options)
    return list(csv.reader(path.read_text().splitlines()))


def test_each_changed_field_is_a_row_whatever_the_file_is_called(changes):
    assert as_csv(changes(CHEAPER, NEW_ITEM, GONE, name="monday.jsonl")) == [
        HEADER,
        ["changed", BOOK, AT, "", "", "price", "9.5", "0"],
        ["added", SHELF, AT, "books", "7", "title", "", "'=1+1"],
        ["added", SHELF, AT, "books", "7", "tags", "", "new; sale"],
        ["removed", BOOK, AT, "", "", "", "", ""],
    ]


def test_no_changes_are_an_empty_table(changes):
    assert as_csv(changes()) == [HEADER]


def test_prices_alone_stay_numbers(changes, tmp_path):
    (path,) = mmd.export(changes(CHEAPER), tmp_path / "a.xlsx", fields=["field", "old", "new"])
    rows = list(openpyxl.load_workbook(path)["changes"].values)
    assert rows == [("field", "old", "new"), ("price", 9.5, 0)]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("lines", [[CHEAPER], [CHEAPER, NEW_ITEM, GONE]])
def test_every_format_takes_it(changes, tmp_path, suffix, lines):
    (path,) = mmd.export(changes(*lines), tmp_path / f"a{suffix}")
    if suffix in (".jsonl", ".json", ".md", ".xml", ".docset", ".tsv"):
        assert "9.5" in path.read_text()
    assert path.stat().st_size


def test_a_torn_line_is_reported_once_and_the_rest_is_kept(changes):
    path, damage = changes(CHEAPER), []
    path.write_text(path.read_text() + '{"change": "add')
    assert len(as_csv(path, on_damage=damage.append)) == 2
    assert [each.line for each in damage] == [2]


def test_records_with_a_field_named_change_are_records(changes):
    record = {"_type": "quote", "change": "added", "url": BOOK, "at": AT}
    assert as_csv(changes(record))[0] == list(record)


def test_an_output_folder_is_read_without_it(changes, tmp_path):
    (tmp_path / "out").mkdir()
    mmd.export(changes({"title": "A"}, name="a.jsonl"), tmp_path / "out/page.docset")
    changes(CHEAPER, name="out/changes.jsonl")
    assert [record.title for record in mmd.read_records(tmp_path / "out")] == ["A"]


def test_a_view_has_a_card_for_each_change(changes, tmp_path):
    page = tmp_path / "view.html"
    result = CliRunner().invoke(view.command, [str(changes(CHEAPER, NEW_ITEM)), "-o", str(page)])
    assert result.exit_code == 0, result.output
    packed = re.search(r'class="changes">([^<]+)', page.read_text())[1]
    cheaper, new = json.loads(gzip.decompress(base64.b64decode(packed)))
    assert cheaper["title"] == BOOK
    assert "price: 9.5 → 0" in cheaper["html"]
    assert "added" in new["html"]
