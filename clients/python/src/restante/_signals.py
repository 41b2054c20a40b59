"""SIGTERM and Ctrl-C, shared among the workers of a process."""

import contextlib
import os
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

SIGNALS = (signal.SIGINT, signal.SIGTERM)

# Each is told whether the signal is the first.
Listener = Callable[[bool], object]

_listeners: list[Listener] = []
_displaced: list[Any] = []
_masks: dict[int, Any] = {}  # of the threads that are forking


def _handle_with(*handlers: Any) -> list[Any]:
    return [signal.signal(number, handler) for number, handler in zip(SIGNALS, handlers)]


def _on_first(*_: object) -> None:
    _handle_with(_on_second, _on_second)
    for listener in _listeners:
        listener(True)


def _on_second(*_: object) -> None:
    _handle_with(signal.SIG_DFL, signal.SIG_DFL)  # a third ends a handler that will not stop
    for listener in _listeners:
        listener(False)


def _give_back() -> None:
    _handle_with(*(signal.SIG_DFL if each is None else each for each in _displaced))


def _before_fork() -> None:
    """A signal that reached the child before it has its handlers back would be lost."""
    if _listeners:
        _masks[threading.get_ident()] = signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS)


def _after_fork() -> None:
    if (mask := _masks.pop(threading.get_ident(), None)) is not None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _in_child() -> None:
    """The workers stay with the parent."""
    if _listeners:
        _listeners.clear()
        _give_back()
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Does nothing outside the main thread, where Python allows no handlers."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    if not _listeners:
        _displaced[:] = _handle_with(_on_first, _on_first)
    _listeners.append(listener)
    try:
        yield
    finally:
        if listener in _listeners:  # as it is not in a child
            _listeners.remove(listener)
            if not _listeners:
                _give_back()
