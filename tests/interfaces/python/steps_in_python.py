"""What only Python has: task groups, pools, and functions that take the step or do not."""

import asyncio
import contextlib
import functools
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import restante
from harness import Cases, equal, raised
from restante.testing import AsyncKit, Kit

in_python = Cases()


def in_the_kit(handler, payload=None, **options):
    return asyncio.to_thread(Kit(handler, **options).run, payload)


@in_python
async def function_is_given_the_step_only_if_it_needs_it():
    def handler(turn):
        functions = [
            lambda: "nothing",
            lambda step: step.name,
            lambda own="its default": own,
            functools.partial(lambda first, step: first + step.name, "in "),
        ]
        assert turn.step("now", time.time)
        return [turn.step("step", each) for each in functions]

    equal((await in_the_kit(handler)).result, ["nothing", "step#2", "its default", "in step#4"])


@in_python
async def wait_unwinds_a_task_group_and_its_finally_blocks():
    story = []

    async def handler(turn):
        try:
            async with asyncio.TaskGroup() as group:
                child = group.create_task(turn.call("child", None))
                answer = group.create_task(turn.ask("approve"))
        finally:
            await asyncio.sleep(0)
            story.append(turn.stop_reason)
        return [child.result(), answer.result().payload]

    if sys.version_info >= (3, 11):
        run = await AsyncKit(handler, answers=["yes"], children={"child": 7}).run()
        equal((run.result, story), ([7, "yes"], ["suspended", "suspended", None]))


@in_python
async def pool_smaller_than_its_calls_makes_them_in_waves():
    def handler(turn):
        if turn.parent:
            return 2 * turn.payload
        with ThreadPoolExecutor(3) as pool:
            return list(pool.map(lambda n: turn.call(f"double {n}", n), range(8)))

    equal((await in_the_kit(handler)).result, list(range(0, 16, 2)))


@in_python
async def threads_cannot_share_a_name():
    def handler(turn):
        has_begun, may_end = threading.Event(), threading.Event()
        with ThreadPoolExecutor() as pool:
            pool.submit(turn.step, "fetch", lambda: has_begun.set() or may_end.wait())
            has_begun.wait()
            try:
                turn.step("fetch", lambda: None)
            finally:
                may_end.set()

    run = await in_the_kit(handler)
    assert run.error.startswith("DoNotRetry: two threads are at 'fetch' at once"), run.error


@in_python
async def thread_of_a_step_writes_as_that_step():
    def handler(turn):
        def model(step):
            with ThreadPoolExecutor() as pool:
                pool.submit(step.write, "taken back")
            raise OSError("broken")

        with contextlib.suppress(OSError):
            turn.step("model", model)
        turn.write("instead")

    equal((await in_the_kit(handler)).output, ["instead"])


@in_python
async def plain_suspension_waits_for_running_steps():
    async def handler(turn):
        async def slow(step):
            await asyncio.sleep(0.1)
            turn.write(step.signal.is_set())

        async def suspends():
            turn.suspend("Go?")

        await asyncio.gather(turn.step("slow", slow), suspends())

    run = await AsyncKit(handler).run()
    equal((run.suspension.prompt, run.steps, run.output), ("Go?", {"slow": None}, [False]))


@in_python
async def step_that_times_out_records_nothing():
    async def handler(turn):
        async def hangs():
            turn.write("half")
            await asyncio.Future()

        await raised(asyncio.TimeoutError, asyncio.wait_for(turn.step("model", hangs), 0.01))

    run = await AsyncKit(handler).run()
    equal((run.state, run.steps, run.output), ("completed", {}, []))


@in_python
async def kit_says_what_it_was_not_given():
    async def handler(turn):
        await turn.ask("approve", choices=["yes"])
        await raised(restante.EndedError, turn.call("letter", None, queue="letters"))

    assert "'no'" in str(await raised(ValueError, AsyncKit(handler, answers=["no"]).run()))
    assert "'letters'" in str(await raised(LookupError, AsyncKit(handler, answers=["yes"]).run()))
    run = await AsyncKit(handler, answers=["yes"], children={"letters": OSError("no ink")}).run()
    equal(
        (run.state, run.children["letter"].error.split("\n")[0]), ("completed", "OSError: no ink")
    )
