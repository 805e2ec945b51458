"""What wrapper files say outside wrappers: sites, search engines, user agents and styles."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import quote_plus

from mmd import urls
from mmd.errors import UsageError, did_you_mean
from mmd.language.source import Tag


class Site(NamedTuple):
    min_interval: float | None = None  # Seconds between requests.
    max_downloads: int | None = None
    cookies: bool = True


class RepositorySettings:
    """A later file's entry replaces an earlier one of the same name."""

    def __init__(self, roots: Iterable[Tag]) -> None:
        self.sites: dict[str, Site] = {}
        self.search_engines: dict[str, Mapping[str, str]] = {}
        self.user_agents: dict[str, str] = {}
        self.styles: dict[str, Mapping[str, str]] = {}
        for root in roots:
            for child in root.children:
                if child.name != "meta_metadata":
                    for tag in child.children or [child]:
                        self._add(tag)

    def _add(self, tag: Tag) -> None:
        if tag.name in ("site", "cookie_processing"):
            domain = tag.need("domain").lower().removeprefix("www.")
            site = self.sites.get(domain, Site())
            if tag.name == "site":
                interval, most = tag.number("min_download_interval"), tag.integer("max_downloaders")
                self.sites[domain] = Site(interval, most, site.cookies)
            else:
                self.sites[domain] = site._replace(cookies=not tag.flag("ignore_all_cookies"))
        elif tag.name == "search_engine":
            self.search_engines[tag.need("name")] = tag.attributes
        elif tag.name == "user_agent":
            self.user_agents[tag.need("name")] = tag.need("string")
        elif tag.name == "named_style":
            self.styles[tag.need("name")] = tag.attributes

    def site(self, host: str) -> Site:
        """Return the settings of the nearest domain that `host` is under."""
        domains = [*urls.domains(host), "default"]
        return next((self.sites[name] for name in domains if name in self.sites), Site())

    def search_url(self, engine: str, query: str, count: int = 0) -> str:
        if engine not in self.search_engines:
            known = ", ".join(sorted(self.search_engines)) or "none"
            hint = did_you_mean(engine, self.search_engines) or f" The engines are: {known}."
            raise UsageError(f"no search engine is named '{engine}'.{hint}")
        parts = self.search_engines[engine]
        url = parts.get("url_prefix", "") + quote_plus(query)
        if count and (label := parts.get("num_result_string")):
            url += f"{label}{count}"
        return url + parts.get("url_suffix", "")
