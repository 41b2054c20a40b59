"""The two long behaviours. Their full sizes are CRASH_TURNS=500 and EXCHANGES=5000."""

import asyncio
import collections
import os
import random
import sys

import crash_worker
from behaviour import told
from crash_worker import WORDS
from harness import PATIENCE, Stack, equal, program
from scene import Scene
from stage import steps_of, with_a_server, work

CRASH_TURNS = int(os.environ.get("CRASH_TURNS", 30))
EXCHANGES = int(os.environ.get("EXCHANGES", 400))


def check_text(chunks):
    def words(names):
        return [f"{name}.{word}" for name in names for word in range(WORDS)]

    # Steps side by side may take turns in any order, but each has its own words in order.
    mixed = slice(1 + 3 * WORDS, 1 + 6 * WORDS)
    chunks[mixed] = sorted(chunks[mixed], key=lambda chunk: chunk[0])
    equal(chunks, ["start", *words("012345"), "asking", "yes", *words("6789"), "end"])


async def read_with_drops(client, id):
    events = []
    while not (events and events[-1].type == "end"):
        stream = client.output(id, after=events[-1].id if events else None)
        async for event in stream:
            events.append(event)
            if event.type == "suspended" and event.data.prompt:
                await client.resume(id, "yes", idempotency_key="the answer")
            if random.random() < 0.05:
                break
        await stream.aclose()
    return events


@with_a_server
async def steps_come_through_crashes(shared):
    kind = "sync" if shared.is_sync else "asyncio"
    ids, kills = [], collections.Counter()
    room, progress = asyncio.Semaphore(max(15, CRASH_TURNS // 10)), asyncio.Condition()

    async def converse(number):
        async with room:
            id = (await client.submit(f"chat-{number}", None, max_retries=1000)).id
            events = await read_with_drops(client, id)
        equal(events[-1].data.state, "completed")
        check_text(told(events))
        ids.append(id)
        async with progress:
            progress.notify_all()

    async def keep_killing_a_worker():
        command = [sys.executable, crash_worker.__file__, kind, runs_file]
        while True:
            async with program(*command, env=scene.env()) as worker:
                # By its steps, not by time, so that a loaded machine gets as far between kills.
                for _ in range(random.randint(10, min(3 * CRASH_TURNS, 300))):
                    await worker.stdout.readline()
            kills["worker"] += 1

    async def kill_the_server():
        times = max(1, CRASH_TURNS // 60)
        for share in range(1, times + 1):
            async with progress:
                await progress.wait_for(lambda: len(ids) >= share * CRASH_TURNS // (times + 2))
            await asyncio.sleep(random.uniform(0, 0.2))
            await stack.kill()
            await stack.start()
            kills["server"] += 1

    settings = {"coordinator.retry-backoff-seconds": 0}
    async with Stack(**settings) as stack, Scene(stack, is_sync=False) as scene:
        client, runs_file = scene.connect(retry_seconds=PATIENCE), stack.dir.parent / "runs"
        workers = [asyncio.create_task(keep_killing_a_worker()) for _ in range(2)]
        try:
            await asyncio.gather(kill_the_server(), *map(converse, range(CRASH_TURNS)))
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.wait(workers)

        runs = collections.defaultdict(list)
        for id, name, key, run in map(str.split, runs_file.read_text().splitlines()):
            runs[id, name].append((key, run))
        for id in ids:
            steps, result = await steps_of(client, id), await client.result(id)
            equal(result, [steps[name] for name in "0123456789"])
            # The run that was recorded is the last, so none came after the record.
            equal(result, [runs[id, name][-1][1] for name in "0123456789"])
        equal(len({key for each in runs.values() for key, _ in each}), 10 * CRASH_TURNS)
    repeats = sum(map(len, runs.values())) - len(runs)
    print(f"# {CRASH_TURNS} turns, kills: {dict(kills)}, unrecorded steps run again: {repeats}")
    assert kills["worker"] and kills["server"]


@with_a_server
async def long_conversation_costs_what_a_short_one_does(shared):
    text = 0

    async def handler(turn):
        nonlocal text
        item = f"{turn.payload:05} {os.urandom(6000).hex()}"
        await turn.step("model", lambda step: step.append(item))
        text += len(item)
        if turn.payload % 100 == 0:
            turn.append(f"{turn.payload:05} in short", summary=True)
            return len(await turn.transcript())

    async def run(first, number):
        """Runs those turns, and gives what the last cost a worker that ran it alone."""
        worker = work(scene, handler)
        for each in range(first, number):
            id = await scene.submit(each)
            if each % 100 == 99:
                await scene.client.wait(id)
        await worker.stop()
        id = await scene.submit(number)
        relay, client = await scene.relayed()
        worker = work(scene, handler, client)
        read = await scene.client.result(id)
        await worker.stop()
        pages = [it for it in relay.requests if it.path.startswith("/v1/conversations")]
        return read, len(pages), relay.replied_bytes

    async with Stack() as stack, Scene(stack, shared.is_sync) as scene:
        early, late = await run(1, 200), await run(201, EXCHANGES)
        stored = await stack.stored_bytes()
    print(f"# items, pages and bytes read: {early} at 200, {late} at {EXCHANGES}")
    print(f"# the store has {stored} bytes for {text} of text")
    assert early[:2] == late[:2] == (100, 1) and late[2] < 1.01 * early[2]
    assert stored < 2 * text
