"""One run of a handler: what it may record, and the last verb that its outcome becomes."""

import abc
import asyncio
import contextlib
import threading
from typing import Any, NamedTuple

from ._backoff import FOREVER, log
from ._failure import describe, understand
from ._json import decode, dump, given, load
from ._lease import LASTING_REFUSALS, Lease, MessageLease, TurnLease, is_void
from ._request import Request, path
from ._runners import Outcome, Runner, unstorable
from ._threads import post
from ._transport import Transport
from ._values import check, encode
from .errors import ApiError, Conflict, Gone, InvalidRequest, RestanteError, TooLarge
from .handling import DoNotRetry, RunningMessage, RunningTurn, StopReason
from .types import NewMessage

MOST_MAIL = 500
# What a request of 8 MiB is sure to hold beside a result and a memory.
MOST_MAIL_BYTES = 5 << 20
# For the `finally` blocks of a task that has suspended its turn, before it is cancelled.
UNWIND_SECONDS = 5.0


def _object(members: dict[str, bytes | None]) -> bytes:
    pairs = (b'"%b":%b' % (key.encode(), text) for key, text in members.items() if text)
    return b"{%b}" % b",".join(pairs)


class Job(abc.ABC):
    item: RunningTurn | RunningMessage
    lease: Lease
    lane: str
    """A worker runs one handler at a time for each."""

    def __init__(self, transport: Transport, runner: Runner) -> None:
        self._transport = transport
        self._runner = runner
        self._loop = asyncio.get_running_loop()
        self.signal = threading.Event()
        self.reason: StopReason | None = None
        self.memory: bytes | None = None
        self.returned: asyncio.Future[None] = self._loop.create_future()
        self._run: asyncio.Future[Outcome] | None = None
        self._mail: list[bytes] = []
        self._is_ending_in_a_retry = False

    def stop(self, reason: StopReason) -> None:
        self.reason = self.reason or reason
        self._interrupt()

    def send_on_ack(self, message: NewMessage) -> None:
        encode("message.payload", message.payload)
        check("message", message)
        text = dump(message)
        if len(self._mail) == MOST_MAIL:
            raise InvalidRequest(
                400, "invalid_request", f"an ack sends at most {MOST_MAIL} messages"
            )
        if sum(map(len, self._mail)) + len(text) > MOST_MAIL_BYTES:
            raise TooLarge(413, "too_large", "an ack sends at most 5 MiB of messages")
        self._mail.append(text)

    def can_stand_for(self, later: "Job") -> bool:
        """Whether that claim may be of the very work that this job has in hand."""
        is_live = self.reason in (None, "suspended") and not self._is_ending_in_a_retry
        return is_live and later.item.id == self.item.id and later.item.attempt > self.item.attempt

    async def run(self, earlier: list["Job"]) -> None:
        """`earlier` are the other jobs of its lane."""
        try:
            if self.lease.is_taken and await self.lease.is_taken:
                return
            if unreturned := [job.returned for job in earlier if not job.returned.done()]:
                await asyncio.wait(unreturned)
            outcome = Outcome() if self.reason else await self._handle()
            self.returned.set_result(None)
            await self._settle(outcome)
        except RestanteError as error:
            if not is_void(error):
                log.warning("the outcome of %s was not stored: %s", self.item.id, error)
        finally:
            self.returned.cancel()
            await self.lease.close()

    async def _handle(self) -> Outcome:
        run = self._run = self._runner.start(self.item)
        await asyncio.wait([run])
        return Outcome() if run.cancelled() else run.result()

    def _interrupt(self) -> None:
        self.signal.set()
        run, self._run = self._run, None  # once, so that its cleanup is not cancelled too
        if run:
            self._runner.interrupt(run)

    async def _settle(self, outcome: Outcome) -> None:
        is_stopped = self.reason not in (None, "suspended")
        receipt = None
        while receipt != self.lease.receipt:  # which changes if the lease goes on as its heir
            if not is_stopped:
                await self.lease.flush()
            receipt = self.lease.receipt
            try:
                await self._end_lease(None if is_stopped else outcome)
            except ApiError as error:
                if not self._is_ending_in_a_retry:
                    await self.lease.outlives(receipt, error)
                if receipt == self.lease.receipt:
                    raise

    async def _end_lease(self, outcome: Outcome | None) -> None:
        try:
            await (self._report(outcome) if outcome else self.lease.call("release", {}, final=()))
        except ApiError as refusal:
            if is_void(refusal) or refusal.status == 401:
                raise
            is_hopeless = refusal.status in (400, 413) and outcome and outcome.error is None
            await self._fail(unstorable(refusal) if is_hopeless else refusal)

    async def _report(self, outcome: Outcome) -> None:
        if outcome.error is None:
            await self._complete(outcome.result)
        else:
            await self._fail(outcome.error)

    async def _complete(self, result: bytes | None) -> None:
        mail = b"[%b]" % b",".join(self._mail) if self._mail else None
        body = _object({"result": result, "memory": self.memory, "send": mail})
        # With no mail, a failure would need the same room as the ack, and would lose the result.
        await self.lease.call("ack", body, LASTING_REFUSALS if mail else ())

    async def _fail(self, error: BaseException) -> None:
        failure = understand(error)
        pause = failure.pause if isinstance(self.item, RunningTurn) else None
        delays = {"delaySeconds": failure.delay, "pauseQueueSeconds": pause}
        if failure.delay is None:
            log.warning("attempt %d of %s failed", self.item.attempt, self.item.id, exc_info=error)
        if not failure.counts:
            await self.lease.call("release", delays, final=())
            return
        # A claim of it may now be the retry, which is a run of its own.
        self._is_ending_in_a_retry = failure.retry
        fields = {"error": describe(failure.error, error), "retry": failure.retry, **delays}
        await self.lease.call("fail", fields, final=())


