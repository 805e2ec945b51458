import gzip
import os
import random

import pytest

from mmd import docset
from tests.docset.marriages import FIRST, LINES, SECOND, SKELETON, with_item

ALL = [FIRST, SECOND, FIRST, SECOND]


def line_of(path, start):
    lines = path.read_bytes().split(b"\n")
    return next(number for number, line in enumerate(lines, 1) if line.startswith(start))


def test_items_are_read_by_path(marriages):
    first, second, *_ = docset.open(marriages)
    assert first["BRIDE.PARENT[2]"] == "Linda Smith"
    assert first["bride.Parent"] == ["John Smith", "Linda Smith"]
    assert (second["BRIDE.PARENT[2]"], second["GROOM.PARENT"]) == (None, [])
    assert second.get("GROOM.PARENT[1]", "nobody") == "nobody"
    assert (second.sequence, second.to_dict()) == (2, SECOND)
    with pytest.raises(KeyError, match="Did you mean 'PARENT'"):
        first["BRIDE.PARENTS"]
    with pytest.raises(KeyError, match="The items there: NAME, TOWN, PARENT"):
        first["BRIDE.HEIGHT"]
    with pytest.raises(docset.UnknownItem, match="counted from 1"):
        first["BRIDE.PARENT[0]"]


def test_metadata_items_and_semantic_labels(marriages):
    reader = docset.open(marriages)
    parent = reader.skeleton["bride.parent"]
    assert (parent.min, parent.max, parent.semantic, parent.tag) == (0, 3, "CN_Full", "F")
    assert reader.skeleton.find("ad_city") == ["BRIDE.TOWN", "GROOM.TOWN"]
    assert next(iter(reader)).find("AD_City") == {"BRIDE.TOWN": "Tyler", "GROOM.TOWN": "Dallas"}


def test_a_default_is_given_for_a_missing_item(tmp_path):
    guests = "<identifier>GUESTS</identifier><type>int</type><default>2</default><min>1</min>"
    skeleton = docset.parse_skeleton(with_item(f"<simple_Item>{guests}</simple_Item>").encode())
    with docset.create(tmp_path / "a.docset", skeleton) as writer:
        writer.write_all([FIRST, SECOND | {"GUESTS": 40}])
    assert [document["guests"] for document in docset.open(writer.path)] == [2, 40]


def test_tags_come_from_the_header(tmp_path):
    items = "".join(
        f"<simple_Item><identifier>{name}</identifier><tag>{tag}</tag></simple_Item>"
        for name, tag in [("a", "ZZ"), ("b", "%"), ("c", "ZY")]
    )
    header = f"<CoDoSA_Metadata><document_Schema>{items}</document_Schema></CoDoSA_Metadata>"
    (tmp_path / "a.docset").write_text(f"{header}\n[A1][ZY3][%2][ZZ1]\n")
    with docset.append(tmp_path / "a.docset") as writer:
        writer.write({"b": "%s"})
    assert list(docset.open(writer.path)) == [{"a": "1", "b": "2", "c": "3"}, {"b": "%s"}]


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"  \n\n"),
        lambda data: b'<?xml version="1.0"?>\n<!-- saved -->\n' + data,
        lambda data: data.replace(b"\n[A", b"\n  [A"),
        bytes.rstrip,
        lambda data: data.replace(b">LF<", b">LC<").replace(b"\n", b"\r"),
        lambda data: data.replace(b"\n", b"\n\r"),
        gzip.compress,
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(marriages, save):
    marriages.write_bytes(save(marriages.read_bytes()))
    assert list(docset.open(marriages)) == ALL
    assert list(docset.validate(marriages)) == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a DocSet"),
        (b'{"a": 1}\n', "not a DocSet"),
        (SKELETON.encode("utf-16"), "UTF-16"),
        (SKELETON[:300].encode(), "cut short"),
        (gzip.compress(SKELETON.encode())[:100], "cannot be read"),
    ],
    ids=range(5),
)
def test_what_is_not_a_docset_is_named(tmp_path, data, message):
    (tmp_path / "a.docset").write_bytes(data)
    with pytest.raises(docset.DocSetError, match=message):
        docset.open(tmp_path / "a.docset")


