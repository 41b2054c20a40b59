"""Claims turns or messages, and runs a handler for each."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import streams
from ._backoff import FOREVER, Backoff, is_transient, log
from ._blocking import blocking
from ._job import Job, MessageJob
from ._request import Request, path
from ._runners import Runner
from ._signals import listening
from ._tasks import Tasks, cancel
from ._transport import Transport
from ._turn_job import TurnJob
from .errors import RestanteError, Unauthenticated
from .handling import StopReason
from .types import Event

MOST_CLAIMED = 500
CLAIM_WAIT = 20
UNHEARD_CHECK = 0.1
# What a claim took is lost until its lease lapses if the claim is cut off. So a stopping worker
# waits until the claim is old enough to be idle, and for what its own last acks may have woken.
IDLE_CLAIM_AGE = 1.0
LAST_WAKE = 0.2
# For handlers that have been told to stop. After it, their leases are left to lapse.
LAST_CALL = 5.0


@dataclass
class WorkOptions:
    concurrency: int
    lease_seconds: float
    grace_seconds: float

    def __post_init__(self) -> None:
        if not isinstance(self.concurrency, int) or self.concurrency < 1:
            raise ValueError(f"concurrency must be a whole number from 1, not {self.concurrency!r}")


class Source(NamedTuple):
    """Where a worker's work comes from."""

    name: str
    path: str
    key: str
    job: Callable[[Transport, Runner, float, Any], Job]
    endings: str

    @staticmethod
    def queue(name: str) -> "Source":
        endings = "turn.cancelled,turn.lapsed,turn.expired,turn.dead"
        return Source(name, path("/v1/queues/{}/claim", name), "turns", TurnJob, endings)

    @staticmethod
    def mailbox(name: str) -> "Source":
        endings = "message.cancelled,message.lapsed,message.expired,message.dead"
        return Source(name, path("/v1/mailboxes/{}/receive", name), "messages", MessageJob, endings)


