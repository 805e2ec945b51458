"""Decides what a page is about: which of its embedded items, and so which type of record."""

from __future__ import annotations

from dataclasses import dataclass

from mmd.caching import lazy_pattern
from mmd.extraction.default import values
from mmd.extraction.default.cards import is_on_one_of_many_cards
from mmd.extraction.default.page_facts import PageFacts
from mmd.extraction.default.shown_prices import selling_price
from mmd.extraction.embedded import Item

# In order of precedence: a recipe's page often calls itself an article too, and holds a video.
_SCHEMA_TYPES = {
    "recipe": "Recipe",
    "scholarly_article": "ScholarlyArticle MedicalScholarlyArticle Thesis",
    "movie": "Movie TVSeries TVEpisode TVSeason",
    "book": "Book Audiobook",
    "software": "SoftwareApplication MobileApplication WebApplication SoftwareSourceCode VideoGame",
    "product": "Product ProductGroup ProductModel IndividualProduct Vehicle Car",
    "event": "Event Festival Hackathon CourseInstance EventSeries",
    "discussion": "DiscussionForumPosting Question",
    "article": "Article BlogPosting LiveBlogPosting SocialMediaPosting Report Review",
    "video": "VideoObject",
    "person": "Person",
    "image": "ImageObject Photograph",
}
_TYPE_OF = {name.lower(): ours for ours, names in _SCHEMA_TYPES.items() for name in names.split()}
_OPEN_GRAPH_TYPES = {
    "article": "article",
    "book": "book",
    "books.book": "book",
    "product": "product",
    "product.item": "product",
    "og:product": "product",
    "video.movie": "movie",
    "video.tv_show": "movie",
    "video.episode": "movie",
    "video.other": "video",
    "video": "video",
    "profile": "person",
}
_REVIEW = lazy_pattern(r"(?i)\b(?:review|test|recensi\w+|recenzja|análisis|обзор)\b|レビュー")
# Sites describe their logo and their owner on every page.
_INCIDENTAL = ("person", "image")
_NEVER_INCIDENTAL = ("recipe", "scholarly_article", "article")


@dataclass
class Subject:
    type: str
    item: Item
    """Empty if the page has no item of that type."""
    is_certain: bool = True
    """False where sites say the same of all their pages, indexes included."""


def find_subject(page: PageFacts) -> Subject:
    subject = declared_subject(page)
    if subject.type == "product" and (review := _own_review(subject.item, page)):
        return Subject("article", review)
    if subject.type in ("article", "web_page") and page.shown_recipe:
        heading = next(iter(page.headings.values())) if len(page.headings) == 1 else None
        return Subject("recipe", subject.item | {"name": heading})
    if subject.type in ("article", "web_page"):
        # Some shops call every page an article, beside the product or in place of it.
        products = [one for one in page.items if "product" in map(_type_of, one["@type"])]
        named = _named_in_title(products, page, exactly=False)
        price = selling_price(page) if named or not _name_of(subject.item) else None
        if price and (named or not is_on_one_of_many_cards(price.element, page)):
            return Subject("product", next(iter(named), {}), is_certain=bool(named))
    return subject


def _own_review(product: Item, page: PageFacts) -> Item:
    """To have stars in search results, magazines mark a review as a product that has one."""
    reviews = values.items(product.get("review"))
    signs = (
        "offers" not in product,
        page.tags.text("og:type").lower() == "article",
        any(_REVIEW.search(heading) for heading in page.headings.values()),
    )
    return reviews[0] if len(reviews) == 1 and sum(signs) > 1 else {}


def declared_subject(page: PageFacts) -> Subject:
    main_entities = [
        main
        for one in page.items
        if "FAQPage" not in one["@type"]
        for main in values.items(one.get("mainEntity"))
    ]
    candidates: dict[str, list[Item]] = {}
    for one in main_entities + page.items:
        for name in set(map(_type_of, one["@type"])):
            candidates.setdefault(name, []).append(one)
    if page.tags.raw("citation_title"):
        described = candidates.get("scholarly_article") or candidates.get("article") or [{}]
        return Subject("scholarly_article", described[0])
    stated = _OPEN_GRAPH_TYPES.get(page.tags.text("og:type").lower())
    for name in filter(candidates.get, _SCHEMA_TYPES):
        # An item with many names is careless markup round a row of other things.
        plain = [one for one in candidates[name] if len(values.each(one.get("name"))) <= 2]
        found = plain or candidates[name]
        if len(main_entities) == 1 and main_entities[0] is found[0]:
            return Subject(name, found[0])
        if name in _INCIDENTAL and stated not in (name, None):
            continue
        # An article may mention a product or a film in its headline without being its page.
        needs_proof = name not in (*_NEVER_INCIDENTAL, stated) and (
            "article" in candidates or name in _INCIDENTAL
        )
        if named := _named_in_title(found, page, exactly=needs_proof):
            return Subject(name, max(named, key=len))
        fullest = max(found, key=len)
        if len({_name_of(one) for one in found} - {""}) > 1 or needs_proof:
            continue
        if name in (*_NEVER_INCIDENTAL, stated) or (name == "product" and "offers" in fullest):
            return Subject(name, fullest, is_certain=name != "article")
    if stated:
        return Subject(stated, {}, is_certain=stated != "article")
    return Subject("web_page", {}, is_certain=False)


def _type_of(name: str) -> str:
    if known := _TYPE_OF.get(name.lower().removeprefix("http://data-vocabulary.org/")):
        return known
    return "article" if name.endswith("Article") else "event" if name.endswith("Event") else ""


def _name_of(item: Item) -> str:
    return values.comparable(values.text(item.get("name") or item.get("headline")))


def _named_in_title(found: list[Item], page: PageFacts, exactly: bool) -> list[Item]:
    shown = page.window_title, page.tags.text("og:title"), *page.headings.values()
    titles = set(map(values.comparable, shown))
    named = [(name, one) for one in found if (name := _name_of(one))]
    if exactly or any(name in titles for name, _ in named):
        return [one for name, one in named if name in titles]
    return [one for name, one in named if any(_overlap(name, title) for title in titles)]


def _overlap(name: str, title: str) -> bool:
    if name in title:
        # A short name late in a long title is more likely the site's than the subject's.
        return title.startswith(name) or 3 * len(name) > len(title)
    return title in name and 2 * len(title) > len(name)
