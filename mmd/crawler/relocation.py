"""Finds a crawl's saved pages again after they were moved together with its output."""

import json
import os
from pathlib import Path

from mmd.crawler.state import State
from mmd.request import Request


def relocate(state: State, folder: Path) -> None:
    """`folder` is where the output is now."""
    before = state.get("folder", str(folder))
    state.set("folder", str(folder))

    def moved(path: str) -> str:
        return os.path.normpath(folder / os.path.relpath(path, before))

    query = "SELECT id, key, context FROM pages WHERE host = ''"
    for page, key, context in state.db.execute(query).fetchall() if before != str(folder) else ():
        new = Path(moved((stored := json.loads(context))["source"]))
        if new.exists():
            key = Request(new.as_uri()).fingerprint if key.startswith("file:") else key
            place = [
                moved(each) if isinstance(each, str) else each for each in stored.get("place", ())
            ]
            update = "UPDATE OR IGNORE pages SET key = ?, context = ? WHERE id = ?"
            state.db.execute(
                update, (key, json.dumps(stored | {"source": str(new), "place": place}), page)
            )
