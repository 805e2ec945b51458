import pytest

import mmd
from mmd import docset
from mmd.docset import Group, Item, Skeleton
from mmd.output.encoding import type_skeleton
from tests.docset.marriages import SKELETON, with_item


def simple(inside, name="X"):
    return f"<simple_Item><identifier>{name}</identifier>{inside}</simple_Item>"


@pytest.mark.parametrize(
    ("item", "message"),
    [
        (simple("<min>3</min><max>2</max>"), "above <max>"),
        (simple("<max>0</max>"), "from 1, or unbounded"),
        (simple("<min>-1</min>"), "from 0"),
        (simple("<formt>x</formt>"), "Did you mean 'format'"),
        (simple("<min>1</min><min>1</min>"), "twice"),
        (simple("", "id") + simple("", "ID"), "clashes"),
        (simple("", "a.b"), "cannot hold"),
        (simple("", ""), "needs an <identifier>"),
        (simple("<tag>A</tag>"), "sequence number"),
        (simple("<tag>b</tag>") + simple("<tag>bb</tag>", "Y"), "cannot be told"),
        (simple("<type>int</type><default>many</default>"), "whole number"),
        ("<complex_Item><identifier>X</identifier><type>BRID</type></complex_Item>", "'BRIDE'"),
        ("<complex_Item><identifier>X</identifier><type>X</type></complex_Item>", "lists none"),
        ("<simple_Item></simple_item>", "not well-formed"),
    ],
)
def test_a_broken_skeleton_gives_its_file_and_line(skeleton, item, message):
    skeleton.write_text(with_item(item))
    with pytest.raises(docset.SkeletonError, match=message) as caught:
        docset.load_skeleton(skeleton)
    assert str(caught.value).startswith(f"{skeleton}:7: ")


def test_entities_are_not_expanded(tmp_path, skeleton):
    (tmp_path / "secret").write_text("hunter2")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    skeleton.write_text(doctype + SKELETON.replace("The day", "&e;"))
    with pytest.raises(docset.SkeletonError, match="not expanded"):
        docset.load_skeleton(skeleton)


def test_a_later_format_is_refused(marriages):
    marriages.write_text(marriages.read_text().replace("<mmd_Format>1", "<mmd_Format>2"))
    with pytest.raises(docset.SkeletonError, match="upgrade"):
        docset.open(marriages)


def test_skeletons_are_named_in_a_library(tmp_path, skeleton, marriages, monkeypatch):
    skeleton.write_text(SKELETON, encoding="utf-16")
    assert docset.load_skeleton("Marriage", library=tmp_path).name == "MARRIAGE"
    monkeypatch.setenv("MMD_SKELETONS", str(tmp_path))
    assert docset.load_skeleton("marriage").name == docset.load_skeleton(marriages).name
    with pytest.raises(docset.SkeletonError, match="Did you mean 'marriage'"):
        docset.load_skeleton("mariage")


def test_thousands_of_items_have_tags_that_are_no_prefix_of_each_other(tmp_path):
    names = [f"f{number}" for number in range(3000)]
    skeleton = Skeleton("wide", Group([*map(Item, names), Item("in", Group(map(Item, names)))]))
    tags = [item.tag for item in skeleton.root]
    assert len(set(tags)) == len(tags)
    assert all(len(tag) == 2 and not "A" <= tag[0] <= "Z" for tag in tags[25:])
    values = dict(zip(names, names, strict=True))
    with docset.create(tmp_path / "a.docset", skeleton) as writer:
        writer.write(values | {"in": values})
    assert list(docset.open(writer.path)) == [values | {"in": values}]


def test_a_recursive_type_refers_to_its_own_path():
    skeleton = type_skeleton("discussion", mmd.Repository.load())
    reread = docset.parse_skeleton(docset.skeleton_xml(skeleton))
    assert reread["answers.comments"].type == "answers"
    assert reread["comments.comments.comments.score"] is reread["answers.score"]


def test_the_public_wrappers_have_finite_skeletons(corpus):
    repository = mmd.Repository.load(corpus / "bigsemantics" / "repository", builtin=False)
    for name in ("rich_document", "amazon_product", "wikipedia_page", "acm_portal", "opml"):
        xml = docset.skeleton_xml(type_skeleton(name, repository))
        assert docset.skeleton_xml(docset.parse_skeleton(xml)) == xml
        assert len(xml) < 2_000_000
