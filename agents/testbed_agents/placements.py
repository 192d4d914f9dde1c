"""Placement baselines. MINCO and DJROM are our reconstructions from section 5.3 of the DSSO paper."""

from operator import attrgetter
from random import Random

from testbed import InputError, Option, Placement, Setting, TaskView

_LATENCY, _ENERGY, _COST = attrgetter("latency_s"), attrgetter("energy_j"), attrgetter("cost")


def _best_on_time(task: TaskView, key: "attrgetter[float]") -> Option:
    """The least `key` among the options that meet the deadline; the earliest finish if none does."""
    feasible = [option for option in task.options if option.meets_deadline]
    return min(feasible, key=key) if feasible else min(task.options, key=_LATENCY)


class Local(Placement):
    """Everything on the terminal, at full frequency."""

    allocation = "fastest"

    def start(self, setting: Setting) -> None:
        if not setting.scenario.terminals.clock_ghz:
            raise InputError(f"policy local: terminals in {setting.scenario.name} have no CPU; set terminals.clock_ghz")

    def place(self, task: TaskView) -> Option:
        return task.options[0]


class Minco(Placement):
    """The earliest finish, at full power and frequency (a reconstruction)."""

    allocation = "fastest"

    def place(self, task: TaskView) -> Option:
        return min(task.options, key=_LATENCY)


class Djrom(Placement):
    """The least energy that just meets the task's deadline (a reconstruction)."""

    allocation = "frugal"

    def place(self, task: TaskView) -> Option:
        return _best_on_time(task, _ENERGY)


class Myopic(Placement):
    """The least weighted cost that meets the task's deadline."""

    def place(self, task: TaskView) -> Option:
        return _best_on_time(task, _COST)


class RandomPlacement(Placement):
    """Any option, with equal chance."""

    def start(self, setting: Setting) -> None:
        self.random = Random(setting.seed)

    def place(self, task: TaskView) -> Option:
        return self.random.choice(task.options)
