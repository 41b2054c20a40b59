"""A turn's lease, whose renewals carry what the run adds to the turn, in order."""

import asyncio
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

from ._backoff import log
from ._json import dump, object_of
from ._lease import LASTING_REFUSALS, Lease, code_of
from ._request import Request
from ._transport import Transport
from .errors import ApiError, RestanteError
from .handling import StopReason
from .types import ClaimedTurn

MOST_IN_A_CALL = 500
MOST_CALLS = 100
# In one request. Many proxies refuse a body of 1 MiB.
MOST_BYTES = 1 << 19
# More than the server keeps. It bounds what is kept here.
MOST_OUTPUT_BYTES = 16 << 20


class Entry(NamedTuple):
    """A chunk, an item of the transcript, or the whole body that records or withdraws a step."""

    verb: Literal["output", "transcript", "steps"]
    text: bytes
    step: str | None = None
    is_summary: bool = False
    reply: asyncio.Future[Any] | None = None
    """Is given None if the entry was not stored."""

    def can_join(self, call: list["Entry"]) -> bool:
        first = call[0]
        is_alike = first.verb == self.verb != "steps" and first.step == self.step
        return is_alike and not (first.is_summary or self.is_summary) and len(call) < MOST_IN_A_CALL

    def settle(self, reply: object) -> None:
        if self.reply and not self.reply.done():
            self.reply.set_result(reply)


class TurnLease(Lease):
    """It keeps what it has sent, since a claim by which it goes on takes some of that back."""

    def __init__(
        self,
        transport: Transport,
        turn: ClaimedTurn,
        seconds: float,
        on_end: Callable[[StopReason], None],
        on_unstored: Callable[[Entry, ApiError], None],
    ) -> None:
        super().__init__(transport, turn.id, turn.receipt, seconds, on_end)
        self._on_unstored = on_unstored
        self.finished = {step.name for step in turn.steps or ()}
        """The steps that the server has, or is being sent."""
        chunks, items = (turn.written.chunks, turn.written.items) if turn.written else (0, 0)
        self._kept = {"output": chunks, "transcript": items, "steps": 0}
        self._offsets = dict(self._kept)
        self._entries: list[Entry] = []
        self._sent = 0
        self._has_moved = asyncio.Event()
        self._is_muted = False
        self._room = MOST_OUTPUT_BYTES

    def add(self, entry: Entry) -> None:
        if entry.verb == "output":
            if self._room <= 0:
                return
            self._room -= len(entry.text)
        if not self._is_held:
            return entry.settle(None)
        self._entries.append(entry)
        self.renew()

    def record(self, step: str, body: bytes) -> asyncio.Future[Any]:
        reply = self._loop.create_future()
        self.finished.add(step)
        self.add(Entry("steps", body, step, reply=reply))
        return reply

    async def flush(self) -> None:
        """It does not wait for what steps that are still running add meanwhile."""
        entries, end = self._entries, len(self._entries)
        while self._is_held and self._sent < end:
            self._has_moved.clear()
            await self._has_moved.wait()
            if entries is not self._entries:  # it has gone on as its heir
                entries, end = self._entries, len(self._entries)

    async def close(self) -> None:
        self._give_up()
        await super().close()

    def _give_up(self) -> None:
        self._is_held = False
        self._has_moved.set()
        for entry in self._entries[self._sent :]:
            entry.settle(None)

    def _heartbeat(self) -> Request:
        return self._request("output", b"{}")

    def _inherit(self, heir: Lease) -> None:
        assert isinstance(heir, TurnLease)
        kept = {verb: count - self._kept[verb] for verb, count in heir._kept.items()}
        again = []
        for entry in self._entries:
            if entry.step is None and kept[entry.verb] > 0:
                kept[entry.verb] -= 1
            elif entry.step not in heir.finished or (entry.reply and not entry.reply.done()):
                again.append(entry)
        self._entries, self._sent, self._is_muted = again, 0, False
        self._kept, self._offsets = heir._kept, heir._offsets
        super()._inherit(heir)

    def _next_calls(self) -> tuple[list[list[Entry]], int]:
        """The entries of each call that is to go now, and where the rest begin."""
        calls: list[list[Entry]] = []
        size = 0
        for index in range(self._sent, len(self._entries)):
            entry = self._entries[index]
            if entry.verb == "output" and self._is_muted:
                continue
            size += len(entry.text)
            if calls and (size > MOST_BYTES or len(calls) == MOST_CALLS):
                return calls, index
            if calls and entry.can_join(calls[-1]):
                calls[-1].append(entry)
            else:
                calls.append([entry])
        return calls, len(self._entries)

    def _requests(self, calls: list[list[Entry]]) -> list[Request]:
        requests = []
        offsets = dict(self._offsets)
        for call in calls:
            verb, body, step, is_summary, _ = call[0]
            if verb != "steps":
                values = b"[%b]" % b",".join(entry.text for entry in call)
                body = object_of(
                    {
                        "offset": b"%d" % offsets[verb],
                        "step": dump(step) if step else None,
                        "summary": b"true" if is_summary else None,
                        "chunks" if verb == "output" else "items": values,
                    }
                )
            offsets[verb] += len(call)
            requests.append(self._request(verb, body))
        return requests

    async def _renew_once(self) -> None:
        calls, end = self._next_calls()
        if not calls:
            self._move_to(end)
            return await super()._renew_once()
        receipt = self.receipt
        # A turn can go on without its output, but not without its steps and items.
        final = [LASTING_REFUSALS if call[0].verb == "output" else () for call in calls]
        replies = await self._transport.call_together(self._requests(calls), final)
        if receipt != self.receipt:
            return
        for call, reply in zip(calls, replies, strict=True):
            if isinstance(reply, ApiError):
                self._on_refused_call(call[0], reply)
                continue
            if reply.get("cancelled"):
                self._on_end("cancelled")
            self._offsets[call[0].verb] += len(call)
            call[0].settle(reply)
        self._move_to(end)

    def _move_to(self, end: int) -> None:
        self._sent = end
        self._has_moved.set()
        if end < len(self._entries):
            self._is_due = True

    def _on_refused_call(self, first: Entry, error: ApiError) -> None:
        if error.code == "lease_lost" or error.status == 401:
            raise error
        if error.code == "cancelled":
            self._on_refusal(error)
        elif first.verb != "output":
            self._on_unstored(first, error)
        elif not self._is_muted:
            log.warning("%s goes on without its output: %s", self._id, error)
            self._room, self._is_muted = 0, True
            self._is_due = True  # a call that is refused renews nothing
        first.settle(None)

    def _on_refusal(self, error: RestanteError) -> None:
        super()._on_refusal(error)
        self._is_muted = True
        # A cancelled turn holds its conversation for as long as it is renewed.
        self._is_held = code_of(error) == "cancelled"
        if not self._is_held:
            self._give_up()
