"""The wrappers that the language's authors published are its conformance suite."""

import csv
import gzip
import json
import re

import pytest

import mmd


@pytest.fixture(scope="module")
def lab(corpus):
    return corpus / "bigsemantics"


@pytest.fixture(scope="module")
def later(lab):
    return mmd.Repository.load(lab / "repository", builtin=False)


@pytest.fixture(scope="module")
def of_2010(lab):
    return mmd.Repository.load(lab / "repository-2010", builtin=False)


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def test_both_snapshots_load(later, of_2010):
    assert (len(later), len(of_2010)) == (434, 118)
    for repository, count in ((later, 11), (of_2010, 2)):
        assert sum("invalid xpath" in warning.message for warning in repository.warnings) == count
    assert any("nsf_pub_list" in warning.message for warning in later.warnings)


def test_inherited_fields_equal_the_originals(lab, later):
    expected = json.loads((lab / "inherited-fields.json").read_text())
    expected["google_scholar_search_result"]["cid"] = "scalar:String"  # Newer than that file.
    differences = {
        name: {f"{f.name} {f.kind}:{f.type_name}" for f in later[name].fields.values()}
        ^ {f"{field} {kind}" for field, kind in fields.items()}
        for name, fields in expected.items()
    }
    assert {name: fields for name, fields in differences.items() if fields} == {}


def test_example_urls_select_as_recommended(lab, later):
    examples = rows(lab / "example-urls.tsv")
    chosen = [later.select(row["url"]).name for row in examples]
    assert chosen == [row["selected"] for row in examples]
    assert sum(name == row["wrapper"] for name, row in zip(chosen, examples, strict=True)) >= 333


def leaves(value, path=""):
    if isinstance(value, dict):
        for name, item in value.items():
            if name != "mm_name":
                yield from leaves(item, f"{path}.{name}")
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    else:
        yield path, "".join(str(value).split())


@pytest.mark.parametrize("index", [0, 1])
def test_the_originals_values_come_out(lab, later, index):
    page = rows(lab / "pages/index.tsv")[index]
    body = gzip.decompress((lab / "pages" / page["page"]).read_bytes())
    ours = dict(leaves(later.extract(body, url=page["url"]).to_dict()))
    original = json.loads((lab / "pages" / page["original_output"]).read_text())[page["wrapper"]]
    # The original leaked the page's logo into every anchor.
    expected = {
        path: value
        for path, value in leaves(original)
        if not (".anchors[" in path and ".main_images" in path)
    }
    # It also gave the text of a <style> element, which no reader sees.
    expected = {path: re.sub(r"\.\w+\{.*\}", "", value) for path, value in expected.items()}
    assert len(expected) > 50
    assert {path: ours.get(path) for path in expected} == expected


def test_the_yahoo_wrapper_of_2010_binds_a_real_reply(corpus, of_2010):
    body = gzip.decompress((corpus / "sites/yahoo/resultset-madonna.xml.gz").read_bytes())
    url = "http://api.search.yahoo.com/WebSearchService/V1/webSearch?query=madonna"
    record = of_2010.extract(body, url=url)
    assert (record["_wrapper"], record["_type"]) == ("yahoo_web_search", "yahoo_result_set")
    assert len(record.results) == 2
    assert (record.results[0].title, record.results[0].location) == (
        "Madonna",
        "http://www.madonna.com/",
    )


def test_every_wrapper_runs(later, of_2010):
    pages = {
        "xpath": "<title>T</title><div id=content><ul><li><a href=/a>A</a></ul></div>",
        "jsonpath": '[{"text": "A", "user": {"name": "B"}}]',
    }
    for repository in (later, of_2010):
        for wrapper in repository:
            if wrapper.parser in pages:
                record = repository.extract(
                    pages[wrapper.parser], "http://a.test/", wrapper=wrapper
                )
                assert record["_wrapper"] == wrapper.name
                assert [w for w in record["_warnings"] if "failed" in w] == []
