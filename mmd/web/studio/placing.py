"""Finds the wrapper that a page is an example of, or suggests one."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.drafts import WrapperDraft
from mmd.authoring.examples.saving import without_secrets
from mmd.authoring.learning.selector import selector_for
from mmd.authoring.listings import find_listing
from mmd.authoring.page_index.names import free_name
from mmd.authoring.suggesting import suggest
from mmd.errors import Cause, PageError, UsageError, WrapperError
from mmd.extraction.resource import Resource
from mmd.extraction.run import document_of
from mmd.net.addresses import WEB_SCHEMES, host_of, name_of
from mmd.repository import Repository
from mmd.web.studio import folder
from mmd.web.studio.editor import Editor
from mmd.web.studio.selecting import fit_selector
from mmd.web.studio.work import Work


def home_of(given: Repository, work: Work, page: Resource) -> dict[str, Any]:
    """Return the `draft` or the folder's `file` that a crawl would read the page with, if any."""
    if not page.body.strip():
        raise PageError(Cause.EMPTY_PAGE, "the page is empty")
    document_of(page)  # It raises if the page is broken.
    if not page.url:
        is_alike = work.drafts and all(each.kind == page.kind for each in work.draft.pages.values())
        return {"draft": work.current} if is_alike else {}
    everything = replace(work, current=len(work.drafts)).around(given)
    file = everything.select(page.url, page.mime_type).position.file
    for number, draft in enumerate(work.drafts):
        if file == work.file_of(number):
            # A selector made from one item's page often takes the site's listings too.
            known = [*draft.pages.values()][:1]
            is_other = any(e.kind != page.kind or _is_listing(page) > _is_listing(e) for e in known)
            return {} if is_other else {"draft": number}
    is_in_folder = work.folder and Path(file).parent.resolve() == work.folder.resolve()
    if work.folder and is_in_folder and Path(file).name in folder.wrapper_files(work.folder):
        return {"file": Path(file).name}
    return {}


def _is_listing(page: Resource) -> bool:
    return page.kind == "html" and bool((listing := find_listing([page])) and listing.is_main)


def fit(given: Repository, work: Work, anew: bool) -> dict[str, Any]:
    """Return a text for the current draft that fits its pages. `anew` forgets its fields."""
    over, pages = work.around(given), [*map(without_secrets, work.draft.pages.values())]
    text, notes = work.draft.text, list[str]()
    if anew:
        if len(drafts.names(text)) > 1:
            raise UsageError("This file has further wrappers, which a suggestion would replace.")
        name = _name(text, pages[0], over, work)
        is_read = {page.kind for page in pages} in ({"html"}, {"json"}, {"xml"})
        text = drafts.wrapper_text(_blank(name, pages))
        if is_read:
            learnt, doubts = suggest(pages, name)
            if any(learnt.records):
                text, notes = learnt.text, [*doubts]
    try:
        editor = Editor(text, pages, over)
    except WrapperError:
        return {"text": text, "notes": notes}  # The user is shown its error.
    fit_selector(editor, _others_urls(work, over), is_new=anew)
    editor.widen()
    return {"text": editor.text, "notes": notes + editor.notes}


def _blank(name: str, pages: Sequence[Resource]) -> WrapperDraft:
    urls = tuple(page.url for page in pages[:1] if page.url.startswith(WEB_SCHEMES))
    base = {"pdf": "pdf", "image": "image_file"}.get(pages[0].kind, "document")
    # A wrapper with no JSON rule yet would refuse the page.
    attributes = {"parser": "jsonpath"} if pages[0].kind == "json" else {}
    return WrapperDraft(name, base, selector_for(pages), urls, attributes=attributes)


def _name(text: str, page: Resource, over: Repository, work: Work) -> str:
    """Return the draft's own name, or else one that no wrapper or file has."""
    with suppress(WrapperError):
        if text:
            return drafts.load(text, over=over)[1].name
    labels = name_of(host_of(page.url)).split(".") if page.url.startswith(WEB_SCHEMES) else []
    site = max((label for label in labels[:-1] if not label.isdigit()), key=len, default="page")
    stem = f"my_{re.sub(r'[^a-z0-9]+', '_', site)}"
    return free_name([stem], lambda name: is_free(name, over, work))


def is_free(name: str, repository: Repository, work: Work) -> bool:
    return not (name in repository or (work.folder and any(work.folder.glob(f"{name}.*"))))


def _others_urls(work: Work, over: Repository) -> list[str]:
    """Return the URLs that are known to belong to other wrappers."""
    others = [draft for draft in work.drafts if draft is not work.draft]
    urls = [page.url for draft in others for page in draft.pages.values()]
    urls += [url for wrapper in over if not wrapper.builtin for url in wrapper.example_urls]
    own = {page.url for page in work.draft.pages.values()}
    return [url for url in urls if url.startswith(WEB_SCHEMES) and url not in own]
