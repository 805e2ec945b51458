import click

from mmd.cli._options import repository_options
from mmd.cli._terminal import emit, emit_json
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
    name_width, type_width = (
        max((len(s[key]) for s in summaries), default=0) for key in ("name", "type")
    )
    for entry in summaries:
        about = "; ".join(entry["selectors"]) or entry["comment"]
        about = about if len(about) <= 90 else f"{about[:89]}…"
        emit(f"{entry['name']:{name_width}}  {entry['type']:{type_width}}  {about}".rstrip())
    return None
