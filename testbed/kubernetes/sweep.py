"""A simulator sweep as an Indexed Job. Its folder stays on the user's machine, and resumes like any other."""

import json
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from time import sleep

from testbed.errors import InputError, RunError
from testbed.kubernetes import objects
from testbed.kubernetes.bundle import check_files
from testbed.kubernetes.diagnosis import Patience, failure
from testbed.kubernetes.outbox import RESULTS, STATES, read_state
from testbed.kubernetes.shard import DONE
from testbed.kubernetes.transfer import Folder, Shelf, mirror
from testbed.kubernetes.visit import Visit
from testbed.policy.loading import Recipe
from testbed.recording import Watcher
from testbed.request import Cluster
from testbed.sweeps.plan import Plan
from testbed.sweeps.results import Sweep
from testbed.sweeps.runner import Progress
from testbed.sweeps.store import Store

MAX_PODS = 1000
_POLL_S = 1.0


class _Notices(Watcher):
    def status(self, message: str) -> None:
        print(message, file=sys.stderr)


def spread(
    plan: Plan,
    recipes: Mapping[int, Recipe],
    out: Path,
    pods: int,
    cluster: Cluster,
    progress: Progress,
) -> Sweep:
    if not 1 <= pods <= MAX_PODS:
        raise InputError(f"--pods: {pods} is not between 1 and {MAX_PODS}")
    if plan.backend != "sim" or any(contender.trained for contender in plan.policies):
        raise InputError("--pods spreads simulator cells only; leave it out for a live sweep or one that trains")
    check_files(list(recipes.values()))
    visit = Visit(cluster, objects.default_image([contender.policy for contender in plan.policies]), _Notices())
    with Store(out, plan, recipes) as store, TemporaryDirectory() as scratch:
        progress(len(store.done), len(store.cells))
        if not store.pending:
            return Sweep(out)
        with visit.staying({"jobs": ["get"]}):
            Path(scratch, DONE).write_text(json.dumps(list(store.done)))
            visit.upload(store.inputs, "inputs")
            visit.upload(Path(scratch), "inputs")
            visit.create([objects.shards(visit.site, visit.depot_address, min(pods, len(store.pending)))])
            for line in _finished_cells(visit, Path(scratch, RESULTS)):
                store.add(line)
                progress(len(store.done), len(store.cells))
                if len(store.done) == len(store.cells):
                    break
    return Sweep(out)


def _finished_cells(visit: Visit, copy: Path) -> Iterator[bytes]:
    """As they arrive. Should the Job end before the caller has them all, this raises the cause."""
    taken: dict[Path, int] = {}
    patience = Patience("the sweep's pods")
    while True:
        job = visit.patiently(lambda: visit.api.call("GET", visit.api.path("jobs", f"{visit.site.run}-shard")))
        pods = visit.pods("shard")
        visit.patiently(lambda: mirror(Shelf(visit.depot, RESULTS), Folder(copy)))
        for path in copy.glob("*/cells.jsonl"):
            with path.open("rb") as file:
                file.seek(taken.get(path, 0))
                while (line := file.readline()).endswith(b"\n"):
                    taken[path] = file.tell()
                    yield line
        failed = [pod for pod in pods if pod["status"]["phase"] == "Failed"]
        for name in visit.patiently(Shelf(visit.depot, STATES).listing) if failed else ():
            read_state(visit.depot, name).raise_error()  # a policy's own error would only happen again
        if any(each["type"] in ("Complete", "Failed") for each in job["status"].get("conditions", ())):
            cause = next(filter(None, map(failure, failed)), "its pods were lost")
            raise RunError(f"the sweep's Job ended with cells missing ({cause}); run the sweep again to resume")
        if any(pod["status"]["phase"] == "Running" for pod in pods):
            patience = Patience(patience.awaited)  # the rest may be waiting for their turn
        else:
            visit.check_progress(patience, [pod for pod in pods if pod["status"]["phase"] == "Pending"], not pods)
        sleep(_POLL_S)
