"""What the engine keeps about a task between its decision and its record."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from testbed.engine.ledger import Lane, Part
from testbed.engine.radio import AccessPoint, Slice
from testbed.results.records import TaskRecord
from testbed.scenario.dag import Stage
from testbed.world.jobs import Job


@dataclass(slots=True, eq=False)  # not a Struct, whose fields are five times slower to write
class Task:
    """One attempt at a task. A retry is a new Task with the same id."""

    id: int
    job: Job
    stage: Stage
    items: float
    ready_s: float
    due_s: float
    path: tuple[TaskRecord, ...]
    """The chain of tasks that each held up the next, ending with the one that released this one."""
    attempts: int = 1
    energy_j: float = 0.0
    """Of earlier attempts."""
    cpu_s: float = 0.0
    # The decision, which is enough to dispatch the task again:
    slice: Slice | None = None
    setting: float = 0.0
    """Transmit power, or CPU frequency when there is no slice."""
    lanes: Sequence[Lane] = ()
    ratios: Sequence[float] = ()
    open: bool = True
    # Set at dispatch:
    decided_s: float = 0.0
    send_s: float = 0.0
    air_s: float = 0.0
    """Spent sending the input."""
    return_s: float = 0.0
    """The result's time on an unharmed link."""
    point: AccessPoint | None = None
    servers: Sequence[str] = ()
    executed: Sequence[float] = ()
    parts: Sequence[Part] = ()
    open_parts: int = 0
    starts_s: Any = ()
    ends_s: Any = ()
    """Lists with a time or None for each server."""
    service_s: float = 0.0
    """Spent computing, over all its parts, and returning the result."""
    # Set as parts finish, for the one whose result is ready last:
    gathered_s: float = -1.0
    arrived_s: float = 0.0
    started_s: float = 0.0
    ended_s: float = 0.0
    lateness_s: float = 0.0
    decision_s: float = 0.0
    detections: int = 0
