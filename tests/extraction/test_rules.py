import pytest

import mmd
from tests.wrappers import extract

ITEMS = "<h1>H</h1><li><b>A</b></li><li><b>B</b><i>5</i></li><li></li>"


@pytest.mark.parametrize("name", ["b", "//b", "/b", "./b", "(//b)[1]", "//u | //b", "string(//b)"])
def test_fields_never_slide_between_items(name):
    record = extract(f"items:\n  each: li\n  fields:\n    name: {name}\n    price: //i", ITEMS)
    assert record == {"items": [{"name": "A"}, {"name": "B", "price": "5"}]}


def test_the_page_is_reached_by_context_node_in_a_predicate_or_in_the_2010_dialect():
    fields = "item: {css: li, fields: {a: {css: h1, context_node: document}, b: 'b[//h1]/text()'}}"
    assert extract(fields.replace("'b[", "'./b["), ITEMS) == {"item": {"a": "H", "b": "A"}}
    old = '<composite name="c" xpath="//li"><scalar name="a" xpath="//h1"/><scalar name="b" xpath="/b"/></composite>'
    assert extract(old, ITEMS, 'package="ecologylab.semantics.x"') == {"c": {"a": "H", "b": "A"}}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("div", "a b c de"),
        ("{css: div, whitespace: keep}", "a\nb\nc\nde"),
        ("script", "x()"),
        ("{css: p, extract_as_html: true}", "<i>c</i>"),
        ("div::text", "a"),
        ("p::attr(title)", "t"),
        ("meta[name=k]", "m"),
        ("[.none, .blank, b]", "d"),
        ("{xpath: count(//p)}", "1"),
        ("{xpath: //p/@title = 't'}", "true"),
        ("{css: 'b, i', join: +}", "c+d"),
        ("{css: div, regex: 'b (.)'}", "c"),
        ("{css: div, regex: z}", None),
        ("{regex: '<B>(.)'}", "d"),
        ("[{css: div, regex: z}, {css: b, ops: {append: '!'}}]", "d!"),
        ("//svg:title", None),
    ],
)
def test_a_single_value(rule, expected):
    page = (
        "<meta name=k content=m><div>a<br>b<p title=t><i>c</i></p><script>x()</script>"
        "<B>d</B>e&nbsp;</div><span class=blank> </span>"
    )
    assert extract(f"v: {rule}", page).get("v") == expected


def test_lists_keep_order_and_repeats_unless_unique():
    fields = r"""
        all: {each: [u, b, i]}
        once: {each: b, unique: true}
        numbers: {regex: '\d', many: true, type: int}
    """
    assert extract(fields, "<b>2</b><i>0</i><b>1</b><b>2</b>") == {
        "all": ["2", "1", "2"],
        "once": ["2", "1"],
        "numbers": [2, 0, 1, 2],
    }


def test_position_in_the_list():
    fields = "parts: {each: h2, fields: {text: './following-sibling::p[count(preceding-sibling::h2) = $i]'}}"
    assert extract(fields, "<h2></h2><h2></h2><p>b") == {"parts": [{"text": "b"}]}


def test_variables():
    wrapper = """
      <def_vars>
        <def_var name="table" type="node"><xpath>//none</xpath><xpath>//tbody</xpath></def_var>
        <def_var name="rows" xpath="/tr" context_node="table" type="node_list"/>
        <def_var name="unit" xpath="//caption"/>
      </def_vars>
      <collection name="cells" xpath="/td" context_node="rows" child_scalar_type="Int"/>
      <scalar name="unset" xpath="//td" context_node="nothing"/>
      <scalar name="label" xpath="//td">
        <concatenate_values><value> </value><value from_var="unit"/></concatenate_values>
      </scalar>"""
    page = "<table><caption>kg</caption><tr><td>1<tr><td>2"
    assert extract(wrapper, page) == {"cells": [1, 2], "label": "1 kg"}


def test_templates_wait_for_their_fields_and_need_one_of_them():
    fields = """
        link: {template: '/item/{id}?{{}}', type: URL}
        nothing: {template: 'x{absent}{nothing}'}
        id: {css: p, type: int}
        absent: u
    """
    record = extract(fields, "<p>1,234")
    assert list(record.items()) == [("link", "http://a.test/item/1234?{}"), ("id", 1234)]


def test_required_drops_a_nested_record_and_fails_a_page():
    fields = "items: {each: li, fields: {name: b, price: {css: i, required: true}}}"
    assert extract(fields, ITEMS) == {"items": [{"name": "B", "price": "5"}]}
    with pytest.raises(mmd.PageError, match="no value for 'price'") as caught:
        extract("title: h1\nprice: {css: u, required: true}", ITEMS)
    assert (caught.value.cause, caught.value.record["title"]) == ("missing required field", "H")


def test_a_record_with_no_nested_rule_is_its_text_and_link():
    assert extract("by: {each: a, type: author}", "<a href=/ann>Ann</a>") == {
        "by": [{"name": "Ann", "location": "http://a.test/ann"}]
    }


def test_a_css_list_does_not_find_the_item_that_it_starts_from():
    fields = (
        "post: {css: div, type: note, fields: {id: '::attr(id)', replies: {each: div, type: note}}}"
    )
    assert extract(fields, "<div id=a><div id=b>") == {
        "post": {"id": "a", "replies": [{"id": "b"}]}
    }


@pytest.mark.parametrize("xpath", ["count(1)", "///p"])
def test_a_rule_that_fails_loses_only_its_field(xpath):
    record = extract(f"a: {xpath}\nb: p", "<p>x")
    assert record["b"] == "x"
    assert f"{xpath} (line 3) failed" in record["_warnings"][0]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<a href=" /a\n/b ">', "http://a.test/a/b"),
        (r'<a href="\img\x">', "http://a.test/img/x"),
        ('<a href="a//b">', "http://a.test/d/a//b"),
        ('<!-- <base href="/z/"> --><base href="s/"><a href="k">', "http://a.test/d/s/k"),
        (
            '<a href="http://bücher.test/ü?a=1&copy=2">',
            "http://xn--bcher-kva.test/%C3%BC?a=1&copy=2",
        ),
    ],
)
def test_links_resolve_as_in_a_browser(markup, expected):
    assert extract("a: {css: a, type: URL}\nb: {xpath: //a/@href, type: URL}", markup) == {
        "a": expected,
        "b": expected,
    }
