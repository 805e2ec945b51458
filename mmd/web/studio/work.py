"""The drafts that a user has open. They live in the browser, and come with each request."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mmd.authoring import drafts
from mmd.authoring.checking.workspace import load_sound
from mmd.errors import UsageError, WrapperError
from mmd.extraction.resource import Resource
from mmd.repository import Repository
from mmd.web.studio.folder import sources_of


class Draft(NamedTuple):
    text: str
    pages: dict[str, Resource]  # Its examples, by their ids.
    file: str = ""  # In the folder, if it has been saved.
    saved: str = ""  # The text that it then had.


@dataclass(frozen=True)
class Work:
    drafts: list[Draft]
    current: int  # Past the last, if the user is at none.
    shown: str  # A page's id.
    folder: Path | None

    @property
    def draft(self) -> Draft:
        if not 0 <= self.current < len(self.drafts):
            raise UsageError("there is no such draft")
        return self.drafts[self.current]

    @property
    def page(self) -> Resource:
        if self.shown not in self.draft.pages:
            raise UsageError("open a page for this wrapper first")
        return self.draft.pages[self.shown]

    def around(self, given: Repository) -> Repository:
        """Return all wrappers but the current draft: the service's, the folder's and the drafts.

        What does not load is left out, so that one broken file does not stop work on another.
        """
        files = dict(given.files)
        if self.folder and self.folder.is_dir():
            opened = {(self.folder / draft.file).resolve() for draft in self.drafts if draft.file}
            sources = sources_of(given, self.folder)
            files = {name: sources[name] for name in sources if Path(name).resolve() not in opened}
        around = given if files == given.files else load_sound(files)[0] or given
        for number, draft in enumerate(self.drafts):
            with suppress(WrapperError):
                if number != self.current:
                    around, _ = drafts.load(draft.text, over=around, file=self.file_of(number))
        return around

    def file_of(self, number: int) -> str:
        return f"<draft {number}>.{'xml' if drafts.is_xml(self.drafts[number].text) else 'yaml'}"


def address_of(page: Resource) -> str:
    """Return the end of a page's URL, to name it in a message."""
    return "/" + page.url.partition("//")[2].partition("/")[2] if page.url else "a saved page"
