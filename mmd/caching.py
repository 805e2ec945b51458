"""Work that is put off until its result is first needed."""

import re
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:
    import functools

    class cached_property(functools.cached_property):
        """Without Python 3.11's lock, which is slow and lets only one thread parse at a time."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value


def lazy_module(name: str) -> Callable[[], ModuleType]:
    """Return a function that imports the module. It is quicker than an import in a function."""
    return cache(partial(import_module, name))


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`, but on first use: most runs use few of a module's patterns.

    The result has a pattern's methods and its `pattern`. The functions of `re` do not take it.
    """
    return cast("re.Pattern[str]", _LazyPattern(source, flags))


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if not callable(getattr(re.Pattern, name)):
            raise AttributeError(name)
        method = None

        def call(*arguments: Any, **options: Any) -> Any:
            nonlocal method
            if method is None:
                method = vars(self)[name] = getattr(re.compile(self.pattern, self._flags), name)
            return method(*arguments, **options)

        return call
