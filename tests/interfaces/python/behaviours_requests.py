"""The behaviours of requests that are shared, lost or repeated."""

import asyncio
import json

import restante
from behaviour import SHORT_LEASE, behaviour, told
from harness import PATIENCE, Stack, collect, equal, eventually, raised
from restante._backoff import pause_after
from scene import Scene


@behaviour
async def concurrent_calls_share_requests(scene):
    relay, client = await scene.relayed()
    calls = [client.submit(f"chat-{n}", n, queue="idle" if n else "no spaces") for n in range(40)]
    refused, *turns = await asyncio.gather(*calls, return_exceptions=True)
    assert isinstance(refused, restante.InvalidRequest), refused
    equal([turn.conversation_id for turn in turns], [f"chat-{n}" for n in range(1, 40)])
    assert len(relay.requests) < len(calls)

    too_deep = json.loads("[" * 300 + "]" * 300)
    calls = [client.send("task:1", payload) for payload in (1, 2, 3, too_deep, 4)]
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    equal([isinstance(each, restante.ApiError) for each in outcomes], [0, 0, 0, 1, 0])

    async def handler(turn):
        for number in range(200):
            turn.write(number)

    scene.work(handler, client)
    relay.requests.clear()
    equal(told(await collect(scene.client.output(await scene.submit()))), list(range(200)))
    assert len(relay.requests) < 200


@behaviour
async def lone_call_waits_for_nothing(scene):
    relay, client = await scene.relayed()
    waiting = asyncio.ensure_future(client.receive("task:1", wait_seconds=300))
    await eventually(lambda: relay.requests)
    await client.send("task:1", "wake")
    equal((await waiting)[0].payload, "wake")
    equal([each.path for each in relay.requests], ["/v1/mailboxes/task:1/receive", "/v1/messages"])


@behaviour
async def lost_reply_doubles_nothing(scene):
    relay, client = await scene.relayed()
    relay.to_lose = ["/v1/messages", "/chat/turns", '"chunks"', "/suspend", "/resume", "/ack"]

    async def handler(turn):
        if not turn.resumed:
            turn.write("once")
            turn.suspend()
        turn.send_on_ack(restante.NewMessage(to="task:1", payload="with the ack"))

    sent, turn = await asyncio.gather(client.send("task:1", "sent"), client.submit("chat", None))
    assert sent.duplicate and turn.duplicate
    worker = scene.work(handler, client)
    await client.wait(turn.id, suspension_after=0)
    assert (await client.resume(turn.id)).duplicate
    equal(told(await collect(scene.client.output(turn.id))), ["once"])
    await worker.stop()
    equal(relay.to_lose, [])
    equal([each.payload for each in await client.receive("task:1")], ["sent", "with the ack"])
    equal([each.attempt for each in await collect(client.turns("chat"))], [1])

    relay.to_lose = ["/v1/sessions"]  # it takes no key, so a repeat would make a second
    assert (await raised(restante.Unreachable, client.create_session())).sent


@behaviour
async def retries_back_off(scene):
    for failures, least, most in [(1, 0.5, 1), (2, 1, 2), (5, 5, 10), (5000, 5, 10)]:
        pauses = {pause_after(failures, retry_after=0) for _ in range(50)}
        assert len(pauses) > 1 and least <= min(pauses) and max(pauses) <= most, pauses

    relay, client = await scene.relayed(retry_seconds=PATIENCE)
    relay.refuse_next(429, "over_ceiling", retry_after=2)
    relay.refuse_next(503, "unavailable")
    await client.send("task:1", None)
    first, second, third = (each.at for each in relay.requests)
    assert second - first >= 2 and third - second >= 1, relay.requests

    relay.refuse_next(503, "frozen", retry_after=PATIENCE + 1)
    equal(
        (await raised(restante.Unavailable, client.send("task:1", None))).retry_after, PATIENCE + 1
    )


@behaviour
async def streams_resume(scene):
    relay, client = await scene.relayed()
    id = await scene.submit()
    [turn] = await scene.client.claim("default", lease_seconds=3600)
    output, events = client.output(id), client.events("message.sent")
    equal((await anext(events)).type, "system.ready")
    chunks, seen, sent = [], [], []
    for number in range(3):
        await scene.client.write_output(turn.receipt, [number])
        sent.append((await scene.client.send("task:1", number)).id)
        chunk, event = await asyncio.gather(anext(output), next_event(events))
        chunks.append(chunk.data)
        seen.append(event.id)
        relay.cut()
    await scene.client.ack(turn.receipt)
    equal([event.type for event in await collect(output)], ["end"])
    equal((chunks, seen), ([0, 1, 2], sent))


async def next_event(events):
    async for event in events:
        if not isinstance(event, restante.Marker):
            return event


@behaviour
async def crash_loses_and_doubles_nothing(shared):
    chats, turns_each, words = 4, 6, ["one", "two", "three"]
    finished = []

    async def handler(turn):
        for word in words:
            turn.write(word)
            await asyncio.sleep(0.01)
        turn.remember((turn.memory or 0) + 1)
        return [turn.payload, turn.memory or 0]

    async def converse(client, chat):
        for number in range(turns_each):
            turn = await client.submit(chat, number, max_retries=100)
            events = await collect(client.output(turn.id))
            equal((told(events), events[-1].data.result), (words, [number, number]))
            finished.append(turn.id)
            progress.set()
        equal([each.payload for each in await collect(client.turns(chat))], [*range(turns_each)])

    async def crash(stack):
        for share in (1, 2):
            while len(finished) < share * chats * turns_each // 3:
                progress.clear()
                await progress.wait()
            await stack.kill()
            await stack.start()

    progress = asyncio.Event()
    async with Stack() as stack, Scene(stack, shared.is_sync) as scene:
        client = scene.connect(retry_seconds=PATIENCE)
        for _ in range(2):
            scene.work(handler, scene.connect(), concurrency=2, lease_seconds=SHORT_LEASE)
        await asyncio.gather(crash(stack), *(converse(client, f"chat-{n}") for n in range(chats)))
        for id in finished:
            equal((await scene.history(id)).count("completed"), 1)
