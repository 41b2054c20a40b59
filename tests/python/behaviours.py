"""The behaviours in clients/behaviours.md, for the sync and the asyncio client."""

import asyncio
import functools
import json
import logging
import re
import sys
import time

import behaviours_network  # noqa: F401
import behaviours_outcomes  # noqa: F401
import restante
import steps_anywhere  # noqa: F401
import steps_at_length  # noqa: F401
import steps_with_a_server  # noqa: F401
from behaviour import (
    MEBIBYTE,
    SHORT_LEASE,
    behaviour,
    echo,
    told,
    with_a_lease_that_the_machine_can_keep,
)
from harness import (
    PATIENCE,
    SOURCE,
    Stack,
    collect,
    equal,
    eventually,
    finish,
    output_of,
    raised,
    run_all,
)
from restante._backoff import pause_after
from scene import Scene
from stage import anywhere, with_a_server

HUGE = 2**64 + 1

FINDS_ITS_SERVER = """
import asyncio, json, os, sys, restante
for env in json.loads(sys.argv[2]):
    os.environ.update(env)
    try:
        if sys.argv[1] == "True":
            print(restante.Client().whoami().workspace)
        else:
            print(asyncio.run(restante.AsyncClient().whoami()).workspace)
    except restante.ConfigurationError as error:
        print(error)
    for name in env:
        del os.environ[name]
"""


@behaviour
async def connects_as_the_cli_does(scene):
    folder, own = scene.stack.dir, scene.workspace
    saved = folder / f"{own}.txt"
    saved.write_text(f"\ufeff{scene.token}\r\n")
    url = {"RESTANTE_URL": f" {scene.stack.url}/ "}
    remote = url | {"RESTANTE_CA_FILE": str(folder / "tls.crt")}
    expected = [
        (scene.stack.env, "^default$"),
        (scene.stack.env | url, "^default$"),
        (scene.stack.env | {"RESTANTE_TOKEN": scene.token + "\n"}, f"^{own}$"),
        (remote | {"RESTANTE_TOKEN_FILE": str(saved)}, f"^{own}$"),
        ({}, "set RESTANTE_URL or RESTANTE_DIR"),
        (remote, "set RESTANTE_TOKEN"),
        (scene.stack.env | {"RESTANTE_URL": f"{scene.stack.url}/other"}, "set RESTANTE_TOKEN"),
        (url | {"RESTANTE_TOKEN": scene.token}, "not trusted.*RESTANTE_CA_FILE"),
        (remote | {"RESTANTE_TOKEN": "Bearer x"}, "one token and nothing else"),
        ({"RESTANTE_URL": scene.stack.url.replace("https", "http")}, "must look like https://"),
        ({"RESTANTE_DIR": str(folder / "none")}, "no server is running in"),
    ]
    environments = json.dumps([env for env, _ in expected])
    said = await output_of(sys.executable, "-c", FINDS_ITS_SERVER, str(scene.is_sync), environments)
    for line, (_, pattern) in zip(said.splitlines(), expected, strict=True):
        assert re.search(pattern, line), (pattern, line)


@behaviour
async def errors_are_typed(scene):
    relay, client = await scene.relayed()
    await scene.submit()
    error = await raised(restante.Conflict, client.submit("chat", 2, if_busy="reject"))
    equal((error.status, error.code, str(error)), (409, "busy", f"busy: {error.message}"))
    await raised(restante.NotFound, client.turn("turn-999999"))
    await raised(restante.Forbidden, client.admin.status())
    mail = [restante.NewMessage(to=to, payload=None) for to in ("task:1", "no spaces")]
    equal((await raised(restante.InvalidRequest, client.send_all(mail))).index, 1)
    equal(len(relay.requests), 4)
    await raised(restante.Unauthenticated, scene.connect("wrong").whoami())


@behaviour
async def any_conversation_id_works(scene):
    ids = [
        "a/b//c",
        "/turns",
        "two words",
        "100%",
        "%2F",
        "why?x=1#y",
        "ünï/日本語",
        "a+b",
        "{}",
        "...",
    ]
    turns = await asyncio.gather(*(scene.client.submit(id, id) for id in ids))
    equal([turn.conversation_id for turn in turns], ids)
    for id in ids:
        await scene.submit(id, id)
        equal([turn.payload for turn in await collect(scene.client.turns(id))], [id, id])
        assert id in [each.id for each in await collect(scene.client.conversations(prefix=id))]
    for id in ("..", ".", "", "a/../../queues"):
        await raised(restante.InvalidRequest, scene.client.conversation(id))


@behaviour
async def large_integers_are_exact(scene):
    async def handler(turn):
        turn.write(turn.payload["id"] + 1)
        return -turn.payload["id"]

    scene.work(handler)
    id = await scene.submit({"id": HUGE})
    equal(await scene.client.result(id), -HUGE)
    equal(told(await collect(scene.client.output(id))), [HUGE + 1])


