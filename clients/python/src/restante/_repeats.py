"""Makes what a handler writes between its steps appear once, however often it is run.

The claim has a hash of each such write that the server has kept, and a write that matches one is
dropped. While the run only retraces recorded steps, one after another, a write that matches none
is held. If a recorded step follows, it was another wording of what an earlier run wrote there, as
with a timestamp, and is dropped too. If anything else follows, it is new.
"""

from collections import Counter
from collections.abc import Callable, Iterable

from ._turn_lease import Entry
from .types import ClaimedTurn

_FNV = {32: (0x811C9DC5, 0x01000193), 64: (0xCBF29CE484222325, 0x100000001B3)}


def fnv1a(text: bytes, bits: int) -> int:
    (value, prime), mask = _FNV[bits], (1 << bits) - 1
    for byte in text:
        value = (value ^ byte) * prime & mask
    return value


class Repeats:
    def __init__(
        self, turn: ClaimedTurn, recorded: Iterable[str], send: Callable[[Entry], None]
    ) -> None:
        self._send = send
        self._kept: dict[str, Counter[int]] = {}
        if turn.written:
            self._kept["output"] = Counter(turn.written.chunk_hashes)
            self._kept["transcript"] = Counter(turn.written.item_hashes)
        self._ahead = set(recorded)
        """The steps still to be retraced."""
        self._held: list[Entry] = []
        self._reworded: set[str] = set()

    def write(self, entry: Entry) -> None:
        kept = self._kept.get(entry.verb)
        if kept and (hash := fnv1a(entry.text, 32)) in kept:
            kept[hash] -= 1
            if not kept[hash]:
                del kept[hash]
        elif kept and self._ahead:
            self._held.append(entry)
        else:
            self._send(entry)

    def on_step(self, name: str, is_recorded: bool) -> None:
        if not self._ahead:
            return
        # One that was left for an ask inside it has been reached before too.
        if not is_recorded and not any(each.startswith(f"{name}/") for each in self._ahead):
            return self.stop_retracing()
        self._reworded.update(entry.verb for entry in self._held)
        self._held.clear()
        self._ahead.discard(name)
        if not self._ahead:
            for verb in self._reworded:
                self._kept[verb].clear()

    def stop_retracing(self) -> None:
        self._ahead.clear()
        for entry in self._held:
            self._send(entry)
        self._held.clear()
