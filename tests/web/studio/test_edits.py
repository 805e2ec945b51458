"""What each click does to a draft."""

import json

import pytest

from tests.web.studio import shop
from tests.web.studio.client import Draft

USUAL = shop.framed("<h1>Heron</h1><p class=price>£24.99</p><p class=note>Brass</p>")
ON_SALE = shop.framed("<h1>Crane</h1><div><s>£30.00</s> <em class=sale>£19.50</em></div>")
XML = "<meta_metadata_repository><meta_metadata name='a' extends='document'/></meta_metadata_repository>"
LISTING = """\
name: lamps
extends: document
selector: lamps.test
fields:
  title: h1  # Stays.
  lamps:
    each: .lamp
    fields:
      link: {css: a, type: URL}
      price: .price
follow: lamps.link
"""


@pytest.mark.parametrize("first", ["picked", "typed"])
def test_a_pick_on_a_second_page_keeps_the_first_page_s_value(client, first):
    draft = Draft(client, USUAL)
    if first == "picked":
        draft.learn("price", "£24.99")
    else:
        draft.text += "fields:\n  price: {css: .price, type: Float}\n"
    draft.open(ON_SALE)
    assert draft.values("price") == [["24.99"], []]
    draft.learn("price", "£19.50")
    assert draft.values("price") == [["24.99"], ["19.5"]]


def test_a_correction_that_changes_another_page_says_so(client):
    pages = [(USUAL.replace("Brass", "Steel"), f"{shop.URL}/2"), USUAL]
    draft = Draft(client, *pages, text="name: a\nfields:\n  metal: h1\n")
    assert draft.learn("metal", "Brass") == ["On /range/desk/2, metal no longer gives “Heron”."]
    assert draft.values("metal") == [["Steel"], ["Brass"]]


def test_a_pick_that_typing_has_overruled_no_longer_counts(client):
    draft = Draft(client, USUAL)
    blank = draft.text
    draft.learn("metal", "Heron")
    draft.text = f"{blank}fields:\n  metal: .note\n"
    draft.open(USUAL.replace("Brass", "Steel"))
    draft.learn("metal", "Steel")
    assert draft.values("metal") == [["Brass"], ["Steel"]]


def test_a_pick_in_one_item_keeps_the_values_of_the_others(client):
    page = shop.HTML.replace('<span class="price">18.25</span>', "<em class=sale>9.5</em>")
    draft = Draft(client, page, text=LISTING)
    draft.learn("lamps.price", "9.5")
    assert [each["price"] for each in draft.record()["lamps"]] == [41.5, 9.5, 63.75, 27.5]


@pytest.mark.parametrize(
    ("page", "nth"),
    [
        ('{{"sold": {}, "lamp": {{"stock": {}}}}}', 0),
        ('{{"a": [{{"stock": {}}}, {{"stock": {}}}]}}', 1),
        ("<?xml version='1.0'?><a><stock>{}</stock><stock>{}</stock></a>", 1),
        ("<?xml version='1.0'?><a><b stock='{}'/><b stock='{}'/></a>", 1),
        ("<?xml version='1.0'?><a><b/><b><c stock='{}'/><c stock='{}'/></b></a>", 1),
    ],
)
def test_a_pick_in_data_is_a_place(client, page, nth):
    draft, key = Draft(client, page.format(0, 0)), "@stock" if "stock=" in page else "stock"
    draft.learn("left", key, nth=nth)
    assert draft.report()["fields"][0]["elements"] == draft.pick(key, nth=nth)["elements"]
    draft.open(page.format(5, 7))
    assert draft.values("left") == [["0"], ["7"]]


@pytest.mark.parametrize(("start", "expected"), [(5, "4"), (15, "9")])
def test_a_selection_is_a_place(client, start, expected):
    page = "<p class=stars>{}</p><p class=stock>Only {} left of {} made</p>"
    draft = Draft(client, page.format(3, 3, 3))
    draft.learn("count", "Only 3 left of 3 made", part="3", start=start)
    draft.open(page.format(1, 4, 9))
    assert draft.values("count") == [["3"], [expected]]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("price", "£24.99", 24.99),
        ("score", "284 points", 284),
        ("title", "3 Musketeers", "3 Musketeers"),
        ("weight", "5 kg", "5 kg"),
    ],
)
def test_a_value_gets_its_likely_type_which_can_be_changed(client, name, text, value):
    draft = Draft(client, f"<h1>Lamp</h1><p class=fact>{text}</p>")
    draft.learn(name, text)
    assert draft.record()[name] == value
    draft.edit("retype", name, "String")
    draft.learn(name, text)
    assert draft.record()[name] == text


