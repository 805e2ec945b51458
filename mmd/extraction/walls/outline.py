"""What a page holds apart from its site's menus: how much text, and which forms."""

from mmd.caching import cached_property, lazy_pattern
from mmd.extraction import html
from mmd.extraction.walls.wording import Phrases

_FRAME = (
    "nav, aside, footer, header:not(main *, article *), [role=navigation], [role=banner], "
    "[role=contentinfo], [role=complementary], [role=search], #header, #footer, #sidebar, .sidebar"
)
_UNSEEN = f"noscript, template, {html.HIDDEN}, .hidden, .hide, .d-none, form[id*=hidden i]"
_OVERLAYS = ", ".join(
    ["dialog, [role*=dialog], [aria-hidden=true]"]
    + [
        f":is(div, section, form, ul):is([class*={word} i], [id*={word} i])"
        for word in ("modal", "popup", "dropdown", "drawer", "banner", "cookie-bar", "-notice")
    ]
)
_FIELDS = (
    "textarea:not([name*=captcha i]), select, input:not([type=hidden i], [type=submit i], "
    "[type=button i], [type=image i], [type=checkbox i], [type=radio i], [type=search i])"
)
_TYPED = f"{_FIELDS}, [type=search]"
_APART = f"{_FRAME}, {_UNSEEN}"
_BUTTONS = "button, input:is([type=submit i], [type=button i], [type=image i])"
_NAMED_CAPTCHA = ":is([class*=captcha i], [id*=captcha i], [name*=captcha i], [src*=captcha i])"
_SHOWN = ":not([type=hidden i], [class*=grecaptcha], [data-size=invisible], [src*=invisible])"
# One tag each, so that they are answered from the index of tags.
_CAPTCHAS = (
    "div:is([class*=aptcha], [id*=aptcha], .cf-turnstile)",
    "img[src*=aptcha]",
    "iframe[src*=aptcha]",
    "input[name*=aptcha]",
)
_GOODS = "[class*=price i], [itemprop=price], form:is([action*=cart i], [action*=basket i])"
_DATE_TAG = "meta:is([name*=date i], [property*=published])"
_SEPARATOR = lazy_pattern(r"\s[-|–—·•»/]+\s|[:|｜：!,，]+|\.+\s")
_WIDE = lazy_pattern("[\u2e80-\ud7ff]")  # One of these says as much as three letters.
_FEW_LINKS = 40


