"""Workers as pods, seen from the orchestrator's pod. They are found through the API, so no DNS is needed."""

import base64
import secrets
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from time import monotonic, sleep, time_ns

import grpc
from kubernetes.utils import parse_quantity

from edge_worker.cgroup import cpu_limit
from edge_worker.limits import TOKEN_KEY
from edge_worker.proto import worker_pb2 as pb
from edge_worker.proto.worker_pb2_grpc import WorkerStub
from testbed.backends.fleet import Endpoint
from testbed.errors import RunError
from testbed.kubernetes.api import Api, Refused, patiently, tolerating
from testbed.kubernetes.diagnosis import Patience, address_of, failure, living
from testbed.kubernetes.objects import DEPOT_PORT, WORKER_LABEL, WORKER_PORT, Json, labels
from testbed.kubernetes.quota import millicores
from testbed.kubernetes.transfer import TIMEOUT_S, Depot, DepotLost, Shelf

_POLL_S = 0.2
_BEAT_S, _BEAT_TIMEOUT_S = 0.5, 0.7
_RESIZE_S = 30.0
_VERDICT_S = 2.5
"""The kubelet learns why a container ended within a second or two."""


def run_token(api: Api, run: str) -> str:
    """The one in the run's Secret, or an empty text."""
    stored = api.call("GET", api.path("secrets", f"{run}-token")).get("data", {}).get("token", "")
    return base64.b64decode(stored).decode()


def _cores(pod: Json, bound: str = "limits") -> float:
    return float(parse_quantity(pod["spec"]["containers"][0]["resources"][bound]["cpu"]))


