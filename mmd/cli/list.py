from typing import Any

import click

from mmd.cli._options import repository_options
from mmd.cli._terminal import aligned, emit, emit_json
from mmd.language.describe import summary
from mmd.repository import Repository


@click.command("list")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@repository_options
def command(as_json: bool, repository: Repository) -> None:
    """List the wrappers: name, record type, and the pages that each reads.

    \b
    mmd list -w wrappers/
    """
    summaries = [summary(wrapper) for wrapper in repository]
    if as_json:
        return emit_json(summaries)
    for line in aligned([(entry["name"], entry["type"], _about(entry)) for entry in summaries]):
        emit(line)
    return None


def _about(entry: dict[str, Any]) -> str:
    about: str = "; ".join(entry["selectors"]) or entry["comment"]
    return about if len(about) <= 90 else f"{about[:89]}…"
