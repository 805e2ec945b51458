"""The default parser: any HTML page to a `web_page`, or to the subtype that it says it is."""

from __future__ import annotations

from typing import Any

from mmd.extraction.default import dates, values
from mmd.extraction.default.authors import authors
from mmd.extraction.default.content import content
from mmd.extraction.default.next_page import own_next_page
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.refinements import REFINEMENTS
from mmd.extraction.default.shown_dates import DAY_LENGTH
from mmd.extraction.default.subject import Subject, find_subject
from mmd.extraction.default.threads import whole_thread
from mmd.extraction.default.title import site_name, title
from mmd.extraction.resource import Resource

__all__ = ["parse"]

_WRITTEN = "web_page", "article", "scholarly_article", "recipe", "discussion", "video"


def parse(resource: Resource) -> dict[str, Any]:
    """Return field values by name, with `_type` if embedded data names a subtype.

    Values may be empty, and numbers and dates may still be text. The page's tree is not changed.
    """
    page = PageFacts(resource)
    subject = find_subject(page)
    site = site_name(page, subject)
    name = title(page, subject, site)
    body = content(page, subject, name)
    is_index = body["page_kind"] == "index"
    if is_index:
        subject = Subject("web_page", {}, is_certain=False)
    elif "comments" in body and subject.type != "discussion":
        subject = Subject("discussion", subject.item if subject.type == "article" else {})
    # On other pages, the names and dates in view are those of reviews or of listed stories.
    opening: dict[str, Any] = next(iter(body.get("comments", ())), {})
    look_at_text = not (is_index or opening) and subject.type in _WRITTEN
    published = dates.published(page, subject, look_at_text) or opening.get("published", "")
    listed = [one["published"][:DAY_LENGTH] for one in body.get("items", ()) if one["published"]]
    if len(listed) > 1 and published[:DAY_LENGTH] in listed:
        published = ""  # It is an entry's.
    canonical = page.document.select_one("link[rel~=canonical i][href]")
    fields = {
        "title": name,
        "description": _description(page, subject),
        "authors": authors(page, subject, look_at_text) or [*filter(None, [opening.get("author")])],
        "published": published,
        "modified": dates.modified(page, subject),
        "language": page.language,
        "site_name": site,
        "canonical": canonical and page.web_url(canonical.attr("href")),
        "next_page": own_next_page(page, subject.type),
        "image": _image(page, subject) or (not is_index and _first_location(body["images"])) or "",
        "keywords": _keywords(page, subject),
        **body,
    }
    if refine := REFINEMENTS.get(subject.type):
        refined = refine(subject.item, page)
        if subject.type == "discussion":
            refined |= whole_thread(fields, refined, page)
        fields |= {name: value for name, value in refined.items() if value or name not in fields}
        fields["_type"] = subject.type
    return fields


def _description(page: PageFacts, subject: Subject) -> str:
    own = values.text(subject.item.get("description"))
    tagged = page.tags.text(
        "og:description", "description", "twitter:description", "dc.description"
    )
    return (tagged or own) if subject.type == "article" else (own or tagged)


def _image(page: PageFacts, subject: Subject) -> str:
    tagged = page.tags.raw(
        "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src"
    )
    own = [subject.item.get("image"), subject.item.get("thumbnailUrl")]
    return page.web_url(values.url([tagged, own] if subject.type == "article" else [own, tagged]))


def _first_location(images: list[dict[str, Any]]) -> str:
    return images[0]["location"] if images else ""


def _keywords(page: PageFacts, subject: Subject) -> list[str]:
    names = (
        "citation_keywords",
        "article:tag",
        "og:video:tag",
        "news_keywords",
        "dc.subject",
        "keywords",
    )
    return values.terms(subject.item.get("keywords") or page.tags.raw(*names))
