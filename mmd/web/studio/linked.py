"""Samples the pages that a listing links to, and writes their wrappers."""

from collections.abc import Mapping
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.drafts import FieldDraft, RuleDraft
from mmd.authoring.learning.outcome import draft_type
from mmd.authoring.listings import Listing
from mmd.authoring.sites.sampling import sample_site
from mmd.authoring.sites.writing import SiteWriter
from mmd.errors import NotLearnt, PageError
from mmd.language import Field
from mmd.repository import Repository
from mmd.web.studio.editor import Editor
from mmd.web.studio.placing import is_free
from mmd.web.studio.selecting import has_wrapper
from mmd.web.studio.work import Work


def linked_wrappers(
    given: Repository, work: Work, url: str, options: Mapping[str, Any]
) -> dict[str, Any]:
    """Return a wrapper and its examples for each kind of page that the draft's list links to."""
    editor = Editor(work.draft.text, (), work.around(given))
    wrapper, repository = editor.wrapper, editor.repository
    name, link = next((path for path in wrapper.followed if len(path) == 2), ("", ""))
    if not name or not wrapper.fields[name].many:
        raise NotLearnt("These links are in no list's items. Open one, to make its wrapper.")
    listing = Listing(_draft_of(wrapper.fields[name], "items"), link)
    in_browser = bool(options.get("render") or wrapper.render)
    manners = {key: value for key, value in options.items() if key != "render"}
    sample = sample_site(url, given, manners, in_browser, listing)
    for failure in sample.failures if not sample.linked else ():
        raise PageError(failure.cause, f"{failure.url}: {failure.message}")
    if not sample.linked:
        raise NotLearnt("Few of these links lead to pages of this site, so none was fetched.")
    writer = SiteWriter(
        lambda name: is_free(name, repository, work),
        lambda url: has_wrapper(url, repository),
        {"render": "browser"} if wrapper.render else {},
    )
    writer.add_linked(sample, listing)
    made = [(drafts.wrapper_text(draft), pages) for draft, pages in writer.site.wrappers]
    notes = writer.site.notes or ["Their pages add nothing to the items."] * (not made)
    return {"made": made, "notes": notes}


def _draft_of(field: Field, name: str) -> FieldDraft:
    rules = tuple(RuleDraft.of(rule) for rule in field.rules if rule.has_path)
    nested = [_draft_of(each, each.name) for each in field.fields.values() if each.rules]
    fields = tuple(each for each in nested if each.rules)
    return FieldDraft(name, rules, field.many, draft_type(field), fields=fields)
