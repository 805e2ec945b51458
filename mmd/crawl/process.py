"""The main function of a worker process."""

import gc
import socket
import sys


def main(handle: int) -> None:
    gc.disable()  # Imports make many objects and no garbage.
    # httpx would import its command line, which costs more than the rest of it.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    from mmd.crawl import channel, loops, serving

    _allow_many_connections()
    end = socket.socket(fileno=handle)
    try:
        spec = channel.read_one(end)
    except (EOFError, ConnectionError):
        return
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    loops.run(serving.serve(end, spec))


def _allow_many_connections() -> None:
    if sys.platform != "win32":
        import resource

        wanted = 10_240  # The most that macOS grants.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < wanted:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (hard if 0 <= hard < wanted else wanted, hard)
            )
