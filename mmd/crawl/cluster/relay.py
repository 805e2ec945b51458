"""Carries the bytes of a channel over a Dask connection, both ways."""

import asyncio
import socket
from contextlib import suppress
from typing import Any

_CHUNK = 2**20


async def relay(end: socket.socket, comm: Any) -> None:
    """Return when either side has closed, having closed the other."""
    reader, writer = await asyncio.open_connection(sock=end, limit=_CHUNK)

    async def outward() -> None:
        with suppress(OSError):
            while data := await reader.read(_CHUNK):
                await comm.write(data)

    async def inward() -> None:
        with suppress(OSError):
            while True:
                writer.write(await comm.read())
                await writer.drain()

    directions = [asyncio.create_task(outward()), asyncio.create_task(inward())]
    try:
        await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for direction in directions:
            direction.cancel()
        writer.close()
        comm.abort()
