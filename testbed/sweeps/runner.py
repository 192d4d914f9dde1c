"""A plan, carried out into a folder: all of it, or what an earlier attempt left undone."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from testbed.errors import InputError
from testbed.policy.loading import PolicyLike, Recipe
from testbed.request import Cluster
from testbed.results.folder import claim
from testbed.scenario import Scenario
from testbed.sweeps.cells import Simulator
from testbed.sweeps.live import run_live
from testbed.sweeps.loading import load_plan
from testbed.sweeps.plan import Plan
from testbed.sweeps.pool import in_parallel
from testbed.sweeps.results import Sweep
from testbed.sweeps.store import Store

MAX_WORKERS = 256
Progress = Callable[[int, int], object]
"""Told how many cells are finished, and how many there are."""


def default_folder(plan: Plan) -> Path:
    """The same for the same sweep, so that repeating a command resumes it."""
    return Path("runs", re.sub(r"[^\w-]+", "-", plan.name)[:60] + ("" if plan.backend == "sim" else f"-{plan.backend}"))


def carry_out(
    plan: Plan, recipes: Mapping[int, Recipe], out: Path, workers: int | None, cluster: Cluster, progress: Progress
) -> Sweep:
    if workers is None:
        workers = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    elif not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers: {workers} is not between 1 and {MAX_WORKERS}")
    with Store(out, plan, recipes) as store:

        def keep(line: bytes) -> None:
            store.add(line)
            progress(len(store.done), len(store.cells))

        progress(len(store.done), len(store.cells))
        if plan.backend != "sim":
            run_live(store, recipes, cluster, keep)
            return Sweep(out)
        portable = [index for index in store.pending if plan.policies[store.cells[index].policy].policy]
        with closing(in_parallel(plan, out, portable, workers)) as lines:
            for line in lines:
                keep(line)
        for line in map(Simulator(plan, recipes, out).run, store.pending):
            keep(line)
    return Sweep(out)


def sweep(
    source: str | Path | None = None,
    *,
    scenario: str | Path | Scenario | None = None,
    policies: PolicyLike | list[PolicyLike] | Mapping[str, PolicyLike] | None = None,
    parameters: Mapping[str, Any] | None = None,
    seeds: int | Sequence[int] | None = None,
    settings: Mapping[str, Any] | None = None,
    backend: str | None = None,
    latency: str | None = None,
    name: str | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    dilation: float | None = None,
    dataset: str | Path | None = None,
    workload: str | None = None,
    cluster: Cluster | None = None,
) -> Sweep:
    """Run policies by parameters by seeds, and return the results with their `table`.

    `source` is a shipped sweep or a file; the other arguments replace its keys, or make a sweep without one.
    Calling again with the same `out` resumes. Without `out`, every call gets a new folder under runs/.
    Policies given by name or as "file.py:Class" run in parallel. Classes and objects run in this process.
    """
    plan, recipes = load_plan(
        source,
        scenario=scenario,
        policies=policies,
        parameters=parameters,
        seeds=seeds,
        settings=settings,
        backend=backend,
        latency=latency,
        name=name,
        dilation=dilation,
        dataset=dataset,
        workload=workload,
    )
    folder = claim(None, plan.name) if out is None else Path(out).expanduser()
    return carry_out(plan, recipes, folder, workers, cluster or Cluster(), lambda done, cells: None)
