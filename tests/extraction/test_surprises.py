"""Wrappers and pages that could give a wrong or missing value without a word."""

import pytest

from mmd.errors import PageError, WrapperError
from mmd.extraction import fast_paths, html, run
from mmd.language import paths
from mmd.semantics import run_script
from tests.wrappers import URL, extract, from_xml, from_yaml, load_fields

XML = '<?xml version="1.0"?>'


def read(wrapper, page, **options):
    return from_yaml(f"name: w\n{wrapper}").extract(page, url=URL, wrapper="w", **options)


@pytest.mark.parametrize("field", [".town", "{each: .town}", "{css: .town, type: Float}"])
def test_a_field_that_is_only_named_location_does_not_get_the_address(field):
    assert extract(f"location: {field}", "<p>x") == {}


def test_a_required_location_must_come_from_its_rule():
    with pytest.raises(PageError, match="no value for 'location'"):
        read("extends: document\nfields: {location: {css: a, required: true}}", "<p>x")


def test_words_are_not_taken_for_a_url():
    record = read("extends: document\nfields: {location: .town}", "<p class=town>York")
    assert record.location == URL
    assert record["_warnings"] == ["location: it is a URL, but 'York' has no link"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        ("<a class=u>Next</a>", None),
        ("<h3 class=u><a href=/x>More</a></h3>", "http://a.test/x"),
        ("<p class=u>http://b.test/y</p>", "http://b.test/y"),
        (f'{XML}<r><link class="u" href="/z"/></r>', "http://a.test/z"),
    ],
)
def test_the_link_of_an_element(page, expected):
    assert extract("u: {css: .u, type: URL}", page) == ({"u": expected} if expected else {})


def test_a_record_with_no_text_field_takes_the_text_as_its_value():
    assert read("extends: product\nfields: {rating: b}", "<b>4.5</b>").rating.value == 4.5


def test_a_format_reads_the_shown_date():
    fields = "d: {css: time, type: Date, format: '%d/%m/%Y'}"
    assert extract(fields, "<time datetime=2021-04-03>03/04/2021</time>") == {"d": "2021-04-03"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("type: Float, locale: german", "not a locale"),
        ("type: Date, locale: en_US.UTF-8", "not a locale"),
        ("type: Date, format: dd/MM/yyyy", "like %d/%m/%Y"),
        ("type: Integer, format: '#,###'", "only be duration"),
        ("format: '%Y'", "does nothing"),
    ],
)
def test_a_locale_or_format_that_cannot_work_is_refused(settings, message):
    with pytest.raises(WrapperError, match=message):
        load_fields(f"a: {{css: p, {settings}}}")


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("Price - $5", 5),
        ("\u20135 °C", -5),
        ("- $5", -5),
        ("1,5 Mio.", 1_500_000),
        ("1.2万", 12_000),
        ("2 lakh", 200_000),
        ("$1.2B", 1_200_000_000),
        ("512B", 512),
        ("1 ½ cups", None),
    ],
)
def test_signs_and_scales(text, number):
    assert extract("n: {css: p, type: Float}", f"<p>{text}").get("n") == number


@pytest.mark.parametrize("css", ["b, li", ":scope > p b", "> p b", "b:first-child, li"])
def test_a_list_of_records_never_holds_its_own_context(css):
    fields = f"s: {{css: li, fields: {{r: {{each: '{css}', fields: {{t: .}}}}}}}}"
    assert extract(fields, "<li>x<p><b>A</b></p>") == {"s": {"r": [{"t": "A"}]}}


@pytest.mark.parametrize(
    "css",
    [
        *("b", "div b", "div > b", "p + p", ".a .a", "*", "p, div b", "[t='x, y'] b"),
        *("p b::attr(t)", "p:last-child", "p:nth-child(2) b", "div:not(.a) b"),
        "p:last-of-type > b:not([t='1'])",
    ],
)
@pytest.mark.parametrize("without_self", [False, True])
def test_nested_css_gives_what_parsel_would(css, without_self):
    page = "<div class=a><p t='x, y'><b t=1>1</b></p><p><b>2</b></p><div class=a><b>3</b></div>"
    fast_path = fast_paths.for_nested_css(css, without_self)
    for element in html.parse(page).select("*"):
        expected = element.xpath(paths.css_to_xpath(css, without_self=without_self))
        assert fast_path(element) in ([expected] if without_self else [expected, None])


@pytest.mark.parametrize("css", ["a >", "a,", "a..b", ".1a", "a[b", "a > > b", "#", "a[b=1 2]"])
def test_css_that_only_looks_plain_is_refused(css):
    with pytest.raises(WrapperError, match="invalid css"):
        load_fields(f"a: {{css: '{css}'}}")


def test_json_arrays_stay_whole_where_that_is_meant():
    fields = """
        whole: {json_path: rows, type: JSON}
        rows: {each: '$.rows[*]', fields: {a: '$[0]', b: '$[1]'}}
        tiny: {json_path: tiny, type: Float, locale: de}
    """
    assert extract(fields, '{"rows": [[1, 2], [3, 4]], "tiny": 1.5e-7}') == {
        "whole": [[1, 2], [3, 4]],
        "rows": [{"a": "1", "b": "2"}, {"a": "3", "b": "4"}],
        "tiny": 1.5e-7,
    }


