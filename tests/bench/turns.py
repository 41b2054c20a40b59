"""One trial of the Python library, with the arguments and the output of turns.mjs.

LIBRARY is `asyncio`, or `threads` for sync handlers.
"""

import asyncio
import contextlib
import json
import math
import statistics
import sys
import time

import restante

PRODUCERS, HANDLERS, CONVERSATIONS = 64, 64, 1000
PAYLOAD = "x" * 254  # 256 bytes as JSON
WARM_UP_SECONDS = 1


class Trial:
    def __init__(self, client, steps):
        self.client = client
        self.steps = steps
        self.most_open = CONVERSATIONS if steps else math.inf
        self.submitted = 0
        self.handled = []  # threads may append at once

    async def handle(self, turn):
        assert turn.payload == PAYLOAD
        for i in range(self.steps):
            assert await turn.step(f"step-{i}", lambda: i) == i
        self.handled.append(None)
        return "done"

    def handle_on_thread(self, turn):
        assert turn.payload == PAYLOAD
        for i in range(self.steps):
            assert turn.step(f"step-{i}", lambda: i) == i
        self.handled.append(None)
        return "done"

    def submit(self):
        self.submitted += 1
        return self.client.submit(f"chat-{self.submitted % CONVERSATIONS}", PAYLOAD)

    async def await_completions(self):
        while len(self.handled) < self.submitted:
            await asyncio.sleep(0.001)
        while (await self.client.admin.status()).total_processed < self.submitted:
            await asyncio.sleep(0.001)

    async def measure_rate(self, seconds):
        """Submits for that long, and is timed until the last of those turns has completed."""
        began, cpu_before, before = time.perf_counter(), time.process_time(), self.submitted

        async def produce():
            while time.perf_counter() - began < seconds:
                is_behind = self.submitted - len(self.handled) >= self.most_open
                await (asyncio.sleep(0.02) if is_behind else self.submit())

        await asyncio.gather(*(produce() for _ in range(PRODUCERS)))
        await self.await_completions()
        turns = self.submitted - before
        return {
            "turnsPerSecond": turns / (time.perf_counter() - began),
            "cpuMicros": (time.process_time() - cpu_before) * 1e6 / turns,
        }

    async def measure_latency(self, seconds):
        times = []
        end = time.perf_counter() + seconds
        while (began := time.perf_counter()) < end:
            assert await self.client.result((await self.submit()).id) == "done"
            times.append(time.perf_counter() - began)
        return {"latencyMs": statistics.median(times) * 1000}


@contextlib.asynccontextmanager
async def work_on_threads(trial, folder):
    with restante.Client(dir=folder) as client:
        with client.start_worker("default", trial.handle_on_thread, concurrency=HANDLERS):
            yield


async def main(seconds, folder, steps, library):
    async with restante.AsyncClient(dir=folder) as client:
        trial = Trial(client, steps)
        async with (
            work_on_threads(trial, folder)
            if library == "threads"
            else client.start_worker("default", trial.handle, concurrency=HANDLERS)
        ):
            await trial.measure_rate(WARM_UP_SECONDS)
            rate = await trial.measure_rate(seconds)
            await trial.measure_latency(WARM_UP_SECONDS)
            latency = await trial.measure_latency(seconds)
        assert (await client.admin.status()).total_processed == trial.submitted
    print(json.dumps(rate | latency))


asyncio.run(main(float(sys.argv[1]), sys.argv[2], int(sys.argv[5]), sys.argv[6]))
