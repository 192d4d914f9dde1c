"""The papers' claims, each put to the seeds of a sweep."""

from collections.abc import Callable, Iterator
from statistics import fmean
from typing import Any

import pandas as pd

from testbed.reports.statistics import paired

LATENCY, ENERGY, DROPS = "latency_mean_s", "energy_mean_j", "drop_ratio"
COST, THROUGHPUT = "cost_mean", "throughput_gcycles_per_s"
ALIKE = 2.0
"""Percent within which two figures count as the same."""
BASELINES = ["local", "minco", "djrom"]
Claims = Iterator[tuple[str, str]]


def picker(table: pd.DataFrame, parameter: str = "") -> Callable[..., dict[int, float]]:
    def pick(metric: str, policy: str | list[str], at: Any = None) -> dict[int, float]:
        """For each seed, the mean over these policies, at this value of the parameter or over all its values."""
        rows = table[table.policy.isin([policy] if isinstance(policy, str) else policy)]
        rows = rows if at is None else rows[rows[parameter] == at]
        return rows.groupby("seed")[metric].mean().to_dict()

    return pick


def change(values: dict[int, float], baseline: dict[int, float]) -> tuple[float, float]:
    """The change from one mean to the other and its 95% margin, in percent: the delta method on paired seeds."""
    base = fmean(baseline.values())
    ratio = fmean(values.values()) / base
    residual = paired(values, {seed: ratio * value for seed, value in baseline.items()})
    return 100 * (ratio - 1), 100 * residual.margin / base


def _judged(values: dict[int, float], baseline: dict[int, float], least: float, most: float) -> str:
    if not values or not baseline:
        return "no weights"
    mean, margin = change(values, baseline)
    inside = least < mean - margin and mean + margin < most
    outside = mean + margin <= least or mean - margin >= most
    return f"{'**held**' if inside else 'not held' if outside else 'unclear'}: {mean:+.1f} ± {margin:.1f}%"


def less(values: dict[int, float], baseline: dict[int, float], by: float = 0.0) -> str:
    return _judged(values, baseline, -float("inf"), -by)


def more(values: dict[int, float], baseline: dict[int, float]) -> str:
    return _judged(values, baseline, 0.0, float("inf"))


def alike(values: dict[int, float], baseline: dict[int, float]) -> str:
    return _judged(values, baseline, -ALIKE, ALIKE)


def of_dsso(tables: dict[str, pd.DataFrame], agent: str) -> Claims:
    pick = picker(tables["dsso-default"])
    for name, metric, by in (("energy", ENERGY, 10.31), ("latency", LATENCY, 22.75), ("drops", DROPS, 28.71)):
        claim = f"Abstract: {name} {by}% below the baselines (we take their mean)"
        yield claim, less(pick(metric, agent), pick(metric, BASELINES), by)

    pick = picker(tables["dsso-weights"], "weights.time")
    yield (
        "Fig. 6: less latency at a time weight of 0.9 than at 0.1",
        less(*(pick(LATENCY, agent, at) for at in (0.9, 0.1))),
    )
    yield "Fig. 6: less energy at 0.1 than at 0.9", less(pick(ENERGY, agent, 0.1), pick(ENERGY, agent, 0.9))
    others = [pick(COST, agent, at) for at in (0.1, 0.3, 0.7, 0.9)]
    best = min(others, key=lambda costs: sum(costs.values()))
    yield "Fig. 6: the cost is least at 0.55 (against the best other weight)", less(pick(COST, agent, 0.55), best)

    pick = picker(tables["dsso-size"], "jobs.size_mbit")
    yield (
        "Fig. 7: less energy than `djrom` at the largest size",
        less(pick(ENERGY, agent, 48), pick(ENERGY, "djrom", 48)),
    )
    yield (
        "Fig. 8: less latency than `minco` at the largest size",
        less(*(pick(LATENCY, p, 48) for p in (agent, "minco"))),
    )
    for rival in ("minco", "djrom"):
        yield f"Fig. 9: fewer drops than `{rival}`, over all sizes", less(pick(DROPS, agent), pick(DROPS, rival))

    pick = picker(tables["dsso-deadline"], "jobs.deadline_s")
    for rival, by in zip(BASELINES, (37.76, 27.83, 12.15), strict=True):
        claim = f"Fig. 10: energy {by}% below `{rival}` at a deadline of 1.4 s"
        yield claim, less(pick(ENERGY, agent, 1.4), pick(ENERGY, rival, 1.4), by)
    for rival, by in zip(BASELINES, (24.32, 6.67, 36.67), strict=True):
        claim = f"Fig. 11: latency {by}% below `{rival}` at 1.2 s"
        yield claim, less(pick(LATENCY, agent, 1.2), pick(LATENCY, rival, 1.2), by)
    yield "Fig. 12: fewer drops at 1.4 s than at 0.6 s", less(pick(DROPS, agent, 1.4), pick(DROPS, agent, 0.6))
    yield "Fig. 12: fewer drops than `minco`, over all deadlines", less(pick(DROPS, agent), pick(DROPS, "minco"))


