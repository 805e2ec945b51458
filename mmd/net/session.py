"""Decides what goes with a request, and where a redirect leads. It does no I/O.

A crawl and a single visit both ask it, so each rule is written once.
"""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Iterable, Mapping
from string import punctuation
from typing import TYPE_CHECKING, NamedTuple, Self
from urllib.parse import quote, unquote_to_bytes

from mmd import __version__, urls
from mmd.errors import Cause, PageError, UsageError
from mmd.extraction.links import refresh_target
from mmd.extraction.resource import Resource
from mmd.language.requests import filled
from mmd.masking import masked_text
from mmd.net.addresses import host_of, name_of, origin_of, typed_url, web_url, without_userinfo
from mmd.net.cookies import CookieJar, merged, pairs_of, site_of
from mmd.net.options import HARMLESS_HEADER, RequestOptions
from mmd.net.proxy_pool import ProxyPool
from mmd.net.response import Response, to_resource
from mmd.request import NO_PROVENANCE, Provenance, RenderOptions, Request, header_problem

if TYPE_CHECKING:
    from mmd.repository import Repository

USER_AGENT = f"mmd/{__version__}"
MAX_REDIRECTS = 10
# Any other header of the user's may be a secret.
_FOR_EVERYONE = frozenset({"user-agent", "accept", "accept-language", "from"})


class PreparedRequest(NamedTuple):
    request: Request
    headers: dict[str, str]  # The request's own and the user's, with names in lower case.
    public_only: bool  # It must not reach a private address.
    cacheable: bool = False
    render: RenderOptions | None = None
    max_bytes: int = 0  # In place of the user's limit.
    proxy: str | None = None  # None leaves it to the environment.
    route: str = ""  # A fragment such as `#/books`, which is not sent.
    as_of: float | None = None  # What the cache held at this time will do. Infinity: nothing will.
    has_form: bool = False  # Its page's form is to be sent before the host is asked for more.
    wrapper: str | None = None  # The one that gave `render`.

    def after(self, rendered: Response, provenance: Provenance) -> tuple[Self, Provenance]:
        """Return both for the page that its steps have led to, which their wrapper still reads."""
        if self.wrapper and rendered.url + rendered.route != self.request.url + self.route:
            provenance = provenance._replace(wrapper=self.wrapper)
        return self._replace(route=rendered.route), provenance

    def page_of(self, response: Response, max_bytes: int, asked_url: str) -> Resource | Response:
        """Return the page, or the redirect that it amounts to. `asked_url` led here, if any did."""
        page = to_resource(response, max_bytes)
        if target := refresh_target(page):
            return Response(response.url, 303, [("location", target)])
        page.url += self.route
        page.request, page.asked_url = self.request, asked_url
        if self.route and not self.render:
            page.warn(f"only the page's scripts know the route {self.route}; --render runs them")
        return page


class NamedOrigins:
    """The places that the user named, which get what a mere link does not."""

    def __init__(self) -> None:
        self._names: set[tuple[str, str]] = set()

    def add(self, origins: Iterable[str], *, may_be_private: bool = True) -> None:
        hosts = {origin: host_of(origin) for origin in origins}
        # Naming an origin names its secure twin too, since so many sites redirect there.
        twins = [f"https://{host}" for host in hosts.values() if ":" not in host.rpartition("]")[2]]
        self._store("origin", [*hosts, *twins])
        self._store("host", hosts.values() if may_be_private else ())

    def gets_secrets(self, url: str) -> bool:
        return self._has("origin", origin_of(url))

    def may_be_private(self, url: str) -> bool:
        return self._has("host", host_of(url))

    def _store(self, kind: str, names: Iterable[str]) -> None:
        self._names.update((kind, name) for name in names)

    def _has(self, kind: str, name: str) -> bool:
        return (kind, name) in self._names


