"""A long run on a cluster while its workers' pods are deleted: is every job accounted for, in flat memory?

    .ci/cluster exec python benchmarks/soak_cluster.py [--minutes 10]

It works in a new namespace of the cluster that TESTBED_KUBECONFIG names, and deletes that namespace at the end.
"""

import argparse
import json
import os
import random
import secrets
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import testbed

DILATION, POLICY, EVERY_S = 6, "myopic+water-filling", 10.0
KUBECONFIG, NAMESPACE = os.environ["TESTBED_KUBECONFIG"], f"soak-{secrets.token_hex(4)}"
WHERE = ["--kubeconfig", KUBECONFIG, "--namespace", NAMESPACE]


def kubectl(*arguments: str) -> str:
    return subprocess.run(["kubectl", *WHERE, *arguments], capture_output=True, text=True, timeout=60).stdout


def pods(role: str) -> list[str]:
    return kubectl("get", "pods", "-l", f"app.kubernetes.io/component={role}", "-o", "name").split()


def orchestrator_mb() -> list[float]:
    status = "".join(kubectl("exec", pod, "--", "grep", "VmRSS", "/proc/1/status") for pod in pods("orchestrator"))
    return [int(kilobytes) / 1000 for kilobytes in status.split()[1:2]]


def soak(seconds: float, out: Path) -> dict[str, object]:
    duration_s = seconds / DILATION
    flags = ["--policy", POLICY, "--duration", str(duration_s), "--dilation", str(DILATION), "--out", str(out)]
    chooser, deletions, memory_mb = random.Random(0), 0, []
    with subprocess.Popen(["testbed", "run", "--backend", "kubernetes", *flags, *WHERE], stdout=sys.stderr) as launcher:
        while launcher.poll() is None and not (out / "tasks.jsonl").exists():
            time.sleep(1)
        while launcher.poll() is None and not (out / "tasks.jsonl").stat().st_size:
            time.sleep(1)
        end_s = time.monotonic() + seconds - 2 * EVERY_S
        while launcher.poll() is None and (began_s := time.monotonic()) < end_s:
            deletions += "deleted" in kubectl("delete", chooser.choice(pods("worker")), "--wait=false")
            memory_mb += orchestrator_mb()
            time.sleep(max(0.0, began_s + EVERY_S - time.monotonic()))
    run = testbed.Run(out)
    arrivals = testbed.run(policy=POLICY, backend="sim", duration=duration_s, out=out.with_name("sim")).jobs.job
    lost = run.faults[run.faults.kind.isin(["lost", "frozen"])]
    gaps_s = lost.groupby("target").time_s.diff()[~lost.begins] * DILATION
    quarter = len(memory_mb) // 4
    early_mb, late_mb = statistics.mean(memory_mb[quarter : 2 * quarter]), statistics.mean(memory_mb[-quarter:])
    left = kubectl("get", "pods,jobs,deployments,secrets,roles", "-o", "name").split()
    accounted = sorted(run.jobs.job) == sorted(arrivals)
    return {
        "deletions": deletions,
        "noticed": int(lost.begins.sum()),
        "recovery_median_s": round(gaps_s.median(), 1),
        "jobs": run.jobs.outcome.value_counts().to_dict(),
        "every_job_ended_once": accounted,
        "orchestrator_mb": {"second_quarter": round(early_mb, 1), "last_quarter": round(late_mb, 1)},
        "samples_mb": " ".join(f"{sample:.0f}" for sample in memory_mb),
        "trusted": run.summaries[0].trusted,
        "left_behind": left,
        "passed": launcher.returncode == 0 and accounted and late_mb < 1.1 * early_mb and not left,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    minutes = parser.parse_args().minutes
    kubectl("create", "namespace", NAMESPACE)
    try:
        with TemporaryDirectory() as folder:
            result = soak(60 * minutes, Path(folder, "run"))
    finally:
        kubectl("delete", "namespace", NAMESPACE, "--wait=false")
    print(json.dumps(result, indent=2))
    sys.exit(not result["passed"])


if __name__ == "__main__":
    main()
