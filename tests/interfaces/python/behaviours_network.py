"""The behaviours that concern proxies, tokens and networks that fail."""

import asyncio
import contextlib
import json
import re
import socket
import subprocess
import sys
import time

import restante
from behaviour import SHORT_LEASE, behaviour, told, with_a_lease_that_the_machine_can_keep
from harness import collect, equal, eventually, output_of, program, raised
from relay import FOREIGN_REPLIES, Relay

ASKS_WHO_IT_IS = """
import asyncio, json, os, sys, restante
for env in json.loads(sys.argv[2]):
    os.environ.update(env)
    sys.modules.pop("socksio", None)
    if "NO_SOCKSIO" in env:
        sys.modules["socksio"] = None
    try:
        if sys.argv[1] == "True":
            print(restante.Client(retry_seconds=0).whoami().role)
        else:
            print(asyncio.run(restante.AsyncClient(retry_seconds=0).whoami()).role)
    except restante.RestanteError as error:
        print(repr(error))
    for name in env:
        del os.environ[name]
"""


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


async def start_proxy(scene, command_for):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    started = program(*command_for(port), env={}, stderr=subprocess.DEVNULL)
    await scene.enter_async_context(started)
    await eventually(lambda: is_listening(port))
    return f"127.0.0.1:{port}"


@behaviour
async def proxy_is_honoured(scene):
    def tinyproxy(port):
        file = scene.stack.dir / f"{port}.conf"
        file.write_text(f"Listen 127.0.0.1\nPort {port}\nLogLevel Critical\nBasicAuth ann secret\n")
        return "tinyproxy", "-d", "-c", file

    def microsocks(port):
        return "microsocks", "-i", "127.0.0.1", "-p", str(port), "-u", "ann", "-P", "s@cret"

    http, socks = await start_proxy(scene, tinyproxy), await start_proxy(scene, microsocks)
    expected = [
        ({"HTTPS_PROXY": f"http://ann:secret@{http}"}, "^agent$"),
        ({"HTTPS_PROXY": f"ann:wrong@{http}"}, f"^Unreachable.*the proxy http://{http}: .* 40[17]"),
        ({"HTTPS_PROXY": http, "no_proxy": "localhost,127.0.0.1"}, "^agent$"),
        ({"HTTPS_PROXY": http, **scene.stack.env}, "^agent$"),
        ({"ALL_PROXY": f"socks5://ann:s%40cret@{socks}"}, "^agent$"),
        ({"ALL_PROXY": f"socks5h://ann:wrong@{socks}"}, "^Unreachable.*another user or password"),
        ({"ALL_PROXY": f"socks5://{socks}", "NO_SOCKSIO": ""}, "^Config.*ALL_PROXY.*socksio"),
        ({"HTTPS_PROXY": f"ftp://{http}"}, "^ConfigurationError.*HTTPS_PROXY must look like"),
        ({"HTTPS_PROXY": "http://127.0.0.1:port"}, "^ConfigurationError.*HTTPS_PROXY must look"),
    ]
    unset = dict.fromkeys(("no_proxy", "https_proxy", "all_proxy", "HTTPS_PROXY", "NO_PROXY"))
    command = ["env", *(f"--unset={name}" for name in unset), sys.executable, "-c", ASKS_WHO_IT_IS]
    environments = json.dumps([env for env, _ in expected])
    said = await output_of(*command, str(scene.is_sync), environments, env=scene.env())
    for line, (_, pattern) in zip(said.splitlines(), expected, strict=True):
        assert re.search(pattern, line) and "wrong" not in line, (pattern, line)


@behaviour
async def token_is_renewed(scene):
    folder = scene.stack.dir.parent / scene.workspace
    folder.mkdir()
    for name in ("url", "tls.crt"):
        (folder / name).write_bytes((scene.stack.dir / name).read_bytes())
    file, given, failures = folder / "agent.token", [], []

    def function():
        if failures:
            raise failures.pop()
        given.append(file.read_text())
        return given[-1]

    async def async_function():
        return function()

    async def handler(turn):
        turn.write("before")
        await is_replaced.wait()
        turn.write("after")
        return turn.attempt

    for token in (None, function, async_function):
        old, new = await scene.new_token(), await scene.new_token()
        file.write_text(old)
        given.clear()
        is_replaced = asyncio.Event()
        client = scene.open(dir=folder, token=token)
        worker = scene.work(handler, client, concurrency=2)
        output = client.output((await client.submit("chat", None)).id)
        events = [await anext(output)]
        file.write_text(f"\ufeff{new}\r\n" if token is None else new)
        failures[:] = [OSError("the vault is away")] * (token is function)
        await scene.revoke(old)
        await asyncio.gather(*(client.whoami() for _ in range(8)))
        is_replaced.set()
        events += await (output.rest() if scene.is_sync else collect(output))
        equal((told(events), events[-1].data.result), (["before", "after"], 1))
        equal(given, [old, new] if token else [])
        await worker.stop()

    await raised(restante.Unauthenticated, scene.connect(lambda: f"new-{time.time()}").whoami())
    await raised(restante.ConfigurationError, scene.connect(lambda: None).whoami())


