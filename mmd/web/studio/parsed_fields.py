"""Drops and renames fields that a parser fills, such as a product's, which have no rule."""

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft
from mmd.authoring.learning import learn_into
from mmd.authoring.learning.outcome import draft_type
from mmd.errors import NotLearnt, UsageError
from mmd.language import Field
from mmd.web.studio.editor import Editor
from mmd.web.studio.reading import is_own


def remove(editor: Editor, path: str) -> None:
    """Drop any field, also one that inheritance would bring back."""
    if is_own(editor.field(path), editor.wrapper):
        editor.remove(path)
    _stop_inheriting(editor, path)


def rename(editor: Editor, path: str, name: str) -> None:
    """Rename any field. A parser knows only the old name, so its values need a rule."""
    field = editor.field(path)
    if "." not in path and (not field.has_rules or not is_own(field, editor.wrapper)):
        _write_rule(editor, field, name)
        remove(editor, path)
    else:
        editor.rename(path, name)
        if path != name:
            _stop_inheriting(editor, path)


def _stop_inheriting(editor: Editor, dropped: str) -> None:
    """A type's fields come all or none, so the wrapper declares those that stay."""
    wrapper, before = editor.wrapper, editor.read()
    if not (wrapper.parent and dropped in wrapper.parent.fields):
        return
    if not any(each.values(dropped) for each in before):
        return
    parent = wrapper.parent
    refusal = UsageError(f"'{dropped}' comes from '{parent.name}', so change it there.")
    if not parent.builtin or any(field.has_rules for field in parent.fields.values()):
        raise refusal
    base = editor.repository["document"]
    base = base if dropped not in base.fields else editor.repository["metadata"]
    settings = {"extends": base.name, "type": "", "parser": wrapper.parser}
    text = drafts.set_attributes(editor.text, wrapper.name, **settings)
    for name, field in wrapper.fields.items():
        is_used = is_own(field, wrapper) or any(each.values(name) for each in before)
        if is_used and name != dropped and name in parent.fields and name not in base.fields:
            text = drafts.set_field(text, wrapper.name, _declaration(field, name))
    editor.use(text)
    kept = [name for name in wrapper.fields if name != dropped]
    for was, now in zip(before, editor.read(), strict=True):
        if any(was.values(name) != now.values(name) for name in kept):
            raise refusal
    editor.notes.append(
        f"The wrapper no longer extends '{parent.name}'. It keeps the fields that are shown."
    )


def _declaration(field: Field, name: str) -> FieldDraft:
    if field.scalar_type:
        return FieldDraft(name, many=field.many, type=draft_type(field) or "String")
    return FieldDraft(name, many=field.many, record_type=field.type_name)


def _write_rule(editor: Editor, field: Field, name: str) -> None:
    """Add the field `name`, which gives on every page what `field` does."""
    if "." in name:
        raise UsageError("A name cannot hold a '.'.")
    editor.check_name(name)
    readings = editor.read()
    wanted = [each.values(field.name) for each in readings]
    if name in editor.wrapper.declaration.fields or any(r.values(name) for r in readings):
        raise UsageError(f"The wrapper has a field '{name}' already.")
    refusal = NotLearnt(
        f"No rule gives what the parser does for {field.name}. Pick its value, name it "
        f"'{name}', and drop {field.name}."
    )
    examples = [
        (page, values if field.many else values[0])
        for page, values in zip(editor.pages, wanted, strict=True)
        if values
    ]
    if not (examples and field.scalar_type):
        raise refusal
    (page, example), *earlier = examples
    siblings = [each for each in editor.pages if each is not page]
    try:
        learnt = learn_into(editor.text, page, name, example, None, editor.over, siblings, earlier)
    except NotLearnt:
        raise refusal from None
    editor.use(learnt.text)
    editor.retype(name, draft_type(field) or "String")
    if [each.values(name) for each in editor.read()] != wanted:
        raise refusal
    editor.notes += [f"{name} now has a rule, learnt from these pages.", *learnt.doubts]
