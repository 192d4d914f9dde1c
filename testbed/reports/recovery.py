"""Faults as spans of time, and how long the system took to get over each."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.typing import NDArray

from testbed.results.records import FaultRecord

DEFINITION = (
    "The time to recover runs from a fault's end until the number of open jobs first falls to its mean before "
    "the run's first fault, rounded up."
)
Floats = NDArray[np.float64]


@dataclass
class Outage:
    kind: str
    target: str
    planned: bool
    start_s: float
    end_s: float | None = None
    recovery_s: float | None = None
    remark: str = ""
    """Why there is no time to recover."""


def outages_of(records: Iterable[FaultRecord]) -> list[Outage]:
    """Overlapping faults of one kind on one target make one outage."""
    outages: list[Outage] = []
    current: dict[tuple[str, str], Outage] = {}
    depth: Counter[tuple[str, str]] = Counter()
    for record in records:
        key = (record.kind if record.planned else "", record.target)  # a frozen worker may come back as a lost one
        if record.begins:
            if not depth[key]:
                current[key] = Outage(record.kind, record.target, record.planned, record.time_s)
                outages.append(current[key])
            depth[key] = depth[key] + 1 if record.planned else 1
        elif depth[key]:
            depth[key] -= 1
            if not depth[key]:
                current[key].end_s = record.time_s
    return outages


def time_recoveries(outages: list[Outage], arrivals_s: Floats, ends_s: Floats, duration_s: float) -> None:
    """Fill in each outage's time to recover, as DEFINITION says, from the times of all of a run's jobs."""
    if not outages:
        return
    first_s = outages[0].start_s
    job_seconds = float(np.sum(np.minimum(ends_s, first_s) - np.minimum(arrivals_s, first_s)))
    usual = ceil(job_seconds / first_s) if job_seconds > 0 else 0
    arrivals_s, ends_s = np.sort(arrivals_s), np.sort(ends_s)
    moments_s = np.union1d(ends_s, [outage.end_s for outage in outages if outage.end_s is not None])
    open_jobs = np.searchsorted(arrivals_s, moments_s, "right") - np.searchsorted(ends_s, moments_s, "right")
    # Once arrivals stop, any backlog drains, which says nothing about recovery.
    calm_s = moments_s[(open_jobs <= usual) & (moments_s < duration_s)]
    for outage in outages:
        if outage.end_s is None:
            outage.remark = "the fault outlasted the run"
        elif not usual:
            outage.remark = "no jobs before the first fault"
        elif (index := int(np.searchsorted(calm_s, outage.end_s))) == len(calm_s):
            outage.remark = "not recovered while jobs arrived"
        else:
            outage.recovery_s = float(calm_s[index]) - outage.end_s