@behaviour
async def refused_token_stops_the_handler(scene):
    started, reasons = asyncio.Queue(), asyncio.Queue()

    async def handler(turn):
        started.put_nowait(turn.id)
        reasons.put_nowait(await scene.told_to_stop(turn))

    token = await scene.new_token()
    worker = scene.work(handler, scene.connect(token), lease_seconds=3600)
    await scene.submit()
    await started.get()
    await scene.revoke(token)
    equal(await reasons.get(), "lost")
    await raised(restante.Unauthenticated, worker.wait())

    tokens = [await scene.new_token()]  # after which the function raises
    token = tokens[0]
    scene.work(handler, scene.connect(tokens.pop), lease_seconds=3 * SHORT_LEASE)
    id = await scene.submit(None, "another")
    await started.get()
    await scene.revoke(token)
    equal(await reasons.get(), "lost")
    equal(await scene.history(id), ["submitted", "started"])
    tokens.append(scene.token)


@behaviour
@with_a_lease_that_the_machine_can_keep
async def lease_outlives_silent_connections(scene, lease):
    relay, client = await scene.relayed()
    started = []

    async def handler(item):
        started.append(item.id)
        await is_silent.wait()
        if item.payload:
            item.write(item.payload)
        await asyncio.sleep(1.5 * lease)

    is_silent = asyncio.Event()
    await asyncio.gather(*(client.whoami() for _ in range(8)))  # to leave idle connections
    scene.work(handler, client, lease_seconds=lease, concurrency=2)
    scene.work(handler, client, lease_seconds=lease, mailbox="task:1")
    turns = [await scene.submit(None, "quiet"), await scene.submit("x" * 1000, "streaming")]
    message = await scene.client.send("task:1", None)
    await eventually(lambda: len(started) == 3)
    relay.silence()
    is_silent.set()
    others = [
        scene.client.claim("default", wait_seconds=1.5 * lease),
        scene.client.receive("task:1", wait_seconds=1.5 * lease),
    ]
    equal(await asyncio.gather(*others), [[], []])
    await scene.client.message_result(message.id)
    for id in turns:
        await scene.client.result(id)
        equal(await scene.history(id), ["submitted", "started", "completed"])
    equal(told(await collect(scene.client.output(turns[1]))), ["x" * 1000])


READS_OUTPUT = """
import asyncio, sys, restante
assert restante.streams.SILENCE <= 50
restante.streams.SILENCE = 2
async def read():
    async for event in restante.AsyncClient().output(sys.argv[2]):
        print(event.type, flush=True)
if sys.argv[1] == "True":
    for event in restante.Client().output(sys.argv[2]):
        print(event.type, flush=True)
else:
    asyncio.run(read())
"""


@behaviour
async def calls_and_streams_outlive_silent_connections(scene):
    relay, client = await scene.relayed()
    await asyncio.gather(*(client.whoami() for _ in range(8)))
    id = await scene.submit()
    [turn] = await scene.client.claim("default", lease_seconds=3600)
    await scene.client.write_output(turn.receipt, [1])
    reads = [sys.executable, "-c", READS_OUTPUT, str(scene.is_sync), id]
    async with program(*reads, env=scene.env(relay.url)) as reader:
        equal(await reader.stdout.readline(), b"chunk\n")
        relay.silence()
        await scene.client.write_output(turn.receipt, [2])
        await scene.client.ack(turn.receipt)
        await client.submit("chat", None)
        equal(await reader.stdout.read(), b"chunk\nend\n")
    equal([each.path for each in relay.requests].count("/v1/conversations/chat/turns"), 2)


