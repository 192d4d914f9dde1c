"""Means and paired differences. The seed is the unit of replication: jobs within a run are correlated."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

CONFIDENCE = 0.95


class Estimate(NamedTuple):
    mean: float
    margin: float | None
    """Half the width of Student's t interval. One seed gives none."""
    seeds: int

    @property
    def excludes_zero(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin


def by_seed(values: Iterable[tuple[int, float | None]]) -> dict[int, float]:
    """Repeats of a seed share their jobs, so they are averaged and count once."""
    repeats = defaultdict(list)
    for seed, value in values:
        if value is not None:
            repeats[seed].append(value)
    return {seed: fmean(values) for seed, values in repeats.items()}


def estimate(values: Collection[float]) -> Estimate | None:
    count = len(values)
    if count < 2:
        return Estimate(fmean(values), None, 1) if values else None
    from scipy.special import stdtrit  # slow to import, and one seed needs none

    quantile = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2))
    return Estimate(fmean(values), quantile * stdev(values) / sqrt(count), count)


def paired(values: Mapping[int, float], baseline: Mapping[int, float]) -> Estimate | None:
    """`values` less `baseline`, over the seeds that both have."""
    return estimate([value - baseline[seed] for seed, value in values.items() if seed in baseline])
