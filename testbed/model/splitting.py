"""Dividing work among servers."""

from collections.abc import Sequence
from math import floor, inf

import numpy as np
from numpy.typing import NDArray


def largest_remainder(total: int, ratios: Sequence[float]) -> list[int]:
    """Whole counts that add up to `total`, as near to `ratios` (which add up to 1) as can be."""
    counts = []
    shortfalls = []
    for ratio in ratios:
        exact = total * ratio
        whole = floor(exact)
        counts.append(whole)
        shortfalls.append(whole - exact)
    for index in sorted(range(len(counts)), key=shortfalls.__getitem__)[: total - sum(counts)]:
        counts[index] += 1
    return counts


def water_level_s(cycles: float, waits_s: Sequence[float], speeds_hz: Sequence[float]) -> float:
    """The earliest time by which servers with these waits can finish `cycles` between them."""
    level = inf
    work, capacity = cycles, 0.0
    for wait, speed in sorted(zip(waits_s, speeds_hz)):  # noqa: B905 (the keyword costs as much as the sort)
        if wait >= level:
            break
        work += wait * speed
        capacity += speed
        level = work / capacity
    return level


def water_filling(cycles: float, waits_s: Sequence[float], speeds_hz: Sequence[float]) -> list[float]:
    """The ratios at which every server used finishes at the water level."""
    level = water_level_s(cycles, waits_s, speeds_hz)
    work = [(level - wait) * speeds_hz[index] if wait < level else 0.0 for index, wait in enumerate(waits_s)]
    total = sum(work)
    if total == 0:  # so little work that the level rounds to the least wait
        work[int(np.argmin(waits_s))] = total = 1.0
    return [amount / total for amount in work]


def whole_items(totals: NDArray[np.float64], shares: Sequence[float]) -> NDArray[np.int64]:
    """Each job's items for each task: running totals are rounded, so a job keeps its size. At least 1."""
    edges = np.rint(np.rint(totals)[:, None] * np.cumsum(shares)).astype(np.int64)
    items: NDArray[np.int64] = np.diff(edges, prepend=0).clip(min=1)
    return items
