"""`restante work` behind the relay that tries the library: silence, proxies and new tokens."""

import asyncio
import contextlib
import signal

from behaviour import told, with_a_lease_that_the_machine_can_keep
from harness import BUILD, Cases, collect, equal, eventually, main, program
from relay import FOREIGN_REPLIES, Relay, reply_of
from scene import Scene

case = Cases()
# It notes each run, and goes on until the test lets it go, or has ended.
HELD = "echo run >>$0/runs; echo before; until [ -e $0/go -o ! -d $0 ]; do sleep 0.05; done; "


def in_a_scene(test):
    async def run(stack):
        async with Scene(stack, is_sync=False) as scene:
            await test(scene)

    case[test.__name__] = run


class Runner:
    def __init__(self, scene):
        self.scene = scene
        self.folder = scene.stack.dir.parent / scene.workspace
        self.folder.mkdir()

    async def start(self, *options, script=HELD + "echo after", url=None):
        command = [BUILD / "restante", "work", "--text", *options, "--", "sh", "-c", script]
        errors = self.scene.enter_context((self.folder / "errors").open("w"))
        started = program(*command, self.folder, env=self.scene.env(url), stderr=errors)
        self.process = await self.scene.enter_async_context(started)

    @property
    def runs(self):
        with contextlib.suppress(FileNotFoundError):
            return len((self.folder / "runs").read_text().split())

    def let_go(self):
        (self.folder / "go").touch()

    async def outcome(self):
        return (await self.process.stdout.readline()).decode().split(" ", 1)[-1].strip()


@in_a_scene
@with_a_lease_that_the_machine_can_keep
async def lease_outlives_a_silent_connection(scene, lease):
    runner, relay = Runner(scene), await scene.enter_async_context(Relay(scene.stack))
    script = HELD + "head -c 300000 /dev/zero | tr '\\0' x"
    await runner.start(f"--lease={lease}", "--stream", script=script, url=relay.url)
    id = await scene.submit()
    await eventually(lambda: runner.runs)
    relay.silence()
    equal(await scene.client.claim("default", wait_seconds=1.5 * lease), [])
    relay.silence()
    runner.let_go()
    equal(await runner.outcome(), "completed")
    equal(await scene.history(id), ["submitted", "started", "completed"])


@in_a_scene
async def foreign_reply_is_an_outage_once_the_server_is_reached(scene):
    async def deploy(reply):
        async with Scene(scene.stack, is_sync=False) as own, Relay(scene.stack) as relay:
            runner = Runner(own)
            relay.stand_in = reply
            await runner.start(url=relay.url)
            equal(await runner.process.wait(), 7)
            assert "not as Restante does" in (runner.folder / "errors").read_text()

            relay.stand_in = None
            relay.requests.clear()
            await runner.start("--jobs=2", "--lease=9", url=relay.url)
            id = await own.submit()
            await eventually(lambda: runner.runs and len(relay.requests) > 3)
            relay.stand_in = reply
            relay.requests.clear()
            relay.cut()
            await eventually(lambda: any("/output" in each.path for each in relay.requests))
            runner.let_go()
            await eventually(lambda: any("/ack" in each.path for each in relay.requests))
            relay.stand_in = None
            equal(await runner.outcome(), "completed")
            equal(await own.client.result(id), "before\nafter")
            await own.submit()
            equal((await runner.outcome(), runner.runs), ("completed", 2))

    await asyncio.gather(*map(deploy, FOREIGN_REPLIES))


@in_a_scene
async def outcome_that_a_proxy_refuses_fails_only_its_own_turn(scene):
    runner, relay = Runner(scene), await scene.enter_async_context(Relay(scene.stack))
    relay.to_answer_at["/ack"] = reply_of(413, "<h1>Request Entity Too Large</h1>")
    await runner.start(script="echo result", url=relay.url)
    await scene.submit(max_retries=0)
    equal(await runner.outcome(), "dead: its outcome was refused")
    equal((await scene.run()).result, "result")


@in_a_scene
async def token_file_is_read_again_when_its_token_is_refused(scene):
    runner, old, new = Runner(scene), await scene.new_token(), await scene.new_token()
    file = runner.folder / "token"
    file.write_text(old)
    await runner.start(f"--token-file={file}", "--jobs=2", "--lease=6", "--stream")
    id = await scene.submit()
    tail = [BUILD / "restante", "follow", id, f"--token-file={file}"]
    async with program(*tail, env=scene.env()) as reader:
        equal(await reader.stdout.readline(), b"before\n")
        file.write_text(f"\ufeff{new}\r\n")
        await scene.revoke(old)
        runner.let_go()
        equal(await runner.outcome(), "completed")
        equal(await reader.stdout.readline(), b"after\n")

    (runner.folder / "go").unlink()
    await scene.submit()
    await eventually(lambda: runner.runs == 2)
    await scene.revoke(new)
    equal((await runner.outcome(), await runner.process.wait()), ("unconfirmed: stopped", 3))


@in_a_scene
async def first_result_counts_when_the_runner_claims_its_own_lapsed_turn(scene):
    async def trial(ends_meanwhile):
        async with Scene(scene.stack, is_sync=False) as own:
            runner = Runner(own)

            async def is_claimed_again():
                return (await own.history(id)).count("started") == 2

            await runner.start("--jobs=3", "--lease=2", "--stream")
            id = await own.submit()
            await anext(own.client.output(id))
            runner.process.send_signal(signal.SIGSTOP)
            await eventually(is_claimed_again)
            if ends_meanwhile:
                runner.let_go()
                await asyncio.sleep(0.5)
            runner.process.send_signal(signal.SIGCONT)
            await eventually(lambda: "lapsed" in (runner.folder / "errors").read_text())
            runner.let_go()
            equal((await runner.outcome(), runner.runs), ("completed", 1))
            equal("".join(told(await collect(own.client.output(id)))), "before\nafter\n")

    await asyncio.gather(trial(False), trial(True))


@in_a_scene
async def second_signal_ends_it_on_a_hung_network(scene):
    runner, relay = Runner(scene), await scene.enter_async_context(Relay(scene.stack))
    await runner.start("--jobs=2", "--lease=6", url=relay.url)
    await scene.submit()
    await eventually(lambda: runner.runs)
    relay.hang()
    runner.process.terminate()
    await eventually(lambda: "a second signal" in (runner.folder / "errors").read_text())
    runner.process.terminate()
    equal(await runner.outcome(), "unconfirmed: stopped by a second signal")
    await runner.process.wait()


main(case)