class Session:
    """It lives in the one process that decides on requests, and is never stored or shown."""

    def __init__(
        self, options: RequestOptions, repository: Repository, wrapper: str | None
    ) -> None:
        self._options = options
        self._repository = repository
        self._wrapper = wrapper
        if wrapper:
            repository[wrapper]  # Raises if there is none.
        self._all_headers = given = _checked_headers(options)
        self._public_headers = {name: given[name] for name in given.keys() & _FOR_EVERYONE}
        self._harmless_headers = {
            name: given[name] for name in given if HARMLESS_HEADER.fullmatch(name)
        }
        sites = options.credentials_for
        self._secret_sites = {
            _site_named(s) for s in ([sites] if isinstance(sites, str) else sites)
        }
        self.checks_inputs = not self._secret_sites and given != self._harmless_headers
        self._only_site: str | None = None
        self._passwords: dict[str, str] = {}
        self.jar = CookieJar()
        if not isinstance(options.cookies, Mapping):
            self.jar.load(options.cookies)
        self.named = NamedOrigins()
        self.proxies = ProxyPool(options.proxies)
        self.user_agent = given.get("user-agent")

    def take_password(self, url: str) -> str:
        """Return `url` without its `user:password@`, which is kept for that origin alone."""
        if "@" not in url or not (userinfo := host_of(urls.normalize(url)).rpartition("@")[0]):
            return url
        url = without_userinfo(urls.normalize(url))
        pair = unquote_to_bytes(userinfo if ":" in userinfo else f"{userinfo}:")
        self._passwords[origin_of(url)] = f"Basic {b64encode(pair).decode()}"
        return url

    def check_input(self, url: str) -> None:
        """Raise `UsageError` if a secret would go to several sites that the user did not choose."""
        if not self.checks_inputs:
            return
        site = site_at(url)
        if site != (first := self._only_site or site):
            names = ", ".join(sorted(self._all_headers.keys() - self._harmless_headers.keys()))
            raise UsageError(
                f"the inputs name several sites ({first}, {site}), and each would be sent your "
                f"{names} header. Say which it is for, as in --credentials-for {first}."
            )
        self._only_site = site

    def has_credentials_for(self, url: str) -> bool:
        """Whether the user has named the site of `url` as one that secrets are for."""
        return not self._secret_sites.isdisjoint(_names_of(url))

    def check_for_login(self, asked_url: str, target: Request) -> None:
        """Raise `PageError` if a page's redirect leads to the login page."""
        login = self._options.login
        if login and login.is_at(target.url) and not login.is_at(asked_url):
            raise PageError(
                Cause.LOGIN_REQUIRED, f"{masked_text(asked_url)} leads to the login page"
            )

    def prepare(self, request: Request, initiator: str | None = None) -> PreparedRequest:
        """`initiator` is the URL of the rendered page that makes the request, if one does."""
        url = request.url
        headers, may_be_private = self._headers_for(url), self.named.may_be_private(url)
        if initiator and origin_of(url) != origin_of(initiator):
            # A page must not act in the user's name elsewhere, or write to another private host.
            headers = _shared(headers, self._headers_for(initiator))
            is_same_name = name_of(host_of(url)) == name_of(host_of(initiator))
            may_be_private &= request.is_idempotent or is_same_name
        for name, value in request.headers:
            headers[name] = merged(headers.get(name, ""), value) if name == "cookie" else value
        return PreparedRequest(
            request,
            headers,
            not (self._options.allow_private or may_be_private),
            proxy=self.proxies.for_url(url),
        )

    def first_request(self, url: str, provenance: Provenance = NO_PROVENANCE) -> Request:
        """Return the request for an input, as its wrapper says. Raises `UsageError`."""
        return self._repository.request_for(url, provenance, self._wrapper)

    def prepare_page(
        self, request: Request, provenance: Provenance = NO_PROVENANCE
    ) -> PreparedRequest:
        """Like `prepare`, with what the page's wrapper asks for."""
        url, route = request.url.partition("#")[0], urls.route_of(request.url)
        prepared = self.prepare(request._replace(url=url) if route else request)
        wrapper = self._repository.wrapper_for(url + route, provenance, self._wrapper)
        if wrapper.user_agent:
            prepared.headers.setdefault("user-agent", wrapper.user_agent)
        if self._options.render or wrapper.render:
            steps = [
                step._replace(
                    text=str(filled(step.text, lambda name: provenance.value(name) or ""))
                )
                for step in wrapper.in_browser.steps
            ]
            render = wrapper.in_browser._replace(steps=tuple(steps))
            prepared = prepared._replace(render=render, wrapper=wrapper.name)
        has_form = wrapper.submits_forms
        cacheable = not (wrapper.no_cache or has_form)
        return prepared._replace(cacheable=cacheable, route=route, has_form=has_form)

    def accept(self, url: str, set_cookies: list[str]) -> None:
        if set_cookies and self._repository.settings.site(name_of(host_of(url))).cookies:
            self.jar.accept(url, set_cookies)

    def redirect(self, request: Request, response: Response, redirects: int) -> Request | None:
        """Return where a response leads, after so many `redirects`, or None if it is final."""
        if response.status not in (301, 302, 303, 307, 308) or "location" not in response.headers:
            return None
        if redirects >= MAX_REDIRECTS:
            raise PageError(
                Cause.TOO_MANY_REDIRECTS, f"still redirecting after {redirects} redirects"
            )
        location = quote(response.headers["location"].encode("latin-1"), safe=punctuation)
        target = web_url(location, request.url)
        if target is None:
            shown = without_userinfo(location)[:200]
            raise PageError(Cause.BAD_REDIRECT, f"redirects to {shown!r}, which is not a web URL")
        target += urls.route_of(location if "#" in location else request.url)
        if request.method != "GET" and response.status in (307, 308):
            if origin_of(target) not in (origin_of(request.url), f"https://{host_of(request.url)}"):
                raise PageError(Cause.BAD_REDIRECT, f"a POST is sent on to {origin_of(target)}")
            return request._replace(url=target)
        return request.linking_to(target)

    def _headers_for(self, url: str) -> dict[str, str]:
        headers = self._public_headers
        if self.named.gets_secrets(url):
            is_chosen = not self._secret_sites or self.has_credentials_for(url)
            headers = self._all_headers if is_chosen else self._harmless_headers
        headers = dict(headers)
        if self._passwords and (password := self._passwords.get(origin_of(url))):
            headers["authorization"] = password
        if cookies := self.jar.header(url):
            headers["cookie"] = merged(headers.get("cookie", ""), cookies)
        return headers


