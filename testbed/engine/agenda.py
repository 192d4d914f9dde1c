"""The queue of future events, and the contract that a backend keeps with it."""

from collections.abc import Callable, Sequence
from heapq import heappush
from itertools import count
from typing import Any

from testbed.engine.ledger import Clock, Lane, Part

Event = tuple[float, int, Callable[[Any], object], Any]


class Agenda:
    def __init__(self) -> None:
        self.clock = Clock()
        self.events: list[Event] = []
        self.order = count()

    def at(self, time_s: float, handler: Callable[[Any], object], subject: Any = None) -> None:
        heappush(self.events, (time_s, next(self.order), handler, subject))


class Backend:
    """Says when parts finish. This base class is the simulator: every part ends just as the ledger plans."""

    live = False

    def attach(
        self,
        agenda: Agenda,
        lanes: Sequence[Lane],
        finished: Callable[[Part], None],
        reachable: Callable[[tuple[str, bool, str]], None],
    ) -> None:
        """`finished` is the event for a part at its `end_s`; `reachable` is for (worker, whether, why)."""
        self.agenda = agenda
        self.finished = finished

    def submit(self, part: Part) -> None:
        part.end_s = part.due_s
        heappush(self.agenda.events, (part.due_s, next(self.agenda.order), self.finished, part))

    def rescale(self, lane: Lane) -> None:
        """The lane's factor has changed."""
        for part in lane.pending:
            if lane.factor:
                self.submit(part)
            else:
                part.end_s = -1.0

    def crash(self, worker: str) -> bool:
        """A planned crash. True means that the backend will say, through `reachable`, when it is back."""
        return False

    def wait(self) -> None:
        """Live only: return once the agenda's first event is due, having added all that happened before it."""