class Outline:
    """Each test asks the whole page first, which is quick, and only then cuts out its content."""

    def __init__(self, document: html.Document) -> None:
        self.document = document

    @cached_property
    def is_plain(self) -> bool:
        """Whether it lacks a site's menus, as a page that a firewall sends does."""
        return len(self.document.find_all("a", limit=_FEW_LINKS + 1)) <= _FEW_LINKS

    @cached_property
    def headings(self) -> list[str]:
        """The title and the first headings, in lower case."""
        shown = [tag for tag in self.document.select("h1")[:2] if tag.closest(_UNSEEN) is None]
        tags = [self.document.select_one("title"), *(shown or self.document.select("h2")[:1])]
        return _short_texts([tag for tag in tags if tag is not None])

    @cached_property
    def heading_parts(self) -> list[str]:
        """The headings, cut where a site's name may be joined on."""
        return _parts_of(self.headings)

    def may_say(self, phrases: Phrases) -> bool:
        """Whether a heading or one of the first short texts has such a sentence."""
        return any(map(phrases.is_all_of, self.heading_parts + self._opening[1]))

    def notices(self, phrases: Phrases) -> list[str]:
        """Return such sentences of the first short texts, as under a heading that names a site."""
        tags, parts = self._opening
        if not any(map(phrases.is_all_of, parts)):
            return []
        shown = [tag for tag in tags if _short_texts([tag]) and _may_be_content(tag)][:3]
        return [part for part in _parts_of(_short_texts(shown)) if phrases.is_all_of(part)]

    @cached_property
    def _opening(self) -> tuple[list[html.Element], list[str]]:
        """The first elements of text, and the sentences of the short ones."""
        tags = self.document.find_all(["h2", "h3", "p"], limit=12)
        return tags, _parts_of(_short_texts(tags))

    @cached_property
    def _content(self) -> html.Element | None:
        """The body without menus, and without what is laid over it unless that is all it has."""
        body = self.document.select_one("body")
        if body is None:
            return None
        mains = body.select("main")
        if len(mains) == 1 and mains[0].select_one("h1") and mains[0].closest(_UNSEEN) is None:
            body = mains[0]
        shown = html.without(body, _APART)
        bare = html.without(shown, _OVERLAYS)
        is_covered = shown.select_one("form") and not html.text_of(bare)
        return shown if is_covered else bare

    @cached_property
    def text(self) -> str:
        return "" if self._content is None else html.text_of(self._content).lower()

    @cached_property
    def paragraphs(self) -> list[str]:
        return [] if self._content is None else html.paragraphs_of(self._content)

    @cached_property
    def length(self) -> int:
        """How much there is to read, in letters, but for the labels and choices of forms."""
        return self._length_without("select, label, button")

    @cached_property
    def prose_length(self) -> int:
        """The same without links."""
        return self._length_without("select, label, button, a")

    def _length_without(self, css: str) -> int:
        text = "" if self._content is None else html.text_of(html.without(self._content, css))
        # A page that scripts draw may give its text to other readers in `noscript`.
        text += "".join(each.text for each in self.document.select("noscript p"))
        return len(text) + 2 * len(_WIDE.findall(text))

    def _all(self, css: str) -> list[html.Element]:
        return [] if self._content is None else self._content.select(css)

    def _has(self, css: str) -> bool:
        return any(map(_may_be_content, self.document.select(css))) and bool(self._all(css))

    @cached_property
    def has_more_than_text(self) -> bool:
        """Whether it shows something that takes few words: a gallery, a film, data or goods."""
        return len(self._all("img")) > 2 or bool(self._all(f"video, audio, figure, th, {_GOODS}"))

    @cached_property
    def states_date_or_price(self) -> bool:
        return bool(self.document.select(_DATE_TAG) or self._all(f"time, {_GOODS}"))

    @cached_property
    def fields(self) -> list[html.Element]:
        """What a reader could type in or choose from, but for a search box."""
        return [field for field in self._all(_FIELDS) if field.attr("name") not in ("q", "s", "p")]

    @cached_property
    def has_password(self) -> bool:
        return self._has("input[type=password i]")

    @cached_property
    def has_captcha_alone(self) -> bool:
        """A captcha that guards a contact form has that form's fields beside it."""
        shown = [css + _SHOWN for css in filter(self.document.select_one, _CAPTCHAS)]
        if not any(map(self._has, [*shown, "form[action*=captcha i]"])):
            return False
        typed = [field for field in self.fields if not field.matches(_NAMED_CAPTCHA)]
        return len(typed) <= self._has("img[src*=captcha i]")

    @cached_property
    def link_targets(self) -> list[str]:
        return [(link.attr("href") or "")[:200].lower() for link in self._all("a[href]")[:10]]

    @cached_property
    def buttons(self) -> list[str]:
        """The labels of the buttons."""
        labels = (each.text[:100] or each.attr("value") or "" for each in self._all(_BUTTONS)[:50])
        return [" ".join(label.lower().split()) for label in labels]

    @cached_property
    def choices(self) -> int:
        """How many buttons its forms have, if there is nothing to fill in and nothing for sale."""
        if not (forms := self.document.select("form")[:20]):
            return 0
        plain = (form for form in forms if form.select_one(_TYPED) is None)
        if not any(form.select_one(_BUTTONS) and _may_be_content(form) for form in plain):
            return 0
        if self.fields or self._all(_GOODS):
            return 0
        return len(self._all(f"form :is({_BUTTONS})"))


def _may_be_content(element: html.Element) -> bool:
    return element.closest(_APART) is None


def _short_texts(tags: list[html.Element]) -> list[str]:
    return [
        text.lower().replace("’", "'")
        for tag in tags
        if 0 < len(text := " ".join(tag.text[:400].split())) < 150
    ]


def _parts_of(texts: list[str]) -> list[str]:
    parts = _SEPARATOR.split("|".join(texts))
    return [bare for part in parts if (bare := part.strip(" .…?？。！()[]"))]
