"""`mmd serve` in a thread, on a loopback port."""

import threading
from contextlib import contextmanager

import httpx

from mmd.web.service.app import listen, server_for


@contextmanager
def running(app):
    """Yield a client of the app. Its `base_url` is the service's."""
    server = server_for(app)
    server.config.timeout_graceful_shutdown = 0.1
    with listen("127.0.0.1", 0) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            with httpx.Client(base_url=origin, timeout=60, trust_env=False, verify=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


def failure(reply):
    return reply.status_code, reply.json()["error"]["cause"]
