import pytest

from mmd.errors import PageError


@pytest.mark.parametrize(
    ("name", "query", "count", "total", "first_link"),
    [
        ("google/basic-google", "google", 10, None, "https://www.google.com/"),
        ("google/basic-hello", "Hello", 8, None, "https://www.youtube.com/watch?v=mHONNcZbwDY"),
        ("google/desktop-dell", "dell xps 13 buy", 10, 19_600_000, "https://www.dell.com/en-us/"),
        ("google/desktop-matrix", "The Matrix", 8, 1_310_000_000, "https://www.imdb.com/title/"),
        ("bing/hello", "Hello", 9, 104_000_000, "https://www.hellomagazine.com/"),
        ("bing/javascript-tutorial", "javascript tutorial", 10, 52, "https://www.w3schools.com/Js"),
        ("bing/matrix", "The Matrix", 5, 777_000_000, "https://es.wikipedia.org/wiki/The_Matrix"),
        ("yahoo/example-bob", "this is example Bob", 8, 62_600_000, "https://www.coursehero.com/"),
        ("yahoo/hello", "Hello", 9, 469_000_000, "https://www.merriam-webster.com/dictionary/"),
        ("yahoo/javascript-tutorial", "javascript tutorial", 7, None, "https://www.w3schools.com/"),
    ],
)
def test_real_result_pages(real_page, name, query, count, total, first_link):
    record = real_page(f"{name}.html")
    results = record["search_results"]
    assert (record["_type"], record["query"], len(results)) == ("search", query, count)
    assert record.get("total_results") == total
    assert results[0]["link"].startswith(first_link)
    assert all(result.keys() == {"heading", "snippet", "link"} for result in results)
    assert "/search?" in record["next_page"]


def test_grouped_results_keep_their_own_snippets(real_page):
    results = real_page("google/desktop-dell.html")["search_results"]
    assert len({result["snippet"] for result in results}) == len(results)


def test_yahoos_xml_service(real_page):
    record = real_page("yahoo/resultset-madonna.xml")
    assert record["total_results"] == 32_900_000
    assert [result["link"] for result in record["search_results"]] == [
        "http://www.madonna.com/",
        "http://www.madonnalicious.com/",
    ]


def test_a_page_that_turns_robots_away_is_not_an_empty_answer(repo):
    with pytest.raises(PageError, match="query"):
        repo.extract("<title>Search</title>Turn on scripts.", url="https://google.de/search?q=a")


def test_every_search_engine_leads_to_a_search_wrapper(repo):
    engines = repo.settings.search_engines
    assert {"google", "bing", "yahoo", "wikipedia", "arxiv", "pubmed"} <= engines.keys()
    for engine in engines:
        url = repo.settings.search_url(engine, "tea & pots", count=5)
        assert repo.select(url).type.name in ("search", "feed"), engine
