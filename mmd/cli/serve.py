from typing import Any

import click

from mmd.cli._crawling import _size as parse_size
from mmd.cli._options import repository_options
from mmd.cli._terminal import say
from mmd.errors import import_extra
from mmd.repository import Repository


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8750, help="Default: 8750; 0: any.")
@click.option("--host", default="127.0.0.1", help="Listen here. All but loopback needs a token.")
@click.option("--token", envvar="MMD_TOKEN", help="What clients must send. Safer: set MMD_TOKEN.")
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="Answer under this host name too. Repeatable; needs a token.",
)
@click.option("--allow-private", is_flag=True, help="Let clients fetch from private addresses.")
@click.option("--max-bytes", metavar="SIZE", callback=parse_size, help="Of a page. Default: 32M.")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=float,
    help="For an upload, a fetch and an extraction, each. Default: 30.",
)
@click.option("--workers", metavar="N", type=int, help="Most processes. Default: 4, or the cores.")
@repository_options
def command(repository: Repository, port: int, **given: Any) -> None:
    """Serve a JSON API that selects wrappers and extracts records.

    \b
    mmd serve -w wrappers/
    """
    for module in ("starlette", "uvicorn"):
        import_extra(module, "web")
    from mmd.web.service.app import create_app, listen, server_for
    from mmd.web.service.settings import Settings

    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    with listen(settings.host, port) as listener:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        origin = f"http://{host}:{listener.getsockname()[1]}"
        say(f"API:    {origin}/api/openapi.json")
        server_for(create_app(repository, settings)).run([listener])
