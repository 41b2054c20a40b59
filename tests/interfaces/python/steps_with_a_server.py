"""The behaviours of steps that need a server: requests, lapses, Stop, replay and children."""

import asyncio
import contextlib
import time
import uuid

import restante
from behaviour import SHORT_LEASE, told
from either import pause, together, until
from harness import collect, equal, eventually, raised
from stage import InTheKit, items_of, steps_of, with_a_server, work


async def output_of_turn(scene, id):
    return told(await collect(scene.client.output(id)))


@with_a_server
async def steps_of_many_turns_share_requests(scene):
    async def handler(turn):
        for number in range(5):
            await turn.step("step", lambda _: turn.write(number))

    relay, client = await scene.relayed()
    ids = await asyncio.gather(*(scene.submit(None, f"chat-{n}") for n in range(20)))
    work(scene, handler, client, concurrency=20)
    for id in ids:
        equal(await output_of_turn(scene, id), [0, 1, 2, 3, 4])
    assert len(relay.requests) < 5 * len(ids), len(relay.requests)


@with_a_server
async def lost_reply_doubles_no_step(scene):
    ran = []

    async def handler(turn):
        if turn.parent:
            return "child"
        result = await turn.step("pay", lambda step: ran.append(step.write("paid")) or 7)
        await turn.step("note", lambda step: step.append("noted"))
        return [result, await turn.call("tell", None)]

    relay, client = await scene.relayed()
    relay.to_lose = ["/steps", "/transcript", "/children"]
    work(scene, handler, client)
    turn = await scene.run()
    equal((turn.result, turn.children, len(ran), relay.to_lose), ([7, "child"], 1, 1, []))
    equal(await output_of_turn(scene, turn.id), ["paid"])
    equal(await items_of(scene.client, "chat"), ["noted"])


@with_a_server
async def step_outlives_a_lapse(scene):
    ran, may_end = [], []

    async def handler(turn):
        def say(text):
            turn.write(text)
            turn.append(text)

        async def slow(_):
            say("slow 1")
            ran.append("slow")
            await until(lambda: may_end)
            say("slow 2")

        say("kept")
        await turn.step("quick", lambda _: ran.append("quick") or say("quick"))
        say("taken back")
        await turn.step("slow", slow)

    async def is_claimed_again():
        return (await scene.history(id)).count("started") == 2

    relay, client = await scene.relayed()
    work(scene, handler, client, concurrency=2, lease_seconds=SHORT_LEASE)
    id = await scene.submit()
    async for event in scene.client.output(id):
        if event.data == "slow 1":
            break
    await eventually(lambda: b'"waitSeconds":20' in b"".join(it.body for it in relay.requests))
    relay.refuse_all(503, "unavailable")  # the claim that is waiting still gets its reply
    await eventually(is_claimed_again)
    relay.stand_in = None
    may_end.append(True)
    everything = ["kept", "quick", "taken back", "slow 1", "slow 2"]
    equal((await output_of_turn(scene, id), ran), (everything, ["quick", "slow"]))
    equal(await items_of(scene.client, "chat"), everything)


@with_a_server
async def step_that_ends_after_stop_is_kept(scene):
    story = []

    async def handler(turn):
        async def charge(step):
            story.append("charging")
            await until(step.signal.is_set)
            await pause(0.1)
            turn.write("charged")
            turn.append("inside")
            return "receipt"

        async def stream(_):
            story.append("streaming")
            while True:
                turn.write("word")
                await pause(0.01)

        if turn.payload == "next":
            return await turn.transcript()
        if turn.payload == "stream":
            await turn.step("stream", stream)
        turn.append(await turn.step("charge", charge))
        await turn.step("ship", story.append)

    work(scene, handler, lease_seconds=3600)
    for count, payload in enumerate(["charge", "stream"], 1):
        id = await scene.submit(payload)
        await eventually(lambda: len(story) == count)
        after = await scene.run("next", if_busy="interrupt")
        equal(after.result, ["inside", "receipt"])
        equal(await steps_of(scene.client, id), {"charge": "receipt"} if count == 1 else {})
    equal(story, ["charging", "streaming"])


@with_a_server
async def step_cut_short_by_a_shutdown_runs_again(scene):
    ran = []

    async def handler(turn):
        async def model(step):
            ran.append(step.key)
            with contextlib.suppress(asyncio.CancelledError):
                await until(lambda: step.signal.is_set() or len(ran) > 1)
            return "a part" if step.signal.is_set() else "all"

        return await turn.step("model", model)

    worker = work(scene, handler)
    id = await scene.submit()
    await eventually(lambda: ran)
    await worker.stop(0)
    work(scene, handler)
    equal((await scene.client.result(id), ran), ("all", ran[:1] * 2))


