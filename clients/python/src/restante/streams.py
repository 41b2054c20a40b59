"""The events of a turn's output and of the view, and how a stream resumes."""

import contextlib
from collections.abc import AsyncGenerator, AsyncIterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ._backoff import FOREVER, Backoff
from ._json import Shape, decode, load
from ._request import Request
from ._transport import Transport
from .errors import RestanteError, Unreachable
from .types import Event, Suspension

# Three heartbeats. Where a server is set to send fewer, a quiet stream is merely opened anew.
SILENCE = 45.0


@dataclass
class Reset(Shape):
    keep: int
    """Drop all but this many chunks, because a new attempt has begun."""


@dataclass
class End(Shape):
    state: Literal["completed", "dead", "cancelled", "expired"]
    result: Any
    output_gone: bool | None
    output_cut: bool | None
    """The server refused some of the output, as past 8 MiB, so the chunks are only its start."""


@dataclass
class ChunkEvent:
    data: Any
    id: str
    """To give as `after`, to go on from here."""
    type: Literal["chunk"] = "chunk"


@dataclass
class ResetEvent:
    data: Reset
    id: str
    type: Literal["reset"] = "reset"


@dataclass
class SuspendedEvent:
    data: Suspension
    id: str
    type: Literal["suspended"] = "suspended"


@dataclass
class EndEvent:
    data: End
    id: str
    type: Literal["end"] = "end"


OutputEvent = ChunkEvent | ResetEvent | SuspendedEvent | EndEvent


@dataclass
class Marker(Shape):
    """`system.ready` comes with each connection. After `system.gap`, events were missed."""

    type: Literal["system.ready", "system.gap"]
    seq: int


class _Frame(NamedTuple):
    type: str
    data: bytes
    id: str


async def _parse(parts: AsyncIterator[bytes]) -> AsyncIterator[_Frame]:
    """Splits at line feeds only: JSON text may hold other line breaks, such as U+2028."""
    rest = b""
    fields: dict[bytes, bytes] = {}
    data: list[bytes] = []
    async for part in parts:
        *lines, rest = (rest + part).split(b"\n")
        for line in lines:
            name, _, value = line.removesuffix(b"\r").partition(b":")
            if name == b"data":
                data.append(value)
            elif name or value:
                fields[name] = value.strip()
            else:
                kind, id = fields.get(b"event", b""), fields.get(b"id", b"")
                yield _Frame(kind.decode(), b"\n".join(data), id.decode())
                fields, data = {}, []


async def _follow(
    transport: Transport, request: Request, patience: float
) -> AsyncGenerator[_Frame, None]:
    """`patience` is for opening it. After that, no outage ends it."""
    backoff = Backoff(patience)
    while True:
        try:
            async with transport.http.stream(request) as connection:
                if not connection:
                    return
                backoff = Backoff(FOREVER)
                last = None
                async for last in _parse(connection.parts(SILENCE)):
                    if last.id:
                        request.query["after"] = last.id
                    yield last
            if last and last.type == "end":
                return
            if not (last and last.type == "reconnect" and load(last.data)["reason"] == "lifetime"):
                raise Unreachable("the stream was closed")
        except RestanteError as error:
            await backoff.pause_or_raise(error)


async def output(transport: Transport, request: Request) -> AsyncGenerator[OutputEvent, None]:
    async with contextlib.aclosing(_follow(transport, request, transport.patience)) as frames:
        async for kind, data, id in frames:
            if kind == "chunk":
                yield ChunkEvent(load(data), id)
            elif kind == "reset":
                yield ResetEvent(decode(Reset, load(data)), id)
            elif kind == "suspended":
                yield SuspendedEvent(decode(Suspension, load(data)), id)
            elif kind == "end":
                yield EndEvent(decode(End, load(data)), id)


async def view(
    transport: Transport, request: Request, patience: float
) -> AsyncGenerator[Event | Marker, None]:
    async with contextlib.aclosing(_follow(transport, request, patience)) as frames:
        async for kind, data, _ in frames:
            if kind in ("system.ready", "system.gap"):
                yield decode(Marker, load(data))
            elif "." in kind and not kind.startswith("system."):
                yield decode(Event, load(data))
