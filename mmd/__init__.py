"""Describe a kind of web page once; get typed records from every page of that kind."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from mmd import docset as docset
    from mmd.authoring.sites.api import auto_crawl as auto_crawl
    from mmd.crawler.api import acrawl as acrawl
    from mmd.crawler.api import crawl as crawl
    from mmd.crawler.summary import Failure as Failure
    from mmd.errors import BridgeError as BridgeError
    from mmd.errors import CrawlStopped as CrawlStopped
    from mmd.errors import InvalidURL as InvalidURL
    from mmd.errors import MmdError as MmdError
    from mmd.errors import PageError as PageError
    from mmd.errors import UsageError as UsageError
    from mmd.errors import WrapperError as WrapperError
    from mmd.exporting.api import export as export
    from mmd.exporting.frames import to_pandas as to_pandas
    from mmd.exporting.frames import to_polars as to_polars
    from mmd.exporting.readers import read_records as read_records
    from mmd.extraction.resource import Resource as Resource
    from mmd.language import Wrapper as Wrapper
    from mmd.metadata import Metadata as Metadata
    from mmd.metadata import PartialDate as PartialDate
    from mmd.metadata.presentation import Node as Node
    from mmd.metadata.presentation import present as present
    from mmd.net.login import Login as Login
    from mmd.repository import Repository as Repository
    from mmd.semantics import Actions as Actions
    from mmd.semantics import Page as Page
    from mmd.semantics.loading import ready_made as ready_made
    from mmd.visit import extract as extract
    from mmd.web.view import write_view as write_view

__version__ = "0.1.0"

# Each name loads on first use, so that `import mmd` costs next to nothing.
_HOMES = {
    "Actions": "mmd.semantics",
    "BridgeError": "mmd.errors",
    "CrawlStopped": "mmd.errors",
    "Failure": "mmd.crawler.summary",
    "InvalidURL": "mmd.errors",
    "Login": "mmd.net.login",
    "Metadata": "mmd.metadata",
    "MmdError": "mmd.errors",
    "Page": "mmd.semantics",
    "PageError": "mmd.errors",
    "PartialDate": "mmd.metadata",
    "Node": "mmd.metadata.presentation",
    "present": "mmd.metadata.presentation",
    "ready_made": "mmd.semantics.loading",
    "Repository": "mmd.repository",
    "Resource": "mmd.extraction.resource",
    "UsageError": "mmd.errors",
    "Wrapper": "mmd.language",
    "WrapperError": "mmd.errors",
    "write_view": "mmd.web.view",
    "acrawl": "mmd.crawler.api",
    "auto_crawl": "mmd.authoring.sites.api",
    "crawl": "mmd.crawler.api",
    "extract": "mmd.visit",
    "docset": "mmd.docset",
    "export": "mmd.exporting.api",
    "read_records": "mmd.exporting.readers",
    "to_pandas": "mmd.exporting.frames",
    "to_polars": "mmd.exporting.frames",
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