class PodFleet:
    def __init__(self, api: Api, run: str, node_cores: Mapping[str, float]) -> None:
        self.api, self.run, self.node_cores = api, run, dict(node_cores)
        self.notify: Callable[[str], None] = print
        self.token = run_token(api, run)
        if not self.token:
            self.token = secrets.token_urlsafe(32)
            api.call("PATCH", api.path("secrets", f"{run}-token"), {"stringData": {"token": self.token}})
        self._serving: dict[str, Json] = {}
        self._troubles: deque[str] = deque()
        self._resizable = True

    def depot(self) -> Depot:
        """Waits until it accepts the token. Should its pod be replaced, the new one is found."""

        def connect() -> HTTPConnection:
            for pod in living(self.api.pods(labels(self.run, "depot"))):
                if address := address_of(pod, DEPOT_PORT):
                    return HTTPConnection(address, timeout=TIMEOUT_S)
            raise DepotLost("the run's depot has no pod")

        depot, patience = Depot(connect, self.token), Patience("the depot")
        while True:
            with suppress(DepotLost):
                Shelf(depot, "inputs").listing()
                return depot
            pods = living(self.api.pods(labels(self.run, "depot")))
            patience.check(pods)
            for pod in pods:
                self._refresh_token(pod)
            sleep(0.5)

    def gather(self, workers: Sequence[str]) -> None:
        """Wait until each of these serves and accepts the token."""
        patience = Patience(f"worker {workers[0]}" if len(workers) == 1 else "the workers")
        selector = labels(self.run, "worker", workers[0] if len(workers) == 1 else None)
        while missing := set(workers) - set(self._serving):
            pods = living(patiently(lambda: self.api.pods(selector)))
            awaited = [pod for pod in pods if pod["metadata"]["labels"][WORKER_LABEL] in missing]
            for pod in awaited:
                worker, answer = pod["metadata"]["labels"][WORKER_LABEL], self._ask(pod)
                if isinstance(answer, pb.Status):
                    self._serving[worker] = pod
                    missing.discard(worker)
                    continue
                if answer == grpc.StatusCode.UNAUTHENTICATED:
                    self._refresh_token(pod)
                if len(workers) == 1 and failure(pod):  # so that the next attempt has a fresh one
                    self.api.delete("pods", pod["metadata"]["name"], gracePeriodSeconds=0)
                patience.check([pod])
            if missing:
                patience.check([])
                sleep(_POLL_S)

    def _pod_of(self, worker: str) -> Json:
        while (pod := self._serving.get(worker)) is None:
            self.gather([worker])
        return pod

    def endpoint(self, worker: str) -> Endpoint:
        pod = self._pod_of(worker)
        return Endpoint(address_of(pod, WORKER_PORT) or "", pod["spec"]["nodeName"], reachable=True)

    def replace(self, worker: str) -> None:
        """A grace period of 0 has the kubelet kill the pod and its Deployment make a new one, both at once."""
        if (pod := self._serving.get(worker)) is None:
            return  # its successor is on the way
        name = pod["metadata"]["name"]
        if self._ask(pod) == grpc.StatusCode.UNAVAILABLE and (cause := self.cause_of_death(worker)):
            self._troubles.append(cause)
        patiently(lambda: self.api.delete("pods", name, gracePeriodSeconds=0))
        if self._serving.get(worker) is pod:
            del self._serving[worker]

    def cause_of_death(self, worker: str | None = None) -> str | None:
        """Of this worker's last instance, or of any's, if the kubelet knows one."""
        deadline_s = monotonic() + _VERDICT_S
        used = {pod["metadata"]["uid"] for pod in list(self._serving.values())}
        with suppress(RunError):
            while monotonic() < deadline_s:
                pods = self.api.pods(labels(self.run, "worker", worker))
                pods = [p for p in pods if p["metadata"]["uid"] in used and "deletionTimestamp" not in p["metadata"]]
                if not pods or any(map(failure, pods)):
                    return next(filter(None, map(failure, pods)), None)
                sleep(_POLL_S)
        return None

    def enforce(self, shares: Mapping[str, float], headroom: bool = True) -> dict[str, float]:
        """Resize in place, and read each worker's cgroup until the kernel has the new quota."""
        wanted = {worker: millicores(share, headroom) for worker, share in shares.items()}
        for worker, limit in wanted.items():
            if self._resizable:
                self._resize(worker, limit)
        if not self._resizable:
            return {worker: self._fixed_quota(worker, share, headroom) for worker, share in shares.items()}
        deadline_s = monotonic() + _RESIZE_S
        for worker, limit in wanted.items():
            while True:
                status = self._ask(self._pod_of(worker), 5.0)
                if not isinstance(status, pb.Status):
                    raise RunError(f"worker {worker} was lost while its CPU limit changed ({status.name})")
                if abs(1000 * status.quota_cores - limit) < 0.5:
                    break
                if monotonic() > deadline_s:
                    raise RunError(
                        f"worker {worker}: its cgroup has a quota of {1000 * status.quota_cores:.0f}m, {_RESIZE_S:g} s "
                        f"after a resize to {limit}m; use nodes that enforce CPU limits, or fixed limits from "
                        "`testbed manifests --dilation D`"
                    )
                sleep(0.1)
        return {worker: limit / 1000 for worker, limit in wanted.items()}

    def _resize(self, worker: str, limit: int) -> None:
        pod = self._pod_of(worker)
        path = self.api.path("pods", pod["metadata"]["name"]) + "/resize"
        request = min(limit, round(1000 * _cores(pod, "requests")))
        resources = {"limits": {"cpu": f"{limit}m"}, "requests": {"cpu": f"{request}m"}}
        change = {"spec": {"containers": [{"name": "worker", "resources": resources}]}}
        try:
            patiently(lambda: self.api.call("PATCH", path, change))
        except Refused as error:
            # A 404 that names no pod is a cluster without the subresource.
            if not (
                (error.status == 403 and "pods/resize" in str(error))
                or (error.status == 404 and "requested resource" in str(error))
            ):
                raise
            self._resizable = False
            self.notify("Pods cannot be resized in place here: they keep their CPU limits, and pacing holds the shares")

    def _fixed_quota(self, worker: str, share: float, headroom: bool) -> float:
        if not headroom:
            raise RunError("exact CPU limits need pods/resize: Kubernetes 1.33 or later, and permission to patch it")
        if (cores := _cores(self._pod_of(worker))) < share:
            raise RunError(
                f"worker {worker} needs {share:.2f} cores, over its fixed limit of {cores:g}; raise --dilation, or "
                "give `testbed manifests` a larger --frame-ms"
            )
        return cores

    def troubles(self) -> list[str]:
        return [self._troubles.popleft() for _ in range(len(self._troubles))]

    def usable_cores(self, node: str, schedulable: int) -> float:
        return min(schedulable, self.node_cores.get(node, schedulable))

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Meanwhile, a silent API server and a throttled orchestrator become troubles."""
        ended = threading.Event()

        def watch() -> None:
            misses, throttled = 0, False
            before = cpu_limit()
            while not ended.wait(0 if misses == 1 else _BEAT_S):
                try:
                    self.api.request("GET", "/version", timeout_s=_BEAT_TIMEOUT_S)
                    misses = 0
                except RunError:
                    misses += 1
                if misses == 2:  # one may be just an idle connection that was closed
                    self._troubles.append("the API server went away")
                if before and not throttled and (now := cpu_limit()) and now.throttled_s > before.throttled_s + 0.1:
                    throttled = True
                    self._troubles.append(f"the orchestrator was throttled at {now.cores:g} cores; lift its CPU limit")

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            ended.set()

    def _ask(self, pod: Json, timeout_s: float = 0.5) -> pb.Status | grpc.StatusCode:
        if not (address := address_of(pod, WORKER_PORT)):
            return grpc.StatusCode.UNAVAILABLE
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        with grpc.insecure_channel(address, options) as channel:
            try:
                status: pb.Status = WorkerStub(channel).GetStatus(
                    pb.StatusRequest(), metadata=((TOKEN_KEY, self.token),), timeout=timeout_s
                )
            except grpc.RpcError as error:
                return error.code()
        return status

    def _refresh_token(self, pod: Json) -> None:
        """Any change to a pod has the kubelet refresh its Secrets, which otherwise takes a minute."""
        change = {"metadata": {"annotations": {"edge-testbed/refreshed": str(time_ns())}}}
        with tolerating(404):
            self.api.call("PATCH", self.api.path("pods", pod["metadata"]["name"]), change)
