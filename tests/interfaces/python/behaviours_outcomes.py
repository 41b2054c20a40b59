"""The behaviours that concern a handler's values, errors and suspensions."""

import asyncio
import contextlib
import datetime
import importlib.util
import json
import logging
import sys
import time

import restante
from behaviour import MEBIBYTE, behaviour, told
from harness import collect, equal, eventually, raised
from relay import refusal_of
from scene import Scene


def mail(payload, to="task:1"):
    return restante.NewMessage(to=to, payload=payload)


def error_of(call, *args, **kwargs):
    try:
        call(*args, **kwargs)
    except Exception as error:
        return error


def ways_in(turn):
    """By the name that an error gives the value."""
    return {
        "chunk": turn.write,
        "memory": turn.remember,
        "message.payload": lambda value: turn.send_on_ack(mail(value)),
        "prompt": turn.suspend,
        "checkpoint": lambda value: turn.suspend(checkpoint=value),
    }


async def output_of_turn(scene, id):
    return told(await collect(scene.client.output(id)))


@behaviour
async def lossy_value_is_refused_at_the_call(scene):
    circle = []
    circle.append(circle)
    lossy = [{"a"}, float("nan"), float("-inf"), {7: "id"}, b"x", datetime.date.max, circle, len]
    errors = []

    async def handler(turn):
        for name, call in ways_in(turn).items():
            errors.extend((name, error_of(call, {"v": [0, value]})) for value in lossy)
        return (1, "a tuple is a list")

    for value in ({"v": [0, each]} for each in lossy):
        for name, call in [
            ("payload", scene.client.submit("chat", value)),
            ("payload", scene.client.resume("turn-1", value)),
            ("messages[1].payload", scene.client.send_all([mail(1), mail(value)])),
            ("chunks[0]", scene.client.write_output("rc-1-0", [value])),
        ]:
            errors.append((name, await raised(TypeError, call)))
    scene.work(handler)
    turn = await scene.run()
    equal((turn.result, await output_of_turn(scene, turn.id)), ([1, "a tuple is a list"], []))
    for name, error in errors:
        assert isinstance(error, TypeError) and str(error).startswith(f"{name}['v'][1]"), error


@behaviour
async def value_is_stored_as_it_was_at_the_call(scene):
    value = ["then"]

    async def handler(turn):
        value[:] = ["then"]
        if turn.payload == "recall":
            return turn.memory
        try:
            if not turn.resumed:
                turn.suspend(value, checkpoint=value, seconds=0.01)
            turn.write(value)
            turn.remember(value)
            turn.send_on_ack(mail(value))
            return turn.checkpoint
        finally:
            value[:] = ["later"]

    scene.work(handler)
    turn = await scene.run()
    [message] = await scene.client.receive("task:1")
    [chunk] = await output_of_turn(scene, turn.id)
    equal([turn.result, message.payload, chunk, (await scene.run("recall")).result], [["then"]] * 4)

    async def returns_before_its_output_is_stored(turn):
        turn.write("lost")
        return value

    relay, _ = await scene.relayed()
    relay.to_lose = ['"chunks"']
    async with Scene(scene.stack, scene.is_sync) as other:
        other.work(returns_before_its_output_is_stored, other.connect(url=relay.url))
        value[:] = ["then"]
        id = await other.submit()
        await eventually(lambda: not relay.to_lose)
        await asyncio.sleep(0.2)
        value[:] = ["later"]
        equal(await other.client.result(id), ["then"])


