import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import testbed

PLACEMENT, SPLIT = "testbed/Placement-v0", "testbed/Split-v0"
CRASH = {"faults": [{"kind": "crash", "target": "es-1", "at_s": 1, "for_s": 3}]}


def play(env, act, seed):
    """Each step's decision id, reward and info."""
    observation, info = env.reset(seed=seed)
    steps, over = [], False
    while not over:
        decision = info["decision"]
        observation, reward, over, truncated, info = env.step(act(observation, info["action_mask"]))
        assert observation in env.observation_space
        assert not truncated
        steps.append((decision, reward, info))
    return steps


def any_slot(observation, mask):
    return int(abs(observation.sum()) * 1000) % len(mask)


def any_ratios(observation, mask):
    return np.sin(observation.sum() * np.arange(1, len(mask) + 1))


@pytest.mark.parametrize("imports", ["testbed, gymnasium", "gymnasium, testbed"])
def test_importing_testbed_registers_them_in_either_order(imports):
    subprocess.run([sys.executable, "-c", f"import {imports}; gymnasium.spec('{SPLIT}')"], check=True)


def test_importing_testbed_loads_neither_gymnasium_nor_numpy():
    code = "import sys, testbed.cli; assert not {'gymnasium', 'numpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", [PLACEMENT, SPLIT])
def test_both_checkers_pass_without_a_warning(name):
    from stable_baselines3.common.env_checker import check_env as check_for_sb3

    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(name))
        check_for_sb3(gymnasium.make(name))


@pytest.mark.parametrize(
    ("name", "scenario", "partner", "act"),
    [
        (PLACEMENT, "dsso", None, any_slot),
        (PLACEMENT, "dsso", "water-filling", any_slot),
        (SPLIT, "hsr-hetero", None, any_ratios),
        (SPLIT, "dsso", "myopic", any_ratios),
    ],
)
@pytest.mark.parametrize("advances", [True, False])
def test_an_episodes_return_is_what_a_run_of_the_same_agent_reports(tmp_path, name, scenario, partner, act, advances):
    settings = {"duration": 10, "load": 1.5} | CRASH
    env = gymnasium.make(name, scenario=scenario, settings=settings, partner=partner, drop_penalty=3, advances=advances)
    total = sum(reward for _, reward, _ in play(env, act, seed=4))
    policy = (env.policy(act), partner) if partner else env.policy(act)
    (run,) = testbed.run(scenario, policy, backend="sim", seed=4, settings=settings, out=tmp_path).summaries
    assert run.failed == 0
    assert total == pytest.approx(-run.jobs * run.cost_mean - 3 * run.late)


def test_every_decision_gets_its_record_under_its_id_and_some_come_late():
    steps = play(gymnasium.make(PLACEMENT), any_slot, seed=0)
    arrived = {task.id: number for number, (_, _, info) in enumerate(steps) for task in info["tasks"]}
    delays = [arrived[decision] - number for number, (decision, _, _) in enumerate(steps)]
    assert min(delays) >= 0
    assert max(delays) > 1


def test_a_reward_of_ones_own_is_paid_once_for_each_job():
    env = gymnasium.make(SPLIT, settings={"duration": 5}, reward=lambda job: 1.0)
    assert sum(reward for _, reward, _ in play(env, any_ratios, seed=0)) == pytest.approx(3 * 10)  # trains x slots


def test_a_cut_slice_is_masked_and_choosing_it_takes_another_option():
    env = gymnasium.make(PLACEMENT, settings={"faults": [{"kind": "cut", "target": "slice-1", "at_s": 0}]})
    steps = play(env, lambda observation, mask: 1, seed=0)
    assert {tuple(info["action_mask"]) for _, _, info in steps[:-1]} == {(True, False, True)}
    assert {task.placement for _, _, info in steps for task in info["tasks"]} == {"local", "slice-2"}


def test_a_crashed_server_leaves_a_masked_slot_whose_action_is_ignored():
    env = gymnasium.make(SPLIT, settings={"servers": 3, "duration": 3, "load": 0.1} | CRASH)
    steps = play(env, lambda observation, mask: [-1, 0, 1], seed=0)
    assert {tuple(info["action_mask"]) for _, _, info in steps} == {(True, True, True), (True, True, False)}
    splits = {tuple(np.round(sorted(task.requested_split), 3)) for _, _, info in steps for task in info["tasks"]}
    assert splits == {(0, 0.333, 0.667), (0, 1)}


@pytest.mark.parametrize(("name", "action"), [(PLACEMENT, 3), (PLACEMENT, 0.5), (SPLIT, [np.nan] * 5), (SPLIT, [0])])
def test_an_impossible_action_is_refused(name, action):
    env = gymnasium.make(name)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(action)
    env.reset(seed=0)
    with pytest.raises(testbed.PolicyError, match="the action"):
        env.step(action)


def test_a_scenario_without_a_choice_is_refused():
    with pytest.raises(testbed.InputError, match="never gave the agent a choice"):
        gymnasium.make(PLACEMENT, scenario="hsr", settings={"duration": 1}).reset(seed=0)


@pytest.mark.parametrize("name", [PLACEMENT, SPLIT])
@pytest.mark.parametrize("mode", [None, "sync", "async"])
def test_vector_forms_equal_single_environments_and_reset_themselves(name, mode):
    settings, start = {"duration": 2}, {"vector_kwargs": {"context": "spawn"}} if mode == "async" else {}
    several = gymnasium.make_vec(name, 2, mode, settings=settings, **start)
    single = gymnasium.make(name, settings=settings)
    action = np.zeros_like(single.action_space.sample())
    expected = [reward for _, reward, _ in play(single, lambda observation, mask: action, seed=6)]
    _, info = several.reset(seed=5)
    assert (info["action_mask"] == (several.call("action_masks") if mode else several.action_masks())).all()
    rewards = [several.step(np.array([action] * 2))[1][1] for _ in range(len(expected) + 3)]
    several.close()
    assert rewards[: len(expected)] == expected
    assert rewards[-1] != 0


def test_an_adapters_error_points_into_the_users_file(tmp_path):
    (tmp_path / "agent.py").write_text(
        "import testbed\nclass Agent(testbed.GymSplit):\n    def act(self, observation, mask):\n        return 1 / 0\n"
    )
    with pytest.raises(testbed.PolicyError, match=r"agent.py:4: .*ZeroDivisionError"):
        testbed.run("hsr", f"{tmp_path}/agent.py:Agent", backend="sim", out=tmp_path / "out")
