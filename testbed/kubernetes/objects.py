"""The Kubernetes objects of one run. The manifests and the launcher both come from here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from edge_worker.limits import TOKEN_VARIABLE
from testbed.errors import InputError, suggest
from testbed.kubernetes.quota import requested_millicores
from testbed.scenario.layout import lay_out
from testbed.scenario.schema import Scenario

Json = dict[str, Any]
WORKER_PORT, DEPOT_PORT = 50051, 8080
RUN_LABEL, ROLE_LABEL = "app.kubernetes.io/instance", "app.kubernetes.io/component"
WORKER_LABEL = "edge-testbed/worker"
TOKEN_FILE, INPUTS, DEPOT_ROOT = "/secret/token", "/inputs", "/depot"
NODE_VARIABLE, CORES_VARIABLE = "TESTBED_NODE", "TESTBED_NODE_MILLICORES"
PULL_POLICIES = ("IfNotPresent", "Always", "Never")
ORCHESTRATOR_MEMORY = "4Gi"
_USER = 10001


def labels(run: str, role: str | None = None, worker: str | None = None) -> dict[str, str]:
    given = {"app.kubernetes.io/name": "edge-testbed", RUN_LABEL: run, ROLE_LABEL: role, WORKER_LABEL: worker}
    return {key: value for key, value in given.items() if value}


def default_image(policies: Sequence[str] = ()) -> str:
    """Agents that learn during the run need the image with torch."""
    learning = any(re.search(r"\b(dsso|td3)-online\b", policy) for policy in policies)
    return f"edge-testbed:{version('edge-testbed')}{'-torch' * learning}"


@dataclass(frozen=True)
class Site:
    """Where a run's objects go. `run` starts each one's name."""

    run: str
    namespace: str
    image: str
    pull_policy: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", self.namespace):
            raise InputError(f'namespace: "{self.namespace}" is not up to 63 lower-case letters, digits and dashes')
        if self.pull_policy not in PULL_POLICIES:
            raise InputError(
                f'there is no pull policy "{self.pull_policy}"; {suggest(self.pull_policy, PULL_POLICIES)}'
            )
        if not re.fullmatch(r"[\w][\w./:@-]*", self.image):
            raise InputError(f'image: "{self.image}" is not of the form NAME:TAG')

    def document(self, api_version: str, kind: str, name: str, role: str | None = None, /, **fields: Any) -> Json:
        metadata = {"name": f"{self.run}-{name}", "namespace": self.namespace, "labels": labels(self.run, role)}
        return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}

    def container(self, name: str, arguments: Sequence[str], resources: Json, **fields: Any) -> Json:
        return {
            "name": name,
            "image": self.image,
            "imagePullPolicy": self.pull_policy,
            "args": [argument.replace("$", "$$") for argument in arguments],  # the kubelet expands $(NAME)
            "resources": resources,
            "terminationMessagePolicy": "FallbackToLogsOnError",
            "securityContext": {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            },
            **fields,
        }

    def pod(self, own: dict[str, str], container: Json, volumes: Mapping[str, Json], **fields: Any) -> Json:
        """`volumes` are by mount point, and every container mounts them all."""
        volumes = {"/tmp": {"emptyDir": {}}, **volumes}
        for each in (container, *fields.get("initContainers", ())):
            each["volumeMounts"] = [{"name": path[1:], "mountPath": path} for path in volumes]
        return {
            "metadata": {"labels": own},
            "spec": {
                "automountServiceAccountToken": "serviceAccountName" in fields,
                "enableServiceLinks": False,
                "securityContext": {
                    "runAsNonRoot": True,
                    "runAsUser": _USER,
                    "fsGroup": _USER,
                    "seccompProfile": {"type": "RuntimeDefault"},
                },
                **fields,
                "containers": [container],
                "volumes": [{"name": path[1:], **source} for path, source in volumes.items()],
            },
        }

    @property
    def token_volume(self) -> dict[str, Json]:
        return {"/secret": {"secret": {"secretName": f"{self.run}-token"}}}

    def deployment(self, name: str, pod: Json) -> Json:
        own = pod["metadata"]["labels"]
        spec = {"replicas": 1, "strategy": {"type": "Recreate"}, "selector": {"matchLabels": own}, "template": pod}
        return self.document("apps/v1", "Deployment", name, own[ROLE_LABEL], spec=spec)

    def job(self, pod: Json, **fields: Any) -> Json:
        role = pod["metadata"]["labels"][ROLE_LABEL]
        pod["spec"]["restartPolicy"] = "Never"
        return self.document("batch/v1", "Job", role, role, spec={"backoffLimit": 0, **fields, "template": pod})


def _canonical(count: int, unit: str, thousand: str) -> str:
    """A quantity as the API server stores it. Any other spelling has `kubectl apply` see a change every time."""
    return f"{count}{unit}" if count % 1000 else f"{count // 1000}{thousand}"


def _resources(cpu: str, memory: str, /, **limits: str) -> Json:
    return {"requests": {"cpu": cpu, "memory": memory}, "limits": limits}


def namespace(name: str) -> Json:
    own = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    return {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": own}}


def secret(site: Site, token: str | None = None) -> Json:
    """Left empty, it is filled by the orchestrator."""
    return site.document("v1", "Secret", "token", **({"stringData": {"token": token}} if token else {}))


def access(site: Site, resize: bool = True) -> list[Json]:
    group, name = "rbac.authorization.k8s.io", f"{site.run}-orchestrator"
    rules = [
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["list", "patch", "delete"]},
        *[{"apiGroups": [""], "resources": ["pods/resize"], "verbs": ["patch"]}] * resize,
        {
            "apiGroups": [""],
            "resources": ["secrets"],
            "resourceNames": [f"{site.run}-token"],
            "verbs": ["get", "patch"],
        },
    ]
    binding = {
        "roleRef": {"apiGroup": group, "kind": "Role", "name": name},
        "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": site.namespace}],
    }
    return [
        site.document("v1", "ServiceAccount", "orchestrator"),
        site.document(f"{group}/v1", "Role", "orchestrator", rules=rules),
        site.document(f"{group}/v1", "RoleBinding", "orchestrator", **binding),
    ]


def network_policy(site: Site) -> Json:
    """Only the orchestrator may call workers, and only the run's own pods the depot."""

    def allowed(role: str | None, port: int) -> Json:
        # Rules are compared whole, so a protocol left to its default has `kubectl apply` see a change every time.
        ports = [{"port": port, "protocol": "TCP"}]
        return {"from": [{"podSelector": {"matchLabels": labels(site.run, role)}}], "ports": ports}

    spec = {
        "podSelector": {"matchLabels": labels(site.run)},
        "policyTypes": ["Ingress"],
        "ingress": [allowed("orchestrator", WORKER_PORT), allowed(None, DEPOT_PORT)],
    }
    return site.document("networking.k8s.io/v1", "NetworkPolicy", "own-run-only", spec=spec)


