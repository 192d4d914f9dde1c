"""A decision process: how an agent sees a view, what its action means, and what it is rewarded for.

Running, training and online learning all go through this one contract. It needs no torch.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from testbed import JobRecord, Setting, SplitView, TaskRecord, TaskView

State = NDArray[np.float32]
"""The first row describes the task, and each other row one choice. Column 0 is 1, or 0 in a row that is no choice."""
Action = NDArray[Any]
"""One index among the choices, or one ratio for each."""
FOREVER_S = 1e6
"""Stands for the infinite wait behind a hung server."""

V = TypeVar("V", TaskView, SplitView)


class Transition(NamedTuple):
    state: State
    action: Action
    reward: float
    following: State
    steps: int
    """Decisions from `state` to `following`; 0 if the episode ended instead."""


class Process(ABC, Generic[V]):
    """For each decision: `observe`, `answer`, and when learning `remember`. Outcomes fill `transitions`."""

    view: ClassVar[type]
    columns: ClassVar[int]
    choices = 2
    """Rows after the first, where their number is fixed."""

    def __init__(self, setting: Setting) -> None:
        self.transitions: list[Transition] = []
        self.shape = ""
        """What a network of fixed size must have been trained for; empty if any weights fit."""

    @abstractmethod
    def observe(self, task: V) -> State: ...

    @abstractmethod
    def answer(self, task: V, action: Action) -> Any:
        """What the engine is told, for the task observed last."""

    @abstractmethod
    def remember(self, task: V, state: State, action: Action) -> None: ...

    @abstractmethod
    def task_done(self, task: TaskRecord) -> None: ...

    def job_done(self, job: JobRecord) -> None:
        """Processes that follow whole jobs override this."""

    def _state(self, values: list[float]) -> State:
        return np.array(values, np.float32).reshape(-1, self.columns)


@dataclass(slots=True)
class _Link:
    state: State
    action: Action
    note: Any
    reward: float | None = None
    following: State | None = None


class Chain(Process[V]):
    """Each decision leads to the system's next one, and is rewarded when its own task ends."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self.note: Any = None
        """Whatever `reward` will need to know about the latest decision."""
        self._open: dict[int, _Link] = {}
        self._last: _Link | None = None

    @abstractmethod
    def reward(self, note: Any, task: TaskRecord) -> float: ...

    def remember(self, task: V, state: State, action: Action) -> None:
        if self._last:
            self._last.following = state
            self._emit(self._last)
        self._last = self._open[task.id] = _Link(state, action, self.note)

    def task_done(self, task: TaskRecord) -> None:
        if link := self._open.pop(task.id, None):
            link.reward = self.reward(link.note, task)
            self._emit(link)

    def _emit(self, link: _Link) -> None:
        if link.reward is not None and link.following is not None:
            self.transitions.append(Transition(link.state, link.action, link.reward, link.following, 1))
