"""The library's own threads. They are daemons, so none of them keeps a program from ending."""

import asyncio
import contextlib
import os
import selectors
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")

# By process id, since a thread does not survive a fork.
_loops: dict[int, Future[asyncio.AbstractEventLoop]] = {}


def start_thread(name: str, target: Callable[[], object]) -> None:
    threading.Thread(target=target, name=name, daemon=True).start()


def post(loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *args: object) -> None:
    """Has the loop call it, from any thread, unless the loop has ended."""
    with contextlib.suppress(RuntimeError):
        loop.call_soon_threadsafe(callback, *args)


def on_loop(
    loop: asyncio.AbstractEventLoop, callback: Callable[..., object], *args: object
) -> None:
    """As `post`, but at once if this is the loop's own thread."""
    if asyncio._get_running_loop() is loop:
        callback(*args)
    else:
        post(loop, callback, *args)


async def in_thread(call: Callable[[], T]) -> T:
    loop = asyncio.get_running_loop()
    done: asyncio.Future[T] = loop.create_future()

    def finish(setter: Callable[[Any], None], value: object) -> None:
        if not done.cancelled():
            setter(value)

    def run() -> None:
        try:
            post(loop, finish, done.set_result, call())
        except Exception as error:
            post(loop, finish, done.set_exception, error)

    start_thread("restante-call", run)
    return await done


def _loop_for_a_greenlet(greenlet: Any) -> asyncio.AbstractEventLoop:
    """Under gevent or eventlet a thread is a greenlet, but asyncio's state is the real thread's.

    So the program would take this loop for its own, unless the state is swapped at each switch.
    """
    own, pid = greenlet.getcurrent(), os.getpid()
    hidden: tuple[Any, Any, Any] = None, None, (None, None)

    def swap() -> None:
        nonlocal hidden
        shown_loop: Any = asyncio._get_running_loop()
        shown_task = asyncio.current_task(shown_loop) if shown_loop else None
        (loop, task, hooks), hidden = hidden, (shown_loop, shown_task, sys.get_asyncgen_hooks())
        if shown_task:
            asyncio._leave_task(shown_loop, shown_task)
        asyncio._set_running_loop(loop)
        sys.set_asyncgen_hooks(*hooks)
        if task:
            asyncio._enter_task(loop, task)

    def trace(event: str, greenlets: tuple[object, object]) -> None:
        if own in greenlets:
            swap()
        if earlier_trace:
            earlier_trace(event, greenlets)

    class Selector(selectors.DefaultSelector):
        def select(self, timeout: float | None = None) -> Any:
            ready = super().select(timeout)
            if os.getpid() != pid:  # a greenlet survives a fork, but its work is the parent's
                threading.Event().wait()
            return ready

    swap()
    earlier_trace = greenlet.settrace(trace)
    return asyncio.SelectorEventLoop(Selector())


def _run_loop(made: Future[asyncio.AbstractEventLoop]) -> None:
    greenlet = sys.modules.get("greenlet")
    is_greenlet = greenlet and greenlet.getcurrent().parent is not None
    try:
        loop = _loop_for_a_greenlet(greenlet) if is_greenlet else asyncio.new_event_loop()
    except OSError as error:
        made.set_exception(error)
    else:
        made.set_result(loop)
        loop.run_forever()


def background_loop() -> asyncio.AbstractEventLoop:
    """The one on which the sync client's calls run."""
    pid = os.getpid()
    made: Future[asyncio.AbstractEventLoop] = _loops.get(pid) or Future()
    try:
        if pid not in _loops and _loops.setdefault(pid, made) is made:
            start_thread("restante", lambda: _run_loop(made))
        return _loops[pid].result()
    except (OSError, RuntimeError):  # no descriptor or no thread was to be had, this time
        _loops.pop(pid, None)
        raise
