"""A wrapper file on disk that is to be repaired, with its saved examples."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from mmd.authoring import examples
from mmd.authoring.repairing.mending import Repair, repair
from mmd.errors import UsageError
from mmd.extraction.resource import Resource
from mmd.files import replacing
from mmd.language import read_files
from mmd.repository import Repository

_MAX_EXAMPLES = 5
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding=["']([\w-]+)""")


class WrapperFile:
    def __init__(self, path: Path, others: Sequence[str] = ()) -> None:
        self.path = path
        data = path.read_bytes()
        declared = _DECLARED.match(data)
        self._encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(
            data[:2], declared[1].decode() if declared else "utf-8"
        )
        self._others = {f.name: f.data for f in read_files(others) if not path.samefile(f.name)}
        self.repository = Repository(self._others | {str(path): data})
        self.text = data.decode(self._encoding)

    def load(self, text: str) -> Repository:
        return Repository(self._others | {str(self.path): self._encoded(text)})

    def choose(self, name: str | None, page: Resource) -> str:
        """Return the name of the file's wrapper that is meant for `page`."""
        own = [each.name for each in self.repository if each.position.file == str(self.path)]
        if name is None and len(own) == 1:
            return own[0]
        name = name or (self.repository.select(page.url).name if page.url else None)
        if name is None or name not in own:
            raise UsageError(f"name one of {self.path}'s wrappers with --wrapper: {', '.join(own)}")
        return name

    def repair(self, name: str, pages: Sequence[Resource], tell: Callable[[str], object]) -> Repair:
        """Repair from each example, newest first, since one may lack a field that another has."""
        saved = [examples.Example.load(path) for path in examples.find(self.path)]
        saved = [example for example in saved if example.wrapper == name]
        if not saved:
            raise UsageError(
                f"'{name}' has no saved example to compare with. Put a page of the old design "
                f"in {self.path.parent / examples.FOLDER} as {name}.html, "
                f"and run `mmd check {self.path} --update`."
            )
        saved.sort(key=lambda example: (len(example.name), example.name), reverse=True)
        saved.sort(key=lambda example: example.url != pages[0].url)
        # With no address, a saved page's links would stay relative.
        for page in pages:
            page.url = page.url or saved[0].url or ""
        text, mended, unsure = self.text, [], []
        for page in pages:
            siblings = [each for each in pages if each is not page]
            for example in saved[:_MAX_EXAMPLES]:
                old = example.resource()
                result = repair(text, old, page, None, lambda t: self.load(t)[name], siblings, tell)
                text = result.text
                mended += result.mended
                unsure += result.unsure
            unsure = [f for f in dict.fromkeys(unsure) if f not in {each.field for each in mended}]
            if not unsure:  # Otherwise the next page may have what this one lacks.
                break
        return Repair(text, mended, unsure)

    def write(self, text: str) -> None:
        with replacing(self.path) as draft:
            draft.write_bytes(self._encoded(text))

    def _encoded(self, text: str) -> bytes:
        return text.encode(self._encoding, errors="xmlcharrefreplace")
