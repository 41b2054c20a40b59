"""What a handler's exception means, and how it is described."""

import contextlib
import traceback
from typing import NamedTuple

MOST_ERROR_CHARACTERS = 16 << 10
LONGEST_DELAY = 3650 * 86400
LONGEST_PAUSE = 86400


class Failure(NamedTuple):
    error: BaseException
    """The one that sums it up, which may be inside the one that was raised."""
    retry: bool = True
    delay: float | None = None
    pause: float | None = None
    counts: bool = True


def _is_a(error: BaseException, name: str) -> bool:
    """By name, since it may come from another installed copy of the package."""
    return any(kind.__name__ == name for kind in type(error).__mro__)


def _members(error: BaseException) -> tuple[BaseException, ...]:
    return tuple(getattr(error, "exceptions")) if _is_a(error, "BaseExceptionGroup") else ()


def _meaning(error: BaseException, seen: set[int]) -> Failure | None:
    """The outermost one counts. In a group, that which waits longest does."""
    if id(error) in seen:
        return None
    seen.add(id(error))
    if _is_a(error, "DoNotRetry"):
        return Failure(error, retry=False)
    seconds = getattr(error, "seconds", None) if _is_a(error, "RetryLater") else None
    if isinstance(seconds, (int, float)):
        delay = min(max(0, seconds), LONGEST_DELAY)
        pause = min(delay, LONGEST_PAUSE) if getattr(error, "pause_queue", False) else None
        return Failure(error, True, delay, pause, getattr(error, "count_attempt", True))
    meanings = [found for each in _members(error) if (found := _meaning(each, seen))]
    if meanings:
        return max(meanings, key=lambda each: (not each.retry, each.delay))
    return _meaning(error.__cause__, seen) if error.__cause__ is not None else None


def understand(error: BaseException) -> Failure:
    with contextlib.suppress(Exception):  # its attributes are at fault
        if meaning := _meaning(error, set()):
            return meaning
        while members := _members(error):
            error = members[0]
    return Failure(error)


def describe(summary: BaseException, whole: BaseException) -> str:
    """The first line is what a list of dead letters shows."""
    text = type(summary).__name__
    with contextlib.suppress(Exception):  # its __str__ is at fault
        text = f"{text}: {str(summary).strip()}".removesuffix(": ")
    with contextlib.suppress(Exception):
        text += "\n\n" + "".join(traceback.format_exception(whole))
    return text[:MOST_ERROR_CHARACTERS].replace("\0", "?").encode(errors="replace").decode()
