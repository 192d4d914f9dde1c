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


class _Judge(Split):
    """Passes decisions on to the real policy, and notes the queues that each one met."""

    def __init__(self, policy: Split, scenario: Scenario) -> None:
        self.policy, self.weights, self.tally = policy, scenario.weights, Tally()
        self.met: dict[int, dict[str, tuple[float, float]]] = {}

    def split(self, task: SplitView) -> Sequence[float] | NDArray[np.floating] | Lane:
        lanes = [*task.servers, task.nearest] if task.nearest else task.servers
        self.met[task.job] = {lane.name: (lane.wait_s, lane.speed_hz) for lane in lanes}
        return self.policy.split(task)

    def judge(self, tasks: list[TaskRecord], jobs: list[JobRecord]) -> None:
        """With one task to a job, a job's record comes in the same batch as its task's."""
        task_of = {task.job: task for task in tasks}
        self.tally.add([self._judged(job, task_of.get(job.job), self.met.pop(job.job, {})) for job in jobs])

    def _judged(self, job: JobRecord, task: TaskRecord | None, met: dict[str, tuple[float, float]]) -> JobRecord:
        if job.latency_s is None or task is None or not met:
            return job
        waits_s, speeds_hz = zip(*(met[name] for name in task.servers), strict=True)
        slowest_s = max(task.cycles * ratio / hz for ratio, hz in zip(task.requested_split, speeds_hz, strict=True))
        latency_s = max(waits_s) + slowest_s + task.upload_s
        cost = weighted_cost(latency_s, job.energy_j, self.weights.time, self.weights.energy)
        outcome = "on_time" if latency_s <= job.deadline_s else "late"
        return replace(job, latency_s=latency_s, cost=cost, outcome=outcome)


def simulate_by_formula(scenario: Scenario, recipe: Recipe, seed: int) -> Summary:
    """Eqs. 1 to 5: the longest wait among the candidates, used or not, plus the longest part, plus the upload."""
    player = Player(recipe, scenario, seed)
    assert player.split is not None
    player.split = judge = _Judge(player.split, scenario)
    recorder = Recorder(player, "sim", on_records=judge.judge)
    recorder.play()
    recorder.tally = judge.tally
    return recorder.summary()