def workers(
    site: Site, scenario: Scenario, limits: Mapping[str, int], workload: str = "detector", depot: str | None = None
) -> list[Json]:
    """`limits` are millicores by worker. With the address of a `depot`, each pod first copies the workload from it."""
    memory_gb = {name: server.memory_gb for name, server in lay_out(scenario).servers.items()}
    spread = {
        "maxSkew": 1,
        "topologyKey": "kubernetes.io/hostname",
        "whenUnsatisfiable": "ScheduleAnyway",
        "labelSelector": {"matchLabels": labels(site.run, "worker")},
    }
    documents = []
    for name, limit in limits.items():
        megabytes = max(2, round(1000 * memory_gb.get(name, max(memory_gb.values()))))
        # A memory request under the limit keeps the pod's QoS class the same, as a resize of its CPU must.
        resources = _resources(
            f"{requested_millicores(len(limits))}m",
            f"{min(128, megabytes // 2)}M",
            cpu=_canonical(limit, "m", ""),
            memory=_canonical(megabytes, "M", "G"),
        )
        container = site.container(
            "worker",
            ["edge_worker", f"--listen=[::]:{WORKER_PORT}", f"--token-file={TOKEN_FILE}", f"--workload={workload}"],
            resources,
            ports=[{"name": "grpc", "containerPort": WORKER_PORT}],
            startupProbe={"grpc": {"port": WORKER_PORT}, "periodSeconds": 1, "failureThreshold": 300},
            readinessProbe={"grpc": {"port": WORKER_PORT}, "periodSeconds": 10, "timeoutSeconds": 5},
        )
        fields: Json = {"terminationGracePeriodSeconds": 1, "topologySpreadConstraints": [spread]}
        volumes = site.token_volume
        if depot:
            copy = ["testbed.kubernetes.transfer", depot, TOKEN_FILE, "workload", INPUTS]
            fields["initContainers"] = [site.container("workload", copy, resources)]
            volumes[INPUTS] = {"emptyDir": {}}
        documents.append(
            site.deployment(name, site.pod(labels(site.run, "worker", name), container, volumes, **fields))
        )
    return documents


