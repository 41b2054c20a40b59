"""What a program's value must be for the server to give it back as it was."""

import math
from typing import Any

from ._json import Null, Shape, dump
from .errors import InvalidRequest, TooLarge

MOST_BYTES = 1 << 20
MOST_DEPTH = 128

_PLAIN = {str, int, bool, type(None), Null}


class _TooDeep(Exception):
    pass


def _loss(value: Any, within: tuple[int, ...], room: int) -> str | None:
    """The rest of the path to what JSON would lose, and what that is."""
    if isinstance(value, float):
        return None if math.isfinite(value) else f" is the float {value}"
    if isinstance(value, (str, int, Null)) or value is None:
        return None
    if id(value) in within:
        return " is a value that contains itself"
    members: Any
    if isinstance(value, Shape):
        members, step, room = vars(value).items(), ".{}", MOST_DEPTH + 1
    elif isinstance(value, dict):
        members, step = value.items(), "[{!r}]"
        for key in value:
            if not isinstance(key, str):
                return f" has the {type(key).__name__} key {key!r}"
    elif isinstance(value, (list, tuple)):
        members, step = enumerate(value), "[{}]"
    else:
        return f" is of type {type(value).__name__}"
    if room == 0:
        raise _TooDeep
    within += (id(value),)
    for key, each in members:
        if type(each) not in _PLAIN and (loss := _loss(each, within, room - 1)):
            return step.format(key) + loss
    return None


def check(name: str, value: object, most_depth: int = MOST_DEPTH) -> None:
    if type(value) in _PLAIN:
        return
    try:
        loss = _loss(value, (), most_depth)
    except _TooDeep:
        problem = f"{name} is nested more than {MOST_DEPTH} deep"
        raise InvalidRequest(400, "invalid_request", problem) from None
    if loss:
        raise TypeError(f"{name}{loss}, which JSON cannot hold")


def encode(name: str, value: object) -> bytes:
    """For a value that is sent later. It raises now what the server would say then."""
    check(name, value)
    text = dump(value)
    if len(text) > MOST_BYTES:
        problem = f"{name} is {len(text):,} bytes of JSON, and may have at most 1 MiB"
        raise TooLarge(413, "too_large", problem)
    return text
