"""A job's tasks, in the form that the engine walks."""

from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush

from testbed.errors import InputError, suggest
from testbed.scenario.schema import Jobs


@dataclass(frozen=True, slots=True)
class Stage:
    index: int
    name: str
    share: float
    local_only: bool
    needs: int
    """How many tasks must finish first."""
    unlocks: tuple[int, ...]
    due_share: float
    """Its deadline, as a part of the job's."""
    later_share: float
    """The part of the job that comes after it in dependency order."""


def stages_of(jobs: Jobs) -> list[Stage]:
    """The tasks in dependency order, and otherwise in the file's."""
    tasks = jobs.tasks
    place: dict[str, int] = {}
    for index, task in enumerate(tasks):
        if place.setdefault(task.name, index) != index:
            raise InputError(f'jobs.tasks[{index}].name: "{task.name}" is taken')
    for index, task in enumerate(tasks):
        for name in task.after:
            if name not in place:
                raise InputError(f'jobs.tasks[{index}].after: there is no task "{name}"; {suggest(name, place)}')
    total = sum(task.share for task in tasks)
    if abs(total - 1) > 1e-3:
        raise InputError(f"jobs.tasks: shares add up to {total:g}, not 1")

    needs = {index: {place[name] for name in task.after} for index, task in enumerate(tasks)}
    sorter = TopologicalSorter(needs)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = " -> ".join(tasks[index].name for index in error.args[1])
        raise InputError(f"jobs.tasks: the dependencies form a cycle: {cycle}") from None
    order: list[int] = []
    ready: list[int] = []
    while sorter.is_active():
        for index in sorter.get_ready():
            heappush(ready, index)
        order.append(heappop(ready))
        sorter.done(order[-1])

    stages, so_far = [], 0.0
    for rank, index in enumerate(order):
        task = tasks[index]
        so_far += task.share / total
        unlocks = tuple(later for later, other in enumerate(order) if index in needs[other])
        stages.append(
            Stage(
                rank,
                task.name,
                task.share / total,
                task.local_only,
                len(needs[index]),
                unlocks,
                jobs.task_deadline_share * so_far,
                max(0.0, round(1 - so_far, 12)),
            )
        )
    return stages
