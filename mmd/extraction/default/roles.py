"""What an element is for, judged by its tag, its ARIA role and the words in its class and id."""

from __future__ import annotations

import re
from enum import Enum, auto
from functools import lru_cache

from mmd.extraction.html import Element


class Role(Enum):
    PLAIN = auto()
    BODY = auto()  # Calls itself the body of an article.
    CAPTION = auto()  # Holds pictures or the words about them: no part of the running text.
    BYLINE = auto()  # Says who wrote the text, when, and what it is filed under.
    TEASER = auto()  # Leads to other stories: clutter beside an article, but all an index has.
    CLUTTER = auto()  # Menus, advertising, buttons.
    FORM = auto()
    COMMENTS = auto()
    HIDDEN = auto()


HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())

_BY_TAG = {
    **dict.fromkeys("nav aside footer menu dialog button select".split(), Role.CLUTTER),
    "form": Role.FORM,
    "label": Role.FORM,
    "figcaption": Role.CAPTION,
}
_ARIA_CLUTTER = frozenset(
    "navigation complementary contentinfo banner dialog alertdialog search menu menubar toolbar "
    "button tooltip".split()
)
_COMMENTS = re.compile(
    r"\b(?:comments?(?:list|s?area|form|box)?|disqus|replies|respond|kommentare?|comentarios?"
    r"|commentaires?)\b"
)
_CLUTTER = re.compile(
    r"\b(?:ads?|adv|advert\w*|adsbygoogle|adslot|adunit|dfp|sponsor\w*|banner"
    r"|outbrain|taboola|upsell|copyright|disclaimer|disclosure|noprint|nocontent"
    r"|shar(?:e|es|ing)|share(?:daddy|bar|this|box|tools)|addthis|social|follow|likes?|print"
    r"|newsletters?|subscri(?:be|ption)|sign ?up|login|cta|donate|optin|cookies?|consent|gdpr"
    r"|nav|navbar|navigation|menu|breadcrumbs?|pagination|pager|toolbar|editsection|headerlink"
    r"|sidebar|rail|footer|masthead|modal|popup|tooltip|rollover|btn|button)\b"
)
_TEASER = re.compile(
    r"\b(?:related\w*|recommend\w*|recirc\w*|trending|popular|teasers?|promo(?:tions?|s)?|readmore"
    r"|(?:read|see) (?:more|also|next)|more (?:stories|news|from|on)|most (?:read|viewed))\b"
)
_BYLINE = re.compile(
    r"\b(?:byline|authors?|bio|meta|metadata|postmeta|timestamp|date|tags|categories)\b"
)
_CAPTION = re.compile(r"\b(?:\w*captions?|credits?|cutline|gallery|slideshow|carousel|slider)\b")
_BODY = re.compile(
    r"\b(?:article|entry|post|story|news|blog) ?(?:body|content|text)\b|\bbody ?(?:text|copy)\b"
)
_BY_WORDS = (
    (_COMMENTS, Role.COMMENTS),
    (_TEASER, Role.TEASER),
    (_CLUTTER, Role.CLUTTER),
    (_CAPTION, Role.CAPTION),
    (_BYLINE, Role.BYLINE),
    (_BODY, Role.BODY),
)
_HIDING_CLASSES = frozenset(
    "sr-only visually-hidden visuallyhidden screen-reader-text element-invisible".split()
)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
# These tell what a post is filed under or what lies beside it, not what the element is.
_DESCRIPTIVE = re.compile(
    r"(?<!\S)(?:tag|category|format|type)-\S*|\b(?:has|with|no|is)[-_]\S*|\S*[:\[]\S*"
)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_MAX_NAMES_LENGTH = 400


def role_of(element: Element) -> Role:
    attr = element.attr
    if attr("hidden") is not None or ((style := attr("style")) and _HIDING_STYLE.search(style)):
        return Role.HIDDEN
    if role := _BY_TAG.get(element.tag):
        return role
    if attr("role") in _ARIA_CLUTTER:
        return Role.CLUTTER
    if attr("itemprop") == "articleBody":
        return Role.BODY
    names = attr("class") or ""
    role = _named_role(names[:_MAX_NAMES_LENGTH]) if names else Role.PLAIN
    if role in (Role.PLAIN, Role.BODY) and (name := attr("id")):
        by_id = _named_role(name[:_MAX_NAMES_LENGTH])
        if by_id is not Role.PLAIN and not _is_chapter(element, by_id):
            return by_id
    return role


def _is_chapter(element: Element, role: Role) -> bool:
    """Whether the id is made from a heading's words, as in a manual's chapter on cookies."""
    if element.tag in HEADINGS:
        return True
    if role is Role.COMMENTS or not element.matches("section, .section"):
        return False
    heading = element.select_one(",".join(HEADINGS))
    return heading is not None and words_in(heading.text) == words_in(element.attr("id") or "")


def words_in(names: str) -> str:
    """Return `site logo big` for `siteLogo--big`."""
    return " ".join(_WORD.findall(names)).lower()


@lru_cache(maxsize=4096)
def _named_role(names: str) -> Role:
    classes = names.split()
    if not _HIDING_CLASSES.isdisjoint(classes):
        return Role.HIDDEN
    if "hentry" in classes:
        # A blog post, to which every plug-in and category adds a class.
        return Role.PLAIN
    words = words_in(_DESCRIPTIVE.sub("", names))
    return next((role for pattern, role in _BY_WORDS if pattern.search(words)), Role.PLAIN)
