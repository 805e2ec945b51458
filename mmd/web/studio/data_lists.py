"""Makes a list of records from a pick in JSON or XML."""

from mmd.authoring.drafts import FieldDraft
from mmd.authoring.listings.data import data_columns
from mmd.authoring.page_index.data import Datum, children_of
from mmd.authoring.page_index.data_paths import items_rule
from mmd.errors import NotLearnt
from mmd.web.studio.editor import Editor
from mmd.web.studio.reading import field_at, is_own


def add_list(editor: Editor, path: str, item: Datum, many: bool) -> None:
    """Make a list of the records in JSON or XML that are like `item`."""
    if not many or not item.parent:
        raise NotLearnt("This is no value and no list. Pick a value inside it, or two like it.")
    members = [each.value for each in children_of(item.parent)]
    line = item.lineage
    # In another list, its rule starts at that one's item.
    start = max(
        (n for n, each in enumerate(line[:-1]) if "." in path and _is_item(each)), default=0
    )
    root = Datum(line[start].value, "" if _is_json(item) else ".", step=line[0].step)
    rule = items_rule(item.moved_below(root if start else line[0], start))
    columns = data_columns(item.parent, members) if _is_json(item) else []
    fields = [column.draft for column in columns]
    if (old := field_at(editor.wrapper, path)) and is_own(old, editor.wrapper) and old.fields:
        fields = []  # Its own stay.
    editor.set_field(path, FieldDraft("", (rule,), many=True, fields=tuple(fields)))
    if not any(reading.values(path) for reading in editor.read()):
        raise NotLearnt(f"No rule for {path} gives these items.")


def _is_json(datum: Datum) -> bool:
    return datum.lineage[0].step == "json_path"


def _is_item(datum: Datum) -> bool:
    if _is_json(datum) or not datum.parent:
        return isinstance(datum.key, int)
    return sum(each.key == datum.key for each in children_of(datum.parent)) > 1
