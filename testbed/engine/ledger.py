"""The orchestrator's ledger: nominal work dispatched to each lane, corrected by completions."""

from __future__ import annotations

from collections import deque
from math import inf
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from testbed.engine.state import Task

_EXACT_QUEUE = 32
"""Up to this many outstanding parts, every completion corrects the plan."""


class Clock:
    __slots__ = ("now_s",)

    def __init__(self) -> None:
        self.now_s = 0.0


class Part(Struct, eq=False):
    """The share of a task that one lane runs. Background load has no task."""

    task: Task | None
    lane: Lane
    slot: int
    """Its place among the task's servers."""
    items: float
    ready_s: float
    """When its input has crossed the radio."""
    work_s: float
    """Cycles over the lane's nominal speed."""
    hop_s: float
    # The ledger's plan: left_s of work remain at from_s, and are done at due_s.
    from_s: float
    left_s: float
    due_s: float
    end_s: float = -1.0
    """When the backend says that it ends. Events for any other time are stale."""
    measured: Measured | None = None


class Measured(Struct, gc=False):
    """What a live backend adds to a finished part. Times are emulated seconds, but for cpu_s."""

    busy_s: float
    cpu_s: float
    lateness_s: float
    decision_s: float
    detections: int
    error: str


class Lane:
    """One FIFO queue with a speed: a slice's share of a server, or a terminal's CPU.

    Policies read `name`, `speed_hz`, `wait_s`, `queued_cycles`, `outstanding` and `up`. They must not write to
    it, and its values move on once the decision is made.
    """

    __slots__ = (
        "alone",
        "clock",
        "done_s",
        "factor",
        "free_s",
        "key",
        "name",
        "nominal_hz",
        "outstanding",
        "pending",
        "speed_hz",
        "surprises",
        "up",
        "worker",
    )

    def __init__(self, name: str, worker: str, key: str, speed_hz: float, clock: Clock) -> None:
        self.name = name
        """The server's name, or the terminal's."""
        self.speed_hz = speed_hz
        """Cycles a second, with planned slowdowns and resizes."""
        self.outstanding = 0
        """Tasks dispatched and not finished, uploads in flight included."""
        self.up = True
        self.worker = worker
        self.key = key
        """Its name within its worker."""
        self.alone = (name,)
        self.nominal_hz = speed_hz
        self.factor = 1.0
        self.clock = clock
        self.free_s = 0.0
        self.done_s = 0.0
        self.surprises = 0
        self.pending: deque[Part] = deque()

    def __repr__(self) -> str:
        return f"Lane({self.name}, speed_hz={self.speed_hz:.4g}, wait_s={self.wait_s:.4g})"

    @property
    def wait_s(self) -> float:
        """From now until all the work dispatched so far is done."""
        wait = self.free_s - self.clock.now_s
        return wait if wait > 0 else 0.0

    @property
    def queued_cycles(self) -> float:
        wait = self.free_s - self.clock.now_s
        return wait * self.speed_hz if wait > 0 else 0.0

    def add(self, task: Task | None, slot: int, items: float, ready_s: float, work_s: float, hop_s: float) -> Part:
        start_s = self.free_s if self.free_s > ready_s else ready_s
        self.free_s = due_s = start_s + work_s / self.factor
        part = Part(task, self, slot, items, ready_s, work_s, hop_s, start_s, work_s, due_s)
        self.pending.append(part)
        self.outstanding += 1
        return part

    def finish(self, now_s: float) -> None:
        """Take off the first part. If it did not end as planned, the plan for the rest moves."""
        self.outstanding -= 1
        self.done_s = now_s
        if self.pending.popleft().due_s != now_s:
            # Live, no part ends exactly as planned. A long queue is planned less often, or a backlog would feed itself.
            self.surprises += 1
            if self.surprises * _EXACT_QUEUE >= self.outstanding:
                self._plan(now_s)

    def rescale(self, now_s: float, factor: float) -> None:
        """Go on at `factor` times the nominal speed; 0 is a hang."""
        for part in self.pending:
            if part.from_s >= now_s:
                break
            part.left_s = max(0.0, part.left_s - (now_s - part.from_s) * self.factor)
        self.factor = factor
        self.speed_hz = self.nominal_hz * (factor or 1.0)
        self._plan(now_s)

    def clear(self, now_s: float) -> list[Part]:
        """Forget all its work, and return what was lost."""
        lost = list(self.pending)
        for part in lost:
            part.end_s = -1.0
        self.pending.clear()
        self.outstanding = 0
        self.free_s = self.done_s = now_s
        return lost

    def _plan(self, free_s: float) -> None:
        factor, self.surprises = self.factor, 0
        for part in self.pending:
            part.from_s = free_s if free_s > part.ready_s else part.ready_s
            part.due_s = free_s = part.from_s + part.left_s / factor if factor else inf
        self.free_s = free_s
