"""Run an edge-offloading policy in a simulator, on local workers or on Kubernetes.

Names are imported on first use, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from testbed.api import run
    from testbed.engine.ledger import Lane
    from testbed.engine.views import Option, SplitView, TaskView
    from testbed.errors import InputError, PolicyError, RunError
    from testbed.policy.interface import Placement, Setting, Split
    from testbed.results.records import JobRecord, TaskRecord
    from testbed.results.run import Run
    from testbed.scenario import Scenario, load_scenario

_HOMES = {
    "api": ("run",),
    "engine.ledger": ("Lane",),
    "engine.views": ("Option", "SplitView", "TaskView"),
    "errors": ("InputError", "PolicyError", "RunError"),
    "policy.interface": ("Placement", "Setting", "Split"),
    "results.records": ("JobRecord", "TaskRecord"),
    "results.run": ("Run",),
    "scenario": ("Scenario", "load_scenario"),
}
__all__ = [
    "InputError",
    "JobRecord",
    "Lane",
    "Option",
    "Placement",
    "PolicyError",
    "Run",
    "RunError",
    "Scenario",
    "Setting",
    "Split",
    "SplitView",
    "TaskRecord",
    "TaskView",
    "load_scenario",
    "run",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"testbed.{home}"), name)
    raise AttributeError(f"module 'testbed' has no attribute {name!r}")
