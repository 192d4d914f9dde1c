"""What may be compared with what: trials, grouped by their settings."""

from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from testbed.reports.statistics import by_seed
from testbed.results.run import Run
from testbed.results.summary import Summary

Value = float | str
Point = tuple[Value, ...]
"""A value for each of a study's parameters."""
UNTRUSTED, INCOMPLETE = "UNTRUSTED", "INCOMPLETE"


class Metric(NamedTuple):
    field: str
    """Of `Summary`."""
    title: str
    scale: float = 1.0
    """From the stored value to the shown one."""


METRICS = (
    Metric("latency_mean_s", "Mean latency (s)"),
    Metric("latency_p95_s", "95th pct. latency (s)"),
    Metric("drop_ratio", "Dropped (%)", 100),
    Metric("energy_mean_j", "Est. energy (J)"),
    Metric("cost_mean", "Est. cost"),
    Metric("throughput_gcycles_per_s", "On time (Gcycle/s)"),
    Metric("on_time_ap", "AP on time (%)"),
)


@dataclass(frozen=True)
class Trial:
    """One policy on one seed."""

    summary: Summary
    point: Point = ()
    run: Run | None = None
    """A sweep keeps no records."""

    @property
    def doubt(self) -> str:
        if not self.summary.complete or (self.run and not self.run.info.complete):
            return INCOMPLETE
        return "" if self.summary.trusted else UNTRUSTED


def doubt_of(trials: Iterable[Trial]) -> str:
    """Empty if every trial is complete and trusted."""
    return ", ".join(sorted({trial.doubt for trial in trials} - {""}))


def marked(policy: str, doubt: str) -> str:
    return f"{policy} ({doubt})" if doubt else policy


def values_of(trials: Iterable[Trial], metric: Metric) -> dict[int, float]:
    return by_seed((trial.summary.seed, getattr(trial.summary, metric.field)) for trial in trials)


def dotted(scenario: dict[str, Any]) -> dict[str, Any]:
    """A scenario's settings under keys such as "jobs.deadline_s", without its name and description."""
    settings: dict[str, Any] = {}
    for key, value in scenario.items():
        if isinstance(value, dict):
            settings |= {f"{key}.{inner}": one for inner, one in value.items()}
        elif key not in ("name", "description"):
            settings[key] = value
    return settings


def shown(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"


@dataclass
class Study:
    """Trials on one backend, dataset and workload. Those at one point differ only in policy and seed."""

    name: str
    backend: str
    parameters: list[str]
    axes: list[str]
    """The parameters that vary independently."""
    trials: list[Trial]
    dataset: str = ""
    workload: str = ""
    by_formula: bool = False
    """Latency follows the rail paper's formula, not the jobs' own times."""
    complete: bool = True
    """False for a sweep with cells still to run."""
    slug: str = ""
    """Starts its files' names."""

    @cached_property
    def points(self) -> dict[Point, dict[str, list[Trial]]]:
        """The trials at each point, by policy."""
        points: dict[Point, dict[str, list[Trial]]] = defaultdict(lambda: defaultdict(list))
        for trial in self.trials:
            points[trial.point][trial.summary.policy].append(trial)
        order = sorted(points, key=lambda point: [(isinstance(value, str), value) for value in point])
        return {point: dict(points[point]) for point in order}

    @cached_property
    def metrics(self) -> list[Metric]:
        return [metric for metric in METRICS if values_of(self.trials, metric)]

    @property
    def title(self) -> str:
        return f"{self.name} on {self.backend}"

    @property
    def basis(self) -> str:
        """Where its numbers come from."""
        basis = "simulated" if self.backend == "sim" else f"measured on {self.backend} workers"
        if self.backend != "sim" and self.dataset:
            basis += ", synthetic frames" if self.dataset == "synthetic" else f", frames from {Path(self.dataset).name}"
        if self.workload not in ("", "none", "detector"):
            basis += f", workload {Path(self.workload).name}"
        if self.by_formula:
            basis += ", latency by the rail paper's formula"
        return basis if self.complete else f"{basis}; sweep {INCOMPLETE}"

    def describe(self, point: Point, only: Container[str] | None = None) -> str:
        pairs = zip(self.parameters, point, strict=True)
        return ", ".join(f"{name} = {shown(value)}" for name, value in pairs if only is None or name in only)