@behaviour
async def oversized_value_is_refused_at_the_call(scene):
    largest, deepest = "é" * (MEBIBYTE // 2 - 1), json.loads("[" * 128 + "]" * 128)
    codes = []

    async def handler(turn):
        if turn.payload == "recall":
            return turn.memory
        turn.write("before")
        turn.remember(largest)
        for call in ways_in(turn).values():
            codes.extend(error_of(call, value).code for value in (largest + "x", [deepest]))
        for chunk in (largest, deepest, "after"):
            turn.write(chunk)
        for number in range(500):
            turn.send_on_ack(mail(largest if number < 4 else deepest, to=f"task:{number % 64}"))
            if number == 3:
                codes.append(error_of(turn.send_on_ack, mail(largest)).code)
        codes.append(error_of(turn.send_on_ack, mail(1)).code)
        return largest

    scene.work(handler)
    turn = await scene.run()
    equal((turn.error, turn.attempt, turn.result), (None, 1, largest))
    equal(codes, ["too_large", "invalid_request"] * 6)
    equal(await output_of_turn(scene, turn.id), ["before", largest, deepest, "after"])
    equal((await scene.run("recall")).result, largest)


@behaviour
async def long_retry_later_is_the_longest_there_is(scene):
    async def handler(turn):
        seconds, counts = turn.payload
        raise restante.RetryLater(float(seconds), count_attempt=counts, pause_queue=True)

    for queue, payload in {"a": [90000, True], "b": ["inf", False]}.items():
        scene.work(handler, queue=queue)
        id = await scene.submit(payload, queue, queue=queue)
        await eventually(lambda: has_been_put_back(scene, id))
        equal((await scene.client.turn(id)).state, "queued")
        pause = (await scene.client.queue(queue)).paused_until / 1000 - time.time()
        assert 86000 < pause <= 86400, pause


async def has_been_put_back(scene, id):
    return {"failed", "released"} & set(await scene.history(id))


async def endings(scene, errors, **options):
    """For each error, the attempts that its turn took, and the first line of its last error."""

    async def handler(turn):
        raise errors[turn.payload]

    async def ending(number):
        turn = await scene.run(number, f"chat-{number}", **options)
        return (await scene.history(turn.id)).count("started"), turn.error.splitlines()[0]

    worker = scene.work(handler)
    found = await asyncio.gather(*map(ending, range(len(errors))))
    await worker.stop()
    return found


async def delay_after(scene, error):
    """In hours."""

    async def handler(turn):
        if not isinstance(error, ExceptionGroup):
            raise error
        async with asyncio.TaskGroup() as group:
            for each in error.exceptions:
                group.create_task(fail_with(each))

    worker = scene.work(handler)
    id = await scene.submit(None, f"chat-{time.time_ns()}")
    await eventually(lambda: has_been_put_back(scene, id))
    await worker.stop()
    waiting = (await scene.client.turn(id)).waiting
    return waiting and waiting.until and round((waiting.until / 1000 - time.time()) / 3600)


async def fail_with(error):
    raise error


def caused(error, cause):
    error.__cause__ = cause
    return error


@behaviour
async def anything_thrown_fails_the_turn(scene):
    class Unprintable(Exception):
        def __str__(self):
            return {"not": "text"}

    class Unexaminable(Exception):
        def __getattr__(self, name):
            raise KeyError(name)

    circular = ValueError("its own cause")
    errors = [
        Unprintable(),
        Unexaminable("odd"),
        ValueError({"code": 7}),
        ValueError("\n  on the next line"),
        caused(circular, circular),
    ]
    headlines = [
        "Unprintable",
        "Unexaminable: odd",
        "ValueError: {'code': 7}",
        "ValueError: on the next line",
        "ValueError: its own cause",
    ]
    equal(await endings(scene, errors, max_retries=1), [(2, each) for each in headlines])


@behaviour
async def wrapped_error_keeps_its_meaning(scene):
    never, later = restante.DoNotRetry("no such model"), restante.RetryLater(3600)
    handled = ValueError("while handling it")
    handled.__context__ = never
    errors = [
        caused(RuntimeError("the tool failed"), never),
        ExceptionGroup("tools", [later, ExceptionGroup("more", [KeyError(1), never])]),
        ExceptionGroup("tools", [ExceptionGroup("more", [KeyError(1)]), ValueError()]),
        handled,
    ]
    once = (1, "DoNotRetry: no such model")
    expected = [once, once, (2, "KeyError: 1"), (2, "ValueError: while handling it")]
    equal(await endings(scene, errors, max_retries=1), expected)
    equal(await delay_after(scene, ExceptionGroup("", [later, restante.RetryLater(7200)])), 2)
    equal(await delay_after(scene, caused(restante.RetryLater(3600), never)), 1)


def second_copy():
    spec = importlib.util.spec_from_file_location("vendored_restante", restante.__file__)
    if spec.name not in sys.modules:
        sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    return sys.modules[spec.name]


@behaviour
async def error_of_another_copy_keeps_its_meaning(scene):
    other = second_copy()
    assert other.DoNotRetry is not restante.DoNotRetry
    equal(await endings(scene, [other.DoNotRetry("why")]), [(1, "DoNotRetry: why")])
    equal(await delay_after(scene, other.RetryLater(3600)), 1)


@behaviour
async def refused_last_verb_leaves_no_lease(scene):
    relay, client = await scene.relayed()
    await scene.stack.admin.put_mailbox(scene.workspace, "task:full", max_queued=1)
    await scene.client.send("task:full", None)

    async def handler(turn):
        if turn.payload == "ack":
            turn.send_on_ack(mail(None, to="task:full"))
        elif turn.payload == "suspend":
            turn.suspend("Who?", to="no spaces")
        elif turn.payload:
            relay.to_answer_at[f"/{turn.payload}"] = refusal_of(400, "invalid_request")
            raise restante.RetryLater(3600, count_attempt=turn.payload == "fail")

    scene.work(handler, client, concurrency=8)
    reasons = {"ack": "over_ceiling", "suspend": "invalid", "fail": "relay", "release": "relay"}
    for verb, reason in reasons.items():
        turn = await scene.run(verb, max_retries=0)
        assert turn.state == "dead" and reason in turn.error.splitlines()[0], turn
    equal((await scene.run()).state, "completed")


async def suspension_of(scene, id):
    return (await scene.client.wait(id, suspension_after=0)).suspension


@behaviour
async def caught_suspension_ends_the_run(scene):
    story = []

    async def tool(turn):
        with contextlib.suppress(BaseException):  # as an agent framework may
            turn.suspend("Refund?")

    async def handler(turn):
        if turn.resumed:
            return turn.memory
        turn.write("before")
        await asyncio.ensure_future(tool(turn))
        story.append(await scene.told_to_stop(turn))

    async def persistent(turn):
        try:
            return await handler(turn)
        except asyncio.CancelledError:
            story.append(turn.stop_reason)
        finally:
            if not turn.resumed:
                with contextlib.suppress(restante.Stopped):
                    turn.write("after")
                turn.remember("after")
                turn.send_on_ack(mail("after"))

    scene.work(persistent)
    id = await scene.submit()
    equal(((await suspension_of(scene, id)).prompt, story), ("Refund?", ["suspended"]))
    await scene.client.resume(id)
    equal((await scene.client.result(id), await output_of_turn(scene, id)), (None, ["before"]))
    equal(await scene.client.receive("task:1"), [])


@behaviour
async def second_suspension_never_replaces_the_first(scene):
    async def tool(turn, prompt, checkpoint):
        turn.suspend(prompt, checkpoint=checkpoint)

    async def handler(turn):
        await asyncio.gather(*(tool(turn, *each) for each in turn.payload))

    warnings = []
    listener = logging.Handler()
    listener.emit = lambda record: warnings.append(str(record.msg) % record.args)
    logging.getLogger("restante").addHandler(listener)
    scene.callback(logging.getLogger("restante").removeHandler, listener)
    scene.work(handler)

    turn = await scene.run([["Refund?", None], ["Delete?", None]], "unclear")
    assert turn.state == "dead" and "'Refund?' and for 'Delete?'" in turn.error, turn
    id = await scene.submit([["Refund?", None], ["Refund?", None]], "repeated")
    equal((await suspension_of(scene, id)).prompt, "Refund?")
    id = await scene.submit([["Refund?", 1], ["Delete?", 2]], "told apart")
    equal((await suspension_of(scene, id)).prompt, "Refund?")
    assert f"{id} is suspended for 'Refund?', so 'Delete?' was not asked" in warnings, warnings