class AsyncWorker:
    """A worker that runs in the background. Leaving an `async with` block stops it."""

    def __init__(
        self, transport: Transport, source: Source, runner: Runner, options: WorkOptions
    ) -> None:
        self._transport = transport
        self._source = source
        self._runner = runner
        self._lease_seconds = options.lease_seconds
        self._grace_seconds = options.grace_seconds
        self._free = options.concurrency
        self._has_room = asyncio.Event()
        self._jobs: set[Job] = set()
        self._lanes: dict[str, list[Job]] = {}
        self._tasks = Tasks()
        self._ended_during_claim: set[str | None] = set()
        self._claim_idle_at = 0.0
        self._loop = asyncio.get_running_loop()
        self._stopping: asyncio.Future[None] = self._loop.create_future()
        self._task = asyncio.create_task(self._run())

    async def stop(self, grace_seconds: float | None = None) -> None:
        """Take no more work, and return once the handlers have and their outcomes are stored.

        Those still running after the grace are told to stop, and their work is released.
        """
        self._begin_stop(grace_seconds)
        await self.wait()

    async def wait(self) -> None:
        """Return once it has stopped, or raise the refusal that ended it."""
        await asyncio.shield(self._task)

    async def _run_until_signal(self) -> None:
        try:
            with listening(self._on_signal):
                await self.wait()
        except asyncio.CancelledError:
            await self.stop(0)
            raise

    def _on_signal(self, is_first: bool) -> None:
        self._loop.call_soon_threadsafe(self._begin_stop, None if is_first else 0)

    async def __aenter__(self) -> "AsyncWorker":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.stop()

    def _begin_stop(self, grace_seconds: float | None = None) -> None:
        if not self._stopping.done():
            log.info("taking no more work from %s", self._source.name)
            self._stopping.set_result(None)
            self._has_room.set()
        grace = self._grace_seconds if grace_seconds is None else grace_seconds
        if grace != FOREVER:
            self._loop.call_later(grace, self._abort)

    def _abort(self, reason: StopReason = "shutdown") -> None:
        for job in self._jobs:
            job.stop(reason)
        self._loop.call_later(LAST_CALL, self._abandon)

    def _abandon(self) -> None:
        for job in self._jobs:
            log.warning("stopped without %s, whose lease is left to lapse", job.item.id)
        for task in self._tasks:
            task.cancel()

    async def _run(self) -> None:
        watch = asyncio.create_task(self._watch())
        claims = asyncio.create_task(self._claim_until_stopped())
        try:
            await asyncio.wait([claims, self._stopping], return_when=asyncio.FIRST_COMPLETED)
            if not self._stopping.done():  # it was refused
                self._begin_stop()
                if isinstance(claims.exception(), Unauthenticated):
                    self._abort("lost")
            await self._tasks.wait()
            patience = max(LAST_WAKE, self._claim_idle_at - time.monotonic())
            await asyncio.wait([claims], timeout=patience)
        finally:
            await cancel(claims, watch)
        await self._tasks.wait(LAST_CALL)
        self._abandon()
        await self._tasks.wait()
        self._runner.close()
        if not claims.cancelled():
            claims.result()

    async def _claim_until_stopped(self) -> None:
        backoff = Backoff(FOREVER)
        wait = 0
        while await self._may_claim():
            most = min(self._free, MOST_CLAIMED)
            try:
                found = await self._claim(most, wait)
            except RestanteError as error:
                if not (backoff.failures and is_transient(error)):
                    log.warning("cannot take work from %s: %s", self._source.name, error)
                wait = 0
                await backoff.pause_or_raise(error)
                continue
            backoff.failures = 0
            for data in found:
                self._start(
                    self._source.job(self._transport, self._runner, self._lease_seconds, data)
                )
            # While there is a backlog, a claim that does not wait shares a request with the acks.
            wait = 0 if len(found) == most else CLAIM_WAIT

    async def _may_claim(self) -> bool:
        while not self._stopping.done():
            if not self._free:
                self._has_room.clear()
                await self._has_room.wait()
            elif any(job.lease.may_have_lapsed for job in self._jobs):
                # After an outage the renewals go first, or it would claim its own lapsed work.
                await asyncio.sleep(UNHEARD_CHECK)
            else:
                return True
        return False

    async def _claim(self, most: int, wait: float) -> list[Any]:
        fields = {"max": most, "waitSeconds": wait, "leaseSeconds": self._lease_seconds}
        key = self._source.key
        request = Request("POST", self._source.path, body=fields, batchable=True, expects=key)
        self._ended_during_claim.clear()
        self._claim_idle_at = time.monotonic() + (IDLE_CLAIM_AGE if wait else LAST_CALL)
        try:
            found: list[Any] = (await self._transport.call_once(request))[key]
            return found
        finally:
            self._claim_idle_at = 0

    def _start(self, job: Job) -> None:
        lane = self._lanes.setdefault(job.lane, [])
        earlier = list(lane)
        if holder := next((each for each in earlier if each.can_stand_for(job)), None):
            holder.lease.offer(job.lease)
        for each in earlier:
            if not each.returned.done():  # the server has moved on, though it is still at work
                each.lease.renew()
        self._free -= 1
        lane.append(job)
        self._jobs.add(job)
        self._tasks.start(job.run(earlier)).add_done_callback(lambda _: self._forget(job))
        job.returned.add_done_callback(lambda _: self._make_room())
        if self._stopping.done():
            job.stop("shutdown")
        elif not self._ended_during_claim.isdisjoint((job.item.id, None)):
            job.lease.renew()

    def _forget(self, job: Job) -> None:
        self._jobs.remove(job)
        self._lanes[job.lane].remove(job)
        if not self._lanes[job.lane]:
            del self._lanes[job.lane]

    def _make_room(self) -> None:
        self._free += 1
        self._has_room.set()

    async def _watch(self) -> None:
        """An event only prompts a renewal, whose reply says what has become of the lease."""
        request = Request("GET", "/v1/view/events", query={"types": self._source.endings})
        with contextlib.suppress(RestanteError):
            async for event in streams.view(self._transport, request, FOREVER):
                self._check(event.id if isinstance(event, Event) else None)
        self._check(None)  # the renewals meet the same refusal

    def _check(self, id: str | None) -> None:
        """None is every job, for a stream that may have missed something."""
        if self._claim_idle_at:
            self._ended_during_claim.add(id)
        for job in self._jobs:
            if id in (job.item.id, None) and not job.returned.done():
                job.lease.renew()


class Worker:
    """A worker that runs in the background. Leaving a `with` block stops it."""

    def __init__(self, twin: AsyncWorker) -> None:
        self._twin = twin

    stop = blocking(AsyncWorker.stop)
    wait = blocking(AsyncWorker.wait)

    def _run_until_signal(self) -> None:
        with listening(self._twin._on_signal):
            self.wait()

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
