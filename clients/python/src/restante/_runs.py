"""A list or a stream, whose items come a page or a read at a time."""

from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from typing import TypeVar

T = TypeVar("T")


class Runs(AsyncIterator[T]):
    """The sync client takes whole `runs`, since crossing threads costs more than an item does."""

    def __init__(self, runs: AsyncGenerator[Iterator[T], None]) -> None:
        self.runs = runs
        self._run: Iterator[T] = iter(())

    async def __anext__(self) -> T:
        while True:
            for item in self._run:
                return item
            self._run = await anext(self.runs)

    async def aclose(self) -> None:
        self._run = iter(())
        await self.runs.aclose()
