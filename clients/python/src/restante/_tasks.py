"""Background tasks."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def cancel(*tasks: asyncio.Future[Any]) -> None:
    """Returns once they have ended. It insists, since `wait_for` can swallow a cancellation."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=0.1)


class Tasks(set[asyncio.Task[Any]]):
    """Holds tasks until they end, since the event loop does not."""

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self.add(task)
        task.add_done_callback(self.discard)
        return task

    async def wait(self, timeout: float | None = None) -> None:
        if self:
            await asyncio.wait(self, timeout=timeout)
