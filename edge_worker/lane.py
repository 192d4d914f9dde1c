"""One FIFO queue with a speed. Frames run on the lane's own thread; the event loop holds each reply until it is due."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import inf
from threading import Event
from time import thread_time

from edge_worker.limits import MAX_LANE_PARTS, MAX_LANE_RESCALES
from edge_worker.pacing import Pace, owed_s, resume_s
from edge_worker.proto.worker_pb2 import Part, Reply
from edge_worker.scheduling import ask_for_work_slice
from edge_worker.workload import FrameError, Workload
from edge_worker.yardstick import typical_s, yardstick_s

_YARDSTICK_EVERY_S = 0.0015
"""Of the workload's CPU time."""
_LEAST_REST_S = 0.02
"""A frame after a rest starts cold, so rests are few."""


def perform(workload: Workload, frames: Sequence[bytes], rest: Callable[[Reply], None] | None = None) -> Reply:
    """Run the workload on each frame and count this thread's CPU time. A failure ends the part, not the worker.

    Between frames, `rest` gets the reply so far, and may sleep.
    """
    ask_for_work_slice(len(frames))
    reply = Reply()
    samples = []  # only after frames: a cold yardstick is slowed far more than a cold frame
    sampled_at_s = 0.0
    try:
        for left, frame in enumerate(frames, 1 - len(frames)):
            started = thread_time()
            found = workload(frame)
            reply.cpu_s += thread_time() - started
            reply.detections.append(found.astype("<f4", copy=False).tobytes())
            if not left or reply.cpu_s - sampled_at_s >= _YARDSTICK_EVERY_S:
                samples.append(yardstick_s())
                sampled_at_s = reply.cpu_s
                if left and rest:
                    rest(reply)
    except Exception as error:
        reply.error = "bad_frame" if isinstance(error, FrameError) else "workload_error"
        reply.detail = ascii(str(error))[1:-1][:500]
    reply.yardstick_s = typical_s(samples or [yardstick_s()])
    return reply


class Lane:
    def __init__(self, workload: Workload, send: Callable[[Part, Reply], None]) -> None:
        self._workload, self._send = workload, send
        self._loop = asyncio.get_running_loop()
        self._thread = ThreadPoolExecutor(1)
        self._pace = Pace()
        self._queue: deque[tuple[Part, list[bytes] | None, float]] = deque()
        self._free_s = -inf
        self._hurry = Event()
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
        self._pace.change(at_s, factor)
        self._hurry.set()
        self._ring()

    def close(self) -> None:
        self._serving.cancel()
        self._hurry.set()
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _rest(self, part: Part, frames: int, start_s: float, so_far: Reply) -> None:
        """On the work thread. Once the lane's speed has been changed, its work runs flat out."""
        wait_s = start_s + resume_s(part, so_far, frames) - self._loop.time()
        if wait_s > _LEAST_REST_S:
            self._hurry.wait(wait_s)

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
