"""Lets one test of a handler run on a server or in the test kit."""

import asyncio
import functools
import itertools
from types import SimpleNamespace

import restante.testing
from behaviour import told
from either import as_sync
from harness import Cases, collect

# The rows of clients/behaviours.md about steps: those that need a server, and those that do not.
with_a_server = Cases()
anywhere = Cases()


def work(scene, handler, client=None, queue="default", **options):
    """Starts a worker, which ends with the scene."""
    return scene.work(handler, client, queue=queue, as_sync=as_sync, **options)


async def steps_of(client, id):
    steps = await collect(client.steps(id, payloads=True))
    return {step.name: step.result for step in steps if step.name and step.ended_at}


async def items_of(client, conversation, **options):
    return [each.item for each in await collect(client.transcript(conversation, **options))]


class InTheKit:
    def __init__(self, is_sync):
        self.is_sync = is_sync

    def kit(self, handler, children={}, **options):
        if not self.is_sync:
            return restante.testing.AsyncKit(handler, children=children, **options)
        children = {queue: as_sync(each) for queue, each in children.items()}
        kit = restante.testing.Kit(as_sync(handler), children=children, **options)
        methods = ("run", "resume", "crash_test")
        on_threads = {it: functools.partial(asyncio.to_thread, getattr(kit, it)) for it in methods}
        return SimpleNamespace(**on_threads)

    async def run(self, handler, payload=None, **options):
        return await self.kit(handler, **options).run(payload)

    async def resume(self, run, handler, **options):
        return await self.kit(handler, **options).resume(run)


class OnTheServer:
    """Does with a real worker what the kit does, and reads the same things back."""

    def __init__(self, scene):
        self.is_sync = scene.is_sync
        self._scene, self._client = scene, scene.client
        self._handlers = {}
        self._chats = (f"chat-{n}" for n in itertools.count())

    def _deploy(self, handlers):
        for queue in handlers.keys() - self._handlers.keys():
            work(self._scene, lambda it: self._handlers[it.queue](it), queue=queue, concurrency=4)
        self._handlers |= handlers

    async def run(self, handler, payload=None, transcript=(), max_retries=3, **options):
        async def seed(turn):
            for item in transcript:
                turn.append(item)

        chat = next(self._chats)
        if transcript:
            self._deploy({"default": seed})
            await self._scene.run(None, chat)
        self._deploy({"default": handler, **options.pop("children", {})})
        id = await self._scene.submit(payload, chat, max_retries=max_retries)
        return await self._follow(id, **options)

    async def resume(self, run, handler, **options):
        self._deploy({"default": handler})
        return await self._follow(run.id, **options)

    async def _follow(self, id, answers=()):
        in_order, number = iter(() if isinstance(answers, dict) else answers), 0
        while (turn := await self._client.wait(id, suspension_after=number)).suspension:
            number = turn.suspension.number
            waits = [it for it in await collect(self._client.steps(id)) if it.kind != "call"]
            if waits[-1].ended_at or waits[-1].kind in ("sleep", "children"):
                continue
            answer = (
                answers.get(waits[-1].name) if isinstance(answers, dict) else next(in_order, None)
            )
            if answer is not None and turn.suspension.question_id:
                await self._client.answer(turn.suspension.question_id, answer)
            elif answer is not None:
                await self._client.resume(id, answer)
            elif not turn.suspension.until:
                break
        return await self._read(turn)

    async def _read(self, turn):
        client, chat, events = self._client, turn.conversation_id, []
        async for event in client.output(turn.id):
            events.append(event)
            if event.type == "suspended":
                break
        everything = await collect(client.transcript(chat, all=True))
        mail = await client.receive("task:mail")
        return SimpleNamespace(
            id=turn.id,
            state=turn.state,
            result=turn.result,
            error=turn.error if turn.state == "dead" else None,
            output=told(events),
            items=[each.item for each in everything if each.turn_id == turn.id],
            transcript=await items_of(client, chat),
            memory=(await client.conversation(chat, queue="default")).memory,
            steps=await steps_of(client, turn.id),
            usage=turn.usage or {},
            mail=mail,
            suspension=turn.suspension,
        )
