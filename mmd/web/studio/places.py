"""What can be picked on a page. The browser and the service name it by its number here."""

from typing import TypeAlias

from mmd.authoring.page_index.data import Datum, children_of, roots_in
from mmd.extraction import html
from mmd.extraction.nodes import Item
from mmd.extraction.resource import Resource
from mmd.extraction.run import document_of

Place: TypeAlias = html.Element | Datum


def places_of(page: Resource, document: Item | None = None) -> list[Place]:
    """Return the elements of HTML, or the nodes of JSON or XML, in the order of the text."""
    document = document_of(page) if document is None else document
    if isinstance(document, html.Document):
        return [*document.select("*")]
    places: list[Place] = []
    pending = [] if document is None else [*roots_in(page, document, [])]
    while pending:
        places.append(datum := pending.pop())
        pending += reversed(children_of(datum))
    return places
