"""One Work stream: its orders, its lanes and its replies."""

import asyncio

from edge_worker import limits
from edge_worker.lane import Lane
from edge_worker.pacing import SenderClock
from edge_worker.proto.worker_pb2 import Orders, Part, Replies, Reply
from edge_worker.workload import Workload

_FRAME_BYTES = 64
"""What holding even an empty frame costs."""


class BadOrders(ValueError):
    """The stream cannot go on."""


class Shift:
    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._now = asyncio.get_running_loop().time
        self._clock = SenderClock()
        self._lanes: dict[str, Lane] = {}
        self._held: dict[int, int] = {}
        """The bytes of each part that is not answered yet."""
        self._held_bytes = 0
        self._ahead: list[bytes] = []
        """The next part's first frames."""
        self._ahead_bytes = 0
        self._replies: list[Reply] = []
        self._news = asyncio.Event()

    def take(self, orders: Orders) -> None:
        received_s = self._now()
        if orders.frames:
            frames = list(orders.frames)
            self._ahead_bytes += sum(map(len, frames)) + _FRAME_BYTES * len(frames)
            if self._held_bytes + self._ahead_bytes <= limits.MAX_HELD_BYTES:
                self._ahead += frames
            else:
                self._ahead, self._ahead_bytes = [], limits.MAX_HELD_BYTES + 1  # so that the part is refused
            return
        if not (abs(orders.sent_s) < 1e10 and 0 <= orders.queued_s <= limits.MAX_SECONDS):
            raise BadOrders("sent_s or queued_s is not a clock reading")
        if len(self._replies) > limits.MAX_LANE_PARTS * len(self._lanes):
            raise BadOrders("replies are not being read")
        sent_s = self._clock.local_s(orders.sent_s, received_s, orders.queued_s)
        for change in orders.rescales:
            if not (abs(change.delay_s) <= limits.MAX_SECONDS and 0 <= change.factor <= 1e9):
                raise BadOrders("a rescale's delay or factor is out of range")
            self._lane(change.lane).rescale(sent_s + change.delay_s, change.factor)
        most = limits.MAX_SECONDS
        for part in orders.parts:
            signed = abs(part.delay_s) + abs(part.harness_cpu_s)
            if not (signed <= most and 0 <= part.fixed_s <= most and 0 <= part.yardstick_s <= 1):
                raise BadOrders(f"part {part.id}: a delay or duration is out of range")
            if not 0 <= part.stretch <= 1e12 or part.id in self._held:
                raise BadOrders(f"part {part.id}: its stretch is out of range, or its id is in use")
            ahead, size = self._ahead, self._ahead_bytes + sum(map(len, part.frames)) + len(part.padding)
            self._ahead, self._ahead_bytes = [], 0
            refused = self._held_bytes + size > limits.MAX_HELD_BYTES
            self._held[part.id] = 0 if refused else size
            self._held_bytes += self._held[part.id]
            # Its time counts from when it was due to start even if that has passed: our transport is not the system's.
            lane, ready_s = self._lane(part.lane), sent_s + part.delay_s
            if refused:
                lane.add(Part(id=part.id), None, ready_s)
            else:
                lane.add(part, ahead, ready_s)
        if orders.ping:
            self._news.set()

    async def replies(self) -> Replies:
        """Everything that has become due since the last call, as one message."""
        await self._news.wait()
        self._news.clear()
        batch, self._replies = self._replies, []
        return Replies(replies=batch)

    def close(self) -> None:
        for lane in self._lanes.values():
            lane.close()

    def _lane(self, name: str) -> Lane:
        if name not in self._lanes:
            if len(self._lanes) >= limits.MAX_LANES or len(name) > limits.MAX_LANE_NAME:
                raise BadOrders(f"more than the limit of {limits.MAX_LANES} lanes, or too long a name for one")
            self._lanes[name] = Lane(self._workload, self._finished)
        elif self._lanes[name].overfull:
            raise BadOrders("more parts or rescales wait in a lane than the limit")
        return self._lanes[name]

    def _finished(self, part: Part, reply: Reply) -> None:
        self._held_bytes -= self._held.pop(part.id)
        self._replies.append(reply)
        self._news.set()
