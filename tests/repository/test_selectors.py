import pytest

EFETCH = "eutils.ncbi.nlm.nih.gov/entrez/eutils/efetch.fcgi"
URLS = {
    "wikipedia_page": [
        "de.m.wikipedia.org/wiki/Tee",
        "en.wikipedia.org/wiki/Alien:_Covenant",
        "en.wikipedia.org/wiki/3:10_to_Yuma",
        "en.wikipedia.org/wiki/AC/DC#History",
        "zh.wikipedia.org/zh-tw/茶",
        "en.wikipedia.org/w/index.php?title=Tea&oldid=1",
    ],
    "google_search": ["google.com.br/search?hl=pt&q=a", "www.google.de/search?q=a&udm=14"],
    "bing_search": ["cn.bing.com/search?form=A&q=a"],
    "yahoo_search": ["de.search.yahoo.com/search;_ylt=A?p=a"],
    "acm_article": ["dl.acm.org/doi/full/10.1145/1.2", "portal.acm.org/citation.cfm?id=1"],
    "arxiv_article": ["export.arxiv.org/abs/hep-th/9901001v2"],
    "crossref_work": ["api.crossref.org/v1/works/10.5555%2F1?mailto=a@a.test"],
    "crossref_search": ["api.crossref.org/journals/1234-5678/works?rows=5"],
    "dblp_search": ["dblp.uni-trier.de/search/publ/api?q=a"],
    "pubmed_article": ["pubmed.ncbi.nlm.nih.gov/1/?from=a", "www.ncbi.nlm.nih.gov/pubmed/1"],
    "pubmed_efetch": [f"{EFETCH}?id=1&db=PubMed&rettype=abstract&retmode=xml"],
    "pubmed_efetch_list": [f"{EFETCH}?db=pubmed&id=1%2C2"],
    "pmc_article": ["www.ncbi.nlm.nih.gov/pmc/articles/PMC1/?report=classic"],
    "web_page": [
        "www.wikipedia.org/",
        "en.wikipedia.org/wiki/Main_Page",
        "en.wikipedia.org/wiki/Category:Tea",
        "ru.wikipedia.org/wiki/Категория:Чай",
        "en.wikipedia.org/wiki/Tea?action=history",
        "en.wikipedia.org/w/index.php?title=Special:Log",
        "www.google.com/search?q=a&tbm=isch",
        "www.google.com/search?udm=2&q=a",
        "scholar.google.com/search?q=a",
        "www.bing.com/images/search?q=a",
        "www.bing.com/search?q=a&format=rss",
        "images.search.yahoo.com/search?p=a",
        "dl.acm.org/doi/proceedings/10.1145/1",
        "arxiv.org/list/cs.DL/recent",
        "api.crossref.org/works/10.5555/1/agency",
        "pubmed.ncbi.nlm.nih.gov/1/?format=pubmed",
        f"{EFETCH}?db=nuccore&id=1",
        f"{EFETCH}?db=pubmed&id=1&retmode=text",
    ],
}


@pytest.mark.parametrize(("name", "url"), [(name, url) for name in URLS for url in URLS[name]])
def test_a_sites_urls_go_to_the_wrapper_that_can_read_them(repo, name, url):
    assert repo.select(f"https://{url}").name == name
