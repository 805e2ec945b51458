"""Wrappers as text: writing a new file, and changing a field of one that exists."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from mmd.authoring.drafts import xml_edit, xml_text, yaml_edit, yaml_text
from mmd.authoring.drafts.model import FieldDraft, RuleDraft, WrapperDraft
from mmd.errors import WrapperError
from mmd.language import SourceFile, Wrapper
from mmd.language.files import parse
from mmd.repository import Repository

__all__ = ["FieldDraft", "RuleDraft", "WrapperDraft", "load", "set_field", "wrapper_text"]


def is_xml(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith("<")


def wrapper_text(draft: WrapperDraft, syntax: str = "yaml") -> str:
    return xml_text.wrapper_text(draft) if syntax == "xml" else yaml_text.wrapper_text(draft)


def set_field(text: str, wrapper: str, draft: FieldDraft, parents: Sequence[str] = ()) -> str:
    """Return a file's text with a field added, or with the rules of that field replaced.

    What the draft does not mention stays: the field's other settings, comments and the layout.
    """
    edit = xml_edit.set_field if is_xml(text) else yaml_edit.set_field
    return _edited(text, edit, wrapper, parents, draft)


def rename_field(text: str, wrapper: str, path: Sequence[str], name: str) -> str:
    edit = xml_edit.rename_field if is_xml(text) else yaml_edit.rename_field
    return _edited(text, edit, wrapper, path, name)


def remove_field(text: str, wrapper: str, path: Sequence[str]) -> str:
    edit = xml_edit.remove_field if is_xml(text) else yaml_edit.remove_field
    return _edited(text, edit, wrapper, path)


def set_member(text: str, wrapper: str, key: str, value: Any) -> str:
    """Replace the `selector`, `follow` or `paging`, as `WrapperDraft` has it. Empty removes it."""
    edit = xml_edit.set_member if is_xml(text) else yaml_edit.set_member
    return _edited(text, edit, wrapper, key, WrapperDraft("", "", **{key: value}))


def set_attributes(text: str, wrapper: str, **values: str) -> str:
    """Set a wrapper's `extends`, `parser` and the like. Empty removes one."""
    edit = xml_edit.set_attribute if is_xml(text) else yaml_edit.set_attribute
    for key, value in values.items():
        text = _edited(text, edit, wrapper, key, value)
    return text


def names(text: str) -> list[str]:
    """Return the names of a file's wrappers; none if it cannot be parsed."""
    with suppress(WrapperError):
        tags = parse(SourceFile(_file_for(text), text.encode())).all("meta_metadata")
        return [tag.get("name") for tag in tags]
    return []


def _file_for(text: str) -> str:
    return "<draft>.xml" if is_xml(text) else "<draft>.yaml"


def _edited(text: str, edit: Callable[..., str], *arguments: object) -> str:
    mark, line_end = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
    plain = text.removeprefix(mark).replace("\r\n", "\n")
    return mark + edit(plain, *arguments).replace("\n", line_end)


def load(
    text: str, name: str | None = None, over: Repository | None = None, file: str = ""
) -> tuple[Repository, Wrapper]:
    """Load a file's text, and return its wrapper of that name, or else its first.

    The text may use the wrappers of `over`. It takes the place of a file that has one of its names.
    """
    file = file or _file_for(text)
    draft = {file: text.encode()}
    sources = [(w.name, w.declaration.tag.file) for w in over or () if not w.builtin]
    if sources:
        own_names = names(text)
        replaced = {source.name for defined, source in sources if defined in own_names}
        sources = [pair for pair in sources if pair[1].name not in replaced]
    try:
        repository = Repository({source.name: source.data for _, source in sources} | draft)
    except WrapperError as error:
        if error.file == file or not sources:
            raise
        repository = Repository(draft)  # The others needed something of the replaced file.
    own = [wrapper for wrapper in repository if wrapper.position.file == file]
    first = min(own, key=lambda wrapper: wrapper.position.line).name if own else ""
    return repository, repository[name or first]
