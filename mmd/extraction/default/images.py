"""Image surrogates: the informative pictures of a page, each with the words that explain it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from mmd.caching import lazy_pattern
from mmd.extraction import html
from mmd.extraction.default.page_facts import IMAGE_FILE, PageFacts
from mmd.extraction.html import Element
from mmd.extraction.pictures import picture_source

_WORD = lazy_pattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_FURNITURE = lazy_pattern(
    r"\b(?:\w*logos?|icons?|ico|favicon|sprites?|spacer|avatars?|gravatar|emoji|smil(?:ey|ies)"
    r"|badges?|btn|buttons?|ads?|adserver|advert\w*|doubleclick|beacon|tracking|placeholder)\b"
)
_FILE_NAME = lazy_pattern(
    r"\S+\.(?:jpe?g|png|gif|webp|avif)|image|photo|picture|img", re.IGNORECASE
)
_PIXELS = lazy_pattern(r"\s*(\d{1,5})(?:\.\d*)?(?:px)?\s*")
_CAPTIONS = "figcaption, [class*=caption i]:not(img, :has(img))"
_ELSEWHERE = "nav, aside, footer, " + ", ".join(
    f"[class*={word} i]" for word in "comment related recommend teaser promo sidebar".split()
)
PARAGRAPH = 80
_MIN_SIDE = 50
_MIN_AREA = 80 * 80
_MAX_ASPECT = 6
_MAX_WORDS_LENGTH = 500
_MAX_FRAMES = 8
_MAX_PANELS = 8


def illustrations(
    page: PageFacts, chosen: list[int], is_index: bool
) -> Iterator[tuple[Element, str]]:
    """Yield the pictures from the headline to the end of the text, each with a paragraph by it."""
    main, blocks, kept = page.main_text, page.layout.blocks, set(chosen)
    first, last = (min(main.headline, chosen[0]), chosen[-1]) if chosen else (0, len(blocks))
    inside = set(main.story.element.select("img, amp-img"))
    around = {main.core.element, *main.core.element.ancestors, None}
    for picture, at in page.layout.pictures:
        if not first - 1 <= at <= last + 2 or picture not in inside:
            continue
        if _is_decoration(_side(picture, "width"), _side(picture, "height")):
            continue
        if is_index:
            if not kept.isdisjoint(range(at - 2, at + 3)):
                yield picture, ""
            continue
        link = picture.closest("a[href]")
        leads_away = link and not IMAGE_FILE.search(link.attr("href") or "")
        is_in_text = {at - 1, at} <= kept or picture.closest("figure")
        if (is_in_text or not leads_away) and picture.closest(_ELSEWHERE) in around:
            near = (blocks[n].text for n in (at - 1, at - 2, *range(at, at + 6)) if n in kept)
            yield picture, next((text for text in near if len(text) >= PARAGRAPH), "")


class Pictures:
    def __init__(self, page: PageFacts) -> None:
        self._page = page
        self._groups: dict[Element, bool] = {}

    def surrogates(self, pictures: Iterable[tuple[Element, str]]) -> dict[Element, dict[str, Any]]:
        """Describe each informative `img`, given with the paragraph that is next to it, if any."""
        found: dict[Element, dict[str, Any]] = {}
        locations = set()
        enlargements = set()
        for picture, paragraph in pictures:
            location = self._page.web_url(_source(picture))
            if not location or location in locations:
                continue
            frames = self._frames(picture)
            caption = _caption(frames)
            if not caption and _is_furniture(picture, location):
                continue
            anchor = picture.closest("a[href]")
            link = self._page.web_url(anchor.attr("href")) if anchor else ""
            if IMAGE_FILE.search(link):
                # A gallery shows one picture in several sizes, which all lead to the largest.
                if link in enlargements:
                    continue
                enlargements.add(link)
            locations.add(location)
            found[picture] = {
                "location": location,
                "caption": caption or _own_words(picture),
                "context": _shortened(paragraph or _words_around(frames)),
                "link": link,
                "width": _side(picture, "width"),
                "height": _side(picture, "height"),
            }
        return found

    def _frames(self, picture: Element) -> list[Element]:
        """Return the nearest ancestors that hold this picture and no other, inner ones first."""
        frames = []
        for node in islice(picture.ancestors, _MAX_FRAMES):
            if not isinstance(node, Element) or node.tag in ("body", "article", "main"):
                break
            if node not in self._groups:
                self._groups[node] = _is_group(node)
            if self._groups[node]:
                break
            frames.append(node)
        return frames


def _is_group(element: Element) -> bool:
    """The panels of one figure are not a group, nor is a picture with its `noscript` twin."""
    pictures = element.select("img")
    if len(pictures) > _MAX_PANELS:
        return True
    return element.tag != "figure" and sum(not one.closest("noscript") for one in pictures) > 1


def _source(picture: Element) -> str:
    """Return the file that a reader ends up seeing, whatever stands in for it at first."""
    if (parent := picture.parent) and parent.matches("noscript"):
        twin = parent.previous_sibling
        if isinstance(twin, Element) and twin.tag == "img" and _source(twin):
            return ""
    return picture_source(picture)


@lru_cache(maxsize=1024)
def _words_in(names: str) -> str:
    """Return `site logo big` for `siteLogo--big`."""
    return " ".join(_WORD.findall(names)).lower()


def _side(picture: Element, name: str) -> int | None:
    match = _PIXELS.fullmatch(picture.attr(name) or picture.attr(f"data-{name}") or "")
    return int(match[1]) if match else None


def _is_decoration(width: int | None, height: int | None) -> bool:
    if width is None or height is None:
        return any(side is not None and side < _MIN_SIDE for side in (width, height))
    short, long = sorted((width, height))
    return short < _MIN_SIDE or width * height < _MIN_AREA or long > short * _MAX_ASPECT


def _is_furniture(picture: Element, location: str) -> bool:
    host_and_folders, _, file = location.partition("?")[0].rpartition("/")
    if file.endswith((".gif", ".svg")) and not (picture.attr("alt") or picture.attr("width")):
        return True
    file_words, alt_words = _words_in(file), _words_in(picture.attr("alt") or "")
    names = [picture.attr("class"), picture.attr("id"), host_and_folders]
    if isinstance(parent := picture.parent, Element):
        names += parent.attr("class"), parent.attr("id")
    # A long name describes a photograph, which may well show a logo or an icon.
    names += [words for words in (file_words, alt_words) if words.count(" ") < 4]
    return bool(_FURNITURE.search(_words_in(" ".join(filter(None, names)))))


def _caption(frames: list[Element]) -> str:
    for frame in frames if frames and frames[-1].select_one(_CAPTIONS) else ():
        if (label := frame.select_one(_CAPTIONS)) and (text := html.text_of(label)):
            return text
        if frame.tag == "figure":
            break
    return ""


def _own_words(picture: Element) -> str:
    words = " ".join((picture.attr("alt") or picture.attr("title") or "").split())
    return "" if _FILE_NAME.fullmatch(words) else words


def _words_around(frames: list[Element]) -> str:
    return next(filter(None, map(html.text_of, frames)), "")


def _shortened(text: str) -> str:
    if len(text) <= _MAX_WORDS_LENGTH:
        return text
    cut = text[:_MAX_WORDS_LENGTH]
    return f"{cut.rpartition(' ')[0] or cut}…"


def first_picture(element: Element, page: PageFacts) -> str:
    """Return the address of the first picture in `element` that is no icon or badge."""
    for picture in element.select("img")[:_MAX_PANELS]:
        location = page.web_url(_source(picture))
        is_small = _is_decoration(_side(picture, "width"), _side(picture, "height"))
        if location and not is_small and not _is_furniture(picture, location):
            return location
    return ""
