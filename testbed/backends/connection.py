"""gRPC to one worker. All of it runs on one background event loop, so callers may have a loop of their own."""

import asyncio
import os
import threading
from collections.abc import Callable, Coroutine, Sequence
from functools import cache
from time import monotonic
from typing import Any, TypeVar
from zlib import crc32

import grpc

from edge_worker.limits import MAX_MESSAGE_BYTES, MESSAGE_OPTIONS, TOKEN_KEY
from edge_worker.proto import worker_pb2 as pb
from edge_worker.proto.worker_pb2_grpc import WorkerStub
from edge_worker.scheduling import PROMPT_SLICE_S, ask_for_slice
from testbed.backends.fleet import Endpoint, WorkerLost
from testbed.errors import RunError

T = TypeVar("T")
Message = pb.Orders | list[bytes]
"""Orders, or frames that go ahead of their part. Those are copied only when their turn comes."""
PING_S = 0.3
SILENT_PINGS = 4
"""A worker is frozen once this many pings in a row go unanswered. A count, unlike a timeout, does not blame
workers when it was this process that stood still."""
_ENDED = (grpc.aio.AioRpcError, grpc.aio.BaseError, asyncio.InvalidStateError)
"""The last two come from a write that races with the end of its call."""
_OPTIONS = (
    *MESSAGE_OPTIONS,
    ("grpc.enable_http_proxy", 0),  # http_proxy would capture even loopback
    ("grpc.enable_retries", 0),  # retries buffer every message of a stream; the engine decides what is repeated
    ("grpc.use_local_subchannel_pool", 1),  # a new worker at an old address must not inherit its backoff
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
)


_forked = threading.Event()


@cache
def io_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    os.register_at_fork(after_in_child=_forked.set)

    def serve() -> None:
        ask_for_slice(PROMPT_SLICE_S)  # gRPC's threads start from this one and inherit it
        loop.run_forever()

    threading.Thread(target=serve, name="testbed-io", daemon=True).start()
    return loop


def complete(work: Coroutine[Any, Any, T]) -> T:
    """Run on the background loop and wait. Ctrl-C cancels it."""
    if _forked.is_set():  # gRPC would hang
        work.close()
        raise RunError('this process was forked after a live run; use multiprocessing.get_context("spawn")')
    future = asyncio.run_coroutine_threadsafe(work, io_loop())
    try:
        return future.result()
    finally:
        future.cancel()


async def in_thread(call: Callable[..., T], *arguments: Any) -> T:
    """Like asyncio.to_thread, with no pool to queue in and nothing that holds up the interpreter's exit."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[T] = loop.create_future()

    def settle(setter: Callable[[Any], None], value: Any) -> None:
        if not future.done():
            setter(value)

    def work() -> None:
        try:
            loop.call_soon_threadsafe(settle, future.set_result, call(*arguments))
        except Exception as error:
            loop.call_soon_threadsafe(settle, future.set_exception, error)

    threading.Thread(target=work, daemon=True).start()
    return await future


async def promptly(worker: str, work: Coroutine[Any, Any, T]) -> T:
    """The result of something that only a frozen worker is slow about."""
    task = asyncio.create_task(work)
    try:
        for _ in range(SILENT_PINGS + 1):
            if (await asyncio.wait([task], timeout=PING_S))[0]:
                return task.result()
        raise WorkerLost(worker, "frozen")
    finally:
        task.cancel()


class Connection:
    def __init__(self, worker: str, endpoint: Endpoint, token: str) -> None:
        self.worker, self.node = worker, endpoint.node
        self.channel = grpc.aio.insecure_channel(endpoint.address, _OPTIONS)
        self.stub = WorkerStub(self.channel)
        self.metadata = ((TOKEN_KEY, token),)

    async def _call(self, method: Any, request: Any, timeout_s: float, wait: bool = False) -> Any:
        try:
            return await method(request, metadata=self.metadata, timeout=timeout_s, wait_for_ready=wait)
        except grpc.aio.AioRpcError as error:
            if error.code() == grpc.StatusCode.UNAVAILABLE:
                raise WorkerLost(self.worker, "lost") from None
            if error.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                raise WorkerLost(self.worker, "frozen") from None
            raise RunError(f"worker {self.worker}: {error.code().name}: {error.details()}") from None

    async def status(self, timeout_s: float = 2.0, wait: bool = False) -> pb.Status:
        status: pb.Status = await self._call(self.stub.GetStatus, pb.StatusRequest(), timeout_s, wait)
        return status

    async def calibrate(self, frames: Sequence[bytes], timeout_s: float) -> pb.Calibration:
        fitting = frames[: max(1, MAX_MESSAGE_BYTES // 4 // max(map(len, frames)))]
        call = asyncio.create_task(self._call(self.stub.Calibrate, pb.CalibrateRequest(frames=fitting), timeout_s))
        call.add_done_callback(lambda _: call.cancelled() or call.exception())  # the probe may fail first
        try:
            while not (await asyncio.wait([call], timeout=PING_S))[0]:
                await promptly(self.worker, self.status(timeout_s))
            result: pb.Calibration = call.result()
            return result
        finally:
            call.cancel()


class Stream:
    """One Work call. `on_replies` gets the time of receipt; `on_lost` is called at most once, with the cause."""

    def __init__(
        self,
        connection: Connection,
        on_replies: Callable[["Stream", float, Sequence[pb.Reply]], None],
        on_lost: Callable[["Stream", str], None],
    ) -> None:
        self.connection, self.worker = connection, connection.worker
        self._on_replies, self._on_lost = on_replies, on_lost
        self._call = connection.stub.Work(metadata=connection.metadata)
        self._outbox: asyncio.Queue[Message] = asyncio.Queue()
        self._silent = 0
        self._tasks: list[asyncio.Task[None]] = []
        self.closed = False

    async def open(self) -> None:
        """A few round trips first, from which the worker learns the quickest transit."""
        try:
            for _ in range(5):
                await promptly(self.worker, self._round_trip())
        except _ENDED:
            raise WorkerLost(self.worker, "lost") from None
        self._tasks = [asyncio.create_task(self._guard(job)) for job in (self._read, self._write, self._ping)]

    async def _round_trip(self) -> None:
        await self._call.write(pb.Orders(sent_s=monotonic(), ping=True))
        await self._call.read()

    def send(self, message: Message) -> None:
        if not self.closed:
            self._outbox.put_nowait(message)

    def close(self) -> None:
        self.closed = True
        self._call.cancel()
        for task in self._tasks:
            task.cancel()

    async def _guard(self, job: Callable[[], Coroutine[Any, Any, str]]) -> None:
        try:
            cause = await job()
        except _ENDED:
            cause = "lost"
        if not self.closed:
            self.close()
            self._on_lost(self, cause)

    async def _read(self) -> str:
        while (message := await self._call.read()) is not grpc.aio.EOF:
            self._silent = 0
            if message.replies:
                self._on_replies(self, monotonic(), message.replies)
        return "lost"

    async def _write(self) -> str:
        while True:
            message = await self._outbox.get()
            if isinstance(message, list):
                message = pb.Orders(frames=message)
            else:
                message.queued_s = monotonic() - message.sent_s
            await self._call.write(message)

    async def _ping(self) -> str:
        await asyncio.sleep(crc32(self.worker.encode()) / 2**32 * PING_S)  # so that workers do not all wake at once
        while self._silent <= SILENT_PINGS:
            if self._silent:  # a worker that has just spoken need not be asked
                self.send(pb.Orders(sent_s=monotonic(), ping=True))
            self._silent += 1
            await asyncio.sleep(PING_S)
        return "frozen"
