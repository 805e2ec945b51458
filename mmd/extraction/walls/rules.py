"""Weighs what a page holds against how it was reached."""

import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from mmd.caching import cached_property, lazy_pattern
from mmd.errors import Cause
from mmd.extraction.resource import Resource
from mmd.extraction.walls import challenges, wording
from mmd.extraction.walls.addresses import Address
from mmd.extraction.walls.outline import Outline
from mmd.extraction.walls.wording import Phrases

Wall: TypeAlias = tuple[Cause, str]  # The cause, and what the page is.

# The most text that a wall has, in letters: the surer the other evidence, the more.
_A_LINE = 150
_TWO_LINES = 300
_LITTLE = 600
_SOME = 1500
_SMALL_PRINT = 5000
_STATUS = lazy_pattern(r"(?<!\d)(?:40[134]|410|429|50[0234])(?!\d)")
_CAUSES = {"401": Cause.LOGIN_REQUIRED, "403": Cause.BLOCKED, "429": Cause.BLOCKED}
_SAYS_NOT_FOUND = "body.error404", "meta[name=prerender-status-code][content='404']"
_OF_A_SUBJECT = ("published", "price", "answers", "ingredients")
_SIGN_IN: Wall = Cause.LOGIN_REQUIRED, "a sign-in page"
_CONSENT: Wall = Cause.CONSENT_WALL, "a page that asks for consent"


