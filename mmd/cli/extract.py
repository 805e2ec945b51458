import sys
from typing import Any

import click

from mmd.cli._options import actions_option, repository_options
from mmd.cli._requests import request_options
from mmd.cli._terminal import emit, emit_json, say
from mmd.cli._watch import watch_option
from mmd.extraction.resource import Resource
from mmd.net.addresses import given_url
from mmd.net.options import RequestOptions
from mmd.repository import Repository
from mmd.semantics import Actions
from mmd.sources.saved import read_page
from mmd.sources.seeds import source_url
from mmd.visit import Visitor


@click.command("extract")
@click.argument("source")
@click.option(
    "--url", help="The address of a saved page: it selects the wrapper and resolves links."
)
@click.option("--wrapper", metavar="NAME", help="Use this wrapper, whatever the URL.")
@click.option("--content-type", metavar="TYPE", help="The page's Content-Type, with its charset.")
@click.option("--markdown", is_flag=True, help="Give the default parser's text as Markdown.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON on a terminal too.")
@click.option(
    "--explain", is_flag=True, help="Show how each field got its value, or why it has none."
)
@request_options
@watch_option
@actions_option
@repository_options
def command(
    source: str,
    url: str | None,
    wrapper: str | None,
    content_type: str | None,
    request: dict[str, Any],
    markdown: bool,
    as_json: bool,
    explain: bool,
    actions: Actions | None,
    repository: Repository,
) -> None:
    """Print the record of one URL or saved file (.gz too): as JSON, or drawn on a terminal.

    A SOURCE of - reads the page from stdin.

    \b
    mmd extract page.html --url https://en.wikipedia.org/wiki/Velcro
    """
    # Under --watch a URL is fetched once, and a saved page is read each time.
    kept = click.get_current_context().meta
    if source == "-":
        if "page" not in kept:
            kept["page"] = read_page(sys.stdin.buffer, given_url(url), content_type)
    elif "page" not in kept or source_url(source) is None:
        kept["page"] = Visitor(repository, RequestOptions(**request)).load(
            source, url, content_type, wrapper
        )
    resource = kept["page"]
    resource.markdown = markdown
    if explain:
        _explain(repository, resource, wrapper)
        return
    record = repository.extract(resource, wrapper=wrapper, actions=actions)
    read_by = repository[record["_wrapper"]]
    if not wrapper and read_by is repository.fallback and read_by.builtin:
        _note_unused_wrappers(repository, resource.url)
    ruled = [name for name, field in read_by.fields.items() if field.has_rules]
    if ruled and not read_by.builtin and not any(name in record for name in ruled):
        say(f"note: no rule of '{read_by.name}' found anything; --explain shows why")
    if as_json or not sys.stdout.isatty():
        emit_json(record.to_dict())
    else:
        from mmd.cli._record import draw

        draw(record)


def _note_unused_wrappers(repository: Repository, url: str) -> None:
    if any(not wrapper.builtin for wrapper in repository):
        cause = f"none of your wrappers selects {url}" if url else "the page has no --url"
        say(f"note: {cause}, so web_page read it; --wrapper NAME picks one")


def _explain(repository: Repository, resource: Resource, wrapper: str | None) -> None:
    from mmd.authoring.explaining.explain import explain

    explanation, failure = explain(repository, resource, wrapper)
    emit(explanation)
    if failure:
        sys.stdout.flush()
        raise failure