# The handler keeps its whole process from running, as a long call into C can.
BLOCKS = """
import asyncio, ctypes, logging, sys, restante
logging.disable()
def handler(item):
    print("run", flush=True)
    if isinstance(item, restante.RunningTurn):
        item.write("before")
    yield
    ctypes.PyDLL(None).read(0, ctypes.create_string_buffer(1), 1)
    if item.payload == "goes on":
        yield
        item.write("after")
    if item.payload == "suspends":
        item.suspend("first")
def sync(item):
    for _ in handler(item):
        item.signal.wait(1)
    return "first"
async def asynchronous(item):
    for _ in handler(item):
        await asyncio.sleep(1)
    return "first"
kind, method, name = sys.argv[1:]
options = dict(concurrency=2, lease_seconds=2)
if kind == "True":
    getattr(restante.Client(), method)(name, sync, **options)
else:
    asyncio.run(getattr(restante.AsyncClient(), method)(name, asynchronous, **options))
"""


@behaviour
async def first_result_counts_after_a_lapse(scene):
    @contextlib.asynccontextmanager
    async def lapsed(method, name, history):
        async def is_claimed_again():
            return (await history()).count("started") + (await history()).count("delivered") == 2

        command = [sys.executable, "-c", BLOCKS, str(scene.is_sync), method, name]
        async with program(*command, env=scene.env()) as worker:
            await eventually(is_claimed_again)
            worker.stdin.close()
            yield
            worker.terminate()
            equal(await worker.stdout.read(), b"run\n")

    async def turn(payload, chunks):
        queue = payload.replace(" ", "-")
        id = await scene.submit(payload, queue, queue=queue)
        async with lapsed("work", queue, lambda: scene.history(id)):
            ended = await scene.client.wait(id, suspension_after=0)
        equal(ended.suspension.prompt if payload == "suspends" else ended.result, "first")
        if not ended.suspension:
            equal(told(await collect(scene.client.output(id))), chunks)

    async def message():
        async def history():
            return [each.type.split(".")[1] for each in await scene.client.message_history(id)]

        id = (await scene.client.send("task:1", "returns")).id
        async with lapsed("work_mailbox", "task:1", history):
            equal(await scene.client.message_result(id), "first")

    await asyncio.gather(
        turn("returns", ["before"]),
        turn("goes on", ["before", "after"]),
        turn("suspends", None),
        message(),
    )


@behaviour
async def foreign_reply_is_an_outage(scene):
    async def deploy(number, reply):
        async def handler(turn):
            relay.stand_in = reply
            relay.cut()
            turn.write("kept")
            return "kept"

        async def is_retried(part):
            await eventually(lambda: any(part in each.path + str(each.body) for each in seen()))

        def seen():
            return relay.requests[before:]

        queue = f"queue-{number}"
        relay, client = await scene.relayed(retry_seconds=100)
        relay.stand_in = reply
        assert "not from Restante" in str(await raised(restante.ApiError, client.whoami()))
        relay.stand_in = None
        scene.work(handler, client, queue=queue, concurrency=2)
        id = await scene.submit(None, queue, queue=queue)
        await eventually(lambda: relay.stand_in)
        before = len(relay.requests)
        calls = asyncio.gather(
            client.result(id), collect(client.output(id)), client.send("task:1", number)
        )
        for part in ("/claim", "/leases/", f"{id}?", f"{id}/output", "/messages"):
            await is_retried(part)
        relay.stand_in = None
        result, events, sent = await calls
        equal((result, told(events)), ("kept", ["kept"]))
        equal((await scene.client.message(sent.id)).payload, number)
        equal(await scene.history(id), ["submitted", "started", "completed"])

    await asyncio.gather(*(deploy(*each) for each in enumerate(FOREIGN_REPLIES)))


STOPS = """
import asyncio, logging, socket, sys, threading, restante
logging.disable()
def hang():
    print("started", flush=True)
    sys.stdin.read()
    socket.getaddrinfo = lambda *args, **kwargs: threading.Event().wait()
async def main():
    async def handler(turn):
        hang()
        stopping.set()
    stopping = asyncio.Event()
    async with restante.AsyncClient() as client:
        worker = client.start_worker("default", handler, concurrency=2, lease_seconds=3)
        await stopping.wait()
        await worker.stop(0)
if sys.argv[1] == "True":
    stopping = threading.Event()
    with restante.Client() as client:
        handler = lambda turn: (hang(), stopping.set())
        worker = client.start_worker("default", handler, concurrency=2, lease_seconds=3)
        stopping.wait()
        worker.stop(0)
else:
    asyncio.run(main())
"""


@behaviour
async def stop_ends_on_a_hung_network(scene):
    async with Relay(scene.stack) as relay:
        env = scene.env(relay.url.replace("127.0.0.1", "localhost"))
        await scene.submit()
        async with program(sys.executable, "-c", STOPS, str(scene.is_sync), env=env) as worker:
            equal(await worker.stdout.readline(), b"started\n")
            relay.hang()
            worker.stdin.close()
            equal(await worker.wait(), 0)
