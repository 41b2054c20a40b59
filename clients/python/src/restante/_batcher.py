"""Sends the calls that are made at the same time as one request."""

import asyncio
from collections import deque
from typing import NamedTuple

from ._http import Http
from ._request import Reply, Request
from ._tasks import Tasks

MOST_CALLS = 500
MOST_BYTES = 4 << 20
# A request costs far more than a call in it, so a busy client lets calls gather behind these few.
MOST_IN_FLIGHT = 2
# A request that takes longer stops holding up the others.
STALL_SECONDS = 0.25


class _Call(NamedTuple):
    request: Request
    reply: asyncio.Future[Reply]

    def text(self) -> bytes:
        method, path, body = self.request.method, self.request.path, self.request.body
        return b'{"method":"%b","path":"%b","body":%b}' % (method.encode(), path.encode(), body)


class Batcher:
    def __init__(self, http: Http) -> None:
        self._http = http
        self._waiting: deque[_Call] = deque()
        self._senders = 0
        self._is_due = False
        self._tasks = Tasks()

    def exchange(self, request: Request) -> asyncio.Future[Reply]:
        call = _Call(request, asyncio.get_running_loop().create_future())
        self._waiting.append(call)
        if not self._is_due and self._senders < MOST_IN_FLIGHT:
            self._is_due = True
            self._senders += 1
            self._tasks.start(self._send_all())
        return call.reply

    async def _send_all(self) -> None:
        self._is_due = False
        try:
            while calls := self._take():
                await asyncio.wait([self._tasks.start(self._send(calls))], timeout=STALL_SECONDS)
        finally:
            self._senders -= 1

    def _take(self) -> list[_Call]:
        calls: list[_Call] = []
        size = 0
        while self._waiting and len(calls) < MOST_CALLS:
            size += len(self._waiting[0].request.body)
            if calls and size > MOST_BYTES:
                break
            call = self._waiting.popleft()
            if not call.reply.cancelled():
                calls.append(call)
        return calls

    async def _send(self, calls: list[_Call]) -> None:
        try:
            for call, reply in zip(calls, await self._replies(calls), strict=True):
                if not call.reply.done():
                    call.reply.set_result(reply)
        except Exception as error:
            for call in calls:
                if not call.reply.done():
                    call.reply.set_exception(error)

    async def _replies(self, calls: list[_Call]) -> list[Reply]:
        if len(calls) == 1:
            return [await self._http.exchange(calls[0].request)]
        body = b'{"calls":[%b]}' % b",".join(call.text() for call in calls)
        batch = Request("POST", "/v1/batch", body=body, expects="replies")
        batch.silence = max(batch.silence, *(call.request.silence for call in calls))
        whole = await self._http.exchange(batch)
        if whole.status == 200:
            return [Reply(each["status"], each.get("body")) for each in whole.body["replies"]]
        if whole.status not in (400, 403, 413):
            return [whole] * len(calls)
        # Nothing ran. One body may have spoilt the whole, as by its depth, so each goes alone.
        return [await self._http.exchange(call.request) for call in calls]
