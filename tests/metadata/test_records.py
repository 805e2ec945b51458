import pickle

import pytest

import mmd
from tests.wrappers import from_yaml

WRAPPERS = """
name: work
extends: document
fields:
  year: {css: time, type: Integer}
---
name: novel
extends: work
fields:
  title: h1
  items: {each: li, fields: {values: b, parts: {type: novel, many: true}}}
  tags: {each: .tag}
---
name: shop_novel
type: novel
selector: a.test
"""


@pytest.fixture
def repo():
    return from_yaml(WRAPPERS)


@pytest.fixture
def record(repo):
    return repo.extract("<h1>T</h1><time>1999</time><li><b>x</b>", url="http://a.test/")


def test_classes_mirror_the_wrappers(record):
    names = [base.__name__ for base in type(record).__mro__]
    assert names == ["Novel", "Work", "Document", "Metadata", "object"]
    assert (record["_wrapper"], record["_type"]) == ("shop_novel", "novel")
    assert isinstance(record.items[0], mmd.Metadata)


def test_fields_are_read_by_attribute_or_key_in_declared_order(record):
    assert (record.title, record["year"], record.items[0].values) == ("T", 1999, "x")
    assert list(record) == ["title", "location", "year", "items"]
    assert dict(record)["year"] == 1999


def test_an_empty_field_is_none_or_an_empty_list_and_left_out_of_json(record):
    assert (record.description, record.tags, record.get("tags", 0)) == (None, [], 0)
    assert "tags" not in record.to_dict()


def test_an_undeclared_field_is_refused_with_a_suggestion(record):
    with pytest.raises(AttributeError, match="no field 'titel'. Did you mean 'title'"):
        record.titel = "x"
    with pytest.raises(KeyError):
        record["nothing"]


def test_records_and_repositories_can_be_pickled(repo, record):
    copy = pickle.loads(pickle.dumps(record))
    assert (copy, copy.items[0].values) == (record, "x")
    assert pickle.loads(pickle.dumps(repo)).select("http://a.test/").name == "shop_novel"
