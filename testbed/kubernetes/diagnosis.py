"""Why a pod does not run, with the way out."""

from collections.abc import Iterable
from time import monotonic

from testbed.errors import RunError
from testbed.kubernetes.objects import ROLE_LABEL, WORKER_LABEL, Json

START_S = 600.0
"""For pods that are making progress, such as pulling a large image."""
PENDING_S = 20.0
_NO_IMAGE = ("ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName")
_BROKEN = ("CreateContainerConfigError", "CreateContainerError", "RunContainerError")


def name_of(pod: Json) -> str:
    own = pod["metadata"]["labels"]
    return f"worker {own[WORKER_LABEL]}" if WORKER_LABEL in own else f"the {own[ROLE_LABEL]}"


def living(pods: Iterable[Json]) -> list[Json]:
    return [p for p in pods if "deletionTimestamp" not in p["metadata"] and p["status"]["phase"] != "Failed"]


def address_of(pod: Json, port: int) -> str | None:
    host = pod["status"].get("podIP")
    return host and (f"[{host}]:{port}" if ":" in host else f"{host}:{port}")


def failure(pod: Json) -> str | None:
    """What waiting will not mend."""
    status, name = pod["status"], name_of(pod)
    if status.get("reason"):
        return f"{name}: {status['reason']}: {_line(status.get('message', ''))}; make room on its node and run again"
    limits = pod["spec"]["containers"][0]["resources"].get("limits", {})
    for container in (*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())):
        waiting = container["state"].get("waiting", {})
        reason, message = waiting.get("reason"), _line(waiting.get("message", ""))
        if reason in _NO_IMAGE and "QPS" not in message:  # the kubelet's own limit on pulls passes
            return (
                f"{name}: the cluster cannot get the image {container['image']} ({reason}: {message}); build it and "
                "load it into the nodes (kind/up.sh does), or push it to your registry and name it with --image"
            )
        if reason in _BROKEN:
            return f"{name}: {reason}: {message}; check that --image names this project's image"
        ended = container["state"].get("terminated") or container.get("lastState", {}).get("terminated")
        if ended and ended.get("reason") == "OOMKilled":
            way_out = "raise servers.memory_gb" if name.startswith("worker") else "its policy must use less memory"
            return f"{name} was OOMKilled at its memory limit of {limits.get('memory')}; {way_out}"
        if ended and ended["exitCode"]:
            last = _line(["", *ended.get("message", "").strip().splitlines()][-1])
            return f"{name} exited with code {ended['exitCode']}: {last or 'it was killed'}"
    return None


def _line(text: str) -> str:
    return " ".join(text.split())[:300].rstrip(".")


class Patience:
    """Waiting for pods to start, for as long as that makes sense."""

    def __init__(self, awaited: str) -> None:
        self.awaited, self._began_s = awaited, monotonic()

    @property
    def waited_s(self) -> float:
        return monotonic() - self._began_s

    def check(self, pods: Iterable[Json]) -> None:
        for pod in pods:
            if cause := failure(pod):
                raise RunError(cause)
            for condition in pod["status"].get("conditions", ()):
                if condition.get("reason") == "Unschedulable" and self.waited_s > PENDING_S:
                    raise RunError(
                        f"{name_of(pod)} is still Pending after {PENDING_S:g} s ({_line(condition['message'])}); "
                        "free or add nodes, or ask for fewer pods"
                    )
        if self.waited_s > START_S:
            raise RunError(f"{self.awaited} did not start in {START_S:g} s; see `kubectl get events` for the cause")
