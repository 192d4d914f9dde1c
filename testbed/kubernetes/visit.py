"""A stay in a cluster, from the user's machine: make a run's objects, reach its depot, and leave nothing behind."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from time import monotonic, sleep
from typing import TypeVar

from kubernetes.stream import portforward
from kubernetes.utils import parse_quantity

from kubernetes import client
from testbed.errors import InputError, RunError
from testbed.interrupts import interruptible
from testbed.kubernetes import objects
from testbed.kubernetes.api import Api, Refused, Unreachable, from_kubeconfig, patiently, tolerating
from testbed.kubernetes.diagnosis import Patience, address_of, living
from testbed.kubernetes.objects import DEPOT_PORT, RUN_LABEL, Json, Site, labels
from testbed.kubernetes.transfer import TIMEOUT_S, Depot, DepotLost, Folder, Shelf, mirror
from testbed.recording import Watcher
from testbed.request import Cluster

T = TypeVar("T")
Needs = dict[str, Sequence[str]]
"""Verbs by resource."""
ABANDONED_S = 24 * 3600
"""After this long without a call the depot ends, and Kubernetes removes the run whose launcher never came back."""
_BASIC_NEEDS: Needs = {
    "jobs": ["create", "delete"],
    "networkpolicies": ["create"],
    "pods": ["list"],
    "pods/portforward": ["get", "create"],
    "secrets": ["create"],
}


def forwarded(api: Api, run: str, token: str) -> Depot:
    """The run's depot through a port-forward, which needs no Service and passes any NetworkPolicy."""
    pods_api = client.CoreV1Api(client.ApiClient(api.settings))  # its own, because portforward() rewires it

    def connect() -> HTTPConnection:
        if not (pods := living(api.pods(labels(run, "depot")))):
            raise RunError(f"the depot of {run} is gone from the namespace {api.namespace}, with what it held")
        try:
            tunnel = portforward(
                pods_api.connect_get_namespaced_pod_portforward,
                pods[0]["metadata"]["name"],
                api.namespace,
                ports=str(DEPOT_PORT),
            )
        except client.ApiException as error:
            raise DepotLost(f"cannot forward a port to the run's depot ({str(error.reason)[:120]})") from None
        connection = HTTPConnection("depot")
        connection.sock = tunnel.socket(DEPOT_PORT)
        connection.auto_open = False
        connection.sock.settimeout(TIMEOUT_S)
        return connection

    return Depot(connect, token)


