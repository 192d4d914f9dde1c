"""How good `dsso` and `td3` are in the simulator, on seeds that no training uses, with 95% confidence intervals.

python benchmarks/agent_quality.py [FOLDER...]

Each FOLDER holds a dsso.onnx and a td3.onnx, and gets a column. Without any, the shipped weights are judged.
Every comparison is paired: both policies get the same jobs.
"""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from testbed import Option, SplitView, TaskView, load_scenario
from testbed.model.splitting import water_filling
from testbed.simulate import simulate
from testbed_agents.dsso import Dsso
from testbed_agents.learned import SHIPPED
from testbed_agents.splits import WaterFilling
from testbed_agents.td3 import whole_frames

SEEDS = range(1000, 1010)
T_95 = 2.262
"""Student's t for 9 degrees of freedom."""
LATENCY, ENERGY, DROPS, COST = "latency_mean_s", "energy_mean_j", "drop_ratio", "cost_mean"
THROUGHPUT = "throughput_gcycles_per_s"
Figures = NDArray[np.float64]


class Untrained(Dsso):
    """dsso's estimated cost alone, without the network."""

    def place(self, task: TaskView) -> Option:
        costs = self.process.observe(task)[1:, 1]
        return self.process.answer(task, costs.argmin(keepdims=True))


class RoundedWaterFilling(WaterFilling):
    """Water-filling with td3's rounding to whole frames."""

    def split(self, task: SplitView) -> list[float]:
        return whole_frames(water_filling(task.cycles, task.waits_s, task.speeds_hz), task, task.waits_s)


@cache
def summaries(policy: Any, scenario: str, settings: tuple[tuple[str, Any], ...]) -> list[Any]:
    loaded = load_scenario(scenario, dict(settings))
    return [simulate(loaded, policy, seed) for seed in SEEDS]


def on(scenario: str, **settings: Any) -> Callable[[Any, str], Figures]:
    def figures(policy: Any, name: str) -> Figures:
        return np.array([getattr(summary, name) for summary in summaries(policy, scenario, tuple(settings.items()))])

    return figures


class Row(NamedTuple):
    what: str
    ours: Figures
    theirs: Figures
    at_most: float | None = None
    at_least: float | None = None
    """Targets for the change, in percent."""

    @property
    def target(self) -> str:
        if self.at_most is not None:
            return f"at most {self.at_most:+g}%"
        return "" if self.at_least is None else f"at least {self.at_least:+g}%"

    @property
    def cell(self) -> str:
        """The ratio of the means, with its interval by the delta method."""
        ratio = self.ours.mean() / self.theirs.mean()
        margin = T_95 * (self.ours - ratio * self.theirs).std(ddof=1) / len(SEEDS) ** 0.5 / self.theirs.mean()
        change = 100 * (ratio - 1)
        missed = (self.at_most is not None and change > self.at_most) or (self.at_least and change < self.at_least)
        return f"{change:+.1f}% ± {100 * margin:.1f}{' (missed)' if missed else ''}"


def placement_rows(dsso: str, both: str) -> Iterator[Row]:
    usual, busy = on("dsso", duration=200), on("dsso", duration=80, load=2.5)
    for label, name, claim in (("energy", ENERGY, 10.31), ("latency", LATENCY, 22.75), ("drops", DROPS, 28.71)):
        mean = np.mean([usual(policy, name) for policy in ("local", "minco", "djrom")], axis=0)
        yield Row(f"`dsso` {label} against the mean of `local`, `minco` and `djrom`", usual(dsso, name), mean, -claim)
    for policy in ("local", "minco", "djrom", "myopic"):
        limit = 2 if policy == "myopic" else 0
        yield Row(f"`dsso` cost against `{policy}`", usual(dsso, COST), usual(policy, COST), limit)
    yield Row("The same at load 2.5", busy(dsso, COST), busy("myopic", COST), 0)
    for slices in (1, 3, 4, 6, 8):
        cut = on("dsso", duration=80, slices=slices)
        yield Row(f"The same with `--slices {slices}`", cut(dsso, COST), cut("myopic", COST), 2)
    for vcpu in (8, 56):
        sized = on("dsso", duration=80, vcpu=vcpu)
        yield Row(f"The same with `--vcpu {vcpu}`", sized(dsso, COST), sized("myopic", COST))
    for suffix, figures in (("", usual), (" at load 2.5", busy)):
        yield Row(f"`dsso` drops against `myopic`{suffix}", figures(dsso, DROPS), figures("myopic", DROPS))
        for label, name in (("cost", COST), ("drops", DROPS)):
            yield Row(f"`dsso` {label} against no network{suffix}", figures(dsso, name), figures(Untrained, name))
        yield Row(f"`dsso+td3` cost against `dsso`{suffix}", figures(both, COST), figures(dsso, COST), 0)


def split_rows(td3: str) -> Iterator[Row]:
    even = on("hsr")
    for policy, limit in (("random-split", -50), ("uniform", 0)):
        yield Row(f"`td3` latency against `{policy}`, `hsr`", even(td3, LATENCY), even(policy, LATENCY), limit)
    for count in range(3, 11):
        uneven = on("hsr-hetero", candidates=count)
        what = f"`td3` latency against `water-filling`, `hsr-hetero`, K = {count}"
        yield Row(what, uneven(td3, LATENCY), uneven("water-filling", LATENCY), 8)
    smooth = on("hsr-hetero", **{"work.continuous": True})
    yield Row("The same at K = 5, with continuous sizes", smooth(td3, LATENCY), smooth("water-filling", LATENCY), 8)
    five = on("hsr-hetero", candidates=5)
    yield Row(
        "The same at K = 5, with `td3`'s rounding for both", five(td3, LATENCY), five(RoundedWaterFilling, LATENCY)
    )
    for scenario, rate in (("hsr", 50), ("hsr-hetero", 40)):
        over = on(scenario, **{"jobs.passengers": rate})
        what = f"`td3` on-time throughput against `water-filling`, `{scenario}`, arrival rate {rate}"
        yield Row(what, over(td3, THROUGHPUT), over("water-filling", THROUGHPUT), at_least=10)
        yield Row("Its mean latency there, late jobs included", over(td3, LATENCY), over("water-filling", LATENCY))


def main(folders: list[Path]) -> None:
    columns = []
    for folder in folders:
        dsso, td3 = f"dsso@{folder}/dsso.onnx", f"td3@{folder}/td3.onnx"
        columns.append([*placement_rows(dsso, f"{dsso}+{td3}"), *split_rows(td3)])
    print("| Comparison | Target | Ours | Theirs |", *(f"{folder.name} |" for folder in folders))
    print("|---" * (4 + len(folders)) + "|")
    for rows in zip(*columns, strict=True):
        first = rows[0]
        cells = [first.what, first.target, f"{first.ours.mean():.3f}", f"{first.theirs.mean():.3f}"]
        print("|", " | ".join(cells + [row.cell for row in rows]), "|")


if __name__ == "__main__":
    main([Path(name) for name in sys.argv[1:]] or [SHIPPED])
