"""One policy's figures, added up batch by batch so that memory does not grow with the records."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec import Struct, field

from testbed.results.records import JobRecord


class Summary(Struct, kw_only=True):
    """Latency, energy and cost are over the jobs that finished, late ones included; None if there were none."""

    scenario: str
    backend: str
    policy: str
    seed: int
    jobs: int
    on_time: int
    late: int
    failed: int
    drop_ratio: float | None
    latency_mean_s: float | None
    latency_p95_s: float | None
    energy_mean_j: float | None
    """Estimated."""
    cost_mean: float | None
    throughput_gcycles_per_s: float
    """On-time work over the scenario's duration."""
    frames: int
    detections: int
    wall_s: float = 0.0
    dilation: float = 1.0
    complete: bool = True
    trusted: bool = True
    distrust: list[str] = field(default_factory=list)
    """Why not."""
    lateness_share: float = 0.0
    """The part of all latency that is the harness's own lateness."""
    on_time_ap: float | None = None
    """Live, on labelled frames: Moderate AP at IoU 0.5, with the cars of late or failed jobs missed."""


class Tally:
    def __init__(self) -> None:
        self.jobs = self.on_time = self.detections = 0
        self.latencies_s = array("d")
        self.energy_j = self.cost = self.on_time_cycles = self.items = self.lateness_s = 0.0
        self.first_s, self.last_s = np.inf, 0.0

    def add(self, jobs: Sequence[JobRecord]) -> None:
        if not jobs:
            return
        self.jobs += len(jobs)
        self.first_s = min(self.first_s, min([job.arrival_s for job in jobs]))
        self.last_s = jobs[-1].end_s
        # Sums run in job order, so that they do not depend on where batches were cut.
        energy_j, cost, cycles, items = self.energy_j, self.cost, self.on_time_cycles, self.items
        on_time, keep = 0, self.latencies_s.append
        for job in jobs:
            if job.latency_s is not None and job.cost is not None:
                keep(job.latency_s)
                energy_j += job.energy_j
                cost += job.cost
                items += job.items
                if job.outcome == "on_time":
                    on_time += 1
                    cycles += job.cycles
                if job.lateness_s or job.detections:
                    self.lateness_s += job.lateness_s
                    self.detections += job.detections
        self.energy_j, self.cost, self.on_time_cycles, self.items = energy_j, cost, cycles, items
        self.on_time += on_time

    def summary(self, duration_s: float, **facts: Any) -> Summary:
        latencies, finished = np.asarray(self.latencies_s), len(self.latencies_s)
        figures: dict[str, Any] = {
            "jobs": self.jobs,
            "on_time": self.on_time,
            "late": finished - self.on_time,
            "failed": self.jobs - finished,
            "drop_ratio": (self.jobs - self.on_time) / self.jobs if self.jobs else None,
            "latency_mean_s": float(latencies.mean()) if finished else None,
            "latency_p95_s": float(np.quantile(latencies, 0.95)) if finished else None,
            "energy_mean_j": self.energy_j / finished if finished else None,
            "cost_mean": self.cost / finished if finished else None,
            "throughput_gcycles_per_s": self.on_time_cycles / duration_s / 1e9 if duration_s else 0.0,
            "frames": round(self.items),
            "detections": self.detections,
            "lateness_share": self.lateness_s / float(latencies.sum()) if finished else 0.0,
        }
        return Summary(**(figures | facts))
