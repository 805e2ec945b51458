"""Starts a child process that serves the far end of a socket, and ends with it."""

import gc
import os
import signal
import socket
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from mmd.processes.channel import socket_pair
from mmd.processes.limits import allow_many_files, keep_freed_memory

# Not multiprocessing, which would run the caller's script again in each child.
_BOOTSTRAP = """\
import gc, socket, sys
gc.disable()  # Imports make many objects and no garbage.
sys.path[:] = sys.argv[3:]
from mmd.processes.spawn import run_child
run_child(sys.argv[1], socket.socket(fileno=int(sys.argv[2])))
"""


class Child(NamedTuple):
    socket: socket.socket
    stop: Callable[[], object]  # To call once the socket is closed.
    pid: int


def can_spawn() -> bool:
    return bool(sys.executable) and not hasattr(sys, "frozen")


def spawn(module: str) -> Child:
    """Start a new interpreter, which calls `main` of `module` with its end of the socket."""
    near, far = socket_pair()
    command = [sys.executable, "-c", _BOOTSTRAP, module, str(far.fileno()), *map(str, sys.path)]
    # In a group of its own, the child is not sent the Ctrl-C that its parent handles.
    apart: dict[str, Any] = {"pass_fds": [far.fileno()], "process_group": 0}
    if sys.platform == "win32":
        far.set_inheritable(True)
        inherited = subprocess.STARTUPINFO(lpAttributeList={"handle_list": [far.fileno()]})
        apart = {"startupinfo": inherited, "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    with far:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, **apart
        )

    def stop() -> None:
        child.kill()
        child.wait()

    return Child(near, stop, child.pid)


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def fork(module: str, *arguments: object) -> Child:
    """Like `spawn`, with nothing imported or loaded again. Only for a process that is all ours."""
    import_module(module)
    near, far = socket_pair()
    with far:
        if (pid := os.fork()) == 0:
            try:
                gc.freeze()  # Collecting an object of the parent's could close a file of ours.
                os.setpgid(0, 0)
                os.closerange(3, far.fileno())
                os.closerange(far.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
                for number in (signal.SIGINT, signal.SIGTERM):
                    signal.signal(number, signal.SIG_DFL)
                run_child(module, far, *arguments)
            except Exception:
                traceback.print_exc()
            finally:
                os._exit(0)

    def stop() -> None:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)

    return Child(near, stop, pid)


def run_child(module: str, end: socket.socket, *arguments: object) -> None:
    main = import_lightly(module).main
    allow_many_files()
    keep_freed_memory()
    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    try:
        main(end, *arguments)
    except (EOFError, ConnectionError):
        return  # The parent has gone.


def import_lightly(module: str) -> ModuleType:
    """Hide pygments, or httpx loads its optional command line: a tenth of a crawl's start."""
    if "pygments" in sys.modules or threading.active_count() > 1:
        return import_module(module)
    sys.modules["pygments"] = None  # type: ignore[assignment]
    try:
        return import_module(module)
    finally:
        del sys.modules["pygments"]
