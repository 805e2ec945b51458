"""Describe a kind of web page once; get typed records from every page of that kind."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mmd.errors import MmdError as MmdError
    from mmd.metadata import Metadata as Metadata

__version__ = "0.1.0"

# Each name loads on first use, so that `import mmd` costs next to nothing.
_HOMES = {
    "Metadata": "mmd.metadata",
    "MmdError": "mmd.errors",
}
__all__ = sorted(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'mmd' has no attribute {name!r}")
        module = import_module(_HOMES[name])
        value = module if _HOMES[name] == f"mmd.{name}" else getattr(module, name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return __all__
