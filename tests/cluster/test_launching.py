import json
import os
import re
import signal
from hashlib import sha256
from pathlib import Path

import pytest

from cluster.driving import SMALL, Command, info, records, until
from testbed.data.scenes import draw_scene
from testbed.kubernetes import api
from testbed.request import Cluster

pytestmark = pytest.mark.cluster

POLICY = """
from hashlib import sha256
from pathlib import Path
from testbed import Placement
from choosing import last

class Mine(Placement):
    files = ["data/note.txt"]

    def __init__(self, weights):
        self.seen = sha256(weights.read_bytes()).digest() + (Path(__file__).parent / self.files[0]).read_bytes()

    def place(self, task):
        return last(task.options)

    def finish(self):
        return {"seen": self.seen, "large": bytes(range(256)) * 40_000}
"""
WORKLOAD = """
from pathlib import Path
from boxes import BOX
files = ["count.txt"]
COUNT = int(Path(__file__).with_name("count.txt").read_text())

def find(image):
    return [BOX] * COUNT
"""


def test_the_cluster_agrees_with_local_workers(space):
    same = ("--slices", "2", "--vcpu", "28", "--policy", "minco", "--duration", "2", "--set", "work.pacing=modelled")
    for attempt in range(3):  # a noisy machine may spoil one
        remote = space.run(*same, "--json", out=f"remote-{attempt}")
        log = remote.finish()
        local = Command(space.folder, "run", *same, "--json", "--out", f"local-{attempt}")
        local.finish()
        (ours,), (theirs,) = (json.loads(command.printed.read_text()) for command in (remote, local))
        assert ours["jobs"] == theirs["jobs"]
        if ours["latency_mean_s"] == pytest.approx(theirs["latency_mean_s"], rel=0.05):
            break
    assert ours["latency_mean_s"] == pytest.approx(theirs["latency_mean_s"], rel=0.05)
    assert ours["backend"] == "kubernetes"
    assert f'namespace "{space.name}"' in log
    space.await_empty()


def test_a_users_files_travel_both_ways_with_only_the_rights_of_a_namespaces_admin(space):
    home, weights = space.folder / "mes données", os.urandom(5 * 2**20)
    files = {
        "mine.py": POLICY,
        "choosing.py": "def last(options): return options[-1]",
        "data/note.txt": "noted",
        "work.py": WORKLOAD,
        "boxes.py": "BOX = [1, 2, 30, 40, 0.5]",
        "count.txt": "3",
        "trace.csv": "time_s\n0.1\n0.2\n0.4\n",
        "road.yaml": "extends: dsso\nservers: {count: 2}\nduration_s: 1\njobs: {arrivals: trace, file: trace.csv}\n",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    (home / "weights.bin").write_bytes(weights)
    (home / "kitti/image_2").mkdir(parents=True)
    draw_scene(1, 0)[0].save(home / "kitti/image_2/000000.png")
    log = space.run(
        *("--scenario", home / "road.yaml", "--policy", f"{home}/mine.py:Mine@{home}/weights.bin"),
        *("--workload", f"{home}/work.py:find", "--dataset", home / "kitti"),
        kubeconfig=space.user("admin"),
    ).finish()

    out = space.folder / "out"
    (summary,) = info(out)["summaries"]
    assert [job["arrival_s"] for job in sorted(records(out, "jobs"), key=lambda job: job["job"])] == [0.1, 0.2, 0.4]
    assert summary["detections"] > 0
    assert {task["detections"] / task["items"] for task in records(out, "tasks") if task["outcome"] != "failed"} == {3}
    assert info(out)["dataset"] == str(home / "kitti")
    assert (out / "policy-1/seen").read_bytes() == sha256(weights).digest() + b"noted"
    assert (out / "policy-1/large").read_bytes() == bytes(range(256)) * 40_000
    assert "cannot be resized in place" in log  # the role admin does not include pods/resize


def test_an_interrupted_run_cleans_up_only_after_itself_and_a_killed_launchers_run_can_be_fetched(space):
    space.kubectl("create", "secret", "generic", "testbed-token")
    long = (*SMALL, "--load", "2", "--duration", "600", "--dilation", "2")
    first, second = space.run(*long, out="first"), space.run(*long, out="second")
    until(lambda: records(space.folder / "first", "jobs") and records(space.folder / "second", "jobs"))
    second.process.kill()
    first.process.send_signal(signal.SIGINT)
    assert "Results so far" in first.finish(130, 90)
    assert not info(space.folder / "first")["complete"]

    run = re.search(r"run (testbed-\w+)", second.log.read_text())[1]
    assert set(re.findall(r"testbed-[0-9a-f]{10}", space.kubectl("get", "deployments,jobs"))) == {run}
    space.start("fetch", "--run", run, "--out", "fetched").finish()
    before, after = records(space.folder / "second", "jobs"), records(space.folder / "fetched", "jobs")
    assert after[: len(before)] == before
    assert "lost" not in {fault["kind"] for fault in records(space.folder / "fetched", "faults")}
    space.kubectl("delete", "job", f"{run}-depot")
    space.kubectl("delete", "secret", "testbed-token")  # which fails if a run has taken it
    space.await_empty()


def test_a_list_is_read_through_all_its_pages(space, kubeconfig, monkeypatch):
    for name in "abcde":
        space.kubectl("create", "secret", "generic", name)
    monkeypatch.setattr(api, "PAGE", 2)
    client = api.from_kubeconfig(Cluster(Path(kubeconfig), namespace=space.name))
    assert [each["metadata"]["name"] for each in client.items(client.path("secrets"))] == list("abcde")


def test_a_sweep_as_an_indexed_job_gives_the_same_results_as_here(space):
    (space.folder / "last.py").write_text(
        "from testbed import Placement\nclass Last(Placement):\n    def place(self, task): return task.options[-1]\n"
    )
    (space.folder / "sweep.yaml").write_text(
        "scenario: dsso\npolicies: [minco, random, dsso+td3, 'last.py:Last']\nparameters: {load: [1, 2]}\nseeds: 3\n"
    )
    space.start("sweep", "sweep.yaml", "--pods", "3", "--out", "there").finish()
    Command(space.folder, "sweep", "sweep.yaml", "--out", "here").finish()
    there, here = (
        {cell["cell"]: cell["summary"] | {"wall_s": 0} for cell in records(space.folder / name, "cells")}
        for name in ("there", "here")
    )
    assert len(there) == 24
    assert there == here
    space.await_empty()
