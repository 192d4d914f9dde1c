"""What is refused or packed on the user's machine. The only API address here is a loopback port of the test's own."""

import json
import socket

import pytest

import testbed
from testbed import InputError, Placement, RunError
from testbed.kubernetes import bundle
from testbed.kubernetes.api import from_kubeconfig
from testbed.request import Cluster, Request, recipes_of


class First(Placement):
    def place(self, task):
        return task.options[0]


@pytest.fixture
def kubeconfig(tmp_path):
    with socket.socket() as closed:  # bound, so that nobody else has the port, and not listening
        closed.bind(("127.0.0.1", 0))
        config = {
            "clusters": [{"name": "c", "cluster": {"server": f"http://127.0.0.1:{closed.getsockname()[1]}"}}],
            "contexts": [{"name": "lab", "context": {"cluster": "c", "namespace": "mine"}}],
            "current-context": "lab",
        }
        (tmp_path / "config").write_text(json.dumps(config))
        yield tmp_path / "config"


def launch(tmp_path, policy="minco", **cluster):
    testbed.run(policy=policy, backend="kubernetes", out=tmp_path / "out", cluster=Cluster(**cluster))


def test_an_unreachable_api_is_named_with_its_context_and_leaves_no_folder(kubeconfig, tmp_path):
    with pytest.raises(RunError, match=r'context "lab" at http://127.0.0.1:\d+ \(.*refused\); .* --context'):
        launch(tmp_path, kubeconfig=kubeconfig)
    assert not (tmp_path / "out").exists()


def test_the_namespace_is_the_contexts_unless_one_is_named(kubeconfig):
    assert from_kubeconfig(Cluster(kubeconfig)).namespace == "mine"
    assert from_kubeconfig(Cluster(kubeconfig, namespace="other")).namespace == "other"


def test_an_unknown_context_gets_a_suggestion(kubeconfig):
    with pytest.raises(InputError, match='did you mean "lab"'):
        from_kubeconfig(Cluster(kubeconfig, "labs"))


@pytest.mark.parametrize(
    "content", [None, b"", b"{", b"- a list", b"text", b"contexts: 3", b"contexts: [{}]", b"\xff\x00"]
)
def test_a_file_that_is_no_kubeconfig_is_refused_by_name(tmp_path, content):
    if content is not None:
        (tmp_path / "odd").write_bytes(content)
    with pytest.raises(InputError, match="odd"):
        from_kubeconfig(Cluster(tmp_path / "odd"))


def test_a_policy_that_exists_only_in_memory_is_told_how_to_travel(kubeconfig, tmp_path):
    class Inner(First):
        pass

    for policy in (First(), Inner):
        with pytest.raises(InputError, match=r"FILE\.py:Class"):
            launch(tmp_path, policy, kubeconfig=kubeconfig)


def test_a_class_imported_from_a_file_travels_and_so_does_a_built_in_one(tmp_path, monkeypatch):
    from testbed_agents.splits import Uniform

    (tmp_path / "own_policy.py").write_text(
        "from testbed import Placement\nclass Own(Placement):\n    def place(self, task): return 'mine'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    from own_policy import Own

    request = Request(testbed.load_scenario("hsr"), recipes_of({"ours": (Own, Uniform)}), "kubernetes", 7, 2.0)
    bundle.pack(request, tmp_path / "packed")
    bundle.add_order(tmp_path / "packed", "run", {}, [])
    (tmp_path / "own_policy.py").unlink()
    arrived, _ = bundle.unpack(tmp_path / "packed/inputs", tmp_path / "out")
    (recipe,) = arrived.policies
    assert (recipe.label, recipe.placement.make().place(None), recipe.split.kind) == ("ours", "mine", Uniform)
    assert (arrived.scenario, arrived.seed, arrived.dilation) == (request.scenario, 7, 2.0)


def test_a_declared_file_that_cannot_travel_is_refused(kubeconfig, tmp_path):
    (tmp_path / "far.py").write_text(
        "from testbed import Placement\nclass Far(Placement):\n"
        "    files = ['../w.bin']\n    def place(self, task): ...\n"
    )
    with pytest.raises(InputError, match=r'"\.\./w\.bin" must be a file in or under'):
        launch(tmp_path, f"{tmp_path}/far.py:Far", kubeconfig=kubeconfig)
