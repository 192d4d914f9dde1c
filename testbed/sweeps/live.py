"""Live cells, one comparison at a time: the policies of one point and seed share a run, and so a dilation."""

from collections.abc import Callable, Mapping
from itertools import groupby
from pathlib import Path

import msgspec

from testbed.policy.loading import Recipe
from testbed.recording import Watcher
from testbed.request import Cluster, Request
from testbed.results.run import Run
from testbed.runner import execute
from testbed.sweeps.inputs import digest
from testbed.sweeps.results import Finished
from testbed.sweeps.store import Store


def run_live(store: Store, recipes: Mapping[int, Recipe], cluster: Cluster, keep: Callable[[bytes], None]) -> None:
    """Each comparison's records stay in a run folder of its own, under runs/."""
    plan, cells = store.plan, store.cells
    for (number, seed), group in groupby(range(len(cells)), lambda index: cells[index][:2]):
        members = {recipes[cells[index].policy].label: index for index in group}
        point = plan.points[number]
        # The hash keeps what an earlier form of the sweep left behind from being taken for a result.
        stem = f"point-{number + 1}-seed-{seed}-{digest(store.fingerprints)[:8]}"
        attempts = sorted((store.path / "runs").glob(f"{stem}-*"))
        for attempt in attempts:
            _collect(attempt, members, store, keep)
        missing = [recipes[cells[index].policy] for index in members.values() if index not in store.done]
        if not missing:
            continue
        used = [store.done[index].summary.dilation for index in members.values() if index in store.done]
        last = max((int(attempt.name.rpartition("-")[2]) for attempt in attempts), default=0)
        out, dataset = store.path / "runs" / f"{stem}-{last + 1}", None if plan.dataset is None else Path(plan.dataset)
        dilation = used[0] if used else plan.dilation
        request = Request(point.load(), missing, plan.backend, seed, dilation, dataset, plan.workload, out, cluster)
        try:
            execute(request, Watcher())
        finally:
            _collect(out, members, store, keep)


def _collect(run: Path, members: dict[str, int], store: Store, keep: Callable[[bytes], None]) -> None:
    """Keep the policies that ran to their end, even if the run as a whole did not."""
    for summary in Run(run).info.summaries if (run / "run.json").exists() else []:
        index = members[summary.policy]
        if summary.complete:
            keep(msgspec.json.encode(Finished(index, store.plan.points[store.cells[index].point].parameters, summary)))