def site_at(url: str) -> str:
    """Return the registrable domain, with the port if there is one."""
    host = host_of(without_userinfo(url))
    return host.replace(name_of(host), site_of(name_of(host)), 1)


def _names_of(url: str) -> list[str]:
    """Return each way to name the site of `url`."""
    return ["all", *urls.domains(host_of(url)), *urls.domains(name_of(host_of(url)))]


def _site_named(text: str) -> str:
    if text != "all" and (url := typed_url(text)) is None:
        raise UsageError(f"--credentials-for takes a site's name, such as shop.test; not {text!r}")
    return text if text == "all" else host_of(url or "")


def _checked_headers(options: RequestOptions) -> dict[str, str]:
    given = {name.lower(): value.strip() for name, value in options.headers.items()}
    given.pop("accept-encoding", None)  # One copied from a browser offers what we cannot read.
    if options.user_agent:
        given["user-agent"] = options.user_agent
    if isinstance(options.cookies, Mapping) and options.cookies:
        pairs = [f"{name}={value}" for name, value in options.cookies.items()]
        given["cookie"] = "; ".join(filter(None, [given.get("cookie"), *pairs]))
    for name, value in given.items():
        if problem := header_problem(name, value, is_users=True):
            raise UsageError(problem)
    return given


def _shared(headers: dict[str, str], others: dict[str, str]) -> dict[str, str]:
    """Return the headers and cookies that both have."""
    shared = {name: value for name, value in headers.items() if others.get(name) == value}
    ours, theirs = (pairs_of(each.get("cookie", "")) for each in (headers, others))
    cookies = "; ".join(pair for pair in ours if pair in theirs)
    return shared | {"cookie": cookies} if cookies else shared
