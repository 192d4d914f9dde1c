"""The two kinds of policy."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from testbed.engine.ledger import Lane
from testbed.engine.options import Allocation
from testbed.engine.views import Option, SplitView, TaskView
from testbed.results.records import JobRecord, TaskRecord
from testbed.scenario.schema import Scenario


@dataclass(frozen=True)
class Setting:
    """What a policy may know before a run."""

    scenario: Scenario
    seed: int
    """For the policy's own randomness; it says nothing about the jobs to come."""
    splitting: bool
    """Whether a split policy takes part."""


class Policy:
    """A new object is made for every run, as `Class()`, or as `Class(weights)` for `--policy NAME@FILE`."""

    files: ClassVar[Sequence[str]] = ()
    """Files beside the policy's own, such as weights, that must travel with it to a cluster."""

    def start(self, setting: Setting) -> None:
        """Called before the clock starts. Raise `InputError` for a scenario that the policy cannot serve."""

    def task_done(self, task: TaskRecord) -> None:
        """The outcome of the decisions about the task with this id."""

    def job_done(self, job: JobRecord) -> None:
        """The outcome of a whole job."""

    def finish(self) -> dict[str, bytes]:
        """Called after the clock stops. Returns files to keep in the run folder, by name."""
        return {}


class Placement(Policy, ABC):
    """Chooses the terminal's own CPU or a slice for each task."""

    allocation: Allocation = "balanced"
    """The power and frequency at which options are offered. balanced: the least weighted cost, raised as far
    as the task's deadline needs. fastest: the most. frugal: the least that meets the task's deadline."""

    @abstractmethod
    def place(self, task: TaskView) -> Option:
        """One of `task.options`, perhaps changed with `Option.at`."""


class Split(Policy, ABC):
    """Divides an offloaded task among a slice's candidate servers."""

    @abstractmethod
    def split(self, task: SplitView) -> Sequence[float] | NDArray[np.floating] | Lane:
        """One ratio for each of `task.servers`, adding up to 1; or one of them, to get the whole task."""
