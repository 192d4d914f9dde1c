"""`dsso`: a dueling DQN that chooses the place and the power or frequency. One job is one episode."""

from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from testbed import JobRecord, Option, Placement, Scenario, Setting, TaskRecord, TaskView
from testbed.model.allocation import cheapest_frequency_hz
from testbed.scenario.dag import stages_of
from testbed.scenario.layout import lay_out
from testbed_agents.learned import Learned
from testbed_agents.process import FOREVER_S, Action, Process, State, Transition

SLICES_SEEN = 3
"""The network sees only the cheapest slices, so a decision takes no longer when there are many."""
SLOW = 0.75
"""The low frequency, as a part of the cheapest."""
LOUD = 2.5
"""The high transmit power, as a multiple of the one offered."""
SLICE_TOLL = 0.5
"""The part of the delay caused in a slice that is charged. Others avoid the rest by going elsewhere."""
LOCAL_TOLL = 2.0
"""The same on the terminal. Its next job has nowhere else to start, and passes the delay on."""
LATE = 0.15
"""The penalty for a late job, in units of cost. A failed job pays it four times."""
_PRIOR_S = 10.0
"""The scenario's arrival rate counts as much as this many seconds of observed arrivals."""
_SPEED_HZ = attrgetter("speed_hz")

_Level = tuple[Option, float, float, float, float, float]
"""A choice, the time that a split would save, the time that it holds its queue (the CPU or the radio), its wait for
that queue, the rate at which others join it, and its toll on the servers."""


class Place(NamedTuple):
    """Where a task stands in its job's DAG, as parts of the job's size."""

    joins: bool
    """Some earlier task may still be running."""
    beside: float
    """Later tasks that do not wait for it."""
    free_after: float
    """Tasks that wait for it and may be offloaded."""
    local_after: float


def places_of(scenario: Scenario) -> dict[str, Place]:
    stages = stages_of(scenario.jobs)
    after: dict[int, set[int]] = {}
    for stage in reversed(stages):
        after[stage.index] = set(stage.unlocks).union(*(after[index] for index in stage.unlocks))
    places = {}
    for stage in stages:
        waiting = [stages[index] for index in sorted(after[stage.index])]
        local = sum(other.share for other in waiting if other.local_only)
        free = sum(other.share for other in waiting if not other.local_only)
        joins = any(stage.index not in after[index] for index in range(stage.index))
        places[stage.name] = Place(joins, max(0.0, stage.later_share - local - free), free, local)
    return places


def typical_job_s(scenario: Scenario) -> float:
    """The unit of time: a mean job on a mean terminal (or lane, where terminals have no CPU), up to its deadline."""
    jobs = scenario.jobs
    count = jobs.passengers * scenario.load if jobs.arrivals == "slotted" else 1.0
    speeds_hz = [clock * 1e9 for clock in scenario.terminals.clock_ghz] or [
        speed for plan in lay_out(scenario).slices.values() for speed in plan.speeds_hz.values()
    ]
    return min(count * fmean(jobs.size_mbit) * 1e6 * jobs.cycles_per_bit / fmean(speeds_hz), fmean(jobs.deadline_s))


@lru_cache(maxsize=1024)
def _clocks_hz(least_hz: float, cheapest_hz: float, top_hz: float) -> tuple[float, ...]:
    """A terminal's low, cheapest and top frequency, where they differ."""
    cheapest_hz = min(cheapest_hz, top_hz)
    return tuple({max(SLOW * cheapest_hz, least_hz), cheapest_hz, top_hz}) if top_hz > least_hz else (top_hz,)


@dataclass(slots=True)
class _Step:
    state: State
    action: Action
    toll_s: float
    record: TaskRecord | None = None


