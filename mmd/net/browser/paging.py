"""Clicks or scrolls until a page stops growing."""

from typing import NamedTuple

from mmd.errors import Cause, PageError
from mmd.net.browser import scripts
from mmd.net.browser.tab import LONGEST_WAIT, QUIET, Tab
from mmd.request import SCROLL

_GRACE = 1.0  # For more to come, on a page that shows no sign of loading any.
_FEW_TEXTS = 3  # Fewer change with any batch: a count, a button's label.
# Not a mouse's click, which a consent banner would catch.
_CLICK = """buttons => {
  const button = buttons.findLast(each => !each.closest(":disabled, [aria-disabled=true]"));
  button?.scrollIntoView({block: "center", behavior: "instant"});
  const how = {bubbles: true, cancelable: true, composed: true};
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"])
    button?.dispatchEvent(new PointerEvent(type, how));
  return Boolean(button);
}"""


class Size(NamedTuple):
    elements: int
    height: int
    bytes: int
    new_texts: int  # Since it was last measured.
    lost_texts: int

    @property
    def has_replaced_rows(self) -> bool:
        return self.new_texts > 0 and self.lost_texts >= max(_FEW_TEXTS, self.new_texts / 2)


class Pager:
    def __init__(self, tab: Tab, more: str, max_bytes: int) -> None:
        self._tab = tab
        self._button = None if more == SCROLL else tab.find(more).filter(visible=True)
        self._more = more
        self._max_bytes = max_bytes
        self._largest = Size(0, 0, 0, 0, 0)
        self._replies = 0
        self._active_at = 0.0
        self.has_dropped_rows = self.lacks_button = False

    async def run(self) -> None:
        """Raises `PageError` if it ends before the list does. The page can still be read."""
        tab, traffic = self._tab, self._tab.traffic
        tab.await_all_requests()
        self.lacks_button = self._more != SCROLL and not await tab.count(tab.find(self._more))
        await self._has_grown()
        while True:
            failures, before = traffic.failures, self._largest.bytes
            if not await self._load_more():
                break
            if self._largest.bytes + 2 * (self._largest.bytes - before) > self._max_bytes:
                raise PageError(Cause.TOO_LARGE, "the page is near the limit of --max-bytes")
        if traffic.failures > failures:
            raise PageError(Cause.BROWSER, "a request for more failed")

    async def _load_more(self) -> bool:
        tab = self._tab
        if self._button is None:
            for is_thorough in (False, True):
                await tab.run(scripts.SCROLL, is_thorough)
                if await self._grows():
                    return True
        else:
            # It may be disabled or hidden until the last batch is shown.
            has_clicked = await tab.within(_GRACE, self._click)
            if not has_clicked and (tab.has_long_timers or await tab.count(self._button)):
                has_clicked = await tab.within(LONGEST_WAIT - _GRACE, self._click)
            if not has_clicked:
                await tab.settle()
                return await self._has_grown()
            if await self._grows():
                return True
        patience = LONGEST_WAIT if tab.has_long_timers else _GRACE
        return await tab.within(patience, self._grows)

    async def _click(self) -> bool:
        assert self._button
        has_clicked = bool(await self._tab.run_on(self._button, _CLICK))
        self.lacks_button &= not has_clicked
        return has_clicked

    async def _grows(self) -> bool:
        await self._tab.settle(QUIET / 2, _GRACE)
        return await self._has_grown()

    async def _has_grown(self) -> bool:
        size, before = Size(*await self._tab.run(scripts.MEASURE)), self._largest
        self._largest = Size(*map(max, size, before))
        traffic = self._tab.traffic
        self._replies, replies = len(traffic.capture.replies), self._replies
        self._active_at, active_at = traffic.active_at, self._active_at
        self.has_dropped_rows |= size.has_replaced_rows
        is_larger = size.elements > before.elements or size.height > before.height
        # Rows may take the place of others. Clocks change too, but with no request.
        has_new_rows = size.new_texts >= _FEW_TEXTS and self._active_at > active_at
        has_new_reply = self._replies > replies and not traffic.capture.has_ended
        return is_larger or has_new_rows or has_new_reply
