"""The agents' speed beside Stable-Baselines3, in CPU time on one thread.

python benchmarks/agents.py
"""

from collections.abc import Callable
from statistics import fmean, median
from time import perf_counter, process_time
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import DQN, TD3
from stable_baselines3.common.noise import NormalActionNoise

import testbed.gym  # noqa: F401
from testbed import Setting, TaskView, load_scenario
from testbed.engine.core import Engine
from testbed.simulate import simulate
from testbed_agents.dsso import Dsso
from testbed_agents.learned import Network
from testbed_agents.td3 import Td3
from testbed_agents.training.agents import AGENTS
from testbed_agents.training.loop import Training

TURNS = 7
RACE = load_scenario("hsr-hetero", {"work.continuous": True})
"""Continuous sizes, so that td3's rounding to whole frames gives it no help."""
RACE_SEEDS = (1000, 1001, 1002)


def peer_td3(scenario: Any = "hsr", **changes: Any) -> TD3:
    hyper, env = AGENTS["td3-paper"].hyper, gymnasium.make("testbed/Split-v0", scenario=scenario)
    noise = NormalActionNoise(np.zeros(env.action_space.shape), np.full(env.action_space.shape, 0.1))
    sizes = {"batch_size": hyper.batch, "buffer_size": hyper.buffer, "policy_kwargs": {"net_arch": [hyper.width] * 2}}
    return TD3("MlpPolicy", env, action_noise=noise, seed=0, device="cpu", **sizes, **changes)


def peer_dqn() -> DQN:
    hyper, env = AGENTS["dsso-paper"].hyper, gymnasium.make("testbed/Placement-v0")
    sizes = {"batch_size": hyper.batch, "buffer_size": hyper.buffer, "policy_kwargs": {"net_arch": [hyper.width] * 2}}
    return DQN("MlpPolicy", env, train_freq=1, target_update_interval=200, seed=0, device="cpu", **sizes)


def cpu_s(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    began_s = process_time()
    work(*arguments, **options)
    return process_time() - began_s


def row(what: str, ours: float, peer: float, unit: str, target: float) -> dict[str, Any]:
    return {"what": what, "ours": ours, "peer": peer, "unit": unit, "ratio": peer / ours, "target": target}


def training_step(name: str, peer: DQN | TD3, duration_s: float, note: str) -> dict[str, Any]:
    """One step of the environment and one update. The two take turns, and the turn with the median ratio counts."""
    agent = AGENTS[name]
    scenario = load_scenario(agent.scenario, {"duration": duration_s})
    training = Training(agent, agent.hyper.model_copy(update={"warm_up": 100}), scenario, 0, agent.steps, None)
    training.play_round()
    peer.learn(150)
    turns = []
    for _ in range(TURNS):
        before = training.tally.steps
        spent_s, steps = cpu_s(training.play_round), training.tally.steps - before
        turns.append((spent_s / steps, cpu_s(peer.learn, steps, reset_num_timesteps=False) / steps))
    ours_s, theirs_s = sorted(turns, key=lambda turn: turn[1] / turn[0])[TURNS // 2]
    what = f"A training step of {name}{note}, beside Stable-Baselines3 with the same sizes"
    return row(what, 1e3 * ours_s, 1e3 * theirs_s, "ms", 2.0)


def decision(policy: Dsso | Td3, name: str, peer: DQN | TD3) -> dict[str, Any]:
    """Ours goes from the view to the answer. The peer's starts from a ready observation."""
    scenario, placing = load_scenario(name, {"duration": 100}), isinstance(policy, Dsso)
    policy.start(Setting(scenario, 0, not placing))
    observation = peer.get_env().reset()[0]
    ours, theirs = [], []
    send, answer = Engine(scenario, 0, placing=placing, splitting=not placing).decisions().send, None
    for _ in range(500):
        view = send(answer)
        decide = policy.place if isinstance(view, TaskView) else policy.split
        began_s = perf_counter()
        answer = decide(view)
        between_s = perf_counter()
        peer.predict(observation, deterministic=True)
        theirs.append(perf_counter() - between_s)
        if not getattr(view, "local_only", False):  # those are quicker, and the peer is not asked about them
            ours.append(between_s - began_s)
    what = f"One decision of {policy.agent}, features included, beside Stable-Baselines3's predict"
    return row(what, 1e6 * median(ours), 1e6 * median(theirs), "us", 2.0)


def race() -> dict[str, Any]:
    """From random weights until the mean latency is within 10% of water-filling's. Judging is not counted."""
    goal_s = 1.1 * fmean(simulate(RACE, "water-filling", seed).latency_mean_s for seed in RACE_SEEDS)
    agent = AGENTS["td3"]
    hyper = agent.hyper.model_copy(update={"environments": 16})
    training = Training(agent, hyper, load_scenario(RACE, {"duration": 20}), 0, agent.steps, None)

    class Trained(Td3):
        def start(self, setting: Setting) -> None:
            self.process, self.network = self.process_type(setting), Network(training.weights())

    while training.tally.cpu_s < 60:
        training.play_round()
        if fmean(simulate(RACE, Trained, seed).latency_mean_s for seed in RACE_SEEDS) <= goal_s:
            break
    ours_s = training.tally.cpu_s

    peer, env = peer_td3(RACE, gamma=0.5), gymnasium.make("testbed/Split-v0", scenario=RACE)
    peer_s, latency_s = 0.0, np.inf
    while latency_s > goal_s and peer_s < min(10 * ours_s, 100):
        peer_s += cpu_s(peer.learn, 500, reset_num_timesteps=False)
        latencies_s = []
        for seed in RACE_SEEDS:
            (observation, _), over = env.reset(seed=seed), False
            while not over:
                observation, _, over, _, info = env.step(peer.predict(observation, deterministic=True)[0])
                latencies_s += [job.latency_s or RACE.drain_s for job in info["jobs"]]
        latency_s = fmean(latencies_s)
    what = "Training td3 to within 10% of water-filling, beside Stable-Baselines3's TD3"
    if latency_s > goal_s:
        what += f" (stopped at {1.1 * latency_s / goal_s:.2f} times water-filling's latency)"
    return row(what, ours_s, peer_s, "s", 10.0)


def measure() -> list[dict[str, Any]]:
    torch.set_num_threads(1)
    dqn, td3 = peer_dqn(), peer_td3()
    halved = f" ({'with' if torch.cpu._is_avx512_bf16_supported() else 'without'} AVX-512 BF16)"
    return [
        training_step("td3-paper", td3, 30, halved),
        training_step("dsso-paper", dqn, 30, ""),
        decision(Td3(), "hsr", td3),
        decision(Dsso(), "dsso", dqn),
        race(),
    ]


if __name__ == "__main__":
    for line in measure():
        print("{what}: {ours:.2f} {unit} against {peer:.2f}, {ratio:.1f}x (target {target:g}x)".format(**line))
