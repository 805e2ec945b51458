"""The fields of a paper, from `citation_*`, PRISM and Dublin Core tags and from schema.org."""

from __future__ import annotations

from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default import values
from mmd.extraction.default.authors import Author, named_in
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.embedded import Item

_DOI = lazy_pattern(r"\b10\.\d{4,9}/\S+")
_REFERENCE_KEY = lazy_pattern(r"(?:^|;)\s*citation_(\w+)=")
_YEAR = lazy_pattern(r"\b\d{4}\b")
_VENUES = (
    "citation_journal_title citation_conference_title citation_conference citation_inbook_title "
    "citation_book_title prism.publicationname"
).split()


def scholarly_article(item: Item, page: PageFacts) -> dict[str, Any]:
    tags = page.tags
    # An article is part of an issue, which is part of a volume, which is part of a journal.
    whole: Item = {}
    part = item
    while part := values.item(part.get("isPartOf")):
        whole |= part
    first = tags.text("citation_firstpage", "prism.startingpage") or values.text(
        item.get("pageStart")
    )
    last = tags.text("citation_lastpage", "prism.endingpage") or values.text(item.get("pageEnd"))
    identifiers = [
        *tags.raw("citation_doi", "prism.doi"),
        *tags.raw("dc.identifier"),
        *values.texts([item.get("sameAs"), item.get("@id"), item.get("identifier")]),
        *values.texts([one.get("value") for one in values.items(item.get("identifier"))]),
    ]
    fields = {
        "abstract": tags.text("citation_abstract", "dc.abstract")
        or values.text(item.get("abstract"))
        or _shown_abstract(page)
        or tags.text("dc.description"),
        "venue": tags.text(*_VENUES) or values.text(whole),
        "volume": tags.text("citation_volume", "prism.volume")
        or values.text(whole.get("volumeNumber")),
        "issue": tags.text("citation_issue", "prism.number")
        or values.text(whole.get("issueNumber")),
        "pages": f"{first}-{last}" if first and last not in ("", first) else first,
        "doi": _doi(" ".join(identifiers)),
        "arxiv_id": tags.text("citation_arxiv_id"),
        "pmid": tags.text("citation_pmid"),
        "issn": tags.text("citation_issn", "prism.issn") or values.text(whole.get("issn")),
        "isbn": tags.text("citation_isbn"),
        "pdf": page.web_url(tags.text("citation_pdf_url")),
        "license": values.url(item.get("license")),
        "publisher": tags.text("citation_publisher", "dc.publisher")
        or values.text(item.get("publisher")),
        "references": [_reference(text) for text in tags.texts("citation_reference")],
    }
    return fields | {"authors": _authors(page)}


def _doi(text: str) -> str:
    return match[0].rstrip(".,;") if (match := _DOI.search(text)) else ""


def _shown_abstract(page: PageFacts) -> str:
    section = page.document.select_one(
        ":is(section, div, blockquote):is(.abstract, #abstract, [data-title=Abstract])"
    )
    if section is None:
        return ""
    return "\n\n".join(filter(None, map(html.text_of, section.select("p") or [section])))


def _authors(page: PageFacts) -> list[Author]:
    """An author's institutions and ORCID are the tags that follow their name."""
    found: list[Author] = []
    for name, content in page.tags.in_order:
        if name == "citation_author":
            found.append({"name": values.text(content), "affiliations": []})
        elif found and name == "citation_author_institution":
            found[-1]["affiliations"].append(values.text(content))
        elif found and name == "citation_author_orcid":
            found[-1]["orcid"] = content.rpartition("/")[2]
    return found or [
        {"name": name.strip()} for name in page.tags.text("citation_authors").split(";") if name
    ]


def _reference(text: str) -> dict[str, Any]:
    """Read `citation_title=…; citation_author=…`, or keep a reference written as prose."""
    _, *rest = _REFERENCE_KEY.split(text)
    if not rest:
        return {"text": text, "doi": _doi(text)}
    pairs = [(key, value.strip("; ")) for key, value in zip(rest[::2], rest[1::2], strict=True)]
    parts = dict(pairs)
    year = _YEAR.search(parts.get("publication_date") or parts.get("year") or parts.get("date", ""))
    return {
        "title": parts.get("title"),
        "authors": [one for key, value in pairs if key == "author" for one in named_in(value)],
        "venue": parts.get("journal_title") or parts.get("conference_title"),
        "published": year and year[0],
        "doi": _doi(parts.get("doi", "")),
        "pmid": parts.get("pmid"),
    }