@behaviour
async def lists_follow_their_pages(scene):
    mail = [restante.NewMessage(to="task:1", payload=number) for number in range(7)]
    await scene.client.send_all(mail)
    listed = await collect(scene.client.messages(address="task:1", page_size=2))
    equal([message.payload for message in listed], list(range(7)))
    for message in await scene.client.receive("task:1", max=5):
        await scene.client.fail(message.receipt, "no", retry=False)
    dead = scene.admin.dead_letters(workspace=scene.workspace, source="all", page_size=2)
    equal([letter.payload for letter in await collect(dead)], list("01234"))


@behaviour
async def mail_is_sent_received_and_acked(scene):
    sent = await scene.client.send("task:1", {"review": None}, from_="lead", reply_to="lead")
    equal(sent.recipient, "unknown")
    [message] = await scene.client.receive("task:1", wait_seconds=60)
    equal((message.id, message.from_, message.payload), (sent.id, "lead", {"review": None}))
    assert message.receipt not in repr(message)
    await scene.client.ack(message.receipt, "approved")
    [reply] = await scene.client.receive("lead", wait_seconds=60)
    equal((reply.kind, reply.in_reply_to, reply.payload), ("result", sent.id, "approved"))
    thread = await collect(scene.client.messages(thread=sent.thread))
    equal([each.id for each in thread], [sent.id, reply.id])


@behaviour
async def question_gets_its_answer(scene):
    asking = asyncio.ensure_future(scene.client.ask("person", "Ship?", choices=["yes", "no"]))
    [question] = await eventually(lambda: collect(scene.client.questions()))
    await raised(restante.InvalidRequest, scene.client.answer(question.id, "maybe"))
    await raised(TimeoutError, scene.client.wait_for_answer(question.id, timeout=0.05))
    await scene.client.answer(question.id, "yes")
    answer = await asking
    equal((answer.payload, answer.from_), ("yes", "person"))
    await raised(restante.Gone, scene.client.ask("person", "Now?", ttl_seconds=0.05))


@behaviour
async def team_mail_reaches_each_member(scene):
    await scene.client.put_team("team:all", ["ann"], fanout="all")
    equal((await scene.client.join_team("team:all", "bob")).members, ["ann", "bob"])
    await scene.client.send("team:all", "hello")
    for member in ("ann", "bob"):
        [copy] = await scene.client.receive(member, wait_seconds=60)
        equal((copy.team, copy.payload), ("team:all", "hello"))


@behaviour
async def end_user_token_sees_only_its_own(scene):
    scene.work(echo)
    made = await scene.client.create_token("default", conversation_prefix="ann/")
    ann = scene.connect(made.token)
    turns = await asyncio.gather(ann.submit("ann/1", 1), ann.submit("ann/2", 2))
    equal([(await collect(ann.output(turn.id)))[-1].data.result for turn in turns], [1, 2])
    await raised(restante.Forbidden, ann.submit("bob/1", 1))
    await raised(restante.NotFound, collect(ann.output(await scene.submit(1, "bob/1"))))
    await scene.client.revoke_token(made.id)
    await raised(restante.Unauthenticated, ann.submit("ann/1", 3))


@behaviour
async def operator_replays_a_dead_letter(scene):
    outcomes = ["mended", restante.DoNotRetry("broken")]

    async def handler(turn):
        if isinstance(outcome := outcomes.pop(), Exception):
            raise outcome
        return outcome

    scene.work(handler)
    turn = await scene.run()
    [letter] = await collect(scene.admin.dead_letters(workspace=scene.workspace))
    equal((await scene.admin.replay(letter.id)).item_id, turn.id)
    equal(await scene.client.result(turn.id), "mended")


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


async def the_list_and_the_tests_agree():
    listed = re.findall(r"^\| `(\w+)` \|", (SOURCE / "clients/behaviours.md").read_text(), re.M)
    equal(set(listed) ^ {*behaviour, *anywhere, *with_a_server}, set())


async def play(test, stack, is_sync):
    async with Scene(stack, is_sync) as scene:
        await test(scene)


def for_both_clients(stack, names):
    return {
        f"{name} ({kind})": functools.partial(play, behaviour[name], stack, kind == "sync")
        for name in names
        for kind in ("sync", "asyncio")
    }


async def main():
    # All the tests share one event loop, and the others' work would delay these tests' renewals.
    timed = [
        "calls_and_streams_outlive_silent_connections",
        "stop_ends_on_a_hung_network",
        "lease_outlives_silent_connections",
        "lease_is_renewed",
        "next_turn_waits_for_the_handler",
        "retries_back_off",
    ]
    others = [name for name in reversed(behaviour) if name not in timed]  # the longest first
    async with Stack(**{"coordinator.retry-backoff-seconds": 0.01}) as stack:
        return [
            *await run_all({"the_list_and_the_tests_agree": the_list_and_the_tests_agree}, 1),
            *await run_all(for_both_clients(stack, timed), at_once=12),
            *await run_all(for_both_clients(stack, others), at_once=12),
        ]


logging.getLogger("restante").addHandler(logging.NullHandler())
finish(asyncio.run(main()))
