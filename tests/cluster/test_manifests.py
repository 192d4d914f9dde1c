"""The default manifests, with a shorter duration: applied once, and looked at from several sides."""

import base64
import json
import math

import pytest

from cluster.driving import Command, info, kubectl, records, until

pytestmark = pytest.mark.cluster
HERE = ("--namespace", "edge-testbed")
WORKERS = [f"es-{number}" for number in range(1, 9)] + ["terminals"]
QUOTA = "cd /sys/fs/cgroup; cat cpu.max 2>/dev/null || cat cpu/cpu.cfs_quota_us cpu/cpu.cfs_period_us"


def inside(worker, *command):
    return kubectl(*HERE, "exec", f"deployment/testbed-{worker}", "--", *command)


def job():
    return json.loads(kubectl(*HERE, "get", "job", "testbed-orchestrator", "-o", "json"))


@pytest.fixture(scope="module")
def folder(kubeconfig, tmp_path_factory):
    folder = tmp_path_factory.mktemp("applied")
    Command(folder, "manifests", "--duration", "1.5").finish()
    assert "edge-testbed" not in kubectl("get", "namespaces"), "these tests would disturb the run that is there"
    try:
        assert "Warning" not in kubectl("apply", "-f", folder / "manifests")  # as Pod Security would give
        until(lambda: job()["status"].get("conditions"), 240)
        assert job()["status"].get("succeeded") == 1, kubectl(*HERE, "logs", "job/testbed-orchestrator")
        Command(folder, "fetch", "--kubeconfig", kubeconfig, "--out", "out").finish()
        yield folder
    finally:
        kubectl("delete", "-f", folder / "manifests", "--ignore-not-found", "--wait=false")


def test_the_job_completes_with_real_detections_and_its_results_outlive_it(folder):
    run = info(folder / "out")
    assert run["complete"]
    assert [summary["policy"] for summary in run["summaries"]] == ["dsso+td3", "minco", "djrom"]
    assert all(summary["detections"] > 0 for summary in run["summaries"])
    assert len(records(folder / "out", "jobs")) == sum(summary["jobs"] for summary in run["summaries"])
    log = kubectl(*HERE, "logs", "job/testbed-orchestrator")
    assert "dsso on kubernetes" in log
    assert f"trusted: {str(all(summary['trusted'] for summary in run['summaries'])).lower()}" in log


def test_each_workers_cgroup_has_the_quota_that_its_share_calls_for(folder):
    facts = info(folder / "out")["workers"]
    for worker in WORKERS:
        quota_us, period_us = map(int, inside(worker, "sh", "-c", QUOTA).split())
        assert quota_us / period_us == pytest.approx(1.25 * facts[worker]["share_cores"] + 0.4, abs=0.0011)
        assert facts[worker]["quota_cores"] == quota_us / period_us
    assert facts["es-8"]["share_cores"] / facts["es-1"]["share_cores"] == pytest.approx(3.3 / 2.11, rel=0.01)


def test_the_kernel_holds_a_worker_to_its_quota(folder):
    quota = info(folder / "out")["workers"]["es-1"]["quota_cores"]
    spin = (
        "import time\nwall, cpu = time.monotonic(), time.process_time()\n"
        "while time.monotonic() < wall + 2: pass\nprint((time.process_time() - cpu) / (time.monotonic() - wall))"
    )
    throttled = "cat /sys/fs/cgroup/cpu.stat /sys/fs/cgroup/cpu/cpu.stat 2>/dev/null | sed -n 's/nr_throttled //p'"
    before = int(inside("es-1", "sh", "-c", throttled))

    def held():
        assert float(inside("es-1", "python", "-c", spin)) < 1.1 * quota < 1
        return int(inside("es-1", "sh", "-c", throttled)) > before

    until(held)  # on a busy machine, the loop may not even reach its quota


def test_the_orchestrator_has_no_cpu_limit_and_no_rights_beyond_its_own(folder):
    assert job()["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"].keys() == {"memory"}
    account = "--as=system:serviceaccount:edge-testbed:testbed-orchestrator"
    assert kubectl(*HERE, "auth", "can-i", account, "get", "secrets/testbed-token").strip() == "yes"
    for question in (("create", "pods"), ("list", "secrets"), ("get", "secrets/other"), ("list", "pods", "-A")):
        assert kubectl(*HERE, "auth", "can-i", account, *question, check=False).strip() == "no"


def test_a_worker_refuses_a_call_without_the_token_which_appears_in_no_log_or_result(folder):
    call = (
        "import grpc\nown = grpc.insecure_channel('127.0.0.1:50051')\n"
        "try: own.unary_unary('/edge_testbed.v1.Worker/GetStatus')(b'')"
        "\nexcept grpc.RpcError as error: print(error.code().name)"
    )
    assert inside("terminals", "python", "-c", call).strip() == "UNAUTHENTICATED"
    token = base64.b64decode(kubectl(*HERE, "get", "secret", "testbed-token", "-o", "jsonpath={.data.token}"))
    assert len(token) * math.log2(64) >= 256
    logs = kubectl(*HERE, "logs", "-l", "app.kubernetes.io/instance=testbed", "--tail=-1").encode()
    for content in (logs, *(path.read_bytes() for path in folder.rglob("*") if path.is_file())):
        assert token not in content


def test_applying_again_changes_nothing_and_deleting_leaves_nothing(folder):
    def identities():
        return kubectl(*HERE, "get", "pods,secrets", "-o", "jsonpath={.items[*].metadata.uid} {.items[*].data}")

    before = identities()
    assert "created" not in kubectl("apply", "-f", folder / "manifests")
    assert identities() == before
    kubectl("delete", "-f", folder / "manifests")
    assert "edge-testbed" not in kubectl("get", "namespaces,clusterroles,clusterrolebindings,persistentvolumes")
