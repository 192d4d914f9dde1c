"""Needs the API server's process in sight, as `.ci/cluster exec` has it."""

import json
import os
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from cluster.driving import SMALL, kubectl, records

pytestmark = pytest.mark.cluster


@contextmanager
def api_server_stopped():
    """The one that .ci/cluster started for this kubeconfig."""
    server = psutil.Process(int(Path(os.environ["TESTBED_CLUSTER"], "api-server.pid").read_text()))
    assert server.name() == "kube-apiserver"
    server.suspend()
    try:
        yield
    finally:
        server.resume()
        kubectl("get", "nodes")


def test_an_api_server_that_goes_away_is_recorded_and_makes_the_run_untrusted(space):
    command = space.run(*SMALL, "--duration", "4", "--dilation", "3", "--json")
    command.await_clock()
    with api_server_stopped():
        late = space.run(*SMALL, out="late")
        assert "cannot reach the Kubernetes API" in late.error(timeout_s=40)
    command.finish()
    (summary,) = json.loads(command.printed.read_text())
    assert not summary["trusted"]
    assert "API server" in " ".join(summary["distrust"])
    assert summary["complete"]
    assert ("cluster", False) in {
        (fault["kind"], fault["planned"]) for fault in records(space.folder / "out", "faults")
    }
    space.await_empty()
