"""The behaviours of a worker: its outcomes, leases, stops, output and suspensions."""

import asyncio
import json
import time

import restante
from behaviour import (
    MEBIBYTE,
    SHORT_LEASE,
    behaviour,
    echo,
    told,
    with_a_lease_that_the_machine_can_keep,
)
from harness import collect, equal, eventually, raised


@behaviour
async def return_completes_the_turn(scene):
    scene.work(echo)
    for value in ({"text": "héllo\u2028\n"}, None, False, 0, "", []):
        equal(repr(await scene.client.result(await scene.submit(value))), repr(value))


@behaviour
async def mailbox_worker_handles_mail(scene):
    async def handler(message):
        message.send_on_ack(restante.NewMessage(to="log", payload=message.payload))
        return message.payload.upper()

    scene.work(handler, mailbox="task:shout")
    sent = await scene.client.send("task:shout", "mail")
    equal(await scene.client.message_result(sent.id), "MAIL")
    equal((await scene.client.ask("task:shout", "question")).payload, "QUESTION")
    await eventually(lambda: has_queued(scene, "log", 2))
    equal([each.payload for each in await scene.client.receive("log")], ["mail", "question"])


async def has_queued(scene, address, count):
    return (await scene.client.mailbox(address)).queued == count


@behaviour
async def exception_fails_the_turn(scene):
    async def handler(turn):
        if turn.last_error:
            return turn.last_error
        return json.loads("?") if turn.payload else {}[1]

    scene.work(handler)
    for payload, headline in enumerate(["KeyError: 1", "JSONDecodeError: Expecting value: line 1"]):
        turn = await scene.run(payload)
        equal(turn.attempt, 2)
        assert turn.result.startswith(headline) and "in handler" in turn.result, turn.result


@behaviour
async def do_not_retry_makes_a_dead_letter(scene):
    async def handler(turn):
        raise restante.DoNotRetry("no such model \0\ud800")

    scene.work(handler)
    id = await scene.submit()
    error = await raised(restante.EndedError, scene.client.result(id))
    assert str(error).startswith(f"{id} is dead: DoNotRetry: no such model"), error
    equal((await scene.admin.dead_letter(error.dead_letter_id)).attempts, 1)


@behaviour
async def retry_later_waits(scene):
    runs = []

    async def handler(turn):
        runs.append((time.time(), turn.attempt))
        if len(runs) < 3:
            raise restante.RetryLater(0.5, count_attempt=len(runs) == 1)

    scene.work(handler)
    await scene.run()
    times, attempts = zip(*runs)
    equal(attempts, (1, 2, 2))
    assert min(times[1] - times[0], times[2] - times[1]) > 0.499, times


@behaviour
async def unsendable_result_fails_the_turn(scene):
    results = [{1}, float("nan"), "x" * 2 * MEBIBYTE, "x" * 9 * MEBIBYTE, "fine"]

    async def handler(turn):
        return results[turn.payload]

    scene.work(handler)
    for number, reason in enumerate(["result is of type set", "float", "too_large", "too_large"]):
        turn = await scene.run(number)
        equal(turn.state, "dead")
        assert reason in turn.error.splitlines()[0], turn.error
    equal((await scene.run(4)).result, "fine")


@behaviour
async def concurrency_is_kept(scene):
    running, order, most, full = set(), [], 0, asyncio.Event()

    async def handler(turn):
        nonlocal most
        running.add(turn.id)
        order.append((turn.conversation_id, turn.payload))
        most = max(most, len(running))
        await full.wait()
        running.remove(turn.id)

    ids = [await scene.submit(number, chat) for number in range(3) for chat in "abcde"]
    scene.work(handler, concurrency=3)
    await eventually(lambda: len(running) >= 3)
    equal([(await scene.client.turn(id)).state for id in ids].count("running"), 3)
    full.set()
    await asyncio.gather(*map(scene.client.result, ids))
    equal(most, 3)
    for chat in "abcde":
        equal([number for each, number in order if each == chat], [0, 1, 2])


