"""What a live run needs from whoever starts its workers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from testbed.errors import RunError
from testbed.scenario.layout import TERMINALS_WORKER, lay_out
from testbed.scenario.schema import Scenario


@dataclass(frozen=True)
class Endpoint:
    address: str
    node: str
    """Workers on one node share its cores."""
    reachable: bool = False
    """Whether it is known to accept connections already, so that a refusal means that it has died."""


class WorkerLost(RunError):
    """An instance of a worker is dead or silent. A new one may do better."""

    def __init__(self, worker: str, kind: str) -> None:
        super().__init__(f"worker {worker} {'does not answer' if kind == 'frozen' else 'was lost'}")
        self.kind = kind


class Fleet(Protocol):
    """Methods block, may be called from several threads at once, and raise `RunError` with the way out."""

    token: str
    """What the workers expect of their own run."""

    def endpoint(self, worker: str) -> Endpoint:
        """Where the worker's current instance serves, once it does."""

    def replace(self, worker: str) -> None:
        """Really kill the worker's current instance, if it still lives, and have a new one started."""

    def enforce(self, shares: Mapping[str, float], headroom: bool = True) -> dict[str, float]:
        """Cap these workers' CPU at their shares of a core, plus headroom. Returns the caps asked for, if any."""

    def troubles(self) -> list[str]:
        """What has gone wrong around the workers since the last call, a line each. It must not block."""

    def usable_cores(self, node: str, schedulable: int) -> float:
        """How many cores a node has for the run, given how many its workers may be scheduled on."""


def worker_names(scenario: Scenario) -> list[str]:
    """Every server, and one more for the terminals' CPUs if they have any."""
    return [*lay_out(scenario).servers, *[TERMINALS_WORKER] * bool(scenario.terminals.clock_ghz)]
