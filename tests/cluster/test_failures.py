"""Each failure is provoked on the real cluster, and must end in a message with the way out and nothing left behind."""

import json
import re

import pytest

from cluster.driving import SMALL, info, kubectl, records, until

pytestmark = pytest.mark.cluster

GREEDY = """
import time
from pathlib import Path

def find(image):
    if Path("/tmp/greedy").exists():
        Path("/tmp/greedy").unlink()
        hoard = []
        for _ in range(2000):  # a little at a time, since a worker that keeps the GIL is taken for frozen
            hoard.append(b"x" * 300_000)
            time.sleep(0.0005)
"""


def test_an_image_that_cannot_be_pulled(space):
    message = space.run(*SMALL, "--image", "localhost:1/missing:1").error()
    assert "ErrImagePull" in message or "ImagePullBackOff" in message
    assert "localhost:1/missing:1" in message
    assert "--image" in message
    assert not (space.folder / "out").exists()
    space.await_empty()


def test_a_pod_that_no_node_takes(space):
    kubectl("taint", "nodes", "--all", "edge-testbed/test=full:NoSchedule")
    try:
        message = space.run(*SMALL).error()
    finally:
        kubectl("taint", "nodes", "--all", "edge-testbed/test-")
    assert "Pending" in message
    assert "untolerated taint" in message
    space.await_empty()


def test_a_pod_that_the_namespaces_quota_refuses(space):
    space.kubectl("create", "quota", "none", "--hard=pods=0")
    until(lambda: "pods: 0/0" in space.kubectl("get", "quota"))
    assert "exceeded quota" in space.run(*SMALL).error()
    space.await_empty()


def test_a_worker_with_too_little_memory(space):
    message = space.run(*SMALL, "--set", "servers.memory_gb=[0.025, 1]").error()
    assert "worker es-1 was OOMKilled" in message
    assert "servers.memory_gb" in message
    space.await_empty()


def test_a_missing_permission_is_named_before_anything_is_made(space):
    message = space.run(*SMALL, kubeconfig=space.user("view")).error()
    assert "create jobs" in message
    assert "list pods" not in message
    assert space.leftovers() == {"serviceaccount/user", "rolebinding.rbac.authorization.k8s.io/user"}


def test_a_namespace_that_is_not_there(space):
    name, space.name = space.name, "no-such-place"
    command = space.run(*SMALL)
    space.name = name
    assert 'there is no namespace "no-such-place"' in command.error(2)


def test_a_policy_that_raises_in_the_pod_is_pointed_at(space):
    (space.folder / "bad.py").write_text(
        "from testbed import Placement\nclass Bad(Placement):\n    def place(self, task):\n        return 1 / 0\n"
    )
    message = space.run(*SMALL, "--policy", "bad.py:Bad").error()
    assert "bad.py:4" in message
    assert "ZeroDivisionError" in message
    space.await_empty()


def test_crashed_deleted_and_oom_killed_workers_are_replaced_and_used_again(space):
    (space.folder / "greedy.py").write_text(GREEDY)
    crash = json.dumps([{"kind": "crash", "target": "es-3", "at_s": 0.5, "for_s": 10}])
    command = space.run(
        *(
            "--servers",
            "3",
            "--slices",
            "1",
            "--load",
            "0.5",
            "--policy",
            "uniform",
            "--duration",
            "600",
            "--dilation",
            "2",
        ),
        *("--workload", "greedy.py:find", "--set", "servers.memory_gb=0.2", "--set", f"faults={crash}"),
    )
    command.await_clock()
    out = space.folder / "out"

    def faults(begins):
        return [fault for fault in records(out, "faults") if fault["begins"] == begins]

    def oom_killed():
        """Asked again and again, since a busy machine may have the worker taken for frozen first."""
        if any("es-2 was OOMKilled" in fault["target"] for fault in faults(True)):
            return True
        for pod in space.pods("edge-testbed/worker=es-2"):
            if pod["metadata"]["name"] not in asked and len(asked) <= [f["target"] for f in faults(False)].count(
                "es-2"
            ):
                asked.add(pod["metadata"]["name"])
                space.kubectl("exec", pod["metadata"]["name"], "--", "touch", "/tmp/greedy", check=False)
        return False

    asked = set()
    space.kubectl("delete", "pods", "-l", "edge-testbed/worker=es-1", "--wait=false")
    until(oom_killed)
    until(lambda: {fault["target"] for fault in faults(False)} >= {"es-1", "es-2", "es-3"})
    back_s = max(fault["time_s"] for fault in faults(False))
    until(lambda: any(task["ready_s"] > back_s and len(task["servers"]) == 3 for task in records(out, "tasks")))
    assert len(set(re.findall(r"Created pod: (\S+-es-3-\S+)", space.kubectl("get", "events")))) >= 2
    space.kubectl("delete", "pods", "-l", "app.kubernetes.io/component=orchestrator", "--wait=false")
    assert "the results so far are in out" in command.error()

    assert {(fault["target"], fault["planned"]) for fault in faults(True)} >= {("es-3", True), ("es-1", False)}
    numbers = [job["job"] for job in records(out, "jobs")]
    assert len(numbers) == len(set(numbers))
    assert not info(out)["complete"]
    space.await_empty()
