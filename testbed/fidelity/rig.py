"""Live runs of hand-made jobs through the real engine, keeping every part's timing."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from msgspec import Struct

from testbed.backends.crew import Crew
from testbed.backends.live import LiveBackend
from testbed.backends.session import play_live
from testbed.backends.trust import Audit, Timing
from testbed.engine.ledger import Lane
from testbed.engine.views import Option, SplitView, TaskView
from testbed.errors import RunError
from testbed.policy.interface import Placement, Split
from testbed.policy.loading import PolicyLike, recipe_of
from testbed.policy.player import Player
from testbed.recording import Watcher
from testbed.results.summary import Summary
from testbed.scenario import Scenario, load_scenario
from testbed.world.jobs import Job

Choice = TypeVar("Choice", Option, Lane)


class Sample(Struct):
    """One comparison, in wall seconds."""

    check: str
    """timer, model, quota, link or wait."""
    condition: str
    size: float
    """CPU seconds, or Mbit for a link, or the task's number for a wait."""
    ideal_s: float
    observed_s: float


class Probe(NamedTuple):
    """A one-task job for a chosen lane."""

    arrival_s: float
    items: float
    place: str
    """A slice, or "local"."""
    server: str = ""
    terminal: int = 0
    fading: float = 1.0


def _named(choices: Sequence[Choice], name: str) -> Choice:
    for choice in choices:
        if choice.name == name:
            return choice
    raise RunError(f"{name} went down in the middle of a check; run the checks again")


class _Steer(Placement, Split):
    allocation = "fastest"

    def __init__(self, probes: Sequence[Probe]) -> None:
        self.probes = probes

    def place(self, task: TaskView) -> Option:
        return _named(task.options, self.probes[task.job].place)

    def split(self, task: SplitView) -> Lane:
        return _named(task.servers, self.probes[task.job].server)


class _Notes(Audit):
    def __init__(self) -> None:
        super().__init__()
        self.timings: list[Timing] = []

    def add(self, timing: Timing) -> None:
        super().add(timing)
        self.timings.append(timing)


def plain(scenario: Scenario, **settings: Any) -> Scenario:
    """The same servers and slices, with one-task jobs and nothing else going on."""
    quiet = {
        "jobs.tasks": [{"name": "probe", "share": 1}],
        "jobs.result_share": 0,
        "terminals.pinned": {},
        "candidates": None,
        "background": None,
        "faults": [],
        "radio.backhaul_s": 0,
        "radio.handover_s": 0,
        "work.pacing": "measured",
        "slice_power_w": 0,  # probes are judged on their times alone
    }
    return load_scenario(scenario, quiet | {key.replace("__", "."): value for key, value in settings.items()})


class Rig:
    def __init__(self, crew: Crew, backend: str, seed: int, dilation: float | None, watcher: Watcher) -> None:
        self.crew, self.backend, self.seed, self.forced, self.watcher = crew, backend, seed, dilation, watcher
        self.dilation = self.automatic = 1.0
        self.distrust: list[str] = []

    def tune(self, scenario: Scenario, dilation: float | None = None) -> None:
        """Set the dilation and the quotas as a run of this scenario would, or for this dilation."""
        self.automatic = self.crew.dilation_for(scenario, self.seed)
        self.dilation = dilation or self.forced or self.automatic
        self.crew.enforce(scenario, self.seed, self.dilation)

    def play(
        self,
        name: str,
        scenario: Scenario,
        policy: PolicyLike,
        jobs: Sequence[Job] | None = None,
        kind: type[LiveBackend] = LiveBackend,
        judged: bool = True,
    ) -> tuple[Summary, list[Timing]]:
        self.watcher.status(f"Checking {name} at dilation {self.dilation:g}")
        notes = _Notes()
        backend = kind(self.crew, self.dilation, scenario.work.pacing == "measured", notes)
        player = Player(recipe_of(policy), scenario, self.seed)
        own = None if jobs is None else iter(jobs)
        summary = play_live(backend, player, self.backend, self.automatic, jobs=own)
        self.distrust += [f"{name}: {reason}" for reason in (summary.distrust if judged else notes.mishaps())]
        return summary, notes.timings

    def probe(
        self,
        name: str,
        scenario: Scenario,
        probes: Sequence[Probe],
        kind: type[LiveBackend] = LiveBackend,
        judged: bool = True,
    ) -> list[Timing]:
        """The timing of each probe, in order of arrival."""
        probes = sorted(probes)
        jobs = [
            Job(number, p.arrival_s, p.terminal, 1e6, [p.items], 0j, [p.fading] * scenario.slice_count)
            for number, p in enumerate(probes)
        ]
        long_enough = scenario.model_copy(update={"duration_s": probes[-1].arrival_s + 1})
        timings = self.play(name, long_enough, _Steer(probes), jobs, kind, judged)[1]
        return sorted(timings, key=lambda timing: timing.task)
