from tests.wrappers import from_yaml

WRAPPERS = """
search_engines: {library: "http://library.test/find?q="}
---
name: shop
link_with: {library: title}
fields: {title: {css: h1, as_natural_id: title, format: text}}
---
name: library
url_generator: {library: title}
fields: {heading: {css: h1, as_natural_id: title, format: text}}
---
name: stranger
extends: library
"""


def test_records_of_linked_wrappers_are_matched_by_their_natural_id():
    repo = from_yaml(WRAPPERS)
    book = repo.extract("<h1>Tides: A Guide!", wrapper="shop")
    same = repo.extract("<h1>TIDES - a guide", wrapper="library")
    assert repo.lookup_urls(book) == ["http://library.test/find?q=tides+a+guide"]
    assert repo.are_linked(book, same)
    assert repo.are_linked(same, book)
    assert not repo.are_linked(book, repo.extract("<h1>Dunes", wrapper="library"))
    assert not repo.are_linked(book, repo.extract("<h1>Tides: A Guide!", wrapper="stranger"))


def test_records_without_the_id_are_not_linked():
    repo = from_yaml(WRAPPERS)
    book, other = (repo.extract("<p>x", wrapper=name) for name in ("shop", "library"))
    assert (repo.lookup_urls(book), repo.are_linked(book, other)) == ([], False)