@with_a_server
async def steps_past_one_claim_are_fetched(scene):
    ran, claims = [], []

    async def handler(turn):
        claims.append(turn.more_steps)
        turn.write(len(claims))
        sizes = [
            len(await turn.step("read", lambda _: ran.append(1) or "x" * (1_000_000 + number)))
            for number in range(10)
        ]
        await turn.sleep("nap", 0.001)
        return sizes

    work(scene, handler)
    turn = await scene.run()
    equal((turn.result, len(ran), claims), ([*range(1_000_000, 1_000_010)], 10, [None, True]))
    equal(await output_of_turn(scene, turn.id), [1])


@with_a_server
async def replay_goes_on_from_the_last_step(scene):
    keys = []

    async def handler(turn):
        await turn.step("pay", lambda step: keys.append(step.key) or turn.write("paid"))
        raise restante.DoNotRetry("a bug")

    work(scene, handler)
    turn = await scene.run()
    for fresh, runs in [(False, 1), (True, 2)]:
        await scene.admin.replay(turn.dead_letter_id, fresh=fresh)
        turn = await scene.client.wait(turn.id)
        equal((keys, await output_of_turn(scene, turn.id)), (keys[:1] * runs, ["paid"]))


def team(story):
    """A lead, and 20 children on its queue. The eighth dies, and the others each have one."""

    async def handler(turn):
        story.append(turn.payload)
        if turn.payload == "lead":
            calls = (turn.call(f"child {n}", n, max_retries=0) for n in range(20))
            ends = await together(*calls, return_exceptions=True)
            return [it.state if isinstance(it, restante.EndedError) else it for it in ends]
        if turn.payload == 7:
            raise OSError("it dies")
        return "leaf" if turn.payload == "leaf" else [turn.payload, await turn.call("own", "leaf")]

    return handler


@with_a_server
async def lead_is_woken_once_by_its_children(scene):
    story = []
    await scene.client.put_queue("default", max_running=1)
    work(scene, team(story), concurrency=4)
    turn = await scene.run("lead")
    equal(turn.result, ["dead" if n == 7 else [n, "leaf"] for n in range(20)])
    equal((story.count("lead"), len(await collect(scene.client.children(turn.id)))), (2, 20))


@with_a_server
async def cancelled_lead_starts_no_descendant(scene):
    story = []

    async def handler(turn):
        if len(story) == 11:
            story.append("halfway")
            return await until(turn.signal.is_set)
        return await team(story)(turn)

    await scene.client.put_queue("default", max_running=1)
    work(scene, handler, concurrency=4)
    id = await scene.submit("lead")
    await eventually(lambda: "halfway" in story)
    await scene.client.cancel_turn(id)
    equal((await scene.run("leaf", "another")).result, "leaf")
    equal(story[11:], ["halfway", "leaf"])
    children = await collect(scene.client.children(id))
    theirs = [it for child in children for it in await collect(scene.client.children(child.id))]
    assert len(children) == 20 and theirs
    assert {each.state for each in children + theirs} <= {"cancelled", "dead", "completed"}


@with_a_server
async def kit_finds_what_a_crash_would_change(scene):
    async def sound(turn):
        turn.write("start")
        words = await together(*(turn.step(it, lambda step: step.write(step.name)) for it in "ab"))
        answer = await turn.ask("approve", "Go?")
        return [words, await turn.step("last", lambda _: answer.payload)]

    async def keeps_state_outside(turn):
        found = []
        await turn.step("look", lambda _: found.append("order"))
        await turn.step("tell", lambda _: turn.write(found))

    async def names_by_chance(turn):
        await turn.step(f"pay {uuid.uuid4()}", lambda _: None)

    async def writes_the_time(turn):
        await turn.step("look", lambda _: None)
        turn.write(time.time_ns())

    def crash_test(handler):
        return InTheKit(scene.is_sync).kit(handler, answers=["yes"]).crash_test()

    equal((await crash_test(sound)).result, [[None, None], "yes"])
    for handler, words in [
        (
            keeps_state_outside,
            "after a crash at 'look', the output (tell) is [[]], not [['order']]",
        ),
        (names_by_chance, "a step ran twice"),
        (writes_the_time, "the output (between steps)"),
    ]:
        error = await raised(AssertionError, crash_test(handler))
        assert words in str(error), error
