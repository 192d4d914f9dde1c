"""These tests run on the cluster that TESTBED_KUBECONFIG names, with the image loaded, and on no other."""

import os

import pytest

from cluster.driving import Space, kubectl


@pytest.fixture(scope="session")
def kubeconfig():
    if not os.environ.get("TESTBED_KUBECONFIG"):
        pytest.fail("name a disposable cluster's kubeconfig in TESTBED_KUBECONFIG", pytrace=False)
    kubectl("get", "nodes")
    return os.environ["TESTBED_KUBECONFIG"]


@pytest.fixture
def space(kubeconfig, tmp_path):
    """A new namespace that enforces the restricted Pod Security level."""
    with Space(tmp_path) as own:
        yield own
