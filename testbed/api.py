"""The Python counterpart of `testbed run`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from testbed.policy.loading import PolicyLike
from testbed.request import Cluster, Request, recipes_of, scenario_of
from testbed.results.run import Run
from testbed.runner import execute
from testbed.scenario import Scenario
from testbed.scenario.settings import plain


def run(
    scenario: str | Path | Scenario = "dsso",
    policy: PolicyLike | list[PolicyLike] | Mapping[str, PolicyLike] = "dsso+td3",
    *,
    backend: str = "local",
    seed: int = 0,
    slices: int | None = None,
    vcpu: float | None = None,
    servers: int | None = None,
    load: float | None = None,
    duration: float | None = None,
    settings: Mapping[str, Any] | None = None,
    dilation: float | None = None,
    dataset: str | Path | None = None,
    workload: str = "detector",
    out: str | Path | None = None,
    cluster: Cluster | None = None,
) -> Run:
    """Run one or more policies on the same jobs, and return the run folder with its tables.

    A policy is a name, "file.py:Class", a class, an object, or a (placement, split) tuple. A list compares
    several, and a mapping also names them. It blocks, and works where an event loop is already running.
    """
    request = Request(
        scenario_of(scenario, settings, slices=slices, vcpu=vcpu, servers=servers, load=load, duration=duration),
        recipes_of(policy),
        backend,
        plain(seed),
        plain(dilation),
        None if dataset is None else Path(dataset).expanduser(),
        workload,
        None if out is None else Path(out).expanduser(),
        cluster or Cluster(),
    )
    return execute(request)
