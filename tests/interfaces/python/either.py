"""Lets one handler, written with `await`, run as an async one or as a sync one.

As a sync one it is driven with no event loop, so it may await only the turn and what is here.
"""

import asyncio
import inspect
import time
from concurrent.futures import ThreadPoolExecutor


def _drive(work):
    if not inspect.iscoroutine(work):
        return work
    try:
        work.send(None)
    except StopIteration as end:
        return end.value
    raise AssertionError("a sync handler awaited something of asyncio's")


class _Awaited:
    """Gives a sync handler's turn the face of an async one's."""

    def __init__(self, turn):
        self._turn = turn

    def __getattr__(self, name):
        member = getattr(self._turn, name)

        async def call(*args, **kwargs):
            return member(*args, **kwargs)

        return call if name in ("ask", "sleep", "call", "transcript") else member

    async def step(self, name, function):
        return self._turn.step(name, lambda step: _drive(function(step)))


def as_sync(handler):
    return lambda turn: _drive(handler(_Awaited(turn)))


async def pause(seconds):
    if asyncio._get_running_loop():
        await asyncio.sleep(seconds)
    else:
        time.sleep(seconds)


async def until(check):
    while not check():
        await pause(0.005)


async def together(*works, return_exceptions=False):
    """As tasks, or each on a thread."""
    if asyncio._get_running_loop():
        return await asyncio.gather(*works, return_exceptions=return_exceptions)
    with ThreadPoolExecutor(len(works)) as pool:
        futures = [pool.submit(_drive, work) for work in works]
    return [(return_exceptions and each.exception()) or each.result() for each in futures]
