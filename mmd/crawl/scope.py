"""Which links a crawl takes up."""

import fnmatch
import re
import sys
from collections.abc import Sequence

from mmd.crawl.options import Options
from mmd.errors import UsageError

MAX_URL_LENGTH = 8192
MAX_PAGE_TURNS = 10_000  # Next-page links in a row: some sites have a next page for ever.
UNLIMITED = sys.maxsize


class Scope:
    def __init__(self, options: Options) -> None:
        self.follow = _patterns(options.follow, "follow")
        self.exclude = _patterns(options.exclude, "exclude")
        self.same_site = options.same_site
        if options.depth == "all" or (options.depth is None and self.follow):
            self.depth = UNLIMITED
        else:
            self.depth = options.depth or 0
        self._turns = MAX_PAGE_TURNS if options.paginate or self.depth else 0

    def reaches(self, depth: int, turns: int) -> bool:
        return depth <= self.depth and turns <= self._turns

    def follows(self, url: str) -> bool:
        return any(pattern.search(url) for pattern in self.follow)

    def excludes(self, url: str) -> bool:
        return bool(self.exclude) and any(pattern.search(url) for pattern in self.exclude)

    @property
    def signature(self) -> list[object]:
        """Differs between two runs if a link that one left may be due in the other."""
        return [self.depth, self._turns, self.same_site, [p.pattern for p in self.exclude]]


def _patterns(texts: str | Sequence[str], option: str) -> list[re.Pattern[str]]:
    patterns = []
    for text in [texts] if isinstance(texts, str) else texts:
        try:
            # No regular expression starts with a star, so such a pattern can only be a glob.
            patterns.append(re.compile(fnmatch.translate(text) if text[:1] == "*" else text))
        except re.error as error:
            raise UsageError(f"{option}: {text!r} is not a regular expression: {error}") from None
    return patterns
