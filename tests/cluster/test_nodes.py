"""Needs two nodes: `.ci/cluster up 2`."""

from collections import Counter

import pytest

from cluster.driving import info, kubectl, records

pytestmark = pytest.mark.cluster


def test_the_main_job_runs_across_two_nodes(space):
    assert len(kubectl("get", "nodes", "-o", "name").split()) == 2
    space.run("--duration", "2").finish()
    run = info(space.folder / "out")
    (summary,) = run["summaries"]
    assert summary["detections"] > 0
    nodes = {worker: facts["node"] for worker, facts in run["workers"].items()}
    assert min(Counter(nodes.values()).values()) >= 2
    assert (
        len(
            {
                nodes[server]
                for task in records(space.folder / "out", "tasks")
                for server in task["servers"]
                if server in nodes
            }
        )
        == 2
    )
    assert all(facts["quota_cores"] == facts["asked_quota_cores"] for facts in run["workers"].values())
    # The servers of a node share a calibration, which is not the other node's.
    fits = {(facts["node"], facts["item_cpu_s"]) for worker, facts in run["workers"].items() if worker != "terminals"}
    assert len(fits) == len({item_s for _, item_s in fits}) == 2
    space.await_empty()
