"""The library leaves the program that it runs in as it found it."""

import asyncio
import contextvars
import subprocess
import sys

from harness import Cases, equal, eventually, main, output_of, program
from relay import Relay
from scene import Scene

case = Cases()


async def result_under(scene, source, url=None, payload=None):
    """Of a turn, while that program runs. It must then end well on SIGTERM."""
    async with program(sys.executable, "-W", "ignore", "-c", source, env=scene.env(url)) as worker:
        turn = await scene.run(payload, max_retries=0)
        worker.terminate()
        equal(await worker.wait(), 0)
    return turn.result or turn.error


POOLS = """
import asyncio, multiprocessing, signal, time, restante
forks = multiprocessing.get_context("fork")
def handlers(_):
    return [signal.getsignal(signal.SIGTERM) == signal.SIG_DFL, signal.pthread_sigmask(0, [])]
def handler(turn):
    with forks.Pool(2) as pool:  # leaving it sends SIGTERM to children that are still at work
        is_default, blocked = pool.apply(handlers, [0])
        pool.map_async(time.sleep, [3600] * 2)
        time.sleep(0.2)
    ends = set()
    for _ in range(10):
        child = forks.Process(target=time.sleep, args=[3600])
        child.start()
        child.terminate()  # before it has run at all
        child.join()
        ends.add(child.exitcode)
    return [is_default, *blocked, *ends]
async def async_handler(turn):
    return handler(turn)
"""
WORK = ["restante.Client().work('default', handler)"]
WORK += ["asyncio.run(restante.AsyncClient().work('default', async_handler))"]


@case
async def children_of_a_handler_get_their_signals_back(stack):
    for work in WORK:
        async with Scene(stack, is_sync=False) as scene:
            equal(await result_under(scene, POOLS + work), [True, -15])


RAISES_IN_A_POOL = """
import multiprocessing, restante
def limited():
    raise restante.RetryLater(3600, "slow down", count_attempt=False)
def handler(turn):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            pool.apply(limited)
        except restante.RetryLater as error:
            return [error.seconds, str(error), error.count_attempt]
"""


@case
async def retry_later_comes_back_from_a_pool(stack):
    async with Scene(stack, is_sync=False) as scene:
        equal(await result_under(scene, RAISES_IN_A_POOL + WORK[0]), [3600, "slow down", False])


LEAVES_A_CHILD = """
import os, sys, restante
worker = restante.Client().start_worker("default", print)
sys.stdin.readline()
if not os.fork():
    print("forked", flush=True)
    sys.stdin.read()
    os._exit(0)
worker.wait()
"""


@case
async def child_does_not_keep_a_dead_workers_claim_waiting(stack):
    async with Scene(stack, is_sync=False) as scene, Relay(stack) as relay:
        command = [sys.executable, "-W", "ignore", "-c", LEAVES_A_CHILD]
        async with program(*command, env=scene.env(relay.url)) as worker:
            await eventually(lambda: any(b'"waitSeconds":20' in it.body for it in relay.requests))
            worker.stdin.write(b"\n")
            equal(await worker.stdout.readline(), b"forked\n")
            try:
                worker.kill()
                await eventually(lambda: not relay.open_connections)
            finally:
                worker.stdin.close()


NEVER_CLOSES = """
import asyncio, gc, sys, restante
kept = restante.AsyncClient()
for _ in range(3):
    restante.Client().whoami()
    asyncio.run(kept.whoami())
gc.collect()
print("done", flush=True)
sys.stdin.read()
"""


@case
async def client_that_is_never_closed_leaves_no_connection(stack):
    async with Scene(stack, is_sync=False) as scene, Relay(stack) as relay:
        command = [sys.executable, "-W", "always::ResourceWarning", "-c", NEVER_CLOSES]
        async with program(*command, env=scene.env(relay.url), stderr=subprocess.STDOUT) as child:
            equal(await child.stdout.readline(), b"done\n")
            await eventually(lambda: not relay.open_connections)
            equal((await child.communicate(b"\n"))[0], b"")


OUTLIVES_THE_MAIN_THREAD = """
import asyncio, threading, restante
def handler(turn):
    return "taken"
async def async_handler(turn):
    return "taken"
def work():
    threading.main_thread().join()
    %s
threading.Thread(target=work).start()
"""


