"""A run's records, streamed once into what the figures need: 17 bytes for a job, and nothing for a task."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import add, attrgetter

import numpy as np
from msgspec import Struct

from testbed.reports.recovery import Floats, Outage, outages_of, time_recoveries
from testbed.results.records import BREAKDOWN, FaultRecord, JobRecord
from testbed.results.run import Run
from testbed.scenario.layout import LOCAL

BINS = 120
ON_TIME, LATE, FAILED = range(3)
_BATCH = 20_000
_PARTS = attrgetter(*BREAKDOWN)


@dataclass
class Digest:
    """One policy's jobs and faults in one run."""

    arrivals_s: "array[float]" = field(default_factory=lambda: array("d"))
    ends_s: "array[float]" = field(default_factory=lambda: array("d"))
    outcomes: bytearray = field(default_factory=bytearray)
    """ON_TIME, LATE or FAILED."""
    parts_s: Sequence[float] = (0.0,) * len(BREAKDOWN)
    """Summed over the jobs that finished."""
    reasons: Counter[str] = field(default_factory=Counter)
    """Why jobs failed."""
    outages: list[Outage] = field(default_factory=list)

    @property
    def spans_s(self) -> Floats:
        """From each job's arrival to its end. A failed job never finished, so its span is infinite."""
        spans_s = np.asarray(self.ends_s) - np.asarray(self.arrivals_s)
        return np.where(np.asarray(self.outcomes) == FAILED, np.inf, spans_s)


def digest(run: Run) -> dict[str, Digest]:
    digests: dict[str, Digest] = defaultdict(Digest)
    for job in run.records("jobs", JobRecord):
        one = digests[job.policy]
        one.arrivals_s.append(job.arrival_s)
        one.ends_s.append(job.end_s)
        if job.latency_s is None:
            one.outcomes.append(FAILED)
            one.reasons[job.reason] += 1
        else:
            one.outcomes.append(ON_TIME if job.outcome == "on_time" else LATE)
            one.parts_s = tuple(map(add, one.parts_s, _PARTS(job)))
    faults = list(run.records("faults", FaultRecord))
    for summary in run.summaries:
        one = digests[summary.policy]
        one.outages = outages_of(fault for fault in faults if fault.policy == summary.policy)
        if summary.complete:
            time_recoveries(one.outages, np.asarray(one.arrivals_s), np.asarray(one.ends_s), run.info.duration_s)
        else:
            for outage in one.outages:
                outage.remark = "the run did not finish"
    return digests


class Occupancy:
    """For each of some rows, the mean number of spans that are open in each of BINS equal steps of time."""

    def __init__(self, horizon_s: float) -> None:
        self.horizon_s = horizon_s
        self.pending: dict[tuple[str, str], list[float]] = defaultdict(list)
        """Starts and ends in turn, for each row."""
        self.rows: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(BINS))

    def settle(self) -> None:
        for row, times_s in self.pending.items():
            within, steps = np.modf(np.clip(np.array(times_s) * (BINS / self.horizon_s), 0, BINS))
            signs, index = np.tile((1.0, -1.0), len(times_s) // 2), steps.astype(np.int64)
            open_at_end = np.cumsum(np.bincount(index, signs, BINS + 1))
            self.rows[row] += (open_at_end - np.bincount(index, signs * within, BINS + 1))[:BINS]
        self.pending.clear()


class _Task(Struct, gc=False):
    """The fields of a task's record that a timeline reads."""

    policy: str
    placement: str
    ready_s: float
    latency_s: float
    servers: list[str]
    part_starts_s: list[float | None]
    part_ends_s: list[float | None]


def occupancies(run: Run, horizons_s: dict[str, float]) -> dict[str, Occupancy]:
    """By policy. The row (slice, server) is that lane's busy share, and (placement, "") counts open tasks."""
    result = {policy: Occupancy(horizon_s) for policy, horizon_s in horizons_s.items()}
    tasks = (task for task in run.records("tasks", _Task) if task.placement and task.policy in result)
    while batch := list(islice(tasks, _BATCH)):
        for task in batch:
            pending = result[task.policy].pending
            pending[task.placement, ""] += (task.ready_s, task.ready_s + task.latency_s)
            if task.placement != LOCAL:
                for server, start_s, end_s in zip(task.servers, task.part_starts_s, task.part_ends_s, strict=False):
                    if start_s is not None and end_s is not None:
                        pending[task.placement, server] += (start_s, end_s)
        for occupancy in result.values():
            occupancy.settle()
    return result
