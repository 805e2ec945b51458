"""What is read from a page once, and then consulted for many fields."""

from __future__ import annotations

import re
from itertools import compress

from mmd.caching import cached_property, lazy_pattern
from mmd.extraction import html
from mmd.extraction.default import values
from mmd.extraction.default.layout import Layout
from mmd.extraction.default.maintext.choice import MainText
from mmd.extraction.default.maintext.model import Page, trained_model
from mmd.extraction.default.maintext.words import page_words
from mmd.extraction.default.recipe_text import shown_recipe
from mmd.extraction.default.shown_text import ShownText
from mmd.extraction.default.tags import Tags
from mmd.extraction.embedded import Item, schema_items
from mmd.extraction.markdown import paragraphs_to_markdown
from mmd.extraction.resource import Resource

_LANGUAGE = lazy_pattern(r"([a-z]{2,3})((?:[-_][a-z\d]{2,8})*)(?:[,;\s].*)?", re.IGNORECASE)
IMAGE_FILE = lazy_pattern(r"\.(?:jpe?g|png|gif|webp|avif)\b", re.IGNORECASE)
_HOST = lazy_pattern(r"//(?:www\.)?([^/:?#]+)")
FRONT_PAGE = lazy_pattern(r"https?://[^/]+/?(?:index\.\w+)?(?:#.*)?")
_MAX_HEADINGS = 10
_HARDLY = 0.03


class PageFacts:
    def __init__(self, resource: Resource) -> None:
        self.resource = resource
        self.document = resource.html
        self.tags = Tags(self.document)
        self.items: list[Item] = resource.derived(schema_items)
        self.layout = Layout(self.document)

    @cached_property
    def main_text(self) -> MainText:
        return MainText(self.layout, trained_model().judge(self.for_model))

    @cached_property
    def for_model(self) -> Page:
        declared = [name for one in self.items for name in one["@type"]]
        declared += f"og:{self.tags.text('og:type')}", self.tags.text("generator").partition(" ")[0]
        said = [one.get(name) for one in self.items[:20] for name in ("description", "articleBody")]
        said += self.tags.raw("description") + self.tags.raw("og:description")
        summary = " ".join(text[:3000] for text in said if isinstance(text, str))[:6000]
        return Page(self.layout, self.window_title, summary, page_words(self.address, declared))

    @cached_property
    def longest_paragraph(self) -> html.Element | None:
        kept = compress(self.layout.blocks, self.main_text.kept)
        longest = max(kept, key=lambda block: len(block.text), default=None)
        return longest.element if longest else None

    @cached_property
    def text_span(self) -> tuple[int, int]:
        """The pieces of `shown` at which the main text's first and last blocks begin."""
        kept = list(compress(self.layout.blocks, self.main_text.kept))
        at = self.shown.piece_from
        return (at(kept[0].element), at(kept[-1].element)) if kept else (0, 0)

    @property
    def may_be_written(self) -> bool:
        """False for what is plainly a list, a shop or a firm's page, and so has no byline."""
        kinds = self.main_text.kinds
        return kinds["article"] + kinds["thread"] + kinds["manual"] > _HARDLY

    @cached_property
    def page_item(self) -> Item:
        """The item that describes the page itself, as against what the page is about."""
        pages = (one for one in self.items if any(name.endswith("Page") for name in one["@type"]))
        return next(pages, {})

    def item_of_type(self, name: str) -> Item:
        return next((one for one in self.items if name in one["@type"]), {})

    @cached_property
    def host(self) -> str:
        return match[1] if (match := _HOST.search(self.resource.url)) else ""

    @property
    def is_front_page(self) -> bool:
        return bool(FRONT_PAGE.fullmatch(self.resource.url))

    @cached_property
    def window_title(self) -> str:
        title = self.document.select_one("title:not(svg *)")
        return values.text(title.text) if title else ""

    @cached_property
    def headings(self) -> dict[html.Element, str]:
        """The `h1` elements that have text."""
        elements = self.document.select("h1")[:_MAX_HEADINGS]
        return {element: text for element in elements if (text := html.text_of(element))}

    @cached_property
    def shown(self) -> ShownText:
        slug = re.sub("[-_]", " ", self.address.partition("//")[2].partition("/")[2])
        return ShownText(self.document, [self.window_title, self.tags.text("og:title"), slug])

    @cached_property
    def address(self) -> str:
        """The page's URL, or for a saved page the one that it gives itself."""
        return self.resource.url or self.tags.text("og:url")

    @cached_property
    def language(self) -> str:
        root = self.document.select_one("html")
        for declared in (
            root and (root.attr("lang") or root.attr("xml:lang")),
            self.tags.text("content-language", "citation_language", "dc.language", "og:locale"),
            *(values.text(one.get("inLanguage")) for one in self.items),
        ):
            if declared and (match := _LANGUAGE.fullmatch(declared.strip())):
                rest = re.split("[-_]", match[2])[1:]
                return "-".join(
                    [match[1].lower(), *(p.upper() if len(p) == 2 else p for p in rest)]
                )
        return ""

    @cached_property
    def shown_recipe(self) -> Item:
        return shown_recipe(self.layout)

    def as_text(self, paragraphs: list[str]) -> str:
        """Join plain paragraphs into a value for `text`, which may have to be Markdown."""
        is_markdown = self.resource.markdown
        return paragraphs_to_markdown(paragraphs) if is_markdown else "\n\n".join(paragraphs)

    def web_url(self, reference: str | None) -> str:
        """Return `reference` made absolute, or nothing if it does not lead to the web."""
        if not reference or not (reference := reference.strip()) or reference.startswith("#"):
            return ""
        url = self.resource.resolve(reference) or ""
        is_web = url.startswith(("http://", "https://")) or not re.match(r"[\w+.-]+:", url)
        return url if is_web else ""