class Evidence:
    """A page, and the way to it. `values` is None if its wrapper lacks what it came for."""

    def __init__(
        self, resource: Resource, values: Mapping[str, Any] | None, has_left: bool = False
    ) -> None:
        self.page = Outline(resource.html)
        self._resource = resource
        self.is_redirected = bool(resource.asked_url)
        self.is_moved = self.is_redirected and not self.final.is_spelling_of(self.asked)
        self.has_left = has_left and self.is_moved
        self.is_unread = values is None
        self._values = values or {}

    def wall(self) -> Wall | None:
        return (
            self.bot_check()
            or self.sign_in()
            or self.consent()
            or self.error()
            or self.wrong_target()
        )

    @cached_property
    def asked(self) -> Address:
        return Address(self._resource.asked_url or self._resource.url)

    @cached_property
    def final(self) -> Address:
        return Address(self._resource.url) if self.is_redirected else self.asked

    @cached_property
    def _has_subject(self) -> bool:
        """A bug report may be titled "Access denied", and a product has a form of buttons."""
        # The date or price that was read from a page of one line may be a teaser's.
        return any(name in self._values for name in _OF_A_SUBJECT) and (
            self.page.prose_length > _A_LINE or self.page.states_date_or_price
        )

    @property
    def _has_return_url(self) -> bool:
        """Whether the page's query holds the URL that was asked for, as in `?next=`."""
        return self.is_moved and self.final.returns_to(self.asked)

    @cached_property
    def _is_elsewhere(self) -> bool:
        """Whether the final URL has no word of the asked path's last step. A new slug keeps one."""
        last = set(re.findall(r"[^\W_]+", "".join(self.asked.steps[-1:])))
        return self.is_moved and last.isdisjoint(re.findall(r"[^\W_]+", self.final.words))

    def _is_sent_to(self, purpose: Phrases) -> bool:
        return self.is_redirected and self.final.names(purpose) and not self.asked.names(purpose)

    def _is_titled(self, phrases: Phrases) -> bool:
        """Whether a heading is such a phrase, and not because the page is about it."""
        parts = filter(phrases.is_all_of, self.page.heading_parts)
        return not all(map(self._is_asked_by, parts)) and not self._has_subject

    def _only_says(self, phrases: Phrases) -> bool:
        """Whether such a phrase opens a page that has hardly anything else."""
        page = self.page
        # A bare "not found" may speak of anything on the page.
        if all(map(self._is_asked_by, set(page.notices(phrases)) - {"not found"})):
            return False
        return page.length <= _TWO_LINES and not (page.has_more_than_text or self._has_subject)

    def _is_asked_by(self, name: str) -> bool:
        letters = re.sub(r"[\W_]", "", name)
        return len(letters) > 2 and letters in re.sub(r"[\W_]", "", self.asked.words)

    def bot_check(self) -> Wall | None:
        page = self.page
        if page.is_plain and (maker := challenges.named_by_markup(page.document)):
            return (Cause.BLOCKED, challenges.describe(maker)) if page.length <= _SOME else None
        is_sent = self._is_sent_to(wording.CHALLENGE_PATH)
        if page.has_captcha_alone and not self._has_subject:
            most = _SOME if is_sent or self._has_return_url else _TWO_LINES
            is_wall = page.length <= most and "captcha" not in self.asked.words
        else:
            is_wall = False
        if (is_sent and self._has_return_url) or self._is_titled(wording.BOT_CHECK_TITLE):
            is_wall = page.length <= (_SOME if page.has_captcha_alone else _LITTLE)
        is_wall = is_wall or self._only_says(wording.BOT_CHECK_TITLE)
        return (Cause.BLOCKED, challenges.describe()) if is_wall and not page.has_password else None

    def sign_in(self) -> Wall | None:
        page = self.page
        if not (self.is_redirected or page.has_password):
            return _SIGN_IN if self._is_sign_in_link_alone() else None
        if self._asks_for_account():
            return None
        is_sent = self._is_sent_to(wording.SIGN_IN)
        if is_sent and self._has_return_url:
            is_wall = True
        elif is_sent or self._has_return_url:
            is_wall = self._is_way_to_sign_in(is_sent)
        else:
            is_wall = page.has_password and self._is_sign_in_form_alone()
        return _SIGN_IN if is_wall else None

    def _asks_for_account(self) -> bool:
        return self.asked.names(wording.SIGN_IN) or self.asked.names(wording.ACCOUNT)

    @cached_property
    def _is_titled_sign_in(self) -> bool:
        """In any language, such a page tends to have its button's label for a heading."""
        page = self.page
        is_labelled = page.has_password and not set(page.buttons).isdisjoint(page.heading_parts)
        return is_labelled or any(map(wording.SIGN_IN.is_word_of, page.headings[:2]))

    def _is_way_to_sign_in(self, is_sent: bool) -> bool:
        page = self.page
        if page.has_password:
            return page.prose_length <= (_SMALL_PRINT if self._is_titled_sign_in else _SOME)
        # It asks for a name first, or offers other sites' accounts, or a script draws it.
        if self._is_titled_sign_in or 0 < len(page.fields) <= 2:
            return page.length <= _LITTLE
        return page.length <= (_A_LINE if is_sent else 0) and not self.final.is_front_page

    def _is_sign_in_link_alone(self) -> bool:
        """Whether it only says to sign in, or that the session is over, and links to the form."""
        page = self.page
        if not (self._is_titled_sign_in or self._is_titled(wording.SESSION_OVER_TITLE)):
            return False
        if self._asks_for_account() or wording.SIGN_IN.is_word_of(self.asked.words):
            return False
        has_link = any(map(wording.SIGN_IN.is_word_of, page.link_targets))
        return has_link and page.length <= _TWO_LINES and not self.asked.is_front_page

    def _is_sign_in_form_alone(self) -> bool:
        page, asked = self.page, self.asked
        if not self._is_elsewhere:
            is_asked = wording.SIGN_IN.is_word_of(asked.words)
            if is_asked or any(map(self._is_asked_by, page.buttons)):
                return False
            if asked.is_front_page and not self.is_unread:
                return False
        if self._is_titled_sign_in:
            return page.length <= _SOME
        most = _TWO_LINES if self._is_elsewhere or self.is_unread else _A_LINE
        return page.length <= most and not page.has_more_than_text

    def consent(self) -> Wall | None:
        page = self.page
        is_sent = self._is_sent_to(wording.CONSENT_PATH)
        if is_sent and self._has_return_url:
            return _CONSENT
        if is_sent:
            is_bare = not page.fields and (page.buttons or page.length <= _TWO_LINES)
            is_wall = bool(is_bare) and page.length <= _SMALL_PRINT
        elif self._has_return_url:
            is_on_cookies = bool(page.buttons) and wording.COOKIES.is_in(page.text)
            most = _SMALL_PRINT if is_on_cookies else _SOME
            is_wall = bool(page.choices or is_on_cookies) and page.length <= most
        else:
            is_wall = bool(page.choices) and self._is_choice_alone() and not self._has_subject
        return _CONSENT if is_wall else None

    def _is_choice_alone(self) -> bool:
        page = self.page
        if wording.COOKIES.is_in(self.asked.words) or self.asked.names(wording.CONSENT_PATH):
            return False
        if page.length > _SOME or page.has_more_than_text:
            return False
        if wording.COOKIES.is_in(page.text):
            # Under a short story it is a notice, and the story is the page.
            rest = sum(len(p) for p in page.paragraphs if not wording.COOKIES.is_in(p.lower()))
            if self._is_elsewhere:
                return rest <= _TWO_LINES
            return page.choices > 1 and rest <= _A_LINE // 2
        is_choice = self._is_elsewhere and (self.has_left or 2 <= page.choices <= 4)
        return is_choice and page.length <= _TWO_LINES

    def error(self) -> Wall | None:
        page = self.page
        status = self._status_in_heading()
        is_error = (
            status
            or (page.may_say(wording.ANY_ERROR_TITLE) and self._is_worded_as_error())
            or (self.is_moved and wording.NOT_FOUND_PATH.is_all_of(self.final.path))
            or any(map(page.document.select, _SAYS_NOT_FOUND))
        )
        if not is_error or "404" in self.asked.steps or page.prose_length > _SOME:
            return None
        title = f" titled {page.headings[0]!r}" if page.headings else ""
        return _CAUSES.get(status, Cause.NOT_FOUND), f"an error page{title}"

    def _is_worded_as_error(self) -> bool:
        if self._is_titled(wording.NOT_FOUND_TITLE) or self._is_titled(wording.SERVER_ERROR_TITLE):
            return True
        if self._only_says(wording.NOT_FOUND_TITLE):
            return True
        if self._is_titled(wording.OUTAGE_TITLE):
            return self.page.length <= _LITTLE and not self.page.states_date_or_price
        return self._only_says(wording.OUTAGE_TITLE)

    def _status_in_heading(self) -> str:
        """Return the number of a heading such as "Error 503", but not of "Peugeot 404"."""
        for part in self.page.heading_parts:
            if (code := _STATUS.search(part)) and not self._is_asked_by(code[0]):
                rest = part.replace(code[0], "").strip(" -")
                names = wording.ERROR, wording.NOT_FOUND_TITLE, wording.SERVER_ERROR_TITLE
                if part == "404" or (rest and any(each.is_all_of(rest) for each in names)):
                    return "" if self._has_subject else code[0]
        return ""

    def wrong_target(self) -> Wall | None:
        """A redirect to a page that is sound, but is not the one that was asked for."""
        if not self.is_redirected:
            return None
        asked, final = self.asked, self.final
        if final.host != asked.host or self._asks_for_account():
            return None
        if self._has_return_url and not final.steps and self.page.length:
            return Cause.LOGIN_REQUIRED, "the site's front page, with the way back in its query"
        if final.is_front_page and (asked.is_deep or self.has_left) and not self._has_return_url:
            return Cause.NOT_FOUND, "the site's front page"
        if self.has_left and final.steps and asked.steps[: len(final.steps)] == final.steps:
            return Cause.NOT_FOUND, "a page above it, where its wrapper finds nothing"
        return None
