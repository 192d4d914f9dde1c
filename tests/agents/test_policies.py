"""The shipped weights, in the simulator."""

import subprocess
import sys

import onnx
import pytest
from pytest import approx

import testbed_agents.dsso
from testbed import InputError, Setting, load_scenario
from testbed.engine.core import Engine
from testbed.simulate import simulate
from testbed_agents.dsso import Dsso, DssoProcess, places_of
from testbed_agents.learned import SHIPPED
from testbed_agents.td3 import Td3

CRASH = {"kind": "crash", "target": "es-2", "at_s": 2, "for_s": 4}
HANG = {"kind": "hang", "target": "es-3", "at_s": 1, "for_s": 2}
CUT = {"kind": "cut", "target": "slice-1", "at_s": 3, "for_s": 2}


def figure(name, policy, scenario, **settings):
    loaded = load_scenario(scenario, settings)
    return sum(getattr(simulate(loaded, policy, seed), name) for seed in (71, 72))


def test_dsso_costs_less_than_the_papers_baselines():
    ours = figure("cost_mean", "dsso", "dsso", duration=60)
    assert all(ours < figure("cost_mean", other, "dsso", duration=60) for other in ("local", "minco", "djrom"))


@pytest.mark.parametrize(
    ("scenario", "settings"),
    [
        ("dsso", {"slices": 1}),
        ("dsso", {"slices": 20}),
        ("dsso", {"vcpu": 8}),
        ("dsso", {"vcpu": 56}),
        ("dsso", {"servers": 64}),
        ("dsso", {"candidates": 1}),
        ("dsso", {"faults": [CRASH, HANG, CUT]}),
        ("dsso", {"jobs.deadline_s": 100}),
        ("dsso", {"weights": {"time": 1, "energy": 0}}),
        ("dsso-shared", {}),
        ("hsr", {"duration": 20}),
        ("hsr-hetero", {"duration": 20, "faults": [CRASH, HANG]}),
        ("hsr", {"duration": 20, "servers": 64, "candidates": 64}),
        ("simple", {"duration": 2}),
    ],
)
def test_one_set_of_weights_stays_near_the_best_heuristics_everywhere(scenario, settings):
    best = figure("cost_mean", "myopic+water-filling", scenario, **settings)
    assert figure("cost_mean", "dsso+td3", scenario, **settings) < 1.1 * best


def test_a_server_that_hangs_for_good_breaks_nothing():
    faults = [{"kind": "hang", "target": f"es-{number}", "at_s": 1} for number in (1, 2, 3, 4, 5)]
    summary = simulate(load_scenario("dsso", {"faults": faults}), "dsso+td3")
    assert summary.on_time > 0.7 * summary.jobs


@pytest.mark.parametrize("count", [3, 10])
def test_td3_is_near_water_filling_without_the_help_of_rounding(count):
    settings = {"candidates": count, "work.continuous": True}
    ours, best = (figure("latency_mean_s", policy, "hsr-hetero", **settings) for policy in ("td3", "water-filling"))
    assert ours < 1.08 * best


def test_td3_gives_up_on_hopeless_jobs_to_save_the_rest():
    ours, theirs = (figure("throughput_gcycles_per_s", policy, "hsr", load=1.7) for policy in ("td3", "water-filling"))
    assert ours > 1.1 * theirs


def test_td3_leaves_a_backlogged_server_out():
    scenario, policy = load_scenario("hsr", {"work.continuous": True}), Td3()
    policy.start(Setting(scenario, 0, True))
    view = next(Engine(scenario, 0, placing=False, splitting=True).decisions())
    view.servers[2].free_s = 3.0
    assert policy.split(view) == approx([0.25, 0.25, 0.0, 0.25, 0.25], abs=1e-6)


def test_the_dag_features_follow_the_papers_diamond():
    places = places_of(load_scenario("dsso"))
    assert places["task-2"] == approx((False, 0.3, 0.3, 0.05))
    assert places["task-3"] == approx((True, 0.0, 0.3, 0.05))
    assert places["task-4"] == approx((False, 0.0, 0.0, 0.05))


def test_without_tolls_a_jobs_rewards_add_up_to_its_cost(monkeypatch):
    for name in ("SLICE_TOLL", "LOCAL_TOLL", "LATE"):
        monkeypatch.setattr(testbed_agents.dsso, name, 0.0)
    monkeypatch.setattr(DssoProcess, "lookahead", 1)

    class Remembering(Dsso):
        def place(self, task):
            state = self.process.observe(task)
            action = self.network(state)
            option = self.process.answer(task, action)
            self.process.remember(task, state, action)
            return option

        def task_done(self, task):
            self.process.task_done(task)

    policy = Remembering()
    summary = simulate(load_scenario("dsso"), policy)
    total = sum(transition.reward for transition in policy.process.transitions) / policy.process.per_s
    assert -total == approx(summary.cost_mean * summary.jobs)


def test_the_paper_agents_beat_chance():
    assert figure("cost_mean", "dsso-paper", "dsso") < figure("cost_mean", "random", "dsso")
    for count in (5, 10):
        ours, chance = (figure("latency_mean_s", p, "hsr", candidates=count) for p in ("td3-paper", "random-split"))
        assert ours < chance


def test_the_paper_agents_mask_what_is_down():
    rail = simulate(load_scenario("hsr", {"candidates": 10, "duration": 8, "faults": [CRASH]}), "td3-paper")
    road = simulate(load_scenario("dsso", {"faults": [CUT]}), "dsso-paper")
    assert (rail.failed, road.failed) == (0, 0)


@pytest.mark.parametrize(
    ("policy", "scenario", "settings", "command"),
    [
        ("td3-paper", "hsr", {"candidates": 7}, "testbed train td3-paper --set candidates=7"),
        (f"td3-paper@{SHIPPED}/td3-paper-k10.onnx", "hsr", {}, "testbed train td3-paper --set candidates=5"),
        ("dsso-paper", "dsso", {"slices": 7}, "testbed train dsso-paper --slices 7"),
    ],
)
def test_a_setting_that_the_papers_weights_do_not_fit_names_the_training_command(policy, scenario, settings, command):
    with pytest.raises(InputError, match=command):
        simulate(load_scenario(scenario, settings), policy)


def test_wrong_weights_are_refused_with_the_cause(tmp_path):
    newer = onnx.load(SHIPPED / "dsso.onnx")
    onnx.helper.set_model_props(newer, {"agent": "dsso", "version": "2"})
    cases = {
        "is not an ONNX": b"text",
        "holds weights of td3": (SHIPPED / "td3.onnx").read_bytes(),
        "version 2": newer.SerializeToString(),
    }
    for cause, content in cases.items():
        (tmp_path / "w.onnx").write_bytes(content)
        with pytest.raises(InputError, match=cause):
            simulate(load_scenario("dsso"), f"dsso@{tmp_path}/w.onnx")


def test_the_agents_run_without_torch_and_give_the_same_result_in_another_process():
    code = (
        "import sys; sys.modules['torch'] = sys.modules['onnx'] = None\n"
        "from testbed import load_scenario; from testbed.simulate import simulate\n"
        "print(simulate(load_scenario('dsso'), 'dsso+td3').cost_mean)"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert float(printed) == simulate(load_scenario("dsso"), "dsso+td3").cost_mean