class Visit:
    """The depot's Job owns all the other objects, so deleting it removes exactly what this run made."""

    def __init__(self, cluster: Cluster, image: str, watcher: Watcher) -> None:
        self.api, self.watcher = from_kubeconfig(cluster), watcher
        run = f"testbed-{secrets.token_hex(5)}"
        self.site = Site(run, self.api.namespace, cluster.image or image, cluster.pull_policy or "IfNotPresent")
        self._token = secrets.token_urlsafe(32)
        self.depot = forwarded(self.api, run, self._token)
        self.depot_address = ""
        self._owner: Json = {}
        self._keep = False

    @contextmanager
    def staying(self, needs: Needs) -> Iterator[None]:
        api, site = self.api, self.site
        self.watcher.status(f'Context "{api.context}", namespace "{site.namespace}", run {site.run}, {site.image}')
        wanted = [(verb, resource) for own in (_BASIC_NEEDS, needs) for resource in own for verb in own[resource]]
        if lacking := [f"{verb} {resource}" for verb, resource in wanted if not api.may(verb, resource)]:
            raise RunError(
                f'the context "{api.context}" lacks permission in the namespace "{site.namespace}" to: '
                f"{', '.join(lacking)}; ask for the role admin there, or choose another --namespace"
            )
        with interruptible():
            try:
                self._open_depot()
                yield
            finally:
                self.depot.close()
                if not self._keep:
                    self._leave()

    def _open_depot(self) -> None:
        site = self.site
        job = site.job(objects.depot_pod(site, {"emptyDir": {}}, ABANDONED_S), ttlSecondsAfterFinished=0)
        try:
            made = self.api.create(job)["metadata"]
        except Refused as error:
            self._keep = True  # nothing was made
            if error.status == 404:
                raise InputError(f'there is no namespace "{site.namespace}"; create it, or name another') from None
            raise
        self._owner = {"apiVersion": "batch/v1", "kind": "Job", "name": made["name"], "uid": made["uid"]}
        self.create([objects.secret(site, self._token), objects.network_policy(site)])
        self.depot_address = address_of(self.await_pods("depot", 1)[0], DEPOT_PORT) or ""

    def create(self, documents: Sequence[Json]) -> None:
        for document in documents:
            document["metadata"]["ownerReferences"] = [self._owner]
            self.api.create(document)

    def upload(self, folder: Path, name: str) -> None:
        self.patiently(lambda: mirror(Folder(folder), Shelf(self.depot, name)))

    def pods(self, role: str) -> list[Json]:
        return self.patiently(lambda: self.api.pods(labels(self.site.run, role)))

    def await_pods(self, role: str, count: int, ready: bool = True) -> list[Json]:
        """Until so many are ready, or else just past Pending."""
        patience, told = Patience(f"the {role}"), False
        while True:
            pods = self.pods(role)
            started = [pod for pod in pods if _is_ready(pod) or (not ready and pod["status"]["phase"] != "Pending")]
            if len(started) >= count:
                return started
            self.check_progress(patience, pods, len(pods) < count)
            if patience.waited_s > 15 and not told:
                told = True
                self.watcher.status(f"Still waiting for {role} pods; the image may be downloading")
            sleep(0.25)

    def check_progress(self, patience: Patience, pods: Sequence[Json], too_few: bool) -> None:
        patience.check(pod for pod in pods if "deletionTimestamp" not in pod["metadata"])
        if not too_few or patience.waited_s < 3:
            return
        # A quota or an admission rule refuses pods to their controller, which says so only in an event.
        with tolerating(403):
            for event in self.api.items(self.api.path("events"), fieldSelector="reason=FailedCreate"):
                if event["involvedObject"]["name"].startswith(self.site.run):
                    raise RunError(f"Kubernetes refused a pod ({event['message']}); choose another --namespace")

    def node_cores(self) -> dict[str, float]:
        """What each node has for pods, less what others have reserved. Empty if the user may not know."""
        cores: dict[str, float] = {}
        reserved: Counter[str] = Counter()
        with tolerating(403):
            for node in self.api.items("/api/v1/nodes"):
                cores[node["metadata"]["name"]] = float(parse_quantity(node["status"]["allocatable"]["cpu"]))
            others = {"fieldSelector": "status.phase=Running", "labelSelector": f"{RUN_LABEL}!={self.site.run}"}
            for pod in self.api.items("/api/v1/pods", **others):
                for container in pod["spec"]["containers"]:
                    request = container["resources"].get("requests", {}).get("cpu", 0)
                    reserved[pod["spec"]["nodeName"]] += int(1000 * parse_quantity(request))
        return {node: max(0.25, count - reserved[node] / 1000) for node, count in cores.items()}

    def patiently(self, call: Callable[[], T]) -> T:
        """Outlast a short outage. After a long one, the run is left to go on by itself."""
        outages = (Unreachable, DepotLost)
        try:
            return patiently(call, outages)
        except outages as error:
            raise self.abandoned(str(error)) from None

    def abandoned(self, cause: str) -> RunError:
        self._keep = True
        return RunError(
            f"{cause}; the run goes on and keeps its results for a day: get them with `testbed fetch "
            f"--namespace {self.site.namespace} --run {self.site.run}`, then {self._removal()}"
        )

    def _removal(self) -> str:
        return f"remove it with `kubectl delete job -n {self.site.namespace} {self.site.run}-depot`"

    def _leave(self) -> None:
        try:
            self.api.delete("jobs", f"{self.site.run}-depot")
        except RunError as error:
            self.watcher.status(f"The run is still in the cluster ({error}); {self._removal()}")
            return
        deadline_s = monotonic() + 30
        with suppress(RunError, KeyboardInterrupt):  # Kubernetes finishes by itself
            while self.api.pods(labels(self.site.run)) and monotonic() < deadline_s:
                sleep(0.25)


def _is_ready(pod: Json) -> bool:
    return any((each["type"], each["status"]) == ("Ready", "True") for each in pod["status"].get("conditions", ()))
