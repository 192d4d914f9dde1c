"""The self-check: did the harness keep time well enough for this run's numbers to be believed?"""

from array import array
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from testbed.backends.dilation import STEPS
from testbed.results.records import FaultRecord

LONG_S = 0.1
"""Intervals of at least this much wall time are judged by their relative error, and shorter ones in seconds."""
MEDIAN_SHARE, MEDIAN_S = 0.01, 0.0015
P95_SHARE, P95_S = 0.05, 0.005
MEAN_SHARE = 0.02
MODEL_BIAS = ENERGY_SHARE = 0.03


class Timing(Struct, gc=False):
    """One part, in wall seconds. Moments are on the orchestrator's clock, from the start of the run."""

    worker: str
    task: int
    decided_s: float
    decision_s: float
    ready_s: float
    start_s: float
    """Where ideal emulation starts it."""
    observed_s: float
    modelled_s: float
    """D x cycles / speed."""
    paced_s: float
    cpu_s: float
    work_cpu_s: float
    """At the calibrated host speed, less the harness's cost: what pacing stretches."""
    stretch: float
    """1 / share; 0 under modelled pacing."""
    late_j: float = 0.0
    """What holding its reply too long added to the server's estimated energy."""


class Audit:
    """Keeps 8 bytes for each part."""

    def __init__(self) -> None:
        self._late_s, self._spans_s = array("f"), array("f")
        self._deciding_s = self._modelled_s = self._drift_s = self._drift_squares = 0.0
        self._late_j = 0.0
        self._faults: Counter[str] = Counter()
        self._failures: dict[str, str] = {}

    def add(self, timing: Timing) -> None:
        ideal_s = timing.start_s + timing.paced_s
        self._late_s.append(abs(timing.observed_s - ideal_s))
        self._spans_s.append(ideal_s - timing.decided_s)
        self._deciding_s += min(abs(timing.observed_s - ideal_s), timing.decision_s)
        self._late_j += timing.late_j
        if timing.stretch:
            drift_s = timing.stretch * max(0.0, timing.work_cpu_s) - timing.modelled_s
            self._modelled_s += timing.modelled_s
            self._drift_s += drift_s
            self._drift_squares += drift_s**2

    def faults(self, records: Sequence[FaultRecord]) -> None:
        for fault in records:
            if fault.begins and not fault.planned:
                self._faults[fault.target if fault.kind == "cluster" else f"{fault.target} {fault.kind}"] += 1

    def failed(self, worker: str, detail: str) -> None:
        self._failures.setdefault(worker, detail)

    def overdue(self, workers: Sequence[str]) -> None:
        for worker in workers:
            self.failed(worker, "its work was long overdue when the run ended")

    def mishaps(self) -> list[str]:
        """What went wrong, timing apart."""
        reasons = [f"worker {worker}: {detail}" for worker, detail in list(self._failures.items())[:3]]
        if self._faults:
            shown = ", ".join(list(self._faults)[:5])
            advice = "see faults.jsonl and run again"
            if all(fault.endswith(" restarting") for fault in self._faults):
                advice = "a crash ended before its worker could be back; lengthen its for_s, or raise --dilation"
            reasons.append(f"{self._faults.total()} unplanned faults ({shown}); {advice}")
        return reasons

    def verdict(self, dilation: float, automatic: float, energy_j: float) -> list[str]:
        """Why the run, whose jobs took `energy_j` in all, is not to be trusted; empty if it is."""
        reasons = self.mishaps()
        if not self._late_s:
            return reasons
        late, spans = np.asarray(self._late_s, float), np.asarray(self._spans_s, float)
        long = spans >= LONG_S
        # A split task's latency has only its last part's lateness, but its energy has every part's.
        late_energy = self._late_j / energy_j if energy_j else 0.0
        excess = max(
            np.median(late / np.where(long, MEDIAN_SHARE * spans, MEDIAN_S)),
            np.quantile(late / np.where(long, P95_SHARE * spans, P95_S), 0.95),
            late.sum() / spans.sum() / MEAN_SHARE,
            late_energy / ENERGY_SHARE,
        )
        if excess > 1:
            wanted = max(automatic, dilation * min(2 * excess, 4) if dilation >= automatic else 0)
            step = next((step for step in STEPS if step >= wanted), STEPS[-1])
            if dilation < automatic:
                cause = f"dilation {dilation:g} is too low for this host"
            elif self._deciding_s > late.sum() / 2:
                cause = "decisions took too long, or the orchestrator was kept waiting"
            else:
                cause = "the host did not keep up; other programs or virtual machines may be using its cores"
            reasons.append(
                f"{cause} (parts ended late by {1000 * np.median(late):.1f} ms at the median and"
                f" {1000 * np.quantile(late, 0.95):.1f} ms at the 95th percentile, which makes {late_energy:.1%} of the"
                f" energy); use --dilation {step:g}"
            )
        # Work of uneven cost scatters around the model by design, so only a bias beyond that scatter counts.
        if abs(self._drift_s) > MODEL_BIAS * self._modelled_s + 2 * self._drift_squares**0.5:
            reasons.append(
                f"the host's speed moved away from its calibration, so servers ran"
                f" {self._drift_s / self._modelled_s:+.1%} off their stated time; use --set work.pacing=modelled"
            )
        return reasons
