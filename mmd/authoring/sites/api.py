"""`mmd.auto_crawl`, and what `mmd crawl --auto` and `mmd new --site` call."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from mmd.authoring import drafts
from mmd.authoring.examples import saving
from mmd.authoring.induction import suggest_fields
from mmd.authoring.listings.paging import clicking
from mmd.authoring.sites.sampling import Sample, sample_site
from mmd.authoring.sites.writing import SiteWriter
from mmd.crawler.api import Crawl, crawl
from mmd.errors import NotLearnt, PageError, UsageError, require_type
from mmd.extraction import html
from mmd.extraction.resource import Resource
from mmd.files import StrPath
from mmd.language import Wrapper
from mmd.language.files import under
from mmd.masking import masked_text
from mmd.net.options import RequestOptions
from mmd.repository import Repository, given_or_builtin
from mmd.semantics import run_script
from mmd.sources.seeds import source_url

_MANNERS = "exclude concurrency per_host delay retries ignore_robots page_timeout transport".split()
_OF_A_SAMPLE = {each.name for each in fields(RequestOptions)} | set(_MANNERS)
_ROWS = 3
_AS_JSON = {"Accept": "application/json"}
_IN_BROWSER: dict[str, Any] = {"render": "browser"}


@dataclass
class SiteWrappers:
    repository: Repository
    """The folder's wrappers, over those that were given."""
    listing: str
    """The name of the wrapper that reads the URL."""
    written: list[Path] = field(default_factory=list)
    rows: list[dict[str, Any]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def crawl_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Return `given`, with what takes a crawl through the paging and the items."""
        depth = sum(bool(each.followed) for each in self.repository if not each.builtin)
        depth = min(max(depth, 1), 2) if given.get("depth") is None else given["depth"]
        ours = {"repository": self.repository, "depth": depth, "same_site": True, "items": True}
        return {**given, **ours}


def auto_crawl(url: str, folder: StrPath, **options: Any) -> Crawl:
    """Crawl a listing and its items' pages, with wrappers that are first written into `folder`.

    If the folder has a wrapper for `url`, nothing is written. The options are those of `mmd.crawl`.
    Raises `NotLearnt` if the page has no list, and `PageError` if it cannot be had.
    """
    site = wrappers_for(url, folder, options)
    for note in site.notes:
        logging.getLogger("mmd").warning("%s", note)
    return crawl(url, **site.crawl_options(options))


def wrappers_for(
    url: str,
    folder: StrPath,
    options: Mapping[str, Any],
    tell: Callable[[str], object] = lambda message: None,
) -> SiteWrappers:
    """Return the wrappers of the listing at `url`, and write them if `folder` has none."""
    require_type("the folder", folder, str | os.PathLike, "give the folder for the wrappers")
    folder = Path(folder)
    if folder.is_file() or folder.suffix.lower() in (".yaml", ".yml", ".xml"):
        raise UsageError(f"{folder}: a site has several wrappers, so give a folder for them")
    if not isinstance(url, str) or not (address := source_url(url)):
        raise UsageError("a site is sampled from the URL of one listing, not from a file")
    if options.get("wrapper"):
        raise UsageError("--wrapper would read every page with one wrapper; leave it out")
    repository = _with_folder(given_or_builtin(options.get("repository"), None), folder)
    if _is_listing(wrapper := repository.select(address)):
        return SiteWrappers(repository, wrapper.name)
    manners = {k: v for k, v in options.items() if k in _OF_A_SAMPLE and v is not None}
    in_browser = bool(manners.pop("render", False))
    tell(f"Sampling {masked_text(url)} …")
    sample = sample_site(url, repository, manners, in_browser)
    if sample.pages and _is_listing(wrapper := repository.select(sample.pages[0].url)):
        return SiteWrappers(repository, wrapper.name)  # The URL redirects.
    attributes = _IN_BROWSER if in_browser else {}
    if not in_browser and _may_give_json(sample):
        headers = {**manners.get("headers", {}), **_AS_JSON}
        again = sample_site(url, repository, manners | {"headers": headers})
        if again.is_listing and again.pages[0].kind == "json":
            sample, attributes = again, {"request": {"headers": _AS_JSON}}
    if not in_browser and _needs_browser(sample):
        tell("Scripts may draw a part of the site. Sampling it in the browser …")
        if (again := _in_browser(url, repository, manners, tell)).is_listing:
            sample, attributes = again, _IN_BROWSER
    return _written(_checked(sample, url), repository, folder, attributes)


def _with_folder(repository: Repository, folder: Path) -> Repository:
    loaded = {os.path.realpath(each.position.file) for each in repository}
    paths = [path for path in sorted(under(folder)) if os.path.realpath(path) not in loaded]
    return repository.with_files({str(path): path.read_bytes() for path in paths})


def _is_listing(wrapper: Wrapper) -> bool:
    has_items = "items" in wrapper.fields and wrapper.fields["items"].has_rules
    return not wrapper.builtin and bool(has_items or wrapper.followed or wrapper.has_paging)


def _may_give_json(sample: Sample) -> bool:
    """Some APIs show a browser their replies as a page."""
    if sample.is_listing or not sample.pages or sample.pages[0].kind == "json":
        return False
    return "accept" in re.split(r"[, ]+", sample.pages[0].headers.get("vary", "").lower())


def _needs_browser(sample: Sample) -> bool:
    page, listing = next(iter(sample.pages), None), sample.listing
    if page is None or page.kind != "html":
        return False
    if not (listing and listing.is_main):
        return _has_script(page)
    if _are_shells(list(sample.linked.values())):
        return True
    buttons = (clicking(page, listing, replaces_items=each) for each in (False, True))
    return _has_script(page) and not sample.paging and any(buttons)


def _has_script(page: Resource) -> bool:
    return page.kind == "html" and page.html.select_one("script") is not None


def _are_shells(pages: Sequence[Resource]) -> bool:
    """Whether they all show the same until their scripts run, and hold no data for those either."""
    if len(pages) < 2 or not all(map(_has_script, pages)):
        return False
    texts = {html.text_of(body) for page in pages for body in page.html.select("body")}
    return len(texts) == 1 and len(suggest_fields(pages, lists=False).fields) < 2


def _in_browser(
    url: str, repository: Repository, manners: dict[str, Any], tell: Callable[[str], object]
) -> Sample:
    from mmd.net.browser.chromium import find_browser

    try:
        find_browser()
    except UsageError as error:
        tell(f"There is no browser: {error}")
        return Sample()
    sample = sample_site(url, repository, manners, in_browser=True)
    if not sample.pages and sample.failures:
        tell(f"The browser could not show it: {sample.failures[0].message}")
    return sample


def _checked(sample: Sample, url: str) -> Sample:
    if not sample.pages:
        cause, message = next(((f.cause, f.message) for f in sample.failures), ("excluded", ""))
        raise PageError(cause, f"{masked_text(url)}: {message or 'the options rule it out'}")
    if not sample.is_listing:
        raise NotLearnt(
            f"{masked_text(url)} does not look like a listing, so no wrapper was written. Give a "
            "page that is mainly a list or a table. For a page of another kind, try `mmd new URL`, "
            "or show `mmd learn` some of its values."
        )
    return sample


def _written(
    sample: Sample, given: Repository, folder: Path, attributes: Mapping[str, Any]
) -> SiteWrappers:
    writer = SiteWriter(
        lambda name: name not in given and not os.path.lexists(folder / f"{name}.yaml"),
        lambda url: not given.select(url).builtin,
        attributes,
    )
    writer.add_listing(sample)
    paths = []
    for draft, pages in writer.site.wrappers:
        paths.append(folder / f"{draft.name}.yaml")
        examples = list(map(saving.without_secrets, pages))
        saving.save_wrapper(paths[-1], drafts.wrapper_text(draft), draft.name, examples)
    repository, name = _with_folder(given, folder), writer.site.wrappers[0][0].name
    rows = _first_rows(sample.inner if sample.inner and sample.inner.linked else sample, repository)
    return SiteWrappers(repository, name, paths, rows, writer.site.notes)


def _first_rows(sample: Sample, repository: Repository) -> list[dict[str, Any]]:
    """Read the sampled pages as the crawl will: each item's page, or else the items alone."""
    listing = repository.read(sample.pages[0])
    run_script(listing)
    rows = []
    for link in listing.links:
        if page := sample.linked.get(link.url):
            page.provenance = link.provenance._replace(referrer=listing.url)
            try:
                rows.append(repository.extract(page).to_dict())
            except PageError:
                continue
    return (rows or listing.masked_record().to_dict().get("items", []))[:_ROWS]
