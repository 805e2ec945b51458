import pytest
from hypothesis import given
from hypothesis import strategies as st

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, RuleDraft, WrapperDraft
from mmd.errors import UsageError

NEW = FieldDraft("price", (RuleDraft(css="#cost"),))
BOTH = FieldDraft("price", (RuleDraft(css="#cost"), RuleDraft(css=".old")))


@pytest.mark.parametrize("syntax", ["yaml", "xml"])
@given(st.text(" \t\n'\"#:,[]{}&<>*!|%@-?\\/.aé砂😀\u2028\x85", min_size=1), st.booleans())
def test_any_text_is_written_as_it_is(syntax, text, many):
    rule = RuleDraft(css="a", ops=(("append", (("value", text),)),))
    field = FieldDraft("x", (rule,), many, options={"comment": text})
    _, wrapper = drafts.load(
        drafts.wrapper_text(WrapperDraft("w", "metadata", fields=(field,)), syntax)
    )
    assert wrapper.fields["x"].attributes["comment"] == text
    assert RuleDraft.of(wrapper.fields["x"].rules[0]) == rule


@pytest.mark.parametrize(
    ("before", "draft", "after"),
    [
        ("price: .old  # é", NEW, "price: '#cost'  # é"),
        ("price: .old", BOTH, "price: ['#cost', .old]"),
        ("price: {css: .old, regex: x, type: Float}", NEW, "price: {css: '#cost', type: Float}"),
        ("price: {type: Float, xpath: //b}", BOTH, "price: {type: Float, from: ['#cost', .old]}"),
        (
            "price:\n      xpath: //b  # Why.\n      regex: x  # How.\n      type: Float",
            NEW,
            "price:\n      css: '#cost'  # Why.\n      # How.\n      type: Float",
        ),
        ("price:\n      - .a  # One.\n      - '#b'", NEW, "# One.\n    price: '#cost'"),
        ("title: h1  # Last.", NEW, "title: h1  # Last.\n    price: '#cost'"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_yaml_keeps_its_comments_and_layout(before, draft, after, line_end):
    file = "\ufeffname: other\n---\n# Mine.\nname: w\nfields:\n    {}\n\n# End.\nextends: document"
    before, after = (file.format(each).replace("\n", line_end) for each in (before, after))
    assert drafts.set_field(before, "w", draft) == after


@pytest.mark.parametrize(
    ("before", "draft", "after"),
    [
        ("<scalar css='a>b'  name='price'/>", NEW, """<scalar css="#cost"  name='price'/>"""),
        (
            '<scalar name="price" xpath="//b" />',
            BOTH,
            '<scalar name="price">\n\t\t\t<css>#cost</css>\n\t\t\t<css>.old</css>\n\t\t</scalar>',
        ),
        (
            '<scalar name="price">\n<xpath>//b</xpath><!-- <css/> --><strip/></scalar>',
            NEW,
            '<scalar name="price" css="#cost"><!-- <css/> --><strip/></scalar>',
        ),
        (
            '<scalar name="a"/> <!-- A. -->',
            NEW,
            '<scalar name="a"/> <!-- A. -->\n\t\t<scalar name="price" css="#cost"/>',
        ),
    ],
)
def test_xml_keeps_its_comments_and_layout(before, draft, after):
    file = (
        '<?xml version="1.0"?>\n<meta_metadata_repository>\n\t<meta_metadata name="w">\n\t\t{}\n'
        "\t\t<semantic_actions/>\n\t</meta_metadata>\n</meta_metadata_repository>"
    )
    assert drafts.set_field(file.format(before), "w", draft) == file.format(after)


def test_a_field_that_others_share_is_not_changed():
    with pytest.raises(UsageError, match="alias"):
        drafts.set_field("name: w\nfields:\n  a: &a {css: b}\n  price: *a\n", "w", NEW)
    with pytest.raises(UsageError, match="anchor"):
        drafts.set_field("name: w\nfields:\n  price: &a {css: b}\n  a: *a\n", "w", NEW)


@pytest.mark.parametrize("syntax", ["yaml", "xml"])
@pytest.mark.parametrize("paging", ["a.next", "auto", {"param": "after", "from": "$.end"}])
def test_a_draft_follows_links_and_pages(syntax, paging):
    links = FieldDraft("links", (RuleDraft(css="a"),), many=True, type="URL")
    selector = {"url_regex": r"https://shop\.test/\d+"}
    draft = WrapperDraft("shelf", "document", selector, (), (links,), ("links",), paging)
    repository, wrapper = drafts.load(drafts.wrapper_text(draft, syntax))
    assert repository.select("https://shop.test/12") is wrapper
    assert [statement.kind for statement in wrapper.actions] == ["for_each", "next page"]


@pytest.mark.parametrize("syntax", ["yaml", "xml"])
def test_each_edit_gives_the_file_that_would_be_written_anew(syntax):
    def text(*columns, **members):
        rows = FieldDraft("rows", (RuleDraft(css="li"),), many=True, fields=columns)
        return drafts.wrapper_text(WrapperDraft("w", "document", fields=(rows,), **members), syntax)

    link = FieldDraft("link", (RuleDraft(css="a"),), type="URL")
    both = text(link, NEW)
    assert drafts.remove_field(both, "w", ["rows", "price"]) == text(link)
    cost = FieldDraft("cost", NEW.rules)
    assert drafts.rename_field(both, "w", ["rows", "price"], "cost") == text(link, cost)
    typed = drafts.set_field(both, "w", FieldDraft("price", type="Float"), ["rows"])
    assert typed == text(link, FieldDraft("price", NEW.rules, type="Float"))
    for key, value in [("follow", ("rows.link",)), ("paging", {"param": "p"}), ("paging", "auto")]:
        added = drafts.set_member(both, "w", key, value)
        assert added == text(link, NEW, **{key: value})
        assert drafts.set_member(added, "w", key, "") == both
    assert "rows" not in drafts.remove_field(both, "w", ["rows"])
    with pytest.raises(UsageError, match="title"):
        drafts.remove_field(both, "w", ["title"])
