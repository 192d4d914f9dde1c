"""Views as observations, and actions as decisions. The environments and the adapter share them."""

from collections.abc import Sequence
from math import isfinite
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from testbed.engine.views import Option, SplitView, TaskView
from testbed.errors import PolicyError
from testbed.model.formulas import offload_energy_j, weighted_cost
from testbed.scenario.layout import LOCAL, lay_out
from testbed.scenario.schema import Scenario

Observation = NDArray[np.float32]
Mask = NDArray[np.bool_]
BOUND = 20.0
"""Observations lie within this of 0."""
_LATENCY = attrgetter("latency_s")


def _squashed(features: list[float]) -> Observation:
    """asinh keeps small values as they are and large ones in reach of a network."""
    values = np.arcsinh(np.array(features, np.float32))
    return values if np.abs(values).max() <= BOUND else values.clip(-BOUND, BOUND)


class PlacementCodec:
    """Slot 0 is the terminal's CPU, and slot i is the scenario's i-th slice."""

    def __init__(self, scenario: Scenario) -> None:
        self._slot_of = {name: slot for slot, name in enumerate([LOCAL, *lay_out(scenario).slices])}
        self.slots = len(self._slot_of)
        self.size = 5 + 8 * self.slots

    def forced(self, task: TaskView) -> Option | None:
        """The only possible answer, where there is no choice to make."""
        return task.options[0] if len(task.options) == 1 else None

    def observe(self, task: TaskView) -> tuple[Observation, Mask]:
        features = [task.cycles / 1e9, task.time_left_s, task.job_time_left_s, task.share, task.later_share]
        features += [0.0] * (self.size - 5)
        mask = [False] * self.slots
        for option in task.options:
            slot = self._slot_of[option.name]
            mask[slot] = True
            # fmt: off
            features[5 + 8 * slot : 13 + 8 * slot] = (
                1.0, option.cost, option.latency_s, option.energy_j, option.meets_deadline,
                option.radio_wait_s, option.queue_s, option.compute_s,
            )
            # fmt: on
        return _squashed(features), np.array(mask)

    def decide(self, task: TaskView, action: Any) -> Option:
        """A masked slot stands for the earliest-finishing option, so agents that know no masks still run."""
        try:
            slot = action if type(action) is int else np.asarray(action).item()
        except ValueError:
            slot = None
        if slot not in range(self.slots):
            raise PolicyError(f"the action {action!r:.60} is not one whole number from 0 to {self.slots - 1}")
        for option in task.options:
            if self._slot_of[option.name] == slot:
                return option
        return min(task.options, key=_LATENCY)

    def estimate(self, task: TaskView, answer: Option) -> float:
        return answer.cost


class SplitCodec:
    """One slot for each candidate, in the order in which they would finish the whole task."""

    def __init__(self, scenario: Scenario) -> None:
        widest = max(len(plan.speeds_hz) for plan in lay_out(scenario).slices.values())
        self.slots = min(widest, scenario.candidates or widest)
        self.size = 4 + 5 * self.slots
        self._weights = scenario.weights
        self._order: list[int] = []
        self._waits_s: list[float] = []
        self._wholes_s: list[float] = []

    def forced(self, task: SplitView) -> list[float] | None:
        """The only possible answer, where there is no choice to make."""
        return [1.0] if len(task.servers) == 1 else None

    def observe(self, task: SplitView) -> tuple[Observation, Mask]:
        speeds_hz, cycles = task.speeds_hz, task.cycles
        self._waits_s = waits_s = task.waits_s
        self._wholes_s = wholes_s = [cycles / speed for speed in speeds_hz]
        ends_s = [wait + whole for wait, whole in zip(waits_s, wholes_s, strict=True)]
        self._order = sorted(range(len(ends_s)), key=ends_s.__getitem__)
        least_s, total_hz = min(waits_s), sum(speeds_hz)
        features = [cycles / total_hz, task.time_left_s, task.transfer_s, task.later_share]
        for index in self._order:
            features += (1.0, waits_s[index], waits_s[index] - least_s, wholes_s[index], speeds_hz[index] / total_hz)
        absent = self.slots - len(ends_s)
        return _squashed(features + [0.0] * (5 * absent)), np.array([True] * len(ends_s) + [False] * absent)

    def decide(self, task: SplitView, action: Any) -> list[float]:
        """For the task last observed. -1 gives a server nothing; if all get nothing, they share equally."""
        try:
            values = np.asarray(action, np.float64).ravel().tolist()
        except (TypeError, ValueError):
            values = []
        if len(values) != self.slots or not isfinite(sum(values)):
            raise PolicyError(" ".join(f"the action {action!r:.80} is not {self.slots} finite numbers".split()))
        weights = [0.0] * len(self._order)
        for index, value in zip(self._order, values, strict=False):
            weights[index] = 0.0 if value < -1 else 2.0 if value > 1 else value + 1
        total = sum(weights)
        return [weight / total for weight in weights] if total else [1 / len(weights)] * len(weights)

    def estimate(self, task: SplitView, answer: Sequence[float]) -> float:
        end_s = busy_s = 0.0
        for ratio, wait_s, whole_s in zip(answer, self._waits_s, self._wholes_s, strict=True):
            if ratio:
                busy_s += ratio * whole_s
                end_s = max(end_s, wait_s + ratio * whole_s)
        energy_j = offload_energy_j(0.0, 0.0, busy_s, task.slice_power_w)
        return weighted_cost(task.transfer_s + end_s, energy_j, self._weights.time, self._weights.energy)
