import pickle

import pytest
from turbohtml import parse

import mmd
from mmd.metadata.presentation import Style, to_html

URL = "http://shop.test/1"


def record_of(fields, values, settings="", base="extends: metadata"):
    text = f"name: item\n{base}\nfields: {fields}\n{settings and '---'}\n{settings}"
    repository = mmd.Repository({"w.yaml": text.encode()})
    return repository["item"].shape.record(values)


def shown(fields, values, **options):
    return {node.name: node for node in mmd.present(record_of(fields, values, **options)).children}


def test_higher_layers_come_first_and_equal_ones_as_declared():
    fields = "{a: {layer: -1}, b: b, c: {layer: 0.5}, d: d}"
    assert list(shown(fields, dict.fromkeys("dcba", "x"))) == ["c", "b", "d", "a"]


def test_hide_yields_to_always_show():
    fields = "{a: {hide: true}, b: {hide: true, always_show: true}, c: {hide: false}}"
    assert list(shown(fields, dict.fromkeys("abc", "x"))) == ["b", "c"]


def test_labels():
    fields = "{list_price: p, b: {label: Bee, label_at: top}, c: {hide_label: true}}"
    nodes = shown(fields, {"list_price": "1", "b": "2", "c": "3"}).values()
    assert [(node.label, node.label_at) for node in nodes] == [
        ("list price", "left"),
        ("Bee", "top"),
        ("c", "none"),
    ]


def test_a_wrapper_that_shares_a_type_has_its_own_rules():
    values = {"title": "T", "location": URL, "description": "D"}
    assert list(shown("{description: {hide: true}}", values, base="type: document")) == ["title"]
    assert "description" in shown("{title: h1}", values, base="type: document")


@pytest.mark.parametrize(
    ("target", "link"),
    [(URL, URL), ("javascript:alert(1)", ""), ("file:///x", ""), ("http://a.test/\x1b[2J", "")],
)
def test_navigates_to_web_addresses_only(target, link):
    fields = "{a: {navigates_to: b}, b: {type: URL}}"
    assert [node.link for node in shown(fields, {"a": "x", "b": target}).values()] == [link, link]


def test_a_shadow_takes_its_siblings_place_only_when_it_has_a_value():
    fields = "{title: {layer: 5}, other: p, short: {shadows: title}}"
    values = {"title": "Long", "other": "x", "short": "Short"}
    assert list(shown(fields, values)) == ["short", "other"]
    assert mmd.present(record_of(fields, values)).text == "Short"
    assert list(shown(fields, {"title": "Long", "other": "x"})) == ["title", "other"]


def test_rules_that_name_each_other_lose_no_row():
    fields = "{a: {concatenates_to: b}, b: {concatenates_to: a}, c: {shadows: c}}"
    assert sorted(shown(fields, dict.fromkeys("abc", "x"))) == ["a", "b", "c"]
    assert len(shown("{a: {shadows: b}, b: {shadows: a}}", {"a": "1", "b": "2"})) == 1


def test_concatenated_fields_share_a_row():
    fields = (
        "{a: {concatenates_to: c}, b: p, c: p, d: {concatenates_to: a}, e: {concatenates_to: z}}"
    )
    root = mmd.present(record_of(fields, dict.fromkeys("abcde", "x")))
    assert ["".join(node.name for node in row) for row in root.rows()] == ["b", "cad", "e"]


def test_styles_travel_with_the_record():
    fields = "{a: {style: big}, b: {many: true, child_style_name: big, collapsed_style_name: x}}"
    settings = "named_styles: {big: {font_size: 15, font_style: 3}}"
    record = pickle.loads(pickle.dumps(record_of(fields, {"a": "1", "b": ["2"]}, settings)))
    a, b = mmd.present(record).children
    assert a.style == b.children[0].style == Style("big", 1.5, bold=True, italic=True)
    assert (b.style, b.closed_style) == (Style(), Style("x"))
    assert "font-size:1.5em;font-weight:bold" in to_html(mmd.present(record))