@pytest.mark.parametrize("second", ["<b class=size>19.99</b>", "<i class=big>19.99</i>"])
def test_an_integer_widens(client, second):
    draft = Draft(client, "<b class=size>20</b>")
    draft.learn("size", "20")
    assert "Integer" in draft.text
    draft.open(second)
    fitted = draft.post("fit").json()
    draft.text = fitted["text"]
    notes = fitted["notes"] or draft.learn("size", "19.99")
    assert "now a Float" in notes[0]
    assert draft.values("size") == [["20.0"], ["19.99"]]


def test_what_a_type_cannot_read_is_shown_and_is_not_learnt(client):
    draft = Draft(
        client, "<b>20</b>", "<b>n/a</b>", text="name: a\nfields: {n: {css: b, type: Integer}}"
    )
    assert [cell["unread"] for cell in draft.report()["fields"][0]["cells"]] == ["", "n/a"]
    before = draft.text
    assert "Change its type" in draft.learn("n", "n/a")
    assert draft.text == before


@pytest.mark.parametrize(
    ("name", "message"),
    [("location", "such as 'place'"), ("Title", "Write 'title'"), ("2nd", "Use a letter")],
)
def test_a_name_that_cannot_be_had_gets_a_clear_message(client, name, message):
    draft = Draft(client, USUAL)
    assert message in draft.learn(name, "Brass")
    draft.learn("metal", "Brass")
    assert message in draft.edit("rename", "metal", name)
    assert draft.record()["metal"] == "Brass"


def test_renaming_and_removing_keep_the_rest_in_step(client):
    draft = Draft(client, text=LISTING)
    assert "already" in draft.edit("rename", "lamps.price", "link")
    for path, name in [("lamps", "lights"), ("lights.link", "Link"), ("title", "titles")]:
        assert draft.edit("rename", path, name) == []
    assert "follow: lights.Link" in draft.text
    assert draft.record()["titles"] == "Desk lamps"
    assert "# Stays." in draft.text
    draft.edit("remove", "lights.Link")
    assert "follow" not in draft.text
    assert draft.record()["lights"][0] == {"price": "41.5"}


def test_an_xml_wrapper_is_edited_too(client):
    draft = Draft(client, text=XML)
    draft.learn("link", "Heron", attribute="href")
    draft.edit("rename", "link", "first")
    draft.edit("follow", "first", "yes")
    [field] = draft.report()["fields"]
    assert (field["path"], field["type"], field["is_followed"]) == ("first", "URL", True)


def test_lists_in_json_are_one_click(client):
    lamps = [
        {"name": n, "tags": ["a", n], "parts": [{"id": 1}, {"id": len(n)}]} for n in shop.BIRDS
    ]
    draft = Draft(client, json.dumps({"top": {"name": "Heron"}, "data": {"lamps": lamps}}))
    draft.learn("lamps", "lamps")
    draft.learn("lamps.labels", "tags", nth=1)
    draft.learn("lamps.bits", "parts", nth=2)
    draft.learn("lamps.bird", "name", nth=4)
    last = draft.record()["lamps"][-1]
    assert (last["name"], last["bird"], last["labels"]) == ("Coot", "Coot", ["a", "Coot"])
    assert last["bits"] == [{"id": 1}, {"id": 4}]
    assert "no value and no list" in draft.learn("top", "top")


@pytest.mark.parametrize(
    ("page", "wanted", "paging", "url"),
    [
        ('<a href="?page=2" rel=next>Next</a>', "Next", "auto", "?page=2"),
        ('<a href=/>Up</a><a class=on href="/x/y">Further</a>', "Further", "href", "/x/y"),
        ("<form><button name=go value=2>On</button></form>", "On", "submit", "?go=2"),
        ("<button type=button id=more>More</button>", "More", "click", ""),
        ('{"a": [{"b": 1}], "next_cursor": "k9"}', "next_cursor", "from", "?cursor=k9"),
        ('{"a": [{"b": 1}], "then": "http://lamps.test/2"}', "then", "$.then", "/2"),
    ],
)
def test_paging_is_one_click(client, page, wanted, paging, url):
    rule = "$.a" if page[0] == "{" else "li"
    page = page if page[0] == "{" else f"<ul><li>a<li>b</ul>{page}"
    draft = Draft(client, page, text=f"name: a\nfields: {{all: {{each: {rule}}}}}\n")
    assert isinstance(draft.edit("paging", lessons=[draft.pick(wanted)]), list)
    assert paging in draft.text.partition("paging:")[2]
    next_page = draft.report()["next_page"]
    assert next_page.endswith(url) if url else next_page == ""


