import gymnasium
import pytest
import torch
from stable_baselines3 import PPO

import testbed

ADAPTER = """
from stable_baselines3 import PPO
import testbed

class Agent(testbed.Gym{kind}):
    def __init__(self, weights):
        self.model = PPO.load(weights)

    def act(self, observation, mask):
        return self.model.predict(observation, deterministic=True)[0]
"""


@pytest.mark.parametrize(
    ("kind", "scenario", "chance"), [("Placement", "dsso", "random"), ("Split", "hsr", "random-split")]
)
def test_a_stable_baselines3_agent_learns_to_beat_random_and_then_runs_live(tmp_path, kind, scenario, chance):
    torch.set_num_threads(1)
    env = gymnasium.make(f"testbed/{kind}-v0")
    model = PPO("MlpPolicy", env, n_steps=512, batch_size=128, learning_rate=2e-3, gamma=0.5, seed=0)

    def costs():
        agent = env.policy(lambda observation, mask: model.predict(observation, deterministic=True)[0])
        policies = {"agent": agent, "chance": chance}
        table = testbed.sweep(
            scenario=scenario, policies=policies, seeds=range(100, 110), settings={"duration": 15}
        ).table
        return table.pivot(index="seed", columns="policy", values="cost_mean")

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path)
        before = costs()
        model.learn(6144)
        after = costs()
    assert (after.agent < after.chance).all()
    assert after.agent.mean() < 0.97 * before.agent.mean()  # an untrained network's even split beats chance too

    model.save(tmp_path / "model.zip")
    (tmp_path / "agent.py").write_text(ADAPTER.format(kind=kind))
    policy = f"{tmp_path}/agent.py:Agent@{tmp_path}/model.zip"
    (live,) = testbed.run(scenario, policy, backend="local", duration=1, out=tmp_path / "live").summaries
    assert live.jobs > 0
    assert live.failed == 0
    assert live.detections > 0
