"""The fields of article.xml, as a user of parsel would write them for speed."""

from urllib.parse import urljoin

from lxml.etree import XPath

TEXTS = {
    "title": XPath("string(//title)"),
    "description": XPath("string(//meta[@name='description']/@content)"),
    "language": XPath("string(/html/@lang)"),
    "site_name": XPath("string(//meta[@property='og:site_name']/@content)"),
    "kind": XPath("string(//meta[@property='og:type']/@content)"),
    "headline": XPath("string(//h1)"),
}
URLS = {
    "image": XPath("string(//meta[@property='og:image']/@content)"),
    "canonical": XPath("string(//link[@rel='canonical']/@href)"),
}
BASE, HEADINGS, PICTURES = XPath("string(//base/@href)"), XPath("//h2"), XPath("//img/@src")


def extract(selector, url):
    root = selector.root
    base = urljoin(url, BASE(root))
    record = {"location": url}
    record.update((name, " ".join(path(root).split())) for name, path in TEXTS.items())
    record.update(
        (name, urljoin(base, link)) for name, path in URLS.items() if (link := path(root))
    )
    headings = (" ".join("".join(heading.itertext()).split()) for heading in HEADINGS(root))
    record["headings"] = [heading for heading in headings if heading]
    record["pictures"] = [urljoin(base, link.strip()) for link in PICTURES(root) if link.strip()]
    return {name: value for name, value in record.items() if value}