@behaviour
async def memory_reaches_the_next_turn(scene):
    async def handler(turn):
        if turn.payload:
            turn.remember([*(turn.memory or []), turn.payload])
        return turn.memory

    scene.work(handler)
    results = [(await scene.run(payload)).result for payload in ("a", None, "b", None)]
    equal(results, [None, ["a"], ["a"], ["a", "b"]])
    equal((await scene.run(None, "another")).result, None)


@behaviour
@with_a_lease_that_the_machine_can_keep
async def lease_is_renewed(scene, lease):
    runs = []

    async def handler(item):
        runs.append(item.id)
        await asyncio.sleep(2.5 * lease)

    scene.work(handler, lease_seconds=lease, concurrency=2)
    scene.work(handler, lease_seconds=lease, concurrency=2, mailbox="task:slow")
    message = await scene.client.send("task:slow", None)
    turn = await scene.run()
    await scene.client.message_result(message.id)
    equal(sorted(runs), sorted([turn.id, message.id]))


@behaviour
async def cancel_reaches_the_handler(scene):
    started, reasons = set(), []

    async def handler(item):
        started.add(item.id)
        reasons.append(await scene.told_to_stop(item))

    scene.work(handler, lease_seconds=3600)
    scene.work(handler, lease_seconds=3600, mailbox="task:1")
    turn, message = await scene.submit(), (await scene.client.send("task:1", None)).id
    await eventually(lambda: started == {turn, message})
    await scene.client.cancel_turn(turn)
    await scene.client.cancel_message(message)
    await eventually(lambda: len(reasons) == 2)
    equal(reasons, ["cancelled", "cancelled"])


@behaviour
async def lost_lease_reaches_the_handler(scene):
    relay, client = await scene.relayed()
    started, reasons = asyncio.Event(), []

    async def handler(turn):
        started.set()
        reasons.append(await scene.told_to_stop(turn))
        return "late"

    worker = scene.work(handler, client, lease_seconds=SHORT_LEASE)
    id = await scene.submit()
    await started.wait()
    relay.go_down()
    [taken] = await scene.client.claim("default", wait_seconds=100, lease_seconds=3600)
    relay.is_down = False
    equal(await eventually(lambda: reasons), ["lost"])
    await worker.stop()
    await scene.client.ack(taken.receipt, "the other's")
    equal(await scene.client.result(id), "the other's")


@behaviour
@with_a_lease_that_the_machine_can_keep
async def next_turn_waits_for_the_handler(scene, lease):
    story = []

    async def handler(turn):
        story.append(f"start {turn.payload}")
        if turn.payload == 1:
            story.append(await scene.told_to_stop(turn))
            await asyncio.sleep(2 * lease)
            story.append("end 1")

    await scene.submit(1)
    scene.work(handler, lease_seconds=lease)
    await eventually(lambda: story)
    scene.work(handler, scene.connect())
    await scene.run(2, if_busy="interrupt")
    equal(story, ["start 1", "cancelled", "end 1", "start 2"])


@behaviour
async def stop_is_graceful(scene):
    started, go_on = asyncio.Event(), asyncio.Event()

    async def handler(turn):
        started.set()
        await go_on.wait()
        return turn.stop_reason or "finished"

    worker = scene.work(handler, concurrency=2)
    first, second = await scene.submit(), await scene.submit()
    await started.wait()
    stopping = asyncio.ensure_future(worker.stop(3600))
    await eventually((worker.target._twin if scene.is_sync else worker)._stopping.done)
    assert not stopping.done()
    go_on.set()
    await stopping
    equal((await scene.client.turn(first)).result, "finished")
    left = await scene.client.turn(second)
    equal((left.state, left.attempt), ("queued", 1))


@behaviour
async def stop_releases_what_overruns(scene):
    reasons = []

    async def handler(turn):
        turn.write("started")
        reasons.append(await scene.told_to_stop(turn))
        return "half done"

    worker = scene.work(handler)
    id = await scene.submit()
    await anext(scene.client.output(id))
    await worker.stop(0.1)
    turn = await scene.client.turn(id)
    equal((reasons, turn.state, turn.attempt), (["shutdown"], "queued", 1))


