"""Judging a simulator run by the rail paper's latency formula, in place of the time that jobs really took."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from testbed.engine.ledger import Lane
from testbed.engine.views import SplitView
from testbed.model.formulas import weighted_cost
from testbed.policy.interface import Split
from testbed.policy.loading import Recipe
from testbed.policy.player import Player
from testbed.recording import Recorder
from testbed.results.records import JobRecord, TaskRecord
from testbed.results.summary import Summary, Tally
from testbed.scenario import Scenario


def paper_latency_s(
    cycles: float, ratios: Sequence[float], waits_s: Sequence[float], speeds_hz: Sequence[float], transfer_s: float
) -> float:
    """Rail eqs. 1 to 5: the longest wait among the servers, used or not, plus the longest part, plus the upload."""
    return max(waits_s) + max(cycles * ratio / hz for ratio, hz in zip(ratios, speeds_hz, strict=True)) + transfer_s


class _Judge(Split):
    """Passes decisions on to the real policy, and notes the queues that each one met. A job is one task."""

    def __init__(self, policy: Split, scenario: Scenario) -> None:
        self.policy, self.weights, self.tally = policy, scenario.weights, Tally()
        self.queues: dict[int, dict[str, tuple[float, float]]] = {}
        self.latencies_s: dict[int, float] = {}

    def split(self, task: SplitView) -> Sequence[float] | NDArray[np.floating] | Lane:
        lanes = [*task.servers, task.nearest] if task.nearest else task.servers
        self.queues[task.id] = {lane.name: (lane.wait_s, lane.speed_hz) for lane in lanes}
        return self.policy.split(task)

    def task_done(self, task: TaskRecord) -> None:
        if (met := self.queues.pop(task.id, None)) and task.outcome != "failed":
            waits_s, speeds_hz = zip(*(met[name] for name in task.servers), strict=True)
            transfer_s = task.retry_s + task.radio_wait_s + task.upload_s
            ratios = task.requested_split
            self.latencies_s[task.job] = paper_latency_s(task.cycles, ratios, waits_s, speeds_hz, transfer_s)

    def job_done(self, job: JobRecord) -> None:
        if (latency_s := self.latencies_s.pop(job.job, None)) is not None:
            cost = weighted_cost(latency_s, job.energy_j, self.weights.time, self.weights.energy)
            outcome = "on_time" if latency_s <= job.deadline_s else "late"
            job = replace(job, latency_s=latency_s, cost=cost, outcome=outcome)
        self.tally.add([job])


def simulate_by_formula(scenario: Scenario, recipe: Recipe, seed: int) -> Summary:
    player = Player(recipe, scenario, seed)
    assert player.split is not None
    assert recipe.split is not None
    player.split = judge = _Judge(player.split, scenario)
    player.made.append((recipe.split, judge))
    recorder = Recorder(player, "sim")
    recorder.play()
    recorder.tally = judge.tally
    return recorder.summary()
