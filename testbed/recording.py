"""One policy's run: its records go to the tally and the disk at regular ticks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from time import perf_counter

from testbed.engine.agenda import Backend
from testbed.engine.core import Engine
from testbed.interrupts import undisturbed
from testbed.policy.player import Player
from testbed.results.folder import RunFolder
from testbed.results.records import FaultRecord, JobRecord, TaskRecord
from testbed.results.run import INCOMPLETE
from testbed.results.summary import Summary, Tally
from testbed.world.jobs import Job

_TASKS_PER_TICK = 128
"""Few enough that records are written and freed while they are still in the CPU's cache."""


@dataclass(frozen=True)
class Progress:
    """A moment of a run, as plain data."""

    policy: str
    now_s: float
    duration_s: float
    dilation: float
    jobs: int
    on_time: int
    lanes: list[tuple[str, str, float, int, bool]]
    """Slice, server, wait_s, outstanding and up, for live runs."""


class Watcher:
    """Told how a run is going. This one ignores it."""

    def status(self, message: str) -> None:
        """What is being prepared."""

    def progress(self, progress: Progress) -> None:
        """Called on the engine's thread, so it must be quick."""


class Recorder:
    def __init__(
        self,
        player: Player,
        backend_name: str,
        folder: RunFolder | None = None,
        watcher: Watcher | None = None,
        backend: Backend | None = None,
        dilation: float = 1.0,
        on_records: Callable[[list[JobRecord], list[FaultRecord]], object] | None = None,
        jobs: Iterator[Job] | None = None,
    ) -> None:
        self.player, self.backend_name, self.folder, self.watcher = player, backend_name, folder, watcher
        self.dilation, self.on_records = dilation, on_records
        self.tally = Tally()
        self.tasks: list[TaskRecord] = []
        self.jobs: list[JobRecord] = []
        self.engine: Engine = player.engine(self.tasks.append, self.jobs.append, backend=backend, jobs=jobs)
        self.complete, self.wall_s = False, 0.0
        scenario = player.scenario
        if self.engine.backend.live:
            tick_s = 0.25 / dilation
        elif scenario.jobs.arrivals == "trace":
            tick_s = scenario.duration_s / 1000
        else:
            tick_s = _TASKS_PER_TICK / len(scenario.jobs.tasks) / scenario.arrivals_per_s
        # A bounded number of ticks, however long the drain may take.
        self.engine.every(max(tick_s, 0 if self.engine.backend.live else scenario.drain_s / 1e6), self.flush)

    def play(self) -> None:
        started = perf_counter()
        try:
            self.player.play(self.engine)
            self.complete = True
        finally:
            self.flush()
            span_s = max(0.0, self.tally.last_s - self.tally.first_s)
            self.wall_s = span_s * self.dilation if self.engine.backend.live else perf_counter() - started

    @undisturbed()
    def flush(self) -> None:
        engine, label = self.engine, self.player.recipe.label
        tasks, jobs, faults = self.tasks[:], self.jobs[:], engine.system.records[:]
        del self.tasks[:], self.jobs[:], engine.system.records[:]
        if self.folder:
            for fault in faults:
                fault.policy = label
            self.folder.append("tasks", tasks)
            self.folder.append("jobs", jobs)
            self.folder.append("faults", faults)
        self.tally.add(jobs)
        if self.on_records:
            self.on_records(jobs, faults)
        if self.watcher:
            slices = engine.system.slices if engine.backend.live else []
            lanes = [(s.name, q.name, q.wait_s if q.up else 0.0, q.outstanding, q.up) for s in slices for q in s.lanes]
            now_s, duration_s, tally = engine.clock.now_s, engine.scenario.duration_s, self.tally
            self.watcher.progress(Progress(label, now_s, duration_s, self.dilation, tally.jobs, tally.on_time, lanes))

    def summary(self) -> Summary:
        scenario = self.player.scenario
        return self.tally.summary(
            scenario.duration_s if self.complete else min(scenario.duration_s, self.engine.clock.now_s),
            scenario=scenario.name,
            backend=self.backend_name,
            policy=self.player.recipe.label,
            seed=self.player.seed,
            wall_s=self.wall_s,
            dilation=self.dilation,
            complete=self.complete,
            trusted=self.complete,
            distrust=[] if self.complete else [INCOMPLETE],
        )
