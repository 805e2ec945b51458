"""Who wrote a page."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, TypeAlias

from mmd.extraction.default import values
from mmd.extraction.default.mentions import Mention, choose, kind_of
from mmd.extraction.default.names import NO_NAME, bare_name, names_in, without_outlet
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_authors import CONJUNCTIONS, author_mentions
from mmd.extraction.default.subject import Subject
from mmd.extraction.default.title import site_name

Author: TypeAlias = dict[str, Any]

_TAGS = "author", "article:author", "parsely-author", "sailthru.author", "dc.creator", "byl"


def authors(page: PageFacts, subject: Subject, look_at_text: bool) -> list[Author]:
    if subject.type == "recipe" and (cooks := people(subject.item.get("author"), page)):
        return _distinct(cooks)
    look_at_text = look_at_text and (subject.type != "web_page" or page.may_be_written)
    sources = chain(declared_authors(page, subject), _bylines(page) if look_at_text else ())
    names = site_name(page, subject), page.host, *page.host.split(".")[:-1]
    site = set(map(values.comparable, names))
    found: list[Author] = []
    for named in filter(None, sources):
        named = [one | {"name": without_outlet(one["name"])} for one in named]
        if others := [one for one in named if values.comparable(one["name"]) not in site]:
            return _distinct(others)
        # The site gives its own name, which stands unless another place names a person.
        found = found or named
    if not found and subject.type == "recipe":
        # A recipe that names no cook comes from the site's own kitchen.
        publishers = [subject.item.get("publisher"), page.tags.text("og:site_name")]
        found = people(publishers, page)[:1]
    return _distinct(found)


def people(value: Any, page: PageFacts) -> list[Author]:
    """Return the people or organisations that a schema.org property names."""
    found = []
    for one in values.each(value):
        if not isinstance(one, dict):
            found += named_in(values.text(one))
            continue
        name = values.text(one) or " ".join(
            values.texts([one.get("givenName"), one.get("familyName")])
        )
        if "Person" in one.get("@type", ()) and len(several := named_in(name)) > 1:
            found += several
        elif not NO_NAME.search(name):
            found.append(
                {
                    "name": bare_name(name),
                    "location": page.web_url(values.url(one.get("url"))),
                    "affiliations": values.texts(one.get("affiliation")),
                }
            )
    return found


def declared_authors(page: PageFacts, subject: Subject) -> Iterator[list[Author]]:
    for item in (subject.item, page.item_of_type("Article"), page.page_item):
        yield people(item.get("author") or item.get("creator"), page)
    for name in _TAGS:
        yield [author for text in page.tags.texts(name) for author in named_in(text)]


def named_in(text: str) -> list[Author]:
    return [{"name": name} for name in names_in(text)]


def _bylines(page: PageFacts) -> Iterator[list[Author]]:
    mentions = author_mentions(page)
    if not (chosen := choose("author", mentions)):
        return
    first = last = mentions.index(chosen)
    while first > 0 and _are_coauthors(mentions[first - 1], mentions[first], page):
        first -= 1
    while last + 1 < len(mentions) and _are_coauthors(mentions[last], mentions[last + 1], page):
        last += 1
    yield [author for one in mentions[first : last + 1] for author in _linked(one, page)]


def _are_coauthors(one: Mention, following: Mention, page: PageFacts) -> bool:
    """Whether two names are set alike, with no more than a comma or an "and" between them."""
    between = values.comparable(page.shown.text[one.end : following.start][:20])
    is_marked = {"marked", "profile", "own author"} & one.features & following.features
    return (
        bool(is_marked)
        and between in ("", *CONJUNCTIONS)
        and kind_of(one.element) == kind_of(following.element)
    )


def _linked(mention: Mention, page: PageFacts) -> list[Author]:
    found = named_in(mention.written)
    if len(found) == 1 and (link := mention.element.closest("a")):
        found[0]["location"] = page.web_url(link.attr("href"))
    return found


def _distinct(found: list[Author]) -> list[Author]:
    by_name: dict[str, Author] = {}
    for author in found:
        by_name.setdefault(author["name"].casefold(), author)
    return list(by_name.values())
