"""What a handler is given, and what it may raise."""

import threading
from typing import Any, Literal, NoReturn, Protocol

from ._values import encode
from .types import ClaimedTurn, Delivery, NewMessage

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
    """Unwinds a handler that has suspended its turn, or writes after being told to stop.

    Like `asyncio.CancelledError`, it passes through `except Exception`.
    """


class _Job(Protocol):
    signal: threading.Event
    reason: StopReason | None

    def send_on_ack(self, message: NewMessage) -> None:
        ...


class _TurnJob(_Job, Protocol):
    memory: bytes | None

    def write(self, chunk: bytes) -> None:
        ...

    def suspend(self, fields: dict[str, Any]) -> None:
        ...


class _Running:
    _job: _Job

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


class RunningMessage(Delivery, _Running):
    """A message, as a worker's handler has it."""


class RunningTurn(ClaimedTurn, _Running):
    """A turn, as a worker's handler has it."""

    _job: _TurnJob

    def write(self, chunk: Any) -> None:
        """Add a JSON value of up to 1 MiB to the output. It does not wait for the server."""
        if self.stop_reason:
            raise Stopped(self.stop_reason)
        self._job.write(encode("chunk", chunk))

    def remember(self, memory: Any) -> None:
        """If this turn completes, the conversation's later turns have this as their `memory`.

        Raises TooLarge past 1 MiB, so that the handler can trim it and call again.
        """
        self._job.memory = encode("memory", memory)

    def suspend(
        self,
        prompt: Any = None,
        *,
        choices: list[str] | None = None,
        to: str | None = None,
        for_client: bool = False,
        seconds: float | None = None,
        checkpoint: Any = None,
    ) -> NoReturn:
        """End this run. The handler is run again, with `resumed` and `checkpoint` set.

        choices: The only answers that are taken.
        to: An address that is mailed the prompt as a question. Otherwise `resume` answers it.
        for_client: Asks the end user, whose token may then see the prompt and resume the turn.
            It cannot go with `to`.
        seconds: Run again after this long, even with no answer.
        """
        fields = {"prompt": prompt, "choices": choices, "to": to, "seconds": seconds}
        self._job.suspend({**fields, "forClient": for_client or None, "checkpoint": checkpoint})
        raise Stopped("suspended")
