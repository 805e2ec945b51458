"""Processes that do the service's computing, so that no page holds up another request.

Threads would not do: parsing keeps the interpreter's lock, and a thread cannot be stopped.
"""

import asyncio
import socket
import traceback
from collections.abc import Callable
from typing import Any, Concatenate, ParamSpec, TypeVar

from mmd.errors import MmdError, Refusal
from mmd.processes.channel import aread_one, frame, read_one
from mmd.processes.limits import exit_if_stuck
from mmd.processes.spawn import spawn
from mmd.repository import Repository

P = ParamSpec("P")
T = TypeVar("T")


class _Process:
    async def start(self, setup: object) -> None:
        end, self._stop, _ = spawn(__name__)
        self.reader, self._writer = await asyncio.open_connection(sock=end, limit=2**20)
        await self.ask(setup)

    async def ask(self, message: object) -> Any:
        self._writer.write(frame(message))
        return await aread_one(self.reader)

    def stop(self) -> None:
        self._writer.close()
        self._stop()


class Workers:
    """Up to `most` processes, started when they are needed."""

    def __init__(self, repository: Repository, most: int, timeout: float) -> None:
        self._repository = repository
        self._timeout = timeout
        self._turns = asyncio.Semaphore(most)
        self._idle: list[_Process] = []

    async def run(
        self, job: Callable[Concatenate[Repository, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return `job(repository, ...)`, or raise what it does. It must be a module's function."""
        async with self._turns:
            while self._idle and self._idle[-1].reader.at_eof():
                self._idle.pop().stop()
            process = self._idle.pop() if self._idle else await self._start()
            try:
                async with asyncio.timeout(self._timeout):
                    outcome: T | Exception = await process.ask((job, args, kwargs))
            except BaseException as error:
                process.stop()
                if isinstance(error, TimeoutError):
                    message = f"reading the page took more than {self._timeout:g} s"
                    raise Refusal(504, "timeout", message) from None
                if isinstance(error, EOFError | ConnectionError):
                    raise Refusal(500, "crash", "the process that read the page died") from None
                raise
            self._idle.append(process)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def warm_up(self) -> None:
        self._idle.append(await self._start())

    async def close(self) -> None:
        while self._idle:
            self._idle.pop().stop()

    async def _start(self) -> _Process:
        await (process := _Process()).start((self._repository, self._timeout))
        return process


def main(end: socket.socket) -> None:
    repository, timeout = read_one(end)
    answer: object = None
    while True:
        end.sendall(frame(answer))
        job, args, kwargs = read_one(end)
        exit_if_stuck(2 * timeout)
        try:
            answer = job(repository, *args, **kwargs)
        except MmdError as error:
            answer = error
        except OSError as error:
            answer = Refusal(500, "file", f"{error.filename}: {error.strerror}")
        except Exception:
            answer = RuntimeError(traceback.format_exc())
        exit_if_stuck(None)
