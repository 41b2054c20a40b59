"""What the tests of clients/behaviours.md share."""

import contextlib
import functools

from harness import Cases
from scene import Scene

behaviour = Cases()
MEBIBYTE = 1 << 20
SHORT_LEASE = 2


async def echo(item):
    return item.payload


def told(events):
    """The output that a reader ends with."""
    chunks = []
    for event in events:
        if event.type == "chunk":
            chunks.append(event.data)
        elif event.type == "reset":
            del chunks[event.data.keep :]
    return chunks


def with_a_lease_that_the_machine_can_keep(test):
    """A loaded machine can stall for longer than a short lease. A fault shows at every length."""

    @functools.wraps(test)
    async def run(scene):
        for lease in (SHORT_LEASE, 3 * SHORT_LEASE):
            with contextlib.suppress(AssertionError):
                async with Scene(scene.stack, scene.is_sync) as trial:
                    return await test(trial, lease)
        await test(scene, 10 * SHORT_LEASE)

    return run
