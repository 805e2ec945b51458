import pytest

from tests.wrappers import from_xml, from_yaml

SELECTORS = {
    "stripped": 'url_stripped="http://www.a.test/s/"',
    "tree": 'url_path_tree="http://a.test/s"',
    "author": 'url_path_tree="http://a.test/photos/*/"',
    "photo": 'url_path_tree="http://a.test/photos/*/*/"',
    "tags": 'url_path_tree="http://a.test/photos/tags/*/"',
    "farm": r'url_regex="http://farm\d\.a\.test/.*" domain="a.test"',
    "farm_jpeg": r'url_regex="http://farm\d\.a\.test/.*\.jpg" domain="a.test"',
    "anywhere": 'url_regex_fragment="/printer-friendly-version-of-the-page/"',
    "site": 'domain="a.test"',
    "port": 'url_path_tree="http://b.test:8080/"',
    "countries": 'domain="shop.*"',
    "notes": 'suffix="txt"',
    "table": 'mime_type="text/csv" suffix="csv"',
}


@pytest.fixture(scope="module")
def repo():
    wrappers = (
        f'<meta_metadata name="{name}"><selector {selector}/></meta_metadata>'
        for name, selector in SELECTORS.items()
    )
    return from_xml("".join(wrappers))


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("HTTPS://A.test/s?q=1#f", "stripped"),
        ("http://a.test/s/1", "tree"),
        ("http://a.test/sx", "site"),
        ("http://a.test/photos/ann/", "author"),
        ("http://a.test/photos/ann", "author"),
        ("http://a.test/photos/ann/7/", "photo"),
        ("http://a.test/photos/ann/7", "author"),
        ("http://a.test/photos/tags/sea/", "tags"),
        ("https://farm3.a.test/1.png", "farm"),
        ("http://farm3.a.test/1.jpg", "farm_jpeg"),
        ("http://farm3.a.test/printer-friendly-version-of-the-page/", "farm"),
        ("http://c.test/printer-friendly-version-of-the-page/", "anywhere"),
        ("http://b.test:8080/x", "port"),
        ("http://b.test/x", "web_page"),
        ("http://c.test/READ.TXT?x", "notes"),
        ("http://nota.test/s", "web_page"),
        ("http://a.test.b.test/s", "web_page"),
        ("http://a.test@b.test/s", "web_page"),
    ],
)
def test_ranking(repo, url, name):
    assert repo.select(url).name == name


def test_a_mime_type_overrules_a_suffix_but_not_a_site(repo):
    assert repo.select("http://c.test/a.txt", "text/csv").name == "table"
    assert repo.select("http://c.test/a.csv", "text/html").name == "web_page"
    assert repo.select("http://a.test/s", "text/csv").name == "stripped"


def test_params():
    repo = from_yaml("""
        - {name: any, selector: a.test/find}
        - {name: by_id, selector: {url_path_tree: a.test/find, params: {id: ""}}}
        - {name: books, selector: {url_path_tree: a.test/find, params: {in: a b, q: {value_is_not: ""}}}}
    """)
    queries = ["", "id=", "in=a+b&q=x&id=1", "in=a+b", "in=c&q=x"]
    names = [repo.select(f"http://a.test/find?{query}").name for query in queries]
    assert names == ["any", "by_id", "books", "any", "any"]


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_tie_goes_to_the_first_name_whatever_the_order(names):
    repo = from_yaml("".join(f"- {{name: {name}, selector: a.test}}\n" for name in names))
    assert repo.select("http://a.test/").name == "a"


def test_a_named_selector_goes_to_the_preferred_rival():
    text = """
        <selector name="s" pref_name="style" default_pref="b" url_path_tree="http://a.test/"/>
        <meta_metadata name="a"><selector name="s"/></meta_metadata>
        <meta_metadata name="b"><selector name="s"/></meta_metadata>"""
    assert from_xml(text).select("http://a.test/").name == "b"
    assert from_xml(text, preferences={"style": "a"}).select("http://a.test/").name == "a"


FILTERED = """
    name: item
    extends: document
    selector: a.test/item
    filter_location:
      - override_params
      - strip_param: ref
      - set_param: {name: lang, value: en, only_when_not_set: true}
      - alternative_host: m.a.test
    fields:
      additional_locations: {type: URL, many: true}
    ---
    name: listing
    selector: b.test
    fields: {links: {each: a, type: URL}}
"""


def test_filter_location_keeps_the_order_and_encoding_of_other_parameters():
    repo = from_yaml(FILTERED)
    assert (
        repo.canonical("http://a.test/item?z=%2f&ref=1&a=1#a=2")
        == "http://a.test/item?z=%2f&a=2&lang=en"
    )
    assert repo.canonical("http://a.test/other?ref=1") == "http://a.test/other?ref=1"


def test_filter_location_applies_to_the_page_and_to_links_from_other_pages():
    repo = from_yaml(FILTERED)
    listing = repo.extract('<a href="//a.test/item?ref=1&lang=de">', url="http://b.test/")
    assert listing.links == ["http://a.test/item?lang=de"]
    item = repo.extract("<p>", url="http://a.test/item?ref=1")
    assert item.location == "http://a.test/item?lang=en"
    assert item.additional_locations == ["http://a.test/item?ref=1", "http://m.a.test/item?lang=en"]


@pytest.mark.parametrize(
    ("host", "matches"),
    [
        ("shop.com", True),
        ("m.shop.de", True),
        ("www.shop.co.uk", True),
        ("shop.com.br", True),
        ("shop.other.de", False),
        ("workshop.de", False),
        ("shop.com.other.test", False),
    ],
)
def test_a_domain_that_ends_in_a_star_stands_for_every_country(repo, host, matches):
    assert (repo.select(f"http://{host}/").name == "countries") is matches
