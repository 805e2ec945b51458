"""What site wrappers lean on: the page's address, data in scripts, and many domains."""

import pytest

from mmd import Repository


def read(fields, body="<p>x", url="http://shop.test/item/42?page=2"):
    wrapper = f"name: item\nselector: shop.test\nfields:\n  {fields}"
    return Repository({"item.yaml": wrapper.encode()}).extract(body, url=url)


def test_rules_can_read_the_address_of_the_page():
    assert read(r"id: {context_node: page_url, regex: 'item/(\d+)', type: Integer}").id == 42
    assert read("page: {template: '{page_url}', ops: [{get_param: page}]}").page == "2"


def test_a_list_of_domains_selects_on_each():
    wrapper = b"name: item\nselector: {domain: [a.test, b.test], url_regex_fragment: /item/}"
    repo = Repository({"item.yaml": wrapper})
    urls = ["a.test/item/1", "m.b.test/item/1", "b.test/about", "c.test/item/1"]
    names = [repo.select(f"http://{url}").name for url in urls]
    assert names == ["item", "item", "web_page", "web_page"]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ("F%C3%B6rg%20100%", "Förg 100%"),
        ("F%F6rg", "Förg"),
        ("5%20%u20AC%20%uD83D%uDE00", "5 € 😀"),
        ("%uD83D", "\ufffd"),
        ("50%up%C3%A9", "50%upé"),
    ],
)
def test_decode_url_reads_both_of_javascripts_escapes(written, text):
    assert read("name: {css: p, ops: [decode_url]}", f"<p>{written}").name == text


def test_rules_share_a_variable_that_scripts_assign_twice():
    body = '<script>data = {"a": 1}</script><script>x(); data = {"b": 2}; more = {"a": 3}</script>'
    record = read("{b: $.data.b, a: $.data.a, c: $.more.a}", body)
    assert (record.a, record.b, record.c) == ("1", "2", "3")


def test_a_long_json_path_that_ends_in_a_filter_loads():
    path = "$.properties.pageProperties.mainColumnData.members[?@.job == 'cook'].name"
    members = '[{"job": "host", "name": "A"}, {"job": "cook", "name": "B"}]'
    body = f'{{"properties": {{"pageProperties": {{"mainColumnData": {{"members": {members}}}}}}}}}'
    assert read(f"name: {path}", body).name == "B"