def test_html_entities_and_bare_ampersands_in_xml_lose_nothing():
    page = f"{XML}<r><a>caf&eacute; AT&T &amp; &what;</a><b><![CDATA[&eacute;]]></b></r>"
    assert extract("{a: /r/a, b: /r/b}", page) == {"a": "café AT&T & &what;", "b": "&eacute;"}


def test_xml_needs_no_declaration():
    assert extract("t: /Set/Name", '<Set xmlns="urn:x"><Name>n</Name></Set>') == {"t": "n"}
    direct = '<meta_metadata name="w" parser="direct"><scalar name="t"/></meta_metadata>'
    assert from_xml(direct).extract("<w><t>n</t></w>", wrapper="w").t == "n"


def test_empty_tags_of_xhtml_are_closed():
    page = b'<html><head><title/><script src="a.js" /></head><body><h1>a<br/>b</h1></body></html>'
    assert extract("t: h1", page, content_type="application/xhtml+xml") == {"t": "a b"}


@pytest.mark.parametrize(
    ("script", "links"),
    [("before_actions: [note]", ["http://a.test/2"]), ("actions: []", [])],
)
def test_only_a_main_script_replaces_the_inherited_one(script, links):
    repository = from_yaml(f"name: w\nextends: search\nfields: {{next_page: a}}\n{script}")
    run_script(page := repository.read("<a href=/2>next</a>", URL, wrapper="w"))
    assert [link.url for link in page.links] == links


def test_a_list_is_not_followed_as_one_link():
    record = read(
        "fields: {all: {each: a, type: URL}}\nactions: [parse_document: all]", "<a href=b>"
    )
    assert "put it in a for_each" in record["_warnings"][0]


def chain(count, step):
    return "\n".join(f"f{n}: {step(f'{{f{n + 1}}}')}" for n in range(count)) + f"\nf{count}: p"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("a: '//*[count(//*[count(//*) > 0]) > 0]'", "searches the whole page"),
        ("a: '//a[following::b[preceding::c]]'", "searches the whole page"),
        ("a: $..*..*..*..*", "multiplies the work"),
        ("a: {css: p, ops: [" + "{replace: {pattern: .+, to: $0$0}}," * 40 + "]}", "makes a text"),
        (chain(40, lambda name: f"{{template: '{name}{name}'}}"), "makes a text"),
        (chain(1500, lambda name: f"{{template: '{name}'}}"), "refer to each other"),
    ],
    ids=range(6),
)
def test_work_that_multiplies_is_refused(fields, message):
    with pytest.raises((WrapperError, PageError), match=message):
        extract(fields, "<p>x")


@pytest.mark.parametrize(
    "field",
    [
        "{each: p, regex: '^(a|aa)+$'}",
        "{each: p, ops: [match: '^(a|aa)+$']}",
        "{each: p, fields: {b: {xpath: ., regex: '^(a|aa)+$'}}}",
    ],
)
def test_a_regex_that_is_slow_on_every_item_fails_the_page(field, monkeypatch):
    monkeypatch.setattr(run, "SECONDS", 0.05)
    monkeypatch.setattr(run, "SECONDS_A_MEGABYTE", 0)
    with pytest.raises(PageError, match="the rules ran past"):
        extract(f"a: {field}", f"<p>{'a' * 19}!" * 20_000)


@pytest.mark.parametrize("action", ["add_mixin: metadata", "{set_field: all, value: metadata}"])
def test_a_script_cannot_double_its_record_without_end(action):
    fields = "fields: {items: {each: p}, all: {type: JSON}, more: {type: JSON}}"
    body = f"[{action}, {{set_field: more, value: metadata}}]"
    with pytest.raises(PageError, match="makes a text"):
        read(f"{fields}\nactions: [{{for_each: items, as: item, do: {body}}}]", "<p>x" * 60)


def test_a_span_of_hours_is_no_time_zone():
    record = extract("d: {css: p, type: Date}", "<p>26 Oct 2010 10:00-11:00")
    assert list(record) == ["_warnings"]


@pytest.mark.parametrize(
    ("css", "texts"),
    [("h1::text", ["a", "c"]), ("h1 ::text", ["a", "b", "c"]), ("div::text", ["1", "2", "3"])],
)
def test_text_nodes_come_in_the_pages_order(css, texts):
    page = "<h1>a<b>b</b>c</h1><div>1<div>2</div>3</div>"
    assert extract(f"t: {{each: '{css}'}}", page) == {"t": texts}


@pytest.mark.parametrize(
    ("css", "texts"),
    [
        ("i:not(.a, .b)", ["3", "4"]),
        ("i:not(del *,[title='x, (y'], :is(.b, .c))", ["1"]),
        ("i:not(.a, .b, del > *), .a", ["1", "3"]),
    ],
)
def test_not_takes_a_list_of_selectors(css, texts):
    page = "<i class=a>1</i><i class=b>2</i><i title='x, (y'>3</i><del><i>4</i></del>"
    assert extract(f'found: {{each: "{css}"}}', page) == {"found": texts}
