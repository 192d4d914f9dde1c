"""One FIFO queue with a speed. Frames run on the lane's own thread; the event loop holds each reply until it is due."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import inf
from threading import Condition

from edge_worker.limits import MAX_LANE_PARTS, MAX_LANE_RESCALES, MAX_SECONDS
from edge_worker.pacing import Pace, owed_s, resume_s
from edge_worker.proto.worker_pb2 import Part, Reply
from edge_worker.work import perform
from edge_worker.workload import Workload

_LEAST_REST_S = 0.02
"""A frame after a rest starts cold, so rests are few."""
_REST_MARGIN_S = 0.02


class Lane:
    def __init__(self, workload: Workload, send: Callable[[Part, Reply], None]) -> None:
        self._workload, self._send = workload, send
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1)
        self._pace = Pace()
        self._queue: deque[tuple[Part, list[bytes] | None, float]] = deque()
        self._free_s = -inf
        self._closed = False
        self._changed = Condition()
        """Guards the pace against the work thread, and ends its rests."""
        self._alarm: asyncio.Future[None] | None = None
        self._serving = self._loop.create_task(self._serve())

    @property
    def overfull(self) -> bool:
        return len(self._queue) > MAX_LANE_PARTS or len(self._pace.changes) > MAX_LANE_RESCALES

    def add(self, part: Part, ahead: list[bytes] | None, ready_s: float) -> None:
        """`ahead` is the frames that came before the part, or None to refuse it.

        A refusal waits its turn too, since the orchestrator counts on each lane's replies being in order.
        """
        self._queue.append((part, ahead, ready_s))
        if len(self._queue) == 1:
            self._ring()

    def rescale(self, at_s: float, factor: float) -> None:
        with self._changed:
            self._pace.change(at_s, factor)
            self._changed.notify()
        self._ring()

    def close(self) -> None:
        self._serving.cancel()
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _rest(self, part: Part, frames: int, start_s: float, so_far: Reply) -> bool:
        """On the work thread: wait for the next frame's turn, and say whether anyone still wants it."""
        nominal_s = resume_s(part, so_far, frames)
        with self._changed:
            while not self._closed:
                wait_s = self._pace.due_s(start_s, nominal_s) - _REST_MARGIN_S - self._loop.time()
                if wait_s <= _LEAST_REST_S:
                    return True
                self._changed.wait(min(wait_s, MAX_SECONDS))
        return False

    def _ring(self) -> None:
        if self._alarm is not None and not self._alarm.done():
            self._alarm.set_result(None)

    async def _sleep_until(self, time_s: float) -> None:
        """Returns early when something changes, and before a long sleep ends: the kernel's slack grows with it."""
        self._alarm = self._loop.create_future()
        left_s = time_s - self._loop.time()
        timer = self._loop.call_later(left_s * 0.99 if left_s > 0.1 else left_s, self._ring) if left_s < inf else None
        await self._alarm
        if timer:
            timer.cancel()

    async def _serve(self) -> None:
        now = self._loop.time
        while True:
            while not self._queue:
                await self._sleep_until(inf)
            part, ahead, ready_s = self._queue[0]
            # A part starts when the last one was due, not when it left, so lateness does not add up along a queue.
            start_s = max(ready_s, self._free_s)
            while now() < start_s:
                await self._sleep_until(start_s)
            if ahead is None:
                reply = Reply(error="refused", detail="its queues are full")
            elif frames := [*ahead, *part.frames]:
                rest = partial(self._rest, part, len(frames), start_s)
                reply = await self._loop.run_in_executor(self._thread, perform, self._workload, frames, rest)
            else:
                reply = Reply()
            nominal_s = owed_s(part, reply)
            while (sent_s := now()) < (due_s := self._pace.due_s(start_s, nominal_s)):
                await self._sleep_until(due_s)
            self._free_s = due_s
            reply.id, reply.paced_s, reply.busy_s = part.id, due_s - start_s, sent_s - start_s
            self._queue.popleft()
            self._send(part, reply)
