"""The least dilation at which the host keeps up, by a quick simulation with tasks fully split."""

from collections import defaultdict
from collections.abc import Mapping
from heapq import heappop, heappush
from math import inf
from typing import Any, NamedTuple

from testbed.backends.calibration import CpuModel
from testbed.backends.frames import frame_count
from testbed.engine.agenda import Backend
from testbed.engine.core import Engine
from testbed.engine.ledger import Part
from testbed.engine.views import SplitView
from testbed.errors import RunError
from testbed.model.splitting import water_filling
from testbed.results.records import TaskRecord
from testbed.scenario.schema import Scenario

STEPS = (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 200, 500, 1000)
LATE_WORK = 0.01
SPARE_CORES = 0.5
"""Left to the orchestrator, gRPC and the rest of the host. With 0.3, eight busy workers end small parts late."""
_PARTS = 4000
_MESSAGE_CPU_S = 0.0004
_HARNESS_DELAY_S = 0.001
"""A task's round trip, which has to stay under 1% of its latency."""
_REPLY_DELAY_S = 0.0007
"""A split task's parts are all due at once, and their replies then wait for one another."""
_MOST_FOR_SPLITS = 4
"""A policy may not split at all, so beyond this it is left to the self-check to ask for more."""


class Demand(NamedTuple):
    start_s: float
    length_s: float
    cpu_s: float


class _Notebook(Backend):
    def __init__(self) -> None:
        self.parts: list[Part] = []

    def submit(self, part: Part) -> None:
        self.parts.append(part)
        super().submit(part)


def late_share(demands: list[Demand], dilation: float, cores: float) -> float:
    """The part of the work that ends after its reply is due, when running parts share the cores equally."""
    running: list[tuple[float, float, float]] = []  # the service at which each ends, when it is due, its CPU time
    now = served = late = 0.0
    for start_s, length_s, cpu_s in [*demands, Demand(inf, 0.0, 0.0)]:
        start_s *= dilation
        while running:
            speed = min(1.0, cores / len(running))
            end_s = now + (running[0][0] - served) / speed
            if end_s > start_s:
                served += (start_s - now) * speed
                break
            now = end_s
            served, due_s, work_s = heappop(running)
            late += work_s * (now > due_s)
        now = start_s
        heappush(running, (served + cpu_s, start_s + length_s * dilation, cpu_s))
    return late / sum(demand.cpu_s for demand in demands)


def choose_dilation(
    scenario: Scenario, seed: int, models: Mapping[str, CpuModel], nodes: Mapping[str, str], cores: Mapping[str, float]
) -> float:
    """`models` and `nodes` are by worker, `cores` by node. The most loaded node decides."""
    parts, tasks = _rehearse(scenario, seed)
    demands = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.from_s):
        model = models[part.lane.worker]
        cpu_s = model.harness_s + (model.item_s + model.yardstick_s) * frame_count(part.items) + _MESSAGE_CPU_S
        demands[nodes[part.lane.worker]].append(Demand(part.from_s, part.work_s / _boost(scenario), cpu_s))
    floor = _least_for_messages(tasks) if parts and tasks else 1
    usable = {node: max(count - SPARE_CORES, count / 2) for node, count in cores.items()}
    for dilation in STEPS:
        if dilation >= floor and all(late_share(own, dilation, usable[n]) < LATE_WORK for n, own in demands.items()):
            return float(dilation)
    raise RunError(f"this host cannot keep up even at dilation {STEPS[-1]}; use --backend sim, or fewer vCPUs")


def _least_for_messages(tasks: list[TaskRecord]) -> float:
    widths = [sum(map(bool, task.executed_split)) for task in tasks]
    together = sum(width**2 for width in widths) / max(1, sum(widths))  # as the average part sees it
    allowed_s = 0.01 * sum(task.latency_s for task in tasks) / len(tasks)
    return max(_HARNESS_DELAY_S / allowed_s, min(_REPLY_DELAY_S * together / allowed_s, _MOST_FOR_SPLITS))


def _boost(scenario: Scenario) -> float:
    """A resize can make lanes faster than nominal."""
    return max([1.0, *(fault.factor or 1.0 for fault in scenario.faults if fault.kind == "resize")])


def _rehearse(scenario: Scenario, seed: int) -> tuple[list[Part], list[TaskRecord]]:
    """Everything offloaded and split over all candidates: the most cores that a policy can ask for at once."""
    notebook = _Notebook()
    tasks: list[TaskRecord] = []
    # Where most jobs are refused or stay local, the parts alone would never end it.
    enough_s = max(scenario.duration_s, 1e4) if scenario.jobs.file else 2 * _PARTS / scenario.arrivals_per_s
    duration_s = min(max(scenario.duration_s, 1e4), enough_s)
    longer = scenario.model_copy(update={"duration_s": duration_s, "faults": []})
    run = Engine(longer, seed, placing=False, splitting=True, on_task=tasks.append, backend=notebook).decisions()
    answer: Any = None
    try:
        while len(notebook.parts) < _PARTS:
            view = run.send(answer)
            assert isinstance(view, SplitView)
            answer = water_filling(view.cycles, view.waits_s, view.speeds_hz)
    except StopIteration:
        pass
    return notebook.parts, [task for task in tasks if task.latency_s]
