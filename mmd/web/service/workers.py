"""Processes that do the service's computing, so that no page holds up another request.

Threads would not do: parsing keeps the interpreter's lock, and a thread cannot be stopped.
"""

import asyncio
import faulthandler
import os
import pickle
import sys
import traceback
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec, TypeVar

from mmd.errors import MmdError, Refusal
from mmd.repository import Repository

P = ParamSpec("P")
T = TypeVar("T")

_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()"
_LENGTH_BYTES = 8


class Workers:
    """Up to `most` processes, started when they are needed."""

    def __init__(self, repository: Repository, most: int, timeout: float) -> None:
        self._repository = repository
        self._timeout = timeout
        self._turns = asyncio.Semaphore(most)
        self._idle: list[Process] = []

    async def run(
        self, job: Callable[Concatenate[Repository, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Return `job(repository, ...)`, or raise what it does. It must be a module's function."""
        async with self._turns:
            self._idle = [process for process in self._idle if process.returncode is None]
            process = self._idle.pop() if self._idle else await self._start()
            try:
                async with asyncio.timeout(self._timeout):
                    outcome: T | Exception = await _ask(process, (job, args, kwargs))
            except BaseException as error:
                await _stop(process)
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
            await _stop(self._idle.pop())

    async def _start(self) -> Process:
        # In a session of its own, Ctrl-C reaches the service alone. A worker ends with its pipe.
        command = [sys.executable, "-c", _BOOTSTRAP, *map(str, sys.path)]
        process = await asyncio.create_subprocess_exec(
            *command, stdin=PIPE, stdout=PIPE, limit=2**20, start_new_session=True
        )
        await _ask(process, (self._repository, self._timeout))
        return process


async def _ask(process: Process, message: object) -> Any:
    assert process.stdin and process.stdout
    process.stdin.write(pickle.dumps(message))
    length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
    return pickle.loads(await process.stdout.readexactly(length))


async def _stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.communicate()


def work() -> None:
    """The main function of a worker."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a parser prints must not get among the answers.

    def answer(outcome: object) -> None:
        data = pickle.dumps(outcome)
        answers.write(len(data).to_bytes(_LENGTH_BYTES) + data)
        answers.flush()

    with suppress(EOFError, BrokenPipeError):
        repository, timeout = pickle.load(sys.stdin.buffer)
        answer(None)
        while True:
            job, args, kwargs = pickle.load(sys.stdin.buffer)
            # If the service itself is killed, nothing else would stop an endless job.
            faulthandler.dump_traceback_later(2 * timeout, exit=True)
            try:
                answer(job(repository, *args, **kwargs))
            except MmdError as error:
                answer(error)
            except OSError as error:
                answer(Refusal(500, "file", f"{error.filename}: {error.strerror}"))
            except Exception:
                answer(RuntimeError(traceback.format_exc()))
            faulthandler.cancel_dump_traceback_later()