def depot_pod(site: Site, storage: Json, idle_s: int | None = None) -> Json:
    """With `idle_s`, it ends once nobody has called for so long."""
    arguments = [
        "testbed.kubernetes.depot",
        DEPOT_ROOT,
        TOKEN_FILE,
        str(DEPOT_PORT),
        *([str(idle_s)] if idle_s else []),
    ]
    probe = {"tcpSocket": {"port": DEPOT_PORT}, "periodSeconds": 1, "failureThreshold": 300}
    container = site.container("depot", arguments, _resources("10m", "32M", memory="512M"), startupProbe=probe)
    return site.pod(labels(site.run, "depot"), container, {**site.token_volume, DEPOT_ROOT: storage})


def claim(site: Site, storage_class: str) -> Json:
    spec = {
        "accessModes": ["ReadWriteOnce"],
        "storageClassName": storage_class,
        "resources": {"requests": {"storage": "5Gi"}},
    }
    return site.document("v1", "PersistentVolumeClaim", "depot", spec=spec)


def orchestrator(site: Site, arguments: Sequence[str], inputs: Json) -> Json:
    """It has no CPU limit, because its clock is the measurement. Its request outweighs any worker's."""
    environment = [
        {"name": NODE_VARIABLE, "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}}},
        # Without a limit, this is what the node has for pods.
        {"name": CORES_VARIABLE, "valueFrom": {"resourceFieldRef": {"resource": "limits.cpu", "divisor": "1m"}}},
        *_one_thread(),
    ]
    container = site.container(
        "orchestrator",
        ["testbed.kubernetes.orchestrator", f"--run={site.run}", *arguments],
        _resources("200m", "256M", memory=ORCHESTRATOR_MEMORY),
        env=environment,
    )
    account = f"{site.run}-orchestrator"
    return site.job(site.pod(labels(site.run, "orchestrator"), container, {INPUTS: inputs}, serviceAccountName=account))


def shards(site: Site, depot: str, count: int) -> Json:
    """An Indexed Job. Those of its pods that the cluster has no room for wait for their turn."""
    token = {"name": TOKEN_VARIABLE, "valueFrom": {"secretKeyRef": {"name": f"{site.run}-token", "key": "token"}}}
    container = site.container(
        "shard",
        ["testbed.kubernetes.shard", depot, str(count)],
        _resources("500m", "256M", memory=ORCHESTRATOR_MEMORY),
        env=[token, *_one_thread()],
    )
    pod = site.pod(labels(site.run, "shard"), container, {INPUTS: {"emptyDir": {}}})
    return site.job(pod, completionMode="Indexed", completions=count, parallelism=count, backoffLimit=3 * count)


def _one_thread() -> list[Json]:
    return [{"name": f"{library}_NUM_THREADS", "value": "1"} for library in ("OMP", "OPENBLAS", "MKL")]
