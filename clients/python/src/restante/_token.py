"""The token, and how another is had when it is refused."""

import asyncio
import contextvars
import inspect
import re
from collections.abc import Awaitable, Callable

from ._threads import in_thread
from .errors import ConfigurationError, Unreachable

TokenFunction = Callable[[], str | Awaitable[str]]

FETCH_SECONDS = 30.0


def checked_token(token: object, source: object) -> str:
    if not isinstance(token, str) or not re.fullmatch("[!-~]+", token.strip()):
        raise ConfigurationError(f"{source} must hold one token and nothing else")
    return token.strip()


class Token:
    def __init__(self, value: str | None, function: TokenFunction | None = None) -> None:
        self.value = value
        self.is_lacking = False
        """Whether the last one was refused, and the function has yet to give another."""
        self._function = function
        self._fetching: asyncio.Task[str] | None = None

    async def fetch(self) -> str:
        """Callers that are refused together share one call of the function."""
        if not self._function:
            assert self.value
            return self.value
        task = self._fetching
        if not task or task.done() or task.get_loop() is not asyncio.get_running_loop():
            self.is_lacking = True
            task = self._fetching = asyncio.create_task(self._fetch(self._function))
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return await asyncio.shield(task)

    async def _fetch(self, function: TokenFunction) -> str:
        async def call() -> object:
            # On a thread, since it may block, or use a sync client itself.
            context = contextvars.copy_context()
            token = await in_thread(lambda: context.run(function))
            return await token if inspect.isawaitable(token) else token

        try:
            token = await asyncio.wait_for(call(), FETCH_SECONDS)
        except ConfigurationError:
            raise
        except Exception as error:
            raise Unreachable(f"the token's function failed: {error!r}", sent=False) from error
        self.value = checked_token(token, "what the token's function returns")
        self.is_lacking = False
        return self.value