class DssoProcess(Process[TaskView]):
    """A choice is an option at one of a few levels. A job's rewards add up to minus its cost, tolls and penalty.

    A task is charged only for the time by which it lengthens its job, so one that runs beside a slower task can save
    energy. Its toll is the wait that it is expected to cause to later jobs: those that arrive at rate r while it
    waits w and then holds a queue for u lose r u (w + u / 2) between them.
    """

    view = TaskView
    columns = 12
    lookahead = 4
    """Decisions in an n-step return."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        scenario, self.splitting = setting.scenario, setting.splitting
        terminals, weights = scenario.terminals, scenario.weights
        self.places = places_of(scenario)
        self.per_s = 1 / typical_job_s(scenario)
        total = weights.time + weights.energy or 1.0
        self.time_weight, self.energy_weight = weights.time / total, weights.energy / total
        self.least_hz = terminals.min_clock_ghz * 1e9
        self.cheapest_hz = max(
            self.least_hz, cheapest_frequency_hz(terminals.capacitance, weights.time, weights.energy)
        )
        self.most_w = scenario.radio.power_w[1]
        self.radio_queues = scenario.radio.access != "dedicated"
        self.own_toll = LOCAL_TOLL / terminals.count
        slices = scenario.slices if isinstance(scenario.slices, int) else len(scenario.slices)
        self.upload_toll = SLICE_TOLL * sum(not task.local_only for task in scenario.jobs.tasks) / slices
        self.per_slice = 1 / slices
        self.prior_jobs = scenario.arrivals_per_s * _PRIOR_S
        self._choices: list[tuple[Option, float, float]] = []
        """For the task observed last: each choice, its toll, and the time until its job's running tasks end."""
        self._ends_s: dict[int, float] = {}
        self._steps: dict[int, dict[int, _Step]] = {}

    def observe(self, task: TaskView) -> State:
        joins, beside, free_after, local_after = self.places[task.name]
        per_s, time_weight, energy_weight = self.per_s, self.time_weight, self.energy_weight
        jobs_per_s = (task.job + self.prior_jobs) / (task.now_s + _PRIOR_S)
        own_per_s, uploads_per_s = jobs_per_s * self.own_toll, jobs_per_s * self.upload_toll
        covered_s = max(0.0, self._ends_s.get(task.job, 0.0) - task.now_s) if joins else 0.0
        left_s, first = task.job_time_left_s, task.options[0]
        own_s = task.cycles / first.server.speed_hz if first.local else 0.0
        # fmt: off
        values = [
            1.0, 3.0 * beside, 3.0 * free_after, 3.0 * local_after, covered_s * per_s, min(left_s * per_s, 5.0),
            uploads_per_s / per_s, own_per_s / per_s, own_s * per_s / task.share, self.per_slice, self.splitting,
            time_weight,
        ]
        # fmt: on
        self._choices = choices = []
        for option, saved_s, held_s, wait_s, rate, lanes_s in self._levels(task, own_per_s, uploads_per_s):
            latency_s = option.latency_s - saved_s
            if latency_s > FOREVER_S:
                latency_s, wait_s = FOREVER_S, min(wait_s, FOREVER_S)
            toll_s = rate * held_s * (wait_s + held_s * 0.5) + lanes_s
            added_s = latency_s - covered_s if latency_s > covered_s else 0.0
            spare = (left_s - covered_s - added_s) * per_s
            energy = option.energy_j * per_s
            choices.append((option, toll_s, covered_s + added_s))
            # fmt: off
            values += (
                1.0, time_weight * (added_s + toll_s) * per_s + energy_weight * energy, option.local,
                3.0 * latency_s * per_s, 3.0 * added_s * per_s, 3.0 * energy, 3.0 * toll_s * per_s,
                3.0 * held_s * per_s, 3.0 * wait_s * per_s, 3.0 * option.queue_s * per_s,
                3.0 * spare if spare < 5.0 else 15.0, spare < 0.0,
            )
            # fmt: on
        return self._state(values)

    def _levels(self, task: TaskView, own_per_s: float, uploads_per_s: float) -> list[_Level]:
        levels: list[_Level] = []
        slices = task.options
        if slices[0].local:
            own, *slices = slices
            for hz in _clocks_hz(self.least_hz, self.cheapest_hz, own.server.speed_hz):
                level = own if hz == own.frequency_hz else own.at(frequency_hz=hz)
                levels.append((level, 0.0, level.compute_s, level.queue_s, own_per_s, 0.0))
        if len(slices) > SLICES_SEEN:
            slices = sorted(slices, key=attrgetter("cost"))[:SLICES_SEEN]
        rate = uploads_per_s if self.radio_queues else 0.0
        for option in slices:
            pooled_s = task.cycles / sum(map(_SPEED_HZ, option.servers))
            saved_s = option.compute_s - pooled_s if self.splitting else 0.0
            lanes_s = uploads_per_s * pooled_s * (min(option.queue_s, FOREVER_S) + pooled_s * 0.5)
            levels.append((option, saved_s, option.upload_s, option.radio_wait_s, rate, lanes_s))
            if option.power_w < 0.9 * self.most_w:
                loud = option.at(power_w=min(LOUD * option.power_w, self.most_w))
                levels.append((loud, saved_s, loud.upload_s, loud.radio_wait_s, rate, lanes_s))
        return levels

    def answer(self, task: TaskView, action: Action) -> Option:
        option, self._toll_s, end_s = self._choices[int(action[0])]
        self._ends_s[task.job] = task.now_s + end_s
        return option

    def remember(self, task: TaskView, state: State, action: Action) -> None:
        self._steps.setdefault(task.job, {})[task.id] = _Step(state, action, self._toll_s)

    def task_done(self, task: TaskRecord) -> None:
        if step := self._steps.get(task.job, {}).get(task.id):
            step.record = task

    def job_done(self, job: JobRecord) -> None:
        self._ends_s.pop(job.job, None)
        if job.job not in self._steps:
            return
        steps = list(self._steps.pop(job.job).values())
        rewards, end_s = [], job.arrival_s
        for step in steps:
            assert step.record
            added_s = max(0.0, step.record.ready_s + step.record.latency_s - end_s)
            end_s += added_s
            cost = self.time_weight * (added_s + step.toll_s) + self.energy_weight * step.record.energy_j
            rewards.append(-cost * self.per_s)
        rewards[-1] -= {"on_time": 0.0, "late": LATE, "failed": 4 * LATE}[job.outcome]
        for index, step in enumerate(steps):
            ahead = index + self.lookahead
            following, count = (steps[ahead].state, self.lookahead) if ahead < len(steps) else (step.state, 0)
            self.transitions.append(Transition(step.state, step.action, sum(rewards[index:ahead]), following, count))


class Dsso(Learned, Placement):
    """Dueling DQN over places and power or frequency levels, with one network shared across them."""

    agent = "dsso"
    process_type = DssoProcess

    def place(self, task: TaskView) -> Option:
        option: Option = self.decide(task)
        return option

    def job_done(self, job: JobRecord) -> None:
        self.process.job_done(job)