class MessageJob(Job):
    item: RunningMessage

    def __init__(self, transport: Transport, runner: Runner, seconds: float, data: object) -> None:
        super().__init__(transport, runner)
        self.item = decode(RunningMessage, data)
        self.item._job = self
        self.lane = self.item.id
        self.lease = MessageLease(transport, self.item.id, self.item.receipt, seconds, self.stop)

    async def _complete(self, result: bytes | None) -> None:
        if self.item.kind == "question" and result:
            await self._answer(result)
            result = None
        await super()._complete(result)

    async def _answer(self, answer: bytes) -> None:
        target = path("/v1/messages/{}/answer", self.item.id)
        body = _object({"payload": answer, "from": encode("from", self.item.to)})
        request = Request("POST", target, body=body, expects="from")
        try:
            await self._transport.call(request, FOREVER, LASTING_REFUSALS)
        except (Conflict, Gone) as error:
            log.info("the answer to %s came too late: %s", self.item.id, error)


class _Suspension(NamedTuple):
    body: bytes
    prompt: bytes | None
    checkpoint: bytes | None

    def __str__(self) -> str:
        return f"{load(self.prompt)!r:.200}" if self.prompt else "one with no prompt"


class TurnJob(Job):
    item: RunningTurn
    lease: TurnLease

    def __init__(self, transport: Transport, runner: Runner, seconds: float, data: Any) -> None:
        super().__init__(transport, runner)
        self.item = decode(RunningTurn, data)
        self.item._job = self
        self.lane = self.item.conversation_id
        self.lease = TurnLease(transport, self.item.id, self.item.receipt, seconds, self.stop)
        # Encoded, since the handler may change the values that it is given.
        self._starting_point = repr((data.get("resumed"), data.get("checkpoint")))
        self._suspensions: list[_Suspension] = []

    def can_stand_for(self, later: Job) -> bool:
        is_same_run = isinstance(later, TurnJob) and later._starting_point == self._starting_point
        return is_same_run and super().can_stand_for(later)

    def write(self, chunk: bytes) -> None:
        self.lease.write(chunk)

    def suspend(self, fields: dict[str, Any]) -> None:
        """For any thread."""
        texts: dict[str, bytes | None] = {
            key: encode(key, value) for key, value in given(fields).items()
        }
        suspension = _Suspension(_object(texts), texts.get("prompt"), texts.get("checkpoint"))
        self._suspensions.append(suspension)
        self.reason = self.reason or "suspended"
        self.signal.set()
        delay = 0.0
        with contextlib.suppress(RuntimeError):  # which a thread with no loop gets
            delay = UNWIND_SECONDS if asyncio.current_task() is self._run else 0
        if delay:
            self._loop.call_later(delay, self._interrupt)
        else:  # what `suspend` raises may never reach the handler's own task
            post(self._loop, self._interrupt)

    async def _settle(self, outcome: Outcome) -> None:
        # A suspension stands, whatever the handler then raised or returned.
        await super()._settle(Outcome() if self._suspensions else outcome)

    async def _report(self, outcome: Outcome) -> None:
        if not self._suspensions:
            return await super()._report(outcome)
        first = self._suspensions[0]
        others = [each for each in self._suspensions if each != first]
        for other in others:
            if other.checkpoint == first.checkpoint:
                problem = f"suspend() was called for {first} and for {other} in one run"
                advice = "give each a checkpoint, so that the next run knows which was answered"
                return await self._fail(DoNotRetry(f"{problem}; {advice}"))
        for other in others:
            log.warning("%s is suspended for %s, so %s was not asked", self.item.id, first, other)
        await self.lease.call("suspend", first.body, LASTING_REFUSALS)
