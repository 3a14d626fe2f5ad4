"""The web server's process. It ends when the pipe from the teacher's process does, however that went."""

import asyncio
import os
import pickle
import socket
import threading
from dataclasses import replace
from itertools import count
from typing import BinaryIO

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

from shaketable.classroom.messages import Opening, Overview
from shaketable.classroom.networks import networks
from shaketable.classroom.room import Room
from shaketable.classroom.uploads import Uploads
from shaketable.classroom.web import HEADERS, Site
from shaketable.core.log import logging_to_disk
from shaketable.core.processes import pipes_to_parent, received, send

_TELL_EVERY_S = 0.2  # so that no number of requests can keep the window busy
_TELLINGS_A_LOOK = 25  # at this computer's addresses


def main() -> None:
    """Listen as the first message says, and serve until the pipe ends."""
    inward, outward = pipes_to_parent()
    opening: Opening = pickle.load(inward)
    for port in opening.ports:
        try:
            listener = socket.create_server((opening.host, port))
            break
        except OSError as error:
            failure = error
    else:
        return send(outward, failure)
    with logging_to_disk():
        asyncio.run(_serve(opening, listener, inward, outward))


async def _serve(opening: Opening, listener: socket.socket, inward: BinaryIO, outward: BinaryIO) -> None:
    room = Room(opening.limits)
    uploads = Uploads(room, opening.scratch, opening.runs)
    config = uvicorn.Config(
        Site(room, uploads, opening.code).app,
        http=_impatient(opening.limits.silence_s),
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,  # it would hold the code
        proxy_headers=False,
        server_header=False,
        headers=HEADERS,
        limit_concurrency=opening.limits.connections,
    )
    loop = asyncio.get_running_loop()
    ended = asyncio.Event()

    def listen() -> None:
        for order in received(inward):
            loop.call_soon_threadsafe(room.obey, order)
        loop.call_soon_threadsafe(ended.set)

    def overview() -> Overview:
        return replace(room.overview(), measured=tuple(uploads.measured), reading=uploads.reading)

    async def tell() -> None:
        told = Overview()
        was_there = there = await _has_address(opening.host)
        for turn in count(1):
            if turn % _TELLINGS_A_LOOK == 0:
                there = await _has_address(opening.host)
            uploads.sweep()
            if (now := replace(overview(), address_lost=was_there and not there)) != told:
                send(outward, told := now)
            await asyncio.sleep(_TELL_EVERY_S)

    try:
        send(outward, listener.getsockname())
        threading.Thread(target=listen, daemon=True).start()
        parts = (uvicorn.Server(config).serve([listener]), tell(), ended.wait())
        await asyncio.wait([asyncio.create_task(part) for part in parts], return_when=asyncio.FIRST_COMPLETED)
        send(outward, overview())
    finally:
        uploads.close()
        os._exit(0)  # a stream of events never ends by itself, so no connection is waited for


def _impatient(silence_s: float) -> type[asyncio.Protocol]:
    """uvicorn waits for a first request without end, so phones that had gone would use up the connections."""

    class Impatient(H11Protocol):
        def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
            super().connection_made(transport)
            self.loop.call_later(silence_s, self._hang_up_if_silent)

        def _hang_up_if_silent(self) -> None:
            if self.cycle is None:
                self.transport.close()

    return Impatient


async def _has_address(host: str) -> bool:
    return any(network.host == host for network in await asyncio.to_thread(networks))
