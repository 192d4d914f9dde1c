"""One namespace of the Kubernetes API, as plain JSON. Every call has a timeout and fails with the way out.

The client's typed models take a second to import and milliseconds for each pod, which the orchestrator's clock
cannot spare. Nothing is watched: polling has no stream that could hang unnoticed or expire.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any, TypeVar

import msgspec
import urllib3
import yaml

from kubernetes import client, config
from testbed.errors import InputError, RunError, suggest
from testbed.kubernetes.objects import Json
from testbed.request import Cluster

T = TypeVar("T")
TIMEOUT_S = 8.0
_OUTAGE_S = 60.0
PAGE = 250
GROUPS = {
    "deployments": "apps",
    "jobs": "batch",
    "networkpolicies": "networking.k8s.io",
    "rolebindings": "rbac.authorization.k8s.io",
    "roles": "rbac.authorization.k8s.io",
}
_OWN_NAMESPACE = Path("/var/run/secrets/kubernetes.io/serviceaccount/namespace")


class Unreachable(RunError):
    """No answer from the API server, or one that says to try again."""


class Refused(RunError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, settings: client.Configuration, context: str, namespace: str) -> None:
        settings.retries = 0  # urllib3's own three would multiply every timeout
        settings.connection_pool_maxsize = 64
        self.settings, self.context, self.namespace = settings, context, namespace
        self._client = client.ApiClient(settings)

    def path(self, resource: str, name: str = "") -> str:
        root = f"/apis/{GROUPS[resource]}/v1" if resource in GROUPS else "/api/v1"
        return f"{root}/namespaces/{self.namespace}/{resource}/{name}".rstrip("/")

    def request(
        self, method: str, path: str, body: Json | None = None, timeout_s: float = TIMEOUT_S, **query: str | int
    ) -> bytes:
        kind = "application/strategic-merge-patch+json" if method == "PATCH" else "application/json"
        prepared = self._client.param_serialize(
            method, path, None, list(query.items()), {"Content-Type": kind}, body, auth_settings=["BearerToken"]
        )
        try:
            response = self._client.call_api(*prepared, _request_timeout=timeout_s)
            content: bytes = response.read()
        except (urllib3.exceptions.HTTPError, client.ApiException, OSError) as error:
            cause = " ".join(str(getattr(error, "reason", error)).rpartition("): ")[2].split())
            raise self._unreachable(cause) from None
        if response.status < 300:
            return content
        message = content.decode(errors="replace")[:300]
        with suppress(msgspec.DecodeError, KeyError):
            message = msgspec.json.decode(content, type=Json)["message"]
        if response.status == 429 or response.status >= 500:
            raise self._unreachable(message)
        advice = {401: f'; log in to the context "{self.context}" again', 403: "; ask the cluster's administrator"}
        raise Refused(response.status, f"Kubernetes refused: {message}{advice.get(response.status, '')}")

    def _unreachable(self, cause: str) -> Unreachable:
        return Unreachable(
            f'cannot reach the Kubernetes API of the context "{self.context}" at {self.settings.host} ({cause}); '
            "check that `kubectl get pods` works, or choose another with --context or --kubeconfig"
        )

    def call(self, method: str, path: str, body: Json | None = None, **query: Any) -> Json:
        return msgspec.json.decode(self.request(method, path, body, **query), type=Json)

    def items(self, path: str, **selectors: str) -> list[Json]:
        found: list[Json] = []
        onward: Json = {}
        while True:
            try:
                answer = self.call("GET", path, None, limit=PAGE, **selectors, **onward)
            except Refused as error:
                if error.status != 410 or not onward:
                    raise
                found, onward = [], {}  # the snapshot behind the pages has been compacted away
                continue
            found += answer["items"]
            if not (token := answer["metadata"].get("continue")):
                return found
            onward = {"continue": token}

    def pods(self, labels: dict[str, str]) -> list[Json]:
        return self.items(self.path("pods"), labelSelector=",".join(f"{key}={value}" for key, value in labels.items()))

    def create(self, document: Json) -> Json:
        resource = document["kind"].lower().replace("policy", "policie") + "s"
        return self.call("POST", self.path(resource), document)

    def delete(self, resource: str, name: str, **options: int) -> None:
        """With whatever it owns. Its being gone already is no error."""
        with tolerating(404):
            self.call("DELETE", self.path(resource, name), {"propagationPolicy": "Background", **options})

    def may(self, verb: str, resource: str) -> bool:
        resource, _, subresource = resource.partition("/")
        what = {"verb": verb, "resource": resource, "subresource": subresource, "group": GROUPS.get(resource, "")}
        review = {"spec": {"resourceAttributes": what | {"namespace": self.namespace}}}
        answer = self.call("POST", "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews", review)
        return bool(answer["status"]["allowed"])


@contextmanager
def tolerating(*statuses: int) -> Iterator[None]:
    try:
        yield
    except Refused as error:
        if error.status not in statuses:
            raise


def patiently(call: Callable[[], T], passing: tuple[type[RunError], ...] = (Unreachable,)) -> T:
    """Outlast a short outage."""
    deadline_s = monotonic() + _OUTAGE_S
    while True:
        try:
            return call()
        except passing:
            if monotonic() > deadline_s:
                raise
            sleep(0.5)


def from_kubeconfig(cluster: Cluster) -> Api:
    file = str(cluster.kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config")
    settings = client.Configuration()
    try:
        loader = config.kube_config.KubeConfigMerger(file)
        known = [context["name"] for context in loader.config["contexts"]] if loader.config else []
        if not known:
            raise InputError(f"there is no kubeconfig with a context at {file}; name one with --kubeconfig")
        name = cluster.context or loader.config.safe_get("current-context") or ""
        if name not in known:
            raise InputError(f'{file} has no context "{name}"; with --context, {suggest(name, known)}')
        config.load_kube_config(file, name, settings)
        own = loader.config["contexts"].get_with_name(name)["context"].safe_get("namespace")
    except InputError:
        raise
    except (config.ConfigException, yaml.YAMLError, OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"{file}: not a usable kubeconfig ({str(error).splitlines()[0]})") from None
    return Api(settings, name, cluster.namespace or own or "default")


def from_pod() -> Api:
    settings = client.Configuration()
    config.load_incluster_config(settings)
    return Api(settings, "in-cluster", _OWN_NAMESPACE.read_text().strip())