def test_plain_text_is_no_next_page(client):
    draft = Draft(client, USUAL)
    assert "does not lead" in draft.edit("paging", lessons=[draft.pick("Brass")])


def test_a_test_id_is_preferred_to_generated_classes(client):
    page = '<div class="css-{0}"><div data-testid="price"><span class="sc-{0}">{1}</span></div><span class="sc-x{0}">New</span></div>'
    draft = Draft(client, page.format("1q2w3e4", "£5"))
    draft.learn("price", "£5")
    draft.open("<span>£1</span>" + page.format("9z8x7c6", "£7"))
    assert "data-testid" in draft.text
    assert draft.values("price") == [["5.0"], ["7.0"]]


def test_a_rule_that_needs_a_generated_class_says_so(client):
    draft = Draft(client, "<div><span class=css-1a2b3c>New</span><span class=css-9z8y7x>£5</span>")
    assert "'css-9z8y7x'" in draft.learn("price", "£5")[0]


def product(name, sku, price):
    item = {"@type": "Product", "name": name, "sku": sku, "review": {"reviewBody": "Bright."}}
    item |= {"offers": {"price": price, "priceCurrency": "EUR"}}
    item |= {"aggregateRating": {"ratingValue": 4, "reviewCount": 9}}
    data = f'<script type="application/ld+json">{json.dumps(item)}</script>'
    return shop.framed(f"<h1>{name}</h1><b class=p>{price}</b><i>Brass</i>", name, data)


@pytest.mark.parametrize(
    "text",
    [
        "name: a\nextends: product\nparser: default\nfields:\n  metal: i\n  price: .p\n",
        "<meta_metadata name='a' extends='product' parser='default'><scalar name='metal' css='i'/>"
        "<scalar name='price' css='.p'/></meta_metadata>",
    ],
)
def test_the_fields_of_a_declared_type_are_dropped_and_renamed_singly(client, text):
    draft = Draft(client, product("Heron", "H-1", 20.5), product("Crane", "C-2", 31.5), text=text)
    record = draft.record()
    assert {"rating", "reviews"} < set(record)
    assert "No rule" in draft.edit("rename", "page_kind", "sort")
    assert "already" in draft.edit("rename", "sku", "currency")
    assert "no longer extends 'product'" in draft.edit("remove", "currency")[0]
    del record["currency"]
    assert draft.record() == record
    for old, new in [("sku", "code"), ("price", "cost"), ("title", "lamp")]:
        assert isinstance(draft.edit("rename", old, new), list)
        record[new] = record.pop(old)
    draft.edit("remove", "rating")
    del record["rating"]
    assert draft.record() == record
    assert draft.values("code") == [["H-1"], ["C-2"]]
    draft.edit("clear")
    assert draft.report()["fields"] == []


def test_clear_and_suggest_keep_what_is_no_field(client):
    plain = LISTING.replace("  # Stays.", "")
    other = "---\nname: other\nfields: {a: b}\n"
    draft = Draft(client, text=f"{plain}locale: de\n{other}")
    draft.edit("clear")
    assert (
        draft.text == f"name: lamps\nextends: document\nselector: lamps.test\nlocale: de\n{other}"
    )
    assert "further wrappers" in draft.post("fit", anew=True).json()["error"]["message"]


@pytest.mark.parametrize(
    ("other", "lacks"),
    [
        ("", True),  # The listing's own selector takes the whole site.
        ("selector: lamps.test/\nexample_url: http://lamps.test/about", True),
        ("selector: lamps.test/\nexample_url: http://lamps.test/lamp/9", False),
        ("selector: lamps.test/lamp/*", False),
    ],
)
def test_a_wrapper_for_the_whole_site_is_not_taken_for_that_of_the_items(client, other, lacks):
    draft = Draft(client, text=f"{LISTING}---\nname: other\n{other}\n")
    assert draft.report()["lacks_linked"] is lacks