@behaviour
async def refused_worker_stops_with_the_error(scene):
    worker = scene.work(echo, scene.connect(await scene.new_token(claim=False)))
    equal((await raised(restante.Forbidden, worker.wait())).code, "forbidden")


@behaviour
async def output_streams_in_order(scene):
    chunks = ["a\u2028b\r\n", None, {"tool": ["x"]}, "half \ud83d", *range(600)]
    is_read = asyncio.Event()

    async def handler(turn):
        turn.write(chunks[0])
        await is_read.wait()
        for chunk in chunks[1:]:
            turn.write(chunk)
        return "done"

    scene.work(handler)
    id = await scene.submit()
    output = scene.client.output(id)
    events = [await anext(output)]
    is_read.set()
    events += await (output.rest() if scene.is_sync else collect(output))
    equal([event.data for event in events[:-1]], chunks)
    equal(
        (events[-1].type, events[-1].data.state, events[-1].data.result),
        ("end", "completed", "done"),
    )
    equal(await collect(scene.client.output(id, after=events[-3].id)), events[-2:])
    equal(await collect(scene.client.output(id, after=events[-1].id)), [])


@behaviour
async def retry_resets_the_output(scene):
    is_read = asyncio.Event()

    async def handler(turn):
        turn.write(f"attempt {turn.attempt}")
        await is_read.wait()
        assert turn.attempt == 2

    scene.work(handler)
    events = []
    async for event in scene.client.output(await scene.submit()):
        events.append(event)
        is_read.set()
    equal([event.type for event in events], ["chunk", "reset", "chunk", "end"])
    equal(told(events), ["attempt 2"])


@behaviour
async def refused_output_does_not_fail_the_turn(scene):
    chunks = [letter * 1_000_000 for letter in "abcdefghi"]

    async def handler(turn):
        for chunk in [*chunks, "after the hole"]:
            turn.write(chunk)
        return "done"

    scene.work(handler)
    turn = await scene.run()
    equal((turn.attempt, turn.result, turn.output_cut), (1, "done", True))
    equal(told(await collect(scene.client.output(turn.id))), chunks[:8])


async def approver(turn):
    if not turn.resumed:
        turn.write("asking")
        turn.suspend("Refund?", choices=["yes", "no"], checkpoint={"order": 7}, **turn.payload)
    return [turn.resumed.reason, turn.resumed.payload, turn.resumed.from_, turn.checkpoint]


@behaviour
async def approval_runs_the_handler_again(scene):
    scene.work(approver)
    ids = [await scene.submit({}, chat) for chat in "ab"]
    for id in ids:
        asked = (await scene.client.wait(id, suspension_after=0)).suspension
        equal((asked.prompt, asked.choices), ("Refund?", ["yes", "no"]))
    events = []
    async for event in scene.client.output(ids[0]):
        events.append(event)
        if event.type == "suspended":
            equal((await scene.client.turn(ids[0])).waiting.reason, "suspended")
            await scene.client.resume(ids[0], "yes", number=event.data.number)
    equal([event.type for event in events], ["chunk", "suspended", "end"])
    reason, answer, _, checkpoint = events[-1].data.result
    equal((reason, answer, checkpoint), ("resumed", "yes", {"order": 7}))


@behaviour
async def approval_can_be_mailed(scene):
    scene.work(approver)
    id = await scene.submit({"to": "manager"})
    [question] = await scene.client.receive("manager", wait_seconds=100)
    equal(question.payload, "Refund?")
    await scene.client.answer(question.id, "no")
    equal(await scene.client.result(id), ["answered", "no", "manager", {"order": 7}])


@behaviour
async def suspension_times_out(scene):
    scene.work(approver)
    began = time.time()
    equal((await scene.run({"seconds": 0.3})).result, ["timeout", None, None, {"order": 7}])
    assert time.time() - began > 0.299