def of_learning(curves: pd.DataFrame) -> Claims:
    """`curves` has a row for each rate, seed and tenth of the training."""

    def reward(rate: float, tenths: range) -> dict[int, float]:
        return curves[(curves.rate == rate) & curves.tenth.isin(tenths)].groupby("seed").reward.mean().to_dict()

    early, late = range(5), range(7, 10)
    for rate in (0.001, 0.015):
        yield (
            f"0.01 learns faster than {rate} (reward in the first half)",
            more(reward(0.01, early), reward(rate, early)),
        )
        yield f"0.01 ends higher than {rate} (reward in the last 30%)", more(reward(0.01, late), reward(rate, late))


def of_rail(by_k: pd.DataFrame, by_rate: pd.DataFrame, agent: str) -> Claims:
    pick = picker(by_rate, "jobs.passengers")

    def against(metric: str, rival: str, at: int) -> tuple[dict[int, float], dict[int, float]]:
        return pick(metric, agent, at), pick(metric, rival, at)

    yield "Abstract, rate 20: delay 5% below random", less(*against(LATENCY, "random-split", 20), 5)
    yield "Abstract, rate 20: delay 13% below no partition", less(*against(LATENCY, "no-partition", 20), 13)
    yield "Abstract, rate 20: throughput like random's", alike(*against(THROUGHPUT, "random-split", 20))
    yield "Abstract, rate 50: delay like random's", alike(*against(LATENCY, "random-split", 50))
    yield "Abstract, rate 50: delay 2% below no partition", less(*against(LATENCY, "no-partition", 50), 2)
    yield "Abstract, rate 50: less throughput than random", less(*against(THROUGHPUT, "random-split", 50))
    yield (
        "Fig. 4b: more throughput at rate 30 than at 40",
        more(pick(THROUGHPUT, agent, 30), pick(THROUGHPUT, agent, 40)),
    )
    yield "Fig. 5b: more delay at rate 50 than at 20", more(pick(LATENCY, agent, 50), pick(LATENCY, agent, 20))
    yield "Fig. 5b: more delay than random, at rate 40", more(*against(LATENCY, "random-split", 40))

    pick = picker(by_k, "candidates")
    yield "Fig. 4a: more throughput at K = 10 than at 5", more(pick(THROUGHPUT, agent, 10), pick(THROUGHPUT, agent, 5))
    yield "Fig. 4a: more throughput at K = 8 than at 10", more(pick(THROUGHPUT, agent, 8), pick(THROUGHPUT, agent, 10))
    yield "Fig. 5a: less delay at K = 10 than at 5", less(pick(LATENCY, agent, 10), pick(LATENCY, agent, 5))
    yield "Fig. 5a: more delay than random, at K = 5", more(*against(LATENCY, "random-split", 5))