@pytest.mark.parametrize(
    ("rule", "count", "fold"),
    [
        ("label: x", 2, "fixed"),
        ("label: x", 13, "closed"),
        ("show_expanded_initially: true", 13, "open"),
        ("show_expanded_always: true", 13, "fixed"),
        ("dont_show_expanded_initially: true", 2, "closed"),
    ],
)
def test_folding(rule, count, fold):
    assert shown(f"{{a: {{many: true, {rule}}}}}", {"a": ["x"] * count})["a"].fold == fold


def test_nested_records():
    ann = {"name": "Ann", "orcid": "7"}
    fields = (
        "{a: {type: author, not_expandable: true}, b: {type: author, promote_children: true},"
        " c: {type: author, many: true, child_show_expanded_always: true},"
        " d: {fields: {name: p, code: {as_composite_scalar: true}}}}"
    )
    nodes = shown(fields, {"a": ann, "b": ann, "c": [ann], "d": {"name": "N", "code": "C"}})
    assert list(nodes) == ["a", "name", "orcid", "c", "d"]
    assert (nodes["a"].text, nodes["a"].children) == ("Ann", [])
    assert nodes["c"].children[0].fold == "fixed"
    assert nodes["d"].text == "C"


def test_a_value_as_label():
    fields = (
        "{a: {use_value_as_label: who.name}, who: {type: author},"
        " cast: {type: cast_member, many: true, child_use_value_as_label: image}}"
    )
    cast = [{"name": "Bo", "image": f"{URL}.png"}]
    nodes = shown(fields, {"a": "x", "who": {"name": "Ann"}, "cast": cast})
    assert nodes["a"].label == "Ann"
    assert nodes["cast"].children[0].label_picture == f"{URL}.png"


def test_a_nested_record_of_the_page_itself_can_be_hidden():
    wrapper = b"""<meta_metadata_repository><meta_metadata name="item" extends="document">
      <collection name="see" child_type="link"><style is_child_metadata="true" hide="true"/>
      </collection></meta_metadata></meta_metadata_repository>"""
    see = [{"title": "Here", "location": URL}, {"title": "There", "location": f"{URL}0"}]
    record = mmd.Repository({"w.xml": wrapper})["item"].shape.record({"location": URL, "see": see})
    assert [item.text for item in mmd.present(record).children[0].children] == ["There"]


def test_facets_snippets_and_hints():
    fields = (
        "{a: {is_facet: true, facet_type: quant, show_in_snippet: true, renderer: map},"
        " b: {is_facet: true, ignore_in_term_vector: true}}"
    )
    a, b = shown(fields, {"a": "1", "b": "2"}).values()
    assert (a.facet, a.in_snippet, a.searchable) == ("quant", True, True)
    assert (b.facet, b.in_snippet, b.searchable) == ("nominal", False, False)
    assert a.hints == {"renderer": "map"}


def test_false_and_zero_are_shown_and_deep_json_is_cut():
    deep = "bottom"
    for _ in range(2000):
        deep = {"in": [deep]}
    fields = "{a: {type: Boolean}, b: {type: Float}, c: {type: JSON}}"
    root = mmd.present(record_of(fields, {"a": False, "b": 0.0, "c": deep}))
    assert [node.text for node in root.children[:2]] == ["no", "0"]
    assert "…" in to_html(root)


def test_a_notebook_shows_the_pages_text_as_text():
    markup = '"><script>alert(1)</script>'
    values = {"title": markup, "location": "javascript:alert(1)", "image": f"{URL}{markup}"}
    values |= {"data": {markup: [markup]}, "_warnings": [markup]}
    record = record_of("{data: {type: JSON}}", values, base="extends: web_page")
    page = parse(record._repr_html_())
    assert not page.select("script")
    assert [link.attr("href") for link in page.select("a")] == [f"{URL}{markup}"]
    assert page.select('[data-field="title"]')[0].text == markup
    assert page.select('[data-field="_warnings"]')[0].text == markup
