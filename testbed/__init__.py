"""Run an edge-offloading policy in a simulator, on local workers or on Kubernetes.

Names are imported on first use, and the Gymnasium environments are registered once Gymnasium is imported, so that
the command line starts at once.
"""

from importlib import import_module

from testbed.gym.registration import register_with_gymnasium

TYPE_CHECKING = False  # importing it from typing would double the time before Ctrl-C is handled
if TYPE_CHECKING:
    from testbed.api import run
    from testbed.engine.ledger import Lane
    from testbed.engine.views import Option, SplitView, TaskView
    from testbed.errors import InputError, PolicyError, RunError
    from testbed.gym.adapter import GymPlacement, GymSplit
    from testbed.policy.interface import Placement, Setting, Split
    from testbed.reports.build import report
    from testbed.request import Cluster
    from testbed.results.records import JobRecord, TaskRecord
    from testbed.results.run import Run
    from testbed.scenario import Scenario, load_scenario
    from testbed.sweeps.results import Sweep
    from testbed.sweeps.runner import sweep

_HOMES = {
    "api": ("run",),
    "engine.ledger": ("Lane",),
    "engine.views": ("Option", "SplitView", "TaskView"),
    "errors": ("InputError", "PolicyError", "RunError"),
    "gym.adapter": ("GymPlacement", "GymSplit"),
    "request": ("Cluster",),
    "policy.interface": ("Placement", "Setting", "Split"),
    "reports.build": ("report",),
    "results.records": ("JobRecord", "TaskRecord"),
    "results.run": ("Run",),
    "scenario": ("Scenario", "load_scenario"),
    "sweeps.results": ("Sweep",),
    "sweeps.runner": ("sweep",),
}
__all__ = [
    "Cluster",
    "GymPlacement",
    "GymSplit",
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
    "Sweep",
    "TaskRecord",
    "TaskView",
    "load_scenario",
    "report",
    "run",
    "sweep",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"testbed.{home}"), name)
    raise AttributeError(f"module 'testbed' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]


register_with_gymnasium()
