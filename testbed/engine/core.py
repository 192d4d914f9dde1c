"""The event loop: jobs arrive, tasks become ready, and decisions are yielded to whoever drives it."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from heapq import heappop, heappush
from itertools import compress
from operator import attrgetter
from typing import Any

from testbed.engine.agenda import Agenda, Backend
from testbed.engine.background import Bursts
from testbed.engine.decisions import checked_option, checked_split
from testbed.engine.execution import WHOLE, Execution
from testbed.engine.options import SLACK_S, Allocation, Pricer, Route
from testbed.engine.radio import Slice
from testbed.engine.state import Task
from testbed.engine.system import System
from testbed.engine.views import Option, SplitView, TaskView
from testbed.model.formulas import weighted_cost
from testbed.results.records import JobRecord, TaskRecord
from testbed.scenario.dag import stages_of
from testbed.scenario.layout import terminal_name
from testbed.scenario.schema import Scenario
from testbed.world.jobs import Job, generate_jobs
from testbed.world.mobility import movement_of

_LATENCY = attrgetter("latency_s")


def _ignore(record: object) -> None:
    pass


class Engine:
    """One run of one scenario and seed.

    `decisions()` yields a `TaskView` for each placement if `placing`, and a `SplitView` for each offloaded task
    if `splitting`; send the answer back. Without placing, a task goes to the earliest-finishing slice. Without
    splitting, it goes whole to the earliest-finishing server. Outcomes come later, through `on_task`, under the
    view's id. A rerouted task is asked about again under the same id.
    """

    def __init__(
        self,
        scenario: Scenario,
        seed: int,
        *,
        placing: bool,
        splitting: bool,
        allocation: Allocation = "balanced",
        on_task: Callable[[TaskRecord], object] = _ignore,
        on_job: Callable[[JobRecord], object] = _ignore,
        backend: Backend | None = None,
        label: str = "",
        jobs: Iterator[Job] | None = None,
    ) -> None:
        self.scenario, self.label, self.on_task, self.on_job = scenario, label, on_task, on_job
        self.placing, self.splitting, self.allocation = placing, splitting, allocation
        self.backend = backend = backend or Backend()
        self.agenda = agenda = Agenda()
        self.clock = agenda.clock
        self.open_jobs = 0
        self._most_jobs = scenario.limits.open_jobs
        self._ready: deque[Task] = deque()
        self._parked: list[Task] = []
        self._arriving, self._expired = True, False
        self._stages = stages_of(scenario.jobs)
        self._roots = [stage for stage in self._stages if not stage.needs]
        self._needs = [stage.needs for stage in self._stages]

        movement = movement_of(scenario, seed)
        self._jobs = generate_jobs(scenario, seed, movement) if jobs is None else jobs
        self._pricer = Pricer(scenario, self.clock, movement)
        self._execution = Execution(scenario, label, agenda, backend, self._pricer, self._ready, self._task_ended)
        self.system = system = System(scenario, seed, agenda, backend, self._execution.lose, self._unpark)
        pinned = scenario.terminals.pinned
        self._slices_of = [
            [system.by_name[pinned[name]]] if pinned and (name := terminal_name(index)) in pinned else system.slices
            for index in range(scenario.terminals.count)
        ]
        backend.attach(agenda, system.lanes, self._execution.part_finished, system.reachable)
        if scenario.background:
            Bursts(scenario, scenario.background, seed, agenda, backend, system.by_worker)
        agenda.at(scenario.duration_s + scenario.drain_s, self._expire)
        self._expect_job()

    def every(self, period_s: float, action: Callable[[], object]) -> None:
        """Call `action` at this interval of emulated time. It does not change the run."""

        def tick(_: None) -> None:
            action()
            self.agenda.at(self.clock.now_s + period_s, tick)

        self.agenda.at(period_s, tick)

    def decisions(self) -> Generator[TaskView | SplitView, Any, None]:
        clock, events, ready, pricer = self.clock, self.agenda.events, self._ready, self._pricer
        dispatch, placing, splitting = self._execution.dispatch, self.placing, self.splitting
        wait = self.backend.wait if self.backend.live else None
        # With no choice of place or power to make, nobody reads an option's estimates.
        unpriced = splitting and not placing and pricer.least_w == pricer.most_w
        while ready or self._arriving or self.open_jobs:
            if not ready:
                if wait:
                    wait()
                clock.now_s, _, handler, subject = heappop(events)
                handler(subject)
                continue
            task = ready.popleft()
            if task.lanes or self._expired:
                self._repeat(task)
                continue
            now, slices, local_only = clock.now_s, self._slices_of[task.job.terminal], task.stage.local_only
            if unpriced and len(slices) == 1 and slices[0].up_lanes and not local_only:
                route, setting = pricer.route(task, slices[0]), pricer.most_w
                air_s = pricer.airtime_s(route, slices[0], setting)
            else:
                options = self._options(task, () if local_only else slices)
                if not options:
                    self._park(task)
                    continue
                if placing:
                    option = checked_option(task, (yield TaskView(task, pricer, now, local_only, options)))
                else:
                    option = min(options, key=_LATENCY)
                route, air_s = option.route, option.air_s
                setting = option.frequency_hz if option.local else option.power_w
                if option.local or not splitting:
                    dispatch(route, setting, air_s, (option.server,), WHOLE)
                    continue

            slice, point = route.slice, route.point
            assert slice is not None
            assert point is not None
            nearest = point.lane if point.lane is not None and point.lane.up else None
            transfer_s = route.send_s - now + air_s / slice.rate_factor + slice.delay_s
            # fmt: off
            asked = SplitView(
                task, pricer, now, route.servers, nearest, slice.name, slice.power_w, transfer_s, pricer.backhaul_s
            )
            # fmt: on
            lanes, ratios = checked_split(asked, (yield asked))
            dispatch(route, setting, air_s, lanes, ratios)

    def _options(self, task: Task, slices: Sequence[Slice]) -> list[Option]:
        pricer, allocation, terminals = self._pricer, self.allocation, self.system.terminals
        options = []
        for slice in slices:
            if slice.up_lanes:
                options.append(pricer.offer(pricer.route(task, slice), slice, allocation))
        if terminals and (self.placing or not options) and (own := terminals[task.job.terminal]).up:
            options.insert(0, pricer.offer_local(task, own, allocation))
        return options

    def _repeat(self, task: Task) -> None:
        """Dispatch a task as before, once everything that it used is back."""
        if self._expired:
            return self._execution.fail(task, "drain_timeout")
        slice, pricer = task.slice, self._pricer
        if not all(lane.up for lane in compress(task.lanes, task.ratios)) or (slice and not slice.up_lanes):
            return self._park(task)
        if slice:
            route = pricer.route(task, slice)
            air_s = pricer.airtime_s(route, slice, task.setting)
        else:
            route, air_s = Route(pricer, task, task.lanes), 0.0
        return self._execution.dispatch(route, task.setting, air_s, task.lanes, task.ratios)

    def _park(self, task: Task) -> None:
        if self.scenario.on_failure == "drop":
            self._execution.fail(task, "no_route")
        else:
            self._parked.append(task)

    def _unpark(self) -> None:
        self._ready.extend(self._parked)
        self._parked.clear()

    def _expire(self, _: None) -> None:
        """The time allowed for draining is over: whatever is still open fails."""
        self._expired = True
        self._unpark()
        waiting = [part.task for lane in self.system.lanes for part in lane.pending]
        for task in waiting + [event[3] for event in sorted(self.agenda.events)]:
            if isinstance(task, Task) and task.open:
                self._execution.fail(task, "drain_timeout")

    def _expect_job(self) -> None:
        job = next(self._jobs, None)
        if job is None:
            self._arriving = False
        else:
            heappush(self.agenda.events, (job.arrival_s, next(self.agenda.order), self._arrive, job))

    def _arrive(self, job: Job) -> None:
        self._expect_job()
        self.open_jobs += 1
        if self.open_jobs > self._most_jobs:
            job.failure = "too_many_jobs"
            self._job_ended(job, ())
            return
        now, first = job.arrival_s, job.id * len(self._stages)
        job.open_tasks = len(self._roots)
        for stage in self._roots:
            due_s = now + job.deadline_s * stage.due_share
            self._ready.append(Task(first + stage.index, job, stage, job.items[stage.index], now, due_s, ()))

    def _task_ended(self, task: Task, record: TaskRecord) -> None:
        self.on_task(record)
        job, path = task.job, task.path + (record,)  # noqa: RUF005 (unpacking builds a list first)
        job.energy_j += record.energy_j
        job.detections += record.detections
        job.open_tasks -= 1
        if record.reason:
            job.failure = job.failure or record.reason
        elif task.stage.unlocks and not job.failure:
            needs = job.needs = job.needs or self._needs.copy()
            for index in task.stage.unlocks:
                needs[index] -= 1
                if not needs[index]:
                    stage, number = self._stages[index], task.id - task.stage.index + index
                    due_s = job.arrival_s + job.deadline_s * stage.due_share
                    self._ready.append(Task(number, job, stage, job.items[index], self.clock.now_s, due_s, path))
                    job.open_tasks += 1
        if not job.open_tasks:
            self._job_ended(job, path)

    def _job_ended(self, job: Job, path: tuple[TaskRecord, ...]) -> None:
        self.open_jobs -= 1
        retry_s = radio_wait_s = upload_s = queue_s = compute_s = return_s = lateness_s = 0.0
        for step in path:
            retry_s += step.retry_s
            radio_wait_s += step.radio_wait_s
            upload_s += step.upload_s
            queue_s += step.queue_s
            compute_s += step.compute_s
            return_s += step.return_s
            lateness_s += step.lateness_s
        now, items, pricer = self.clock.now_s, sum(job.items), self._pricer
        latency_s: float | None = None
        cost: float | None = None
        outcome = "failed"
        if not job.failure:
            latency_s = now - job.arrival_s
            cost = weighted_cost(latency_s, job.energy_j, pricer.time_weight, pricer.energy_weight)
            outcome = "on_time" if latency_s <= job.deadline_s + SLACK_S else "late"
        # fmt: off
        self.on_job(JobRecord(
            self.label, job.id, job.terminal, job.arrival_s, now, job.deadline_s, items, items * pricer.item_cycles,
            retry_s, radio_wait_s, upload_s, queue_s, compute_s, return_s, latency_s,
            job.energy_j, cost, lateness_s, job.detections, outcome, job.failure,
        ))
        # fmt: on