@pytest.mark.parametrize("kept", [3, 4, 15, 30, LINES[1].index("[G"), len(LINES[1]) - 1])
def test_a_torn_last_line_is_an_error(marriages, kept):
    data = marriages.read_bytes()
    marriages.write_bytes(data[: data.index(b"[A4]") + kept])
    read = []
    with pytest.raises(docset.DamagedDocSet, match="torn") as caught:
        read.extend(docset.open(marriages))
    assert (read, caught.value.line) == (ALL[:3], line_of(marriages, b"[A4"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"[DMary Jones]", b"[DMary Jones", "brackets"),
        (b"[DMary", b"DMary", "brackets"),
        (b"[DMary", b"xE[DMary", "starts no item"),
        (b"[DMary", b"[ZMary", "starts no item"),
        (b"[DMary", b"[EMary", "BRIDE.TOWN breaks the rule 'max'"),
        (b"[C[DMary", b"[C][DMary", r"BRIDE encloses its items, as in \[C\[D"),
        (b"Mary", b"M\xffry", "not UTF-8"),
        (b"Mary", b"M\\ary", "not an escape"),
        (b"[B05212008][C", b"[B05212008]][C[C", "brackets"),
    ],
)
def test_documents_after_a_damaged_line_are_still_read(marriages, old, new, message):
    marriages.write_bytes(marriages.read_bytes().replace(old, new, 1))
    read, damage = [], []
    with pytest.raises(docset.DamagedDocSet, match=message):
        read.extend(docset.open(marriages))
    assert read == list(docset.open(marriages, on_damage=damage.append)) == [FIRST, FIRST, SECOND]
    assert [error.line for error in damage] == [line_of(marriages, b"[A2]")]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b"\n\r"])
def test_line_numbers_hold_across_a_long_file(marriages, line_end):
    data = marriages.read_bytes() + b"[A5][B05212008]\n" * 40_000 + b"oops\n"
    data = data.replace(b">LF<", b">LC<" if line_end == b"\n\r" else b">LF<")
    marriages.write_bytes(data.replace(b"\n", line_end))
    with pytest.raises(docset.DamagedDocSet) as caught:
        list(docset.open(marriages))
    assert caught.value.line == data.count(b"\n")


def test_a_cut_gzip_gives_the_documents_before_the_cut(tmp_path, skeleton):
    rng = random.Random(1)
    with docset.create(tmp_path / "a.docset.gz", skeleton) as writer:
        writer.write_all(FIRST | {"BRIDE": {"NAME": str(rng.random())}} for _ in range(1000))
    writer.path.write_bytes(writer.path.read_bytes()[:-2000])
    read = []
    with pytest.raises(docset.DamagedDocSet, match="from this line on"):
        read.extend(docset.open(writer.path))
    assert 500 < len(read) < 1000


def test_validate_gives_the_line_path_and_rule(marriages):
    text = marriages.read_text().replace("[B05212008]", "[B13212008]", 1).replace("[A4]", "[A7]")
    marriages.write_text(text.replace("[DJane Smith]", "[Fa][Fb]", 1))
    first = line_of(marriages, b"[A1]")
    assert [(v.line - first, v.path, v.rule) for v in docset.validate(marriages)] == [
        (0, "BRIDE.NAME", "min"),
        (0, "BRIDE.PARENT", "max"),
        (1, "MDATE", "format"),
        (3, "", "sequence"),
    ]


def test_a_whole_last_line_without_its_end_is_read_with_a_warning(marriages, caplog):
    marriages.write_bytes(marriages.read_bytes().rstrip())
    with docset.append(marriages) as writer:
        writer.write(FIRST)
    assert f":{line_of(marriages, b'[A4') - 2}: the last line has no line end" in caplog.text
    assert list(docset.open(marriages)) == [*ALL, FIRST]


def test_a_second_docset_is_not_read_with_the_tags_of_the_first(marriages):
    data = marriages.read_bytes()
    marriages.write_bytes(data + data.replace(b"BRIDE", b"WITNESS"))
    read = []
    with pytest.raises(docset.DamagedDocSet, match="another DocSet starts here") as caught:
        read.extend(docset.open(marriages))
    assert (read, caught.value.line) == (ALL, data.count(b"\n") + 1)


@pytest.mark.skipif(os.name != "posix", reason="pipes have no path here")
def test_a_pipe_is_named_as_one():
    source, sink = os.pipe()
    with os.fdopen(source), os.fdopen(sink, "w"), pytest.raises(docset.DocSetError, match="a pipe"):
        docset.open(f"/dev/fd/{source}")
