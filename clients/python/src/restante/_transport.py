"""Makes calls: in batches where it can, and again where that is safe."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Container, Iterator, Sequence
from typing import Any, TypeVar

from ._backoff import FOREVER, Backoff, is_transient, may_have_run
from ._batcher import Batcher
from ._discovery import Server
from ._http import Http, Silence
from ._json import decode
from ._request import Reply, Request
from ._runs import Runs
from .errors import ApiError, NotFound, RestanteError

T = TypeVar("T")

# The most that a request's silence grows to. It doubles so that a slow link gets through.
LONGEST_SILENCE = 300.0


class Transport:
    def __init__(self, server: Server, patience: float) -> None:
        self._server = server
        self.patience = patience
        # A client may outlive an `asyncio.run`, or a fork, and a connection cannot.
        self._links: dict[asyncio.AbstractEventLoop, tuple[Http, Batcher]] = {}

    def _link(self) -> tuple[Http, Batcher]:
        loop = asyncio.get_running_loop()
        if loop not in self._links:
            for closed in [each for each in list(self._links) if each.is_closed()]:
                self._links.pop(closed, None)
            http = Http(self._server)
            self._links[loop] = http, Batcher(http)
        return self._links[loop]

    @property
    def http(self) -> Http:
        return self._link()[0]

    @property
    def lacks_token(self) -> bool:
        return self._server.token.is_lacking

    async def close(self) -> None:
        if link := self._links.pop(asyncio.get_running_loop(), None):
            await link[0].close()

    async def _exchange(self, requests: list[Request]) -> list[Reply]:
        http, batcher = self._link()
        try:
            if requests[0].batchable:
                return await batcher.exchange(requests)
            return [await http.exchange(request) for request in requests]
        except Silence:
            for request in requests:
                request.silence = min(2 * request.silence, LONGEST_SILENCE)
            raise

    async def call_once(self, request: Request) -> Any:
        [reply] = await self._exchange([request])
        if reply.status >= 300:
            raise reply.error()
        return reply.body

    async def call(
        self, request: Request, patience: float | None = None, final: Container[str] = ()
    ) -> Any:
        """Returns the reply's JSON. The error codes in `final` are not tried again."""
        backoff = Backoff(self.patience if patience is None else patience)
        in_doubt = False
        while True:
            try:
                return await self.call_once(request)
            except RestanteError as error:
                if in_doubt and request.method == "DELETE" and isinstance(error, NotFound):
                    return None  # the try whose reply was lost has done it
                in_doubt = in_doubt or may_have_run(error)
                is_final = isinstance(error, ApiError) and error.code in final
                if is_final or (in_doubt and not request.repeatable):
                    raise
                await backoff.pause_or_raise(error)

    async def call_together(
        self, requests: list[Request], finals: Sequence[Container[str]]
    ) -> list[Any]:
        """Returns each reply's JSON or ApiError. If one is to be tried again, all are."""
        backoff = Backoff(FOREVER)
        while True:
            try:
                replies = await self._exchange(requests)
                for reply, final in zip(replies, finals, strict=True):
                    refusal = reply.error() if reply.status >= 300 else None
                    if refusal and is_transient(refusal) and refusal.code not in final:
                        raise refusal
                return [each.error() if each.status >= 300 else each.body for each in replies]
            except RestanteError as error:
                await backoff.pause_or_raise(error)

    def pages(
        self, shape: type[T], request: Request, key: str = "", patience: float | None = None
    ) -> AsyncIterator[T]:
        """Without a `key`, a page is a bare array, and the next starts after its last id."""
        return Runs(self._pages(shape, request, key, patience))

    async def _pages(
        self, shape: type[T], request: Request, key: str, patience: float | None
    ) -> AsyncGenerator[Iterator[T], None]:
        request.query.setdefault("limit", 100)
        while True:
            page = await self.call(request, patience)
            yield (decode(shape, item) for item in (page[key] if key else page))
            request.query["after"] = page.get("next") if key else page and page[-1]["id"]
            if not request.query["after"]:
                return
