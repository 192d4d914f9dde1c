"""`--backend kubernetes` on the user's machine: deploy, follow the orchestrator, and bring its results back."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep

from testbed.backends.session import prepare
from testbed.errors import InputError, RunError
from testbed.kubernetes import bundle, objects
from testbed.kubernetes.api import from_kubeconfig, tolerating
from testbed.kubernetes.diagnosis import failure
from testbed.kubernetes.fleet import run_token
from testbed.kubernetes.outbox import RESULTS, read_state
from testbed.kubernetes.quota import starting_millicores
from testbed.kubernetes.transfer import Folder, Shelf, mirror
from testbed.kubernetes.visit import Needs, Visit, forwarded
from testbed.recording import Watcher
from testbed.request import Cluster, Request
from testbed.results.folder import check_free, claim
from testbed.results.run import Run
from testbed.runner import Interrupted

_NAME = "run"
_NEEDS: Needs = {
    "deployments": ["create"],
    "serviceaccounts": ["create"],
    "roles": ["create"],
    "rolebindings": ["create"],
    # One can grant the orchestrator only what one has.
    "pods": ["patch", "delete"],
    "secrets": ["get", "patch"],
}
_POLL_S, _COLLECT_S, _STOP_S = 1.0, 5.0, 20.0


def launch(request: Request, watcher: Watcher) -> Run:
    errand = _Errand(request, "run", watcher)
    try:
        return Run(errand.carry_out())
    except KeyboardInterrupt:
        if errand.out and (errand.out / "run.json").exists():
            raise Interrupted(Run(errand.out)) from None
        raise


def launch_fidelity(request: Request, full: bool, watcher: Watcher) -> Path:
    """Has `testbed.fidelity.checks.measure` fill a folder in the cluster, and returns its copy."""
    return _Errand(request, "full-fidelity" if full else "fidelity", watcher).carry_out()


class _Errand:
    def __init__(self, request: Request, task: str, watcher: Watcher) -> None:
        self.request, self.task, self.watcher = request, task, watcher
        names = [recipe.name for recipe in request.policies]
        self.visit = Visit(request.cluster, objects.default_image(names), watcher)
        self.out: Path | None = None

    def carry_out(self) -> Path:
        request, visit = self.request, self.visit
        pool = prepare(request)
        with TemporaryDirectory() as scratch:
            folder = Path(scratch)
            plan = bundle.pack(request, folder)
            self.out = out = claim(request.out, request.scenario.name if self.task == "run" else "fidelity")
            try:
                with visit.staying(_NEEDS):
                    bundle.add_order(folder, self.task, visit.node_cores(), pool)
                    for name in ("inputs", "workload"):
                        visit.upload(folder / name, name)
                    self._deploy(plan.workload, (folder / "workload").exists())
                    self._follow(out)
            except BaseException:
                with suppress(OSError):
                    out.rmdir()  # if nothing came of it
                raise
        return out

    def _deploy(self, workload: str, from_depot: bool) -> None:
        visit, site, scenario = self.visit, self.visit.site, self.request.scenario
        limits, began_s = starting_millicores(scenario), monotonic()
        visit.create(objects.access(site, visit.api.may("patch", "pods/resize")))
        visit.create(objects.workers(site, scenario, limits, workload, visit.depot_address if from_depot else None))
        visit.create([objects.orchestrator(site, [f"--name={_NAME}"], {"emptyDir": {}})])
        visit.await_pods("worker", len(limits))
        self.watcher.status(f"{len(limits)} workers were ready in {monotonic() - began_s:.1f} s")
        visit.await_pods("orchestrator", 1, ready=False)

    def _follow(self, out: Path) -> None:
        visit, told, collected_s = self.visit, 0, monotonic()
        results, lost = Shelf(visit.depot, f"{RESULTS}/{_NAME}"), None
        try:
            while True:
                state = visit.patiently(lambda: read_state(visit.depot, _NAME))
                for message in state.statuses[told:]:
                    self.watcher.status(message)
                told = len(state.statuses)
                if state.progress:
                    self.watcher.progress(state.progress)
                if state.outcome or lost or monotonic() - collected_s > _COLLECT_S:
                    visit.patiently(lambda: mirror(results, Folder(out)))
                    if state.outcome or lost:
                        break
                    # Its last state may have come since we looked, so that is read once more before it is blamed.
                    collected_s, lost = monotonic(), self._loss()
                sleep(_POLL_S)
        except KeyboardInterrupt:
            self.watcher.status("Stopping, and fetching the results so far")
            with suppress(RunError):
                self._stop()
                mirror(results, Folder(out))
            raise
        except OSError as error:
            raise visit.abandoned(f"cannot write to {out}: {error.strerror}") from None
        state.raise_error()
        if state.outcome != "done":
            raise RunError(f"{lost or 'the orchestrator was stopped from outside'}; the results so far are in {out}")

    def _loss(self) -> str | None:
        pods = self.visit.pods("orchestrator")
        if pods and pods[0]["status"]["phase"] == "Running":
            return None
        return (failure(pods[0]) if pods else None) or "the orchestrator's pod is gone"

    def _stop(self) -> None:
        visit, deadline_s = self.visit, monotonic() + _STOP_S
        for pod in visit.api.pods(objects.labels(visit.site.run, "orchestrator")):
            visit.api.delete("pods", pod["metadata"]["name"])
        while not read_state(visit.depot, _NAME).outcome and monotonic() < deadline_s:
            sleep(0.2)


def fetch(cluster: Cluster, run: str, out: Path | None) -> list[Path]:
    """Copy each run folder that the depot holds, finished or not. Several go into subfolders of `out`."""
    check_free(out)
    api, token = from_kubeconfig(cluster), ""
    with tolerating(404):
        token = run_token(api, run)
    depot = forwarded(api, run, token)
    names = sorted({name.partition("/")[0] for name in (Shelf(depot, RESULTS).listing() if token else ())})
    if not names:
        raise InputError(
            f'the run "{run}" has no results in the namespace "{api.namespace}" of the context "{api.context}"; '
            f"see `kubectl logs -n {api.namespace} job/{run}-orchestrator`, or name another --run or --namespace"
        )
    out = claim(out, run)
    folders = [out / name if len(names) > 1 else out for name in names]
    try:
        for name, folder in zip(names, folders, strict=True):
            mirror(Shelf(depot, f"{RESULTS}/{name}"), Folder(folder))
    except OSError as error:
        raise RunError(f"cannot write to {out}: {error.strerror}; the results are still in the cluster") from None
    finally:
        depot.close()
    return folders
