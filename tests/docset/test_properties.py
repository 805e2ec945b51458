import random
from datetime import UTC, timedelta, timezone

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mmd
from mmd import docset
from mmd.docset.skeleton import MAX_DEPTH
from mmd.metadata import FieldShape, PartialDate, Shape

TEXT = st.text() | st.text("[]\\\n\r snA%\0\1é\u2028")
ZONES = st.sampled_from([None, UTC, timezone(timedelta(hours=-5, minutes=-30))])
FLOATS = st.floats(allow_nan=False, allow_infinity=False)
SCALARS = {
    "String": TEXT,
    "Integer": st.integers(),
    "Float": FLOATS,
    "Boolean": st.booleans(),
    "Date": st.dates()
    | st.datetimes(timezones=ZONES)
    | st.builds(PartialDate, st.integers(1, 9999)),
    "JSON": st.dictionaries(TEXT, st.none() | TEXT | st.lists(st.integers() | FLOATS), max_size=2)
    | st.lists(TEXT, max_size=2),
}
FILLERS = [FieldShape(f"filler{number}", "String") for number in range(20)]
NODE = Shape(
    "node",
    lambda: [
        *(FieldShape(name.lower(), name) for name in SCALARS),
        *FILLERS,
        *(FieldShape(f"{name.lower()}s", name, many=True) for name in SCALARS),
        FieldShape("child", shape=NODE),
        FieldShape("children", shape=NODE, many=True),
    ],
)
FLAT = st.fixed_dictionaries(
    {},
    optional={name.lower(): values for name, values in SCALARS.items()}
    | {
        f"{name.lower()}s": st.lists(each, min_size=1, max_size=3) for name, each in SCALARS.items()
    },
)
VALUES = st.recursive(
    FLAT,
    lambda nested: st.builds(
        dict.__or__,
        FLAT,
        st.fixed_dictionaries(
            {}, optional={"child": nested, "children": st.lists(nested, min_size=1, max_size=3)}
        ),
    ),
    max_leaves=5,
)


def typed(value):
    """Equality alone would let 1 pass for True, and one zone for another."""
    if isinstance(value, dict):
        return {name: typed(each) for name, each in value.items()}
    if isinstance(value, list):
        return [typed(each) for each in value]
    return type(value), str(value)


@settings(max_examples=25)
@given(VALUES, st.lists(TEXT, min_size=1, max_size=4))
@example({field.name: "x " for field in FILLERS}, ["\\", "\0 ", "]\1"])
def test_records_come_back_the_same(tmp_path_factory, values, texts):
    path = tmp_path_factory.getbasetemp() / "records.docset"
    own = {"_wrapper": "w", "_type": "node", "_warnings": texts, "_input": {texts[0]: texts[-1]}}
    written = [values | own, {"strings": texts * 100, "children": [values] * 100}]
    with docset.create(path, docset.skeleton_of(NODE), overwrite=True) as writer:
        writer.write_all(map(NODE.record, written))
    assert typed([record._values for record in mmd.read_records(path)]) == typed(written)
    assert list(docset.validate(path)) == []


def test_nesting_is_kept_up_to_its_limit(tmp_path):
    values = {"string": "deep"}
    for _ in range(MAX_DEPTH):
        values = {"children": [values]}
    with docset.create(tmp_path / "a.docset", docset.skeleton_of(NODE)) as writer:
        writer.write(values)
        with pytest.raises(docset.Violation, match="depth"):
            writer.write({"child": values})
    assert [record.to_dict() for record in mmd.read_records(writer.path)] == [values]
    assert list(docset.validate(writer.path)) == []


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(len(data) + 1)
        source = rng.randrange(len(data) + 1)
        pieces = [
            rng.randbytes(1),
            bytes([rng.choice(b"[]\\\n\r<>A0")]),
            data[source : source + 30],
        ]
        data[at : at + rng.choice([0, 1, 1, 20, 10**6])] = rng.choice([b"", *pieces])
    return data


@pytest.mark.parametrize("name", ["a.docset", "a.docset.gz"])
def test_random_damage_raises_only_our_errors(tmp_path, name):
    fields = [FieldShape(kind.lower(), kind) for kind in SCALARS]
    shape = Shape("node", lambda: [*fields, FieldShape("children", shape=shape, many=True)])
    values = {"string": "a[b]\n ", "integer": 1, "float": 0.5, "boolean": True, "json": {"a": [1]}}
    with docset.create(tmp_path / name, docset.skeleton_of(shape)) as writer:
        writer.write_all([values | {"date": "2020-01-02T03:04", "children": [values] * 2}] * 20)
    whole, rng, errors = writer.path.read_bytes(), random.Random(4), 0
    for _ in range(120):
        writer.path.write_bytes(damaged(whole, rng))
        for read in (docset.validate, mmd.read_records):
            try:
                list(read(writer.path))
            except docset.DocSetError:
                errors += 1
    assert errors > 80


@pytest.mark.parametrize("word", ["tea", "x][Cy"])
def test_long_lists_of_one_item_stay_apart(tmp_path, word):
    row = Shape("row", lambda: [FieldShape("words", "String", many=True)])
    table = Shape("table", lambda: [FieldShape("rows", shape=row, many=True)])
    sizes = [11, 12, 13, 40, 3, 511, 512, 513, 1, 1200, 14]
    values = {"rows": [{"words": [f"{word}{n}" for n in range(size)]} for size in sizes]}
    skeleton = docset.skeleton_of(table)
    skeleton["rows.words"].tag = "C"
    with docset.create(tmp_path / "a.docset", skeleton) as writer:
        writer.write(values)
    assert list(docset.open(writer.path)) == [values]
