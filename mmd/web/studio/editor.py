"""Changes to a draft's text, each of which is one click."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft
from mmd.authoring.learning.outcome import draft_type
from mmd.errors import UsageError, WrapperError, nearest
from mmd.extraction.resource import Resource
from mmd.language import Field
from mmd.language.checks import SLIP_CUTOFF
from mmd.language.source import NAME
from mmd.repository import Repository
from mmd.web.studio.reading import Reading, field_at, fields_in, is_own


class Editor:
    """A draft that always loads. `notes` are what the user should be told of the changes."""

    def __init__(self, text: str, pages: Sequence[Resource], over: Repository) -> None:
        self.text, self.pages, self.over = text, pages, over
        self.repository, self.wrapper = drafts.load(text, over=over)
        self.notes: list[str] = []

    def use(self, text: str) -> None:
        try:
            self.repository, self.wrapper = drafts.load(text, over=self.over)
        except WrapperError as error:
            raise UsageError(f"That would break the wrapper: {error.message}") from None
        self.text = text

    def copy(self) -> "Editor":
        """Return one to try a change on."""
        other = copy(self)
        other.notes = []
        return other

    def read(self) -> list[Reading]:
        return [Reading(self.repository, self.wrapper, page) for page in self.pages]

    def field(self, path: str) -> Field:
        if not (field := field_at(self.wrapper, path)):
            raise UsageError(f"The wrapper has no field '{path}'.")
        return field

    def check_name(self, path: str) -> None:
        parent, _, name = path.rpartition(".")
        fields = self.field(parent).fields if parent else self.wrapper.fields
        if not NAME.fullmatch(name):
            raise UsageError(
                f"'{name}' cannot be a name. Use a letter, then letters, digits, '_' or '-'."
            )
        if name.lower() == "location" and not (name in fields and fields[name].has_rules):
            raise UsageError(
                "'location' is the address of the record's own page. Choose another name, such "
                "as 'place'."
            )
        for other in fields:
            if other != name and other.casefold() == name.casefold():
                raise UsageError(
                    f"The record has a field '{other}', and names must differ in more than "
                    f"letter case. Write '{other}', or choose another name."
                )

    def set_field(self, path: str, draft: FieldDraft) -> None:
        *parents, name = path.split(".")
        self.use(drafts.set_field(self.text, self.wrapper.name, replace(draft, name=name), parents))

    def set_member(self, key: str, value: object) -> None:
        self.use(drafts.set_member(self.text, self.wrapper.name, key, value))

    def retype(self, path: str, scalar_type: str) -> None:
        self.field(path)
        if scalar_type != "URL":
            self.follow(path, False)
        self.set_field(path, FieldDraft("", type=scalar_type))

    def rename(self, path: str, name: str) -> None:
        *parents, _ = steps = path.split(".")
        old, new_path = self.field(path), ".".join([*parents, name])
        if "." in name:
            raise UsageError("A name cannot hold a '.'.")
        # The old name is out of the way, so that its case alone may change.
        without = self.copy()
        without.remove(path)
        if not parents or field_at(without.wrapper, ".".join(parents)):
            without.check_name(new_path)
        if (other := field_at(self.wrapper, new_path)) and is_own(other, self.wrapper):
            raise UsageError(f"The wrapper has a field '{new_path}' already.")
        followed = [
            ".".join([new_path, *each[len(steps) :]] if each[: len(steps)] == steps else each)
            for each in self.wrapper.followed
        ]
        text = drafts.rename_field(self.text, self.wrapper.name, steps, name)
        is_near = not (other or parents) and nearest(name, without.wrapper.fields, SLIP_CUTOFF)
        if old.scalar_type and not other and (is_near or len(old.layers) > 1):
            # Or it would lose the type that it inherited, or be taken for a slip.
            typed = FieldDraft(name, type=draft_type(old) or "String")
            text = drafts.set_field(text, self.wrapper.name, typed, parents)
        self.use(self._following(text, followed))

    def remove(self, path: str) -> None:
        steps = path.split(".")
        kept = [".".join(each) for each in self.wrapper.followed if each[: len(steps)] != steps]
        self.use(self._following(drafts.remove_field(self.text, self.wrapper.name, steps), kept))

    def clear(self) -> None:
        """Drop the fields and where they lead. The selector and the settings stay."""
        is_parsed, name = self.wrapper.parser == "default", self.wrapper.name
        text = self.text
        for key in ("follow", "paging"):
            text = drafts.set_member(text, name, key, "")
        for field in self.wrapper.declaration.fields:
            text = drafts.remove_field(text, name, [field])
        if is_parsed and self.wrapper.parent and self.wrapper.parent.builtin:
            text = drafts.set_attributes(text, name, extends="document", type="", parser="")
        if any(page.kind == "json" for page in self.pages):
            # A wrapper with no JSON rule would refuse the page.
            text = drafts.set_attributes(text, name, parser="jsonpath")
        self.use(text)

    def follow(self, path: str, is_followed: bool) -> None:
        others = [own for each in self.wrapper.followed if (own := ".".join(each)) != path]
        self.use(self._following(self.text, others + [path] * is_followed))

    def _following(self, text: str, paths: list[str]) -> str:
        if paths == [".".join(each) for each in self.wrapper.followed]:
            return text
        return drafts.set_member(text, self.wrapper.name, "follow", tuple(paths))

    def make_float(self, path: str) -> None:
        self.retype(path, "Float")
        self.notes.append(f"{path} is now a Float, since not all of it is whole.")

    def widen(self) -> None:
        """Make a `Float` of each `Integer` that one of the pages has a fraction for."""
        readings = self.read()
        for path, field in fields_in(self.wrapper.fields):
            is_whole = field.scalar_type == "Integer" and is_own(field, self.wrapper)
            if is_whole and any(each.texts(path, converted=False) for each in readings):
                wider = self.copy()
                wider.retype(path, "Float")
                pairs = zip(wider.read(), readings, strict=True)
                if any(len(new.values(path)) > len(old.values(path)) for new, old in pairs):
                    self.make_float(path)
