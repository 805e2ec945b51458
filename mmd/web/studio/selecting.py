"""Selectors that keep a site's wrappers apart."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from mmd.authoring.drafts.model import Selector
from mmd.authoring.learning.selector import selector_for
from mmd.authoring.sites.addresses import listing_selector, pattern_of
from mmd.extraction.resource import Resource
from mmd.net.addresses import WEB_SCHEMES, host_of
from mmd.repository import Repository
from mmd.web.studio.editor import Editor


def has_wrapper(url: str, repository: Repository) -> bool:
    """Whether a user's wrapper is meant for this page.

    One that takes a whole site is not, if it is a listing or its examples lie at other depths.
    """
    match = next(iter(repository.matches(url)), None)
    if not match or match.wrapper.builtin:
        return False
    selector, wrapper = match.selector, match.wrapper
    if selector.url_stripped or selector.url_regex or _depth(selector.url_path_tree):
        return True
    depths = {*map(_depth, wrapper.example_urls)}
    return not wrapper.followed and (not depths or _depth(url) in depths)


def _depth(url: str) -> int:
    return sum(map(bool, urlsplit(url if "//" in url else f"//{url}").path.split("/")))


def fit_selector(editor: Editor, others: list[str], is_new: bool) -> None:
    """Give the draft a selector that takes its own pages from all others, and none of theirs."""
    pages = [page for page in editor.pages if page.url.startswith(WEB_SCHEMES)]

    def fits(trial: Editor) -> bool:
        ranked = [trial.repository.matches(page.url, page.mime_type) for page in pages]
        rivals = [[each for each in own if each.wrapper is not trial.wrapper] for own in ranked]
        wins = all(
            own and own[0].wrapper is trial.wrapper and all(e.rank != own[0].rank for e in rest)
            for own, rest in zip(ranked, rivals, strict=True)
        )
        return wins and all(trial.repository.select(url) is not trial.wrapper for url in others)

    # What the user wrote stays, as long as it takes these pages.
    is_taken = all(editor.repository.select(p.url, p.mime_type) is editor.wrapper for p in pages)
    if not pages or fits(editor) or (is_taken and not is_new):
        return
    for selector in _selectors(pages, others):
        trial = editor.copy()
        trial.set_member("selector", selector)
        if fits(trial):
            editor.use(trial.text)
            editor.notes += ["The selector has changed, to take this page too."] * (not is_new)
            return


def _selectors(pages: Sequence[Resource], others: list[str]) -> Iterator[Selector]:
    urls = [page.url for page in pages]
    yield selector_for(pages)
    for other in [url for url in others if host_of(url) == host_of(urls[0])][:3]:
        yield pattern_of(urls, other).selector
    yield listing_selector(urls[0], has_routes=False)
    yield {"url_regex": "|".join(map(re.escape, urls))}
