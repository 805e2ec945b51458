"""The `mmd crawl` command that does what the preview did. It holds no secret."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mmd.masking import MASK, masked_text
from mmd.net.options import HARMLESS_HEADER, RequestOptions
from mmd.sources.seeds import UntrustedURL


def crawl_command(
    url: str, wrappers: Sequence[str], depth: int, name: str, options: Mapping[str, Any]
) -> str:
    words = ["mmd", "crawl", masked_text(url)]
    words += [word for path in wrappers for word in ("-w", path)]
    words += ["--depth", str(depth), "--same-site", "--items"]
    for flag, value in _request_flags(RequestOptions(**options), url):
        words += [flag] if value is True else [flag, masked_text(str(value))] if value else []
    return shlex.join([*words, "-o", f"{name}.csv"])


def _request_flags(options: RequestOptions, url: str) -> Iterator[tuple[str, object]]:
    yield "--user-agent", options.user_agent
    for name, value in options.headers.items():
        if HARMLESS_HEADER.fullmatch(name):
            yield "-H", f"{name}: {value}"
        elif options.credentials_for or not isinstance(url, UntrustedURL):
            # Or the command would send it elsewhere.
            yield "-H", f"{name}: {MASK}"
    if not isinstance(options.cookies, Mapping):
        yield "--cookies", options.cookies
    sites = options.credentials_for
    yield from (("--credentials-for", e) for e in ([sites] if isinstance(sites, str) else sites))
    if login := options.login:
        yield from (("--login", login.url), ("--user", login.user))
        yield from (("--login-field", f"{name}={MASK}") for name in login.fields)
    for proxy in options.proxies:
        yield "--proxy", re.sub(r"^(\w+://)?.*@", rf"\1{MASK}@", proxy)
    yield "--ca-cert", options.verify is not True and options.verify
    yield "--insecure", not options.verify
    yield "--cert", options.cert
    yield "--allow-private", options.allow_private
    yield "--render", options.render
