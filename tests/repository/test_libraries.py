import pytest

# A number stands for the length of a list.
PAPERS = {
    "acm/article-graph-deep-learning.html": {
        "authors": 3,
        "published": "2020-01-05",
        "pages": "371-372",
        "doi": "10.1145/3371158.3371232",
    },
    "arxiv/abs-1706.03762.html": {
        "title": "Attention Is All You Need",
        "authors": 8,
        "published": "2017-06-12",
        "keywords": 2,
    },
    "arxiv/abs-1902.02534.html": {"arxiv_id": "1902.02534", "modified": "2019-06-21"},
    "citeseerx/api-paper.json": {"authors": 1, "published": None},
    "citeseerx/summary-lambda-calculus.html": {
        "title": "Computational Lambda-Calculus and Monads",
        "published": "1988",
        "pages": "14-23",
    },
    "crossref/conference-paper.json": {"authors": 4, "references": 22, "published": "2018"},
    "crossref/journal-article.json": {"venue": "Cardiology in the Young", "published": "2003-02"},
    "crossref/with-abstract.json": {"published": "2014-02-27", "issn": "2292-1141"},
    "pubmed/article-24737116-legacy.html": {
        "authors": 5,
        "published": "2014-07",
        "volume": "41",
        "doi": "10.1007/s00259-014-2762-2",
    },
    "pubmed/efetch-31588070.xml": {"authors": 4, "references": 35, "pmcid": "PMC7184035"},
    "pubmed/efetch-34094707.xml": {"authors": 6, "published": "2021-02-15", "keywords": 4},
    "pubmed/pmc-3531190.html": {"authors": 7, "references": 13, "pages": "D36-D42"},
}


@pytest.mark.parametrize("name", PAPERS)
def test_real_papers(real_page, name):
    record = real_page(name)
    found = {field: record.get(field) for field in PAPERS[name]}
    assert record["_type"] == "scholarly_article"
    assert {k: len(v) if isinstance(v, list) else v for k, v in found.items()} == PAPERS[name]


@pytest.mark.parametrize(
    ("name", "count", "total", "first_author", "next_page"),
    [
        ("acm/search.html", 10, 14, "Shikhar Vashishth", "startPage=1"),
        ("arxiv/api-electron.xml", 10, 110_995, "David Prendergast", "start=10"),
        ("dblp/search-lamport.xml", 30, 149, "Leslie Lamport", "f=30"),
    ],
)
def test_real_searches(real_page, name, count, total, first_author, next_page):
    record = real_page(name)
    results = record["search_results"]
    assert (record["_type"], len(results), record["total_results"]) == ("search", count, total)
    assert results[0]["authors"][0]["name"] == first_author
    assert all({"heading", "link", "published"} <= result.keys() for result in results)
    assert f"&{next_page}" in record["next_page"]
