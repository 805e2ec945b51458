"""The fields of article.xml, written for speed: one walk of lxml's tree.

With an XPath for each field, as is usual, a page would cost the peers over a millisecond more.
"""

from urllib.parse import urljoin

META = {"og:site_name": "site_name", "og:type": "kind", "og:image": "image"}


def text_of(element):
    for tooltip in element.iterdescendants("title"):  # An SVG's title is not shown.
        tooltip.text = None
    return " ".join("".join(element.itertext()).split())


def extract(selector, url):
    root, base = selector.root, None
    record = {"location": url, "language": root.get("lang"), "headings": [], "pictures": []}
    for element in root.iter("meta", "link", "title", "h1", "h2", "img", "base"):
        tag, get = element.tag, element.get
        if tag == "img":
            if source := get("src", "").strip():
                record["pictures"].append(source)
        elif tag == "meta" and get("content") is not None:
            if get("name") == "description":
                record.setdefault("description", " ".join(get("content").split()))
            if name := META.get(get("property")):
                record.setdefault(name, " ".join(get("content").split()))
        elif tag == "link" and get("rel") == "canonical":
            record.setdefault("canonical", get("href"))
        elif tag == "h2" and (heading := text_of(element)):
            record["headings"].append(heading)
        elif tag in ("title", "h1"):
            record.setdefault("title" if tag == "title" else "headline", text_of(element))
        elif tag == "base":
            base = base or get("href")
    base = urljoin(url, base)
    record["pictures"] = [urljoin(base, link) for link in record["pictures"]]
    for name in ("image", "canonical"):
        record[name] = record.get(name) and urljoin(base, record[name])
    return {name: value for name, value in record.items() if value}


def extract_by_css(select, url):
    """For the parsers that have no quick walk. `select` gives elements with `attr` and `text`."""

    def values(css, name=None):
        found = (each.attr(name) if name else each.text for each in select(css))
        return [value for text in found if (value := " ".join((text or "").split()))]

    base = urljoin(url, "".join(values("base[href]", "href")[:1]))
    firsts = {
        "title": values("title"),
        "description": values("meta[name=description]", "content"),
        "language": values("html", "lang"),
        "headline": values("h1"),
        "canonical": [urljoin(base, link) for link in values("link[rel=canonical]", "href")],
        **{name: values(f"meta[property='{key}']", "content") for key, name in META.items()},
    }
    record = {name: found[0] for name, found in firsts.items() if found}
    if "image" in record:
        record["image"] = urljoin(base, record["image"])
    pictures = [urljoin(base, link) for link in values("img[src]", "src")]
    return record | {"location": url, "headings": values("h2"), "pictures": pictures}
