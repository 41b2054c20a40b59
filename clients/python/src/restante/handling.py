"""What any handler is given, and what it may raise."""

import threading
from typing import Any, Literal, Protocol

from .types import Delivery, NewMessage

StopReason = Literal["cancelled", "lost", "shutdown", "suspended"]


class DoNotRetry(Exception):
    """Raise it to make the turn or message a dead letter at once."""


class RetryLater(Exception):
    """Raise it to have the turn or message run again in `seconds`.

    count_attempt: False for an outage that is not this item's fault.
    pause_queue: No runner starts a turn on the queue in that time, as for a model's rate limit.
    """

    def __init__(
        self,
        seconds: float,
        message: str = "",
        *,
        count_attempt: bool = True,
        pause_queue: bool = False,
    ) -> None:
        self.seconds = max(0.0, float(seconds))
        self.count_attempt = count_attempt
        self.pause_queue = pause_queue
        super().__init__(message or f"retry in {self.seconds:g} s")

    def __reduce__(self) -> tuple[Any, ...]:
        # For one that is raised in another process, as in a multiprocessing pool.
        return type(self), (self.seconds, str(self)), vars(self)


class Stopped(BaseException):
    """Unwinds a handler that has suspended its turn, or goes on after being told to stop.

    Like `asyncio.CancelledError`, it passes through `except Exception`.
    """


class RunningJob(Protocol):
    signal: threading.Event
    reason: StopReason | None

    def send_on_ack(self, message: NewMessage) -> None:
        ...


class Running:
    _job: RunningJob

    @property
    def signal(self) -> threading.Event:
        """Set when the handler is to stop. An async handler's task is also cancelled."""
        return self._job.signal

    @property
    def stop_reason(self) -> StopReason | None:
        """Why `signal` is set. What the handler returns or raises is then ignored."""
        return self._job.reason

    def send_on_ack(self, message: NewMessage) -> None:
        """Send it in the same transaction as the ack: once, and only if the handler succeeds."""
        self._job.send_on_ack(message)


class RunningMessage(Delivery, Running):
    """A message, as a worker's handler has it."""
