"""The options of every command that fetches."""

import functools
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from mmd.cli._options import option, stacked
from mmd.errors import UsageError

PASSWORD_VARIABLE = "MMD_PASSWORD"
_add_options = stacked(
    option("--user-agent", metavar="TEXT", help="Default: mmd and its version."),
    option(
        "-H",
        "--header",
        metavar="'NAME: VALUE'",
        multiple=True,
        help="Send this to the inputs' origins, and no others. Repeatable.",
    ),
    option("--cookie", metavar="NAME=VALUE", multiple=True, help="Likewise. Repeatable."),
    option("--cookies", metavar="FILE", help="Start with the cookies of a cookies.txt file."),
    option(
        "--credentials-for",
        metavar="SITE",
        multiple=True,
        help="The site that secret headers and cookies are for, or 'all'. Repeatable.",
    ),
    option(
        "--login",
        metavar="URL",
        help=f"Log in at this page's form, with the password in {PASSWORD_VARIABLE} or typed.",
    ),
    option("--user", metavar="NAME", help="Who to log in as."),
    option(
        "--login-field",
        metavar="NAME=VALUE",
        multiple=True,
        help="Fill another field of that form. Repeatable.",
    ),
    option(
        "--proxy",
        metavar="URL",
        multiple=True,
        help="HTTP or SOCKS5. Repeatable. Default: from http_proxy and the like.",
    ),
    option("--ca-cert", metavar="FILE", help="Trust these certificate authorities instead."),
    option("--cert", metavar="FILE", help="A client certificate with its key, in PEM."),
    option("--insecure", help="Do not check servers' certificates."),
    option("--allow-private", help="Reach private addresses that you have not named."),
    option("--render", help="Load every page in Chromium, so that its JavaScript runs."),
)
_AS_GIVEN = ("user_agent", "cookies", "credentials_for", "proxy", "cert", "allow_private", "render")


def request_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add them, and pass `request`: keyword arguments for `RequestOptions`."""

    @_add_options
    @functools.wraps(command)
    def run(*arguments: Any, **given: Any) -> Any:
        request = {name: value for name in _AS_GIVEN if (value := given.pop(name))}
        ca_cert, insecure = given.pop("ca_cert"), given.pop("insecure")
        request["verify"] = not insecure and (ca_cert or True)
        request["headers"] = _headers(given.pop("header"), given.pop("cookie"))
        request["login"] = _login(given.pop("login"), given.pop("user"), given.pop("login_field"))
        return command(*arguments, request=request, **given)

    return run


def _headers(header: Sequence[str], cookie: Sequence[str]) -> dict[str, str]:
    cookies = _pairs(cookie, "=", "write each --cookie as name=value")
    given = _pairs(header, ":", "write each --header as 'Name: value'")
    headers: dict[str, list[str]] = {}
    for name, value in [*given, *(("cookie", "=".join(pair)) for pair in cookies)]:
        headers.setdefault(name.lower(), []).append(value)
    # A repeated header means its values as a list (RFC 9110, 5.3).
    return {name: ("; " if name == "cookie" else ", ").join(each) for name, each in headers.items()}


def _login(url: str | None, user: str | None, fields: Sequence[str]) -> object:
    if url is None and user is None and not fields:
        return None
    if url is None or user is None:
        raise UsageError("to log in, give both --login URL and --user NAME")
    from mmd.net.login import Login

    others = dict(_pairs(fields, "=", "write each --login-field as name=value"))
    # Kept, since --watch runs a command again.
    kept = click.get_current_context().meta
    if (password := os.environ.get(PASSWORD_VARIABLE, kept.get("password"))) is None:
        if not sys.stdin.isatty():
            raise UsageError(
                f"there is no terminal to ask for the password; set {PASSWORD_VARIABLE}"
            )
        password = click.prompt(f"Password of {user}", hide_input=True, err=True)
    kept["password"] = password
    return Login(url, user, password, others)


def _pairs(texts: Sequence[str], separator: str, problem: str) -> list[tuple[str, str]]:
    pairs = [text.partition(separator) for text in texts]
    if not all(found for _, found, _ in pairs):
        raise UsageError(problem)  # It does not quote the text, which may be a secret.
    return [(name.strip(), value.strip()) for name, _, value in pairs]