@case
async def worker_goes_on_after_the_main_thread_has_ended(stack):
    for work in WORK:
        async with Scene(stack, is_sync=False) as scene:
            env = scene.env(stack.url.replace("127.0.0.1", "localhost"))
            async with program(sys.executable, "-c", OUTLIVES_THE_MAIN_THREAD % work, env=env):
                equal((await scene.run()).result, "taken")


USES_GEVENT = """
%s
import asyncio, logging, os, time, django, gevent
from django.conf import settings
from django.db import connection
database = {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}
settings.configure(DATABASES={"default": database})
django.setup()

def query(*_):
    with connection.cursor() as cursor:
        return cursor.execute("select 7").fetchone()[0]

async def own():
    async def numbers():
        await asyncio.sleep(0.01)
        yield client.whoami().role
    return [each async for each in numbers()]

class SlowLog(logging.Handler):  # which lets other greenlets run in the midst of the library's work
    def emit(self, record):
        logged.append(gevent.spawn(query).get())

logged = []
logging.getLogger("restante").addHandler(SlowLog())
logging.getLogger("restante").setLevel(logging.INFO)
client = restante.Client()
if %s:
    assert asyncio.run(own()) == ["agent"]
turns = [each.get() for each in [gevent.spawn(client.submit, str(n), n) for n in range(20)]]
assert query() == 7 and asyncio.run(own()) == ["agent"]
with client.start_worker("default", query, concurrency=4):
    assert [client.result(turn.id) for turn in turns] == [7] * 20
    if not (child := os.fork()):
        time.sleep(0.2)
        print(client.whoami().role, flush=True)
        time.sleep(1)
        os._exit(0)
    for _ in range(20):
        assert client.result(client.submit("chat", None).id) == 7
    assert os.waitpid(child, 0)[1] == 0
print(logged)
"""


@case
async def program_under_gevent_keeps_its_asyncio_and_its_django(stack):
    patch, library = "import gevent.monkey; gevent.monkey.patch_all()", "import restante"
    for lines, starts_in_a_loop in [([patch, library], False), ([library, patch], True)]:
        async with Scene(stack, is_sync=False) as scene:
            source = USES_GEVENT % ("\n".join(lines), starts_in_a_loop)
            env = scene.env(stack.url.replace("127.0.0.1", "localhost"))
            said = await output_of(sys.executable, "-W", "ignore", "-c", source, env=env)
            equal(said, "agent\n[7]\n")


@case
async def each_run_has_a_context_of_its_own(stack):
    user = contextvars.ContextVar("user", default=None)

    def handler(turn):
        seen = user.get()
        user.set(turn.conversation_id)
        return seen

    async def async_handler(turn):
        return handler(turn)

    user.set("the program's")
    for is_sync in (True, False):
        async with Scene(stack, is_sync) as scene:
            if is_sync:
                scene.enter_context(scene.client.target.start_worker("default", handler))
            else:
                scene.work(async_handler)
            seen = [(await scene.run(None, chat)).result for chat in ("ann", "bob")]
            equal(seen, ["the program's"] * 2)


@case
async def cleanup_after_a_suspension_is_not_cancelled(stack):
    story = []

    async def tool(turn):
        turn.suspend("Refund?")

    async def model():
        await asyncio.sleep(1)
        story.append("another model call")

    async def handler(turn):
        try:
            if turn.payload == "in a task":
                await asyncio.gather(tool(turn), model(), return_exceptions=True)
            await tool(turn)
        finally:
            await asyncio.sleep(0.1)
            story.append("cleaned up")

    async with Scene(stack, is_sync=False) as scene:
        scene.work(handler)
        for payload in ("directly", "in a task"):
            await scene.client.wait(await scene.submit(payload, payload), suspension_after=0)
        equal(story, ["cleaned up"] * 2)


@case
async def token_function_may_use_the_sync_client(stack):
    async with Scene(stack, is_sync=True) as scene:
        backend = scene.client.target
        ann = scene.connect(lambda: backend.create_token("default", conversations=["ann"]).token)
        equal((await ann.submit("ann", None)).conversation_id, "ann")


main(case)
