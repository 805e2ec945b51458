"""URL lists, fetching, robots.txt, pacing, the frontier and the workers.

    lists → frontier → scheduler → pool → worker (fetch, extract) → coordinator → output

Nothing is imported here, so that reading a saved page loads no network library.
"""

import sys
from types import ModuleType
from typing import Any


class _AlsoTheFunction(ModuleType):
    """Importing any module here binds `mmd.crawl` to this package, so it answers the call."""

    @property
    def __wrapped__(self) -> Any:  # Where `inspect` and notebooks look for the signature.
        from mmd.crawl.api import crawl

        return crawl

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.__wrapped__(*arguments, **keywords)


sys.modules[__name__].__class__ = _AlsoTheFunction
