"""Learning during a run."""

import subprocess
import sys

import onnx
import psutil
import pytest

import testbed
from testbed.simulate import simulate
from testbed_agents.learned import SHIPPED
from testbed_agents.online import Td3Online


def parameters(path):
    return {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}


def test_a_run_keeps_weights_that_moved_a_little_and_still_work(tmp_path):
    testbed.run("dsso", "dsso-online+td3-online", backend="sim", duration=30, out=tmp_path)
    kept = tmp_path / "policy-1"
    for name in ("dsso.onnx", "td3.onnx"):
        before, after = parameters(SHIPPED / name), parameters(kept / name)
        assert 0 < max(abs(after[key] - before[key]).max() for key in before if key.startswith("policy")) < 0.05
    scenario = testbed.load_scenario("dsso")
    tuned = simulate(scenario, f"dsso@{kept}/dsso.onnx+td3@{kept}/td3.onnx", 9)
    assert tuned.cost_mean < simulate(scenario, "minco", 9).cost_mean


def test_losing_the_learning_process_fails_the_run_instead_of_hanging():
    policy = Td3Online()
    policy.start(testbed.Setting(testbed.load_scenario("hsr"), 0, True))
    policy.updater.child.kill()
    with pytest.raises(testbed.RunError, match="learning process ended"):
        policy.finish()


def test_the_learning_process_has_the_lowest_priority_and_dies_with_its_parent():
    code = (
        "import testbed; from testbed_agents.online import Td3Online\n"
        "policy = Td3Online(); policy.start(testbed.Setting(testbed.load_scenario('hsr'), 0, True))\n"
        "print(policy.updater.child.pid, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as parent:
        niceness = psutil.Process(int(parent.stdout.readline())).nice()
        parent.kill()
        _, errors = parent.communicate(timeout=120)  # stderr closes only once the child, which shares it, has ended
    assert (niceness, errors) == (19, b"")
