"""`td3`: an actor that divides a task among any number of servers."""

from collections.abc import Sequence
from heapq import heapify, heapreplace
from math import asinh, exp
from typing import NamedTuple

from testbed import Setting, Split, SplitView, TaskRecord
from testbed.model.splitting import water_level_s
from testbed_agents.learned import Learned
from testbed_agents.process import FOREVER_S, Action, Chain, State

CUT = 0.03
"""A server whose ratio is under this part of the largest is not used."""
LATE = 0.5
"""The penalty for missing a deadline that could have been met."""
FAILED = 5.0
WASTE = 2.0
"""The weight of the capacity that a hopeless task takes from others."""
_HORIZON = 2.0
"""Capacity this many pooled times further off is worth 1/e as much."""
_FINEST = 50.0
"""Frames for each server beyond which a task is as good as continuous."""


def whole_frames(ratios: Sequence[float], task: SplitView, waits_s: Sequence[float]) -> list[float]:
    """Round each ratio down to whole frames, and give each frame left over to the server that would end it first."""
    items = task.items
    frame_cycles = task.cycles / items
    counts = [int(ratio * items) for ratio in ratios]
    ends = []
    for index, lane in enumerate(task.servers):
        frame_s = frame_cycles / lane.speed_hz
        ends.append((waits_s[index] + (counts[index] + 1) * frame_s, index, frame_s))
    heapify(ends)
    for _ in range(int(items) - sum(counts)):
        end_s, index, frame_s = ends[0]
        counts[index] += 1
        heapreplace(ends, (end_s + frame_s, index, frame_s))
    return [count / items for count in counts]


class Outlook(NamedTuple):
    task: SplitView
    waits_s: list[float]
    speeds_hz: list[float]
    pooled_s: float
    """The task's time on all its candidates at once, were they idle."""
    soonest_s: float
    """No split can finish before this, counted from the decision."""
    hopeless: bool
    """Long queues have already made it late."""


class Td3Process(Chain[SplitView]):
    """Times are in units of the task's own pooled time, so the same features serve any size and number of servers.

    A task is rewarded for ending near the soonest possible time. A hopeless one is rewarded instead for keeping out
    of the way: it pays for the capacity that it takes, and capacity counts for less the further off it is.
    """

    view = SplitView
    columns = 5

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.continuous = setting.scenario.work.continuous
        self.deadline_s = setting.scenario.jobs.deadline_s[1]

    def observe(self, task: SplitView) -> State:
        waits_s, speeds_hz, deadline_s = task.waits_s, task.speeds_hz, self.deadline_s
        if max(waits_s) > FOREVER_S:
            waits_s = [min(wait, FOREVER_S) for wait in waits_s]
        count, total_hz = len(speeds_hz), sum(speeds_hz)
        pooled_s = task.cycles / total_hz
        level_s = water_level_s(task.cycles, waits_s, speeds_hz)
        soonest_s = task.transfer_s + level_s
        hopeless = soonest_s > task.job_time_left_s and min(waits_s) > deadline_s / 2
        self.note = Outlook(task, waits_s, speeds_hz, pooled_s, soonest_s, hopeless)
        frames = _FINEST if self.continuous else min(task.items / count, _FINEST)
        values = [1.0, hopeless, frames, 1 / count, pooled_s / deadline_s]
        per_hz = count / total_hz
        for wait_s, speed_hz in zip(waits_s, speeds_hz, strict=True):
            room = (level_s - wait_s) / pooled_s
            values += (1.0, speed_hz * per_hz, room, -room, wait_s / deadline_s)
        return self._state(values)

    def answer(self, task: SplitView, action: Action) -> list[float]:
        ratios: list[float] = action.tolist()
        least = CUT * max(ratios)
        ratios = [ratio if ratio >= least else 0.0 for ratio in ratios]
        total = sum(ratios)
        ratios = [ratio / total for ratio in ratios]
        return ratios if self.continuous or self.note.hopeless else whole_frames(ratios, task, self.note.waits_s)

    def reward(self, note: Outlook, task: TaskRecord) -> float:
        if note.hopeless and task.executed_split:
            taken, horizon_s, first_s = 0.0, _HORIZON * note.pooled_s, min(note.waits_s)
            for ratio, wait_s, speed_hz in zip(task.executed_split, note.waits_s, note.speeds_hz, strict=True):
                worth = exp((first_s - wait_s) / horizon_s) * (1 - exp(-ratio * task.cycles / speed_hz / horizon_s))
                taken += speed_hz * horizon_s * worth
            return -WASTE * taken / task.cycles
        if task.outcome == "failed":
            return -FAILED
        spent_s = task.latency_s - task.retry_s - task.return_s
        missed = note.soonest_s <= note.task.job_time_left_s < spent_s
        return -asinh((spent_s - note.soonest_s) / note.pooled_s) - LATE * missed


class Td3(Learned, Split):
    """TD3 with one network shared across the servers. It chooses how many of them to use."""

    agent = "td3"
    process_type = Td3Process

    def split(self, task: SplitView) -> list[float]:
        ratios: list[float] = self.decide(task)
        return ratios
