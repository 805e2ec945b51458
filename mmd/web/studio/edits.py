"""The edits that the browser can ask for."""

from typing import Any

import msgspec

from mmd.errors import UsageError
from mmd.repository import Repository
from mmd.web.studio import parsed_fields
from mmd.web.studio.editor import Editor
from mmd.web.studio.paging import set_paging
from mmd.web.studio.teaching import Lesson, teach
from mmd.web.studio.work import Work


class Edit(msgspec.Struct, forbid_unknown_fields=True):
    kind: str
    field: str = ""
    value: str = ""  # A name, a type, a way of paging; or whether to follow.
    lessons: list[Lesson] = []  # The new one is the last.


def edit(given: Repository, work: Work, asked: Edit) -> dict[str, Any]:
    pages = work.draft.pages
    editor = Editor(work.draft.text, [*pages.values()], work.around(given))
    match asked:
        case Edit("learn", field, _, [*_, last]) if last.page in pages:
            teach(editor, pages, field, asked.lessons)
        case Edit("paging", _, _, [last]) if last.page in pages:
            set_paging(editor, pages[last.page], last.picks(pages[last.page])[0])
        case Edit("paging", _, way):
            editor.set_member("paging", way)
        case Edit("rename", field, name):
            parsed_fields.rename(editor, field, name)
        case Edit("retype", field, scalar_type):
            editor.retype(field, scalar_type)
        case Edit("follow", field, is_followed):
            editor.follow(field, bool(is_followed))
        case Edit("remove", field):
            parsed_fields.remove(editor, field)
        case Edit("clear"):
            editor.clear()
        case _:
            raise UsageError(f"'{asked.kind}' is no edit, or lacks its pick")
    return {"text": editor.text, "notes": editor.notes}
