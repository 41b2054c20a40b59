"""Lets one test, written for asyncio, drive either client in a workspace of its own."""

import asyncio
import contextlib
import itertools
import threading
from collections.abc import Iterator
from concurrent.futures import Future

import restante
from relay import Relay

_numbers = itertools.count(1)


def _on_thread(call):
    """A daemon, so that a call which a failed test leaves blocked does not hold up the exit."""
    future = Future()
    future.set_running_or_notify_cancel()

    def run():
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)


class _Pending:
    """A blocking call on a thread of its own, to be awaited or iterated."""

    def __init__(self, call):
        self._call = call
        self._items = None

    def __await__(self):
        return _on_thread(self._call).__await__()

    def rest(self):
        return _on_thread(lambda: list(self._items))

    def __aiter__(self):
        return self

    async def __anext__(self):
        self._items = self._items or self._call()
        assert isinstance(self._items, Iterator)
        item = await _on_thread(lambda: next(self._items, None))
        if item is None:
            raise StopAsyncIteration
        return item


class Threaded:
    """Gives an object of the sync client the face of its asyncio twin."""

    def __init__(self, target):
        self.target = target

    def __getattr__(self, name):
        member = getattr(self.target, name)
        if isinstance(member, restante.Admin):
            return Threaded(member)
        if not callable(member):
            return member
        return lambda *args, **kwargs: _Pending(lambda: member(*args, **kwargs))


class Scene(contextlib.AsyncExitStack):
    def __init__(self, stack, is_sync):
        super().__init__()
        self.stack = stack
        self.is_sync = is_sync
        self.workspace = f"workspace-{next(_numbers)}"
        self._token_ids = {}

    async def __aenter__(self):
        self.admin = self.open(dir=self.stack.dir).admin
        await self.stack.admin.put_workspace(self.workspace)
        self.token = await self.new_token()
        self.client = self.connect()
        return self

    async def new_token(self, **rights):
        made = await self.stack.admin.create_token(
            "agent", "agent", workspace=self.workspace, **rights
        )
        self._token_ids[made.token] = made.id
        return made.token

    async def revoke(self, token):
        await self.stack.admin.revoke_token(self._token_ids[token])

    def env(self, url=None):
        """For a program."""
        return {
            "RESTANTE_URL": url or self.stack.url,
            "RESTANTE_TOKEN": self.token,
            "RESTANTE_CA_FILE": str(self.stack.dir / "tls.crt"),
        }

    def open(self, **options):
        kind = restante.Client if self.is_sync else restante.AsyncClient
        client = Threaded(kind(**options)) if self.is_sync else kind(**options)
        self.push_async_callback(client.close)
        return client

    def connect(self, token=None, url=None, **options):
        url, token = url or self.stack.url, token or self.token
        return self.open(url=url, token=token, ca_file=self.stack.dir / "tls.crt", **options)

    async def relayed(self, **options):
        relay = await self.enter_async_context(Relay(self.stack))
        return relay, self.connect(url=relay.url, **options)

    def work(self, handler, client=None, mailbox=None, queue="default", as_sync=None, **options):
        """Starts a worker on a queue or a mailbox, which ends with the scene."""
        client = client or self.client
        method = "start_mailbox_worker" if mailbox else "start_worker"
        if self.is_sync:
            loop = asyncio.get_running_loop()

            def blocking(item):
                return asyncio.run_coroutine_threadsafe(handler(item), loop).result()

            start = getattr(client.target, method)
            worker = Threaded(
                start(mailbox or queue, as_sync(handler) if as_sync else blocking, **options)
            )
        else:
            worker = getattr(client, method)(mailbox or queue, handler, **options)
        self.push_async_callback(self._stop, worker)
        return worker

    async def _stop(self, worker):
        with contextlib.suppress(restante.Forbidden, restante.Unauthenticated):
            await worker.stop(0)

    async def told_to_stop(self, item):
        """In a handler: waits in the way that suits the client, and returns the reason."""
        if self.is_sync:
            await _on_thread(item.signal.wait)
        else:
            with contextlib.suppress(asyncio.CancelledError):
                await asyncio.Future()
        assert item.signal.is_set()
        return item.stop_reason

    async def run(self, payload=None, conversation="chat", **options):
        """Submits a turn, and returns it once it has ended."""
        return await self.client.wait(await self.submit(payload, conversation, **options))

    async def submit(self, payload=None, conversation="chat", **options):
        return (await self.client.submit(conversation, payload, **options)).id

    async def history(self, id):
        return [event.type.removeprefix("turn.") for event in await self.client.turn_history(id)]
