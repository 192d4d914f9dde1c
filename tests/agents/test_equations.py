"""The learners' and the papers' equations, against examples worked by hand."""

from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from torch import nn

from testbed.sweeps.paper_latency import paper_latency_s
from testbed_agents.papers import dsso_reward, rail_reward
from testbed_agents.process import Transition
from testbed_agents.training.agents import AGENTS
from testbed_agents.training.dqn import Dqn
from testbed_agents.training.networks import DirichletActor, PaperCritic, SharedActor, SharedQ, dueling
from testbed_agents.training.replay import Batch, PrioritisedReplay, Replay, padded
from testbed_agents.training.trained import Trained
from testbed_agents.training.twin import TwinDelayed

RAIL_STATE = torch.ones(1, 4, 4)


def always(dense, outputs):
    with torch.no_grad():
        dense.last.weight.zero_()
        dense.last.bias.copy_(torch.tensor(outputs))


def transition(rows=2, reward=0.0, steps=1):
    state = np.ones((rows, 3), np.float32)
    return Transition(state, np.ones(rows - 1), reward, state, steps)


def test_dueling_subtracts_the_mean_advantage_of_the_real_choices():
    values = dueling(torch.tensor([2.0]), torch.tensor([1.0, -2.0, 4.0, 99.0]), torch.tensor([1.0, 1.0, 1.0, 0.0]))
    assert values[:3].tolist() == [2.0, -1.0, 5.0]
    assert values[3] < -1e6


@pytest.mark.parametrize(("double", "expected"), [(False, 3.0), (True, 2.55)])
def test_the_dqn_target_takes_the_best_next_value(double, expected):
    learner = Dqn(AGENTS["dsso-paper"].hyper.model_copy(update={"double": double}), lambda: nn.Linear(1, 3))
    with torch.no_grad():
        learner.q.target.bias.copy_(torch.tensor([1.0, 3.0, 2.5]))
        learner.q.network.bias.copy_(torch.tensor([0.0, 0.0, 1.0]))
    zero = torch.zeros(1, 1)
    assert learner.targets(Batch(zero, zero, torch.tensor([0.3]), zero, torch.tensor([0.9]))).item() == approx(expected)


def test_the_dirichlet_head_acts_with_its_mean_and_noise_stays_on_the_simplex():
    actor = DirichletActor(3, 8)
    always(actor.dense, [-1.0, 0.0, 2.0])
    assert actor.concentrations(RAIL_STATE)[0].tolist() == approx([0.314262, 0.694147, 2.127928], abs=1e-6)
    mean = actor(RAIL_STATE)
    assert mean[0].tolist() == approx([0.099977, 0.221217, 0.678806], abs=5e-4)  # the example leaves out the 1e-3
    noisy = actor.perturbed(mean, torch.tensor([[-0.2, 0.05, 0.1]]), RAIL_STATE)
    assert noisy[0].tolist() == approx([0.0, 0.258296, 0.741704], abs=5e-4)


def test_the_td3_target_takes_the_lesser_critic():
    learner = TwinDelayed(AGENTS["td3-paper"].hyper, lambda: DirichletActor(3, 8), lambda: PaperCritic(3, 8))
    for critic, value in zip(learner.critics, (2.0, 1.5), strict=True):
        always(critic.target.dense, [value])
    batch = Batch(RAIL_STATE, torch.ones(1, 3), torch.tensor([0.5]), RAIL_STATE, torch.tensor([0.98]))
    assert learner.targets(batch).item() == approx(1.97)


def test_a_target_network_follows_softly():
    trained = Trained(nn.Linear(1, 1), nn.Linear(1, 1), 0.1)
    nn.init.constant_(trained.network.weight, 1.0)
    nn.init.constant_(trained.target.weight, 0.2)
    trained.follow(0.05)
    assert trained.target.weight.item() == approx(0.24)


def test_descending_equals_torchs_adam_on_the_squared_error():
    torch.manual_seed(0)
    ours, theirs, inputs, wanted = nn.Linear(3, 1), nn.Linear(3, 1), torch.randn(8, 3), torch.randn(8, 1)
    theirs.load_state_dict(ours.state_dict())
    trained, adam = Trained(ours, nn.Linear(3, 1), 0.01), torch.optim.Adam(theirs.parameters(), 0.01)
    for _ in range(20):
        outputs = ours(inputs).squeeze(1)
        trained.descend(outputs, (outputs.detach() - wanted.squeeze(1)) * 2 / 8, 1.0)
        adam.zero_grad()
        nn.functional.mse_loss(theirs(inputs), wanted).backward()
        adam.step()
    assert torch.allclose(ours.weight, theirs.weight, atol=1e-6)


def test_steps_too_small_for_bfloat16_still_add_up():
    network = nn.Linear(1, 1, bias=False)
    nn.init.ones_(network.weight)
    trained, one = Trained(network, nn.Linear(1, 1, bias=False), 1e-3, torch.bfloat16), torch.ones(1).bfloat16()
    for _ in range(100):  # under a steady slope, each step of Adam is its rate; bfloat16's spacing here is 4e-3
        trained.descend(network(one), one, 1.0)
    trained.follow(0.5)
    assert trained.exact().weight.item() == approx(0.9, abs=1e-5)
    assert [network(one).item(), trained.target(one).item()] == approx([0.9, 0.95], abs=2e-3)


def test_the_papers_latency_adds_maxima_from_different_servers():
    assert paper_latency_s(1.155e10, [0.3, 0.5, 0.2], [0.2, 0.0, 0.6], [1e10] * 3, 0.0105) == approx(1.188)


def test_the_papers_rewards():
    assert [rail_reward(1.155e10, latency, 5) for latency in (1.188, 5.0, 6.0)] == approx([-0.0165, -1.9225, -6.0])
    assert [dsso_reward(0.5777351111, on_time) for on_time in (True, False)] == approx([0.1730897051, -1.0])


def test_replay_draws_in_proportion_to_priority_and_weights_undo_it():
    replay = PrioritisedReplay(1000, 0.9, alpha=0.5)
    places = np.array([replay.add(transition()) for _ in range(200)])
    replay.reprioritise(places, np.where(places < 50, 9.0, 1.0))
    drawn, weights = replay.draw(20_000, 1.0, np.random.default_rng(0))
    assert drawn.max() == 199
    assert (drawn < 50).mean() == approx(50 * 3 / (50 * 3 + 150), abs=0.01)
    assert weights[drawn < 50] == approx(1 / 3, abs=1e-3)


def test_replay_forgets_the_oldest_and_takes_states_of_any_size():
    replay = Replay(3, 0.5)
    for rows, reward, steps in ((2, 1.0, 1), (4, 2.0, 2), (3, 3.0, 0), (2, 4.0, 1)):
        replay.add(transition(rows, reward, steps))
    batch = replay.batch(np.arange(3))
    assert batch.reward.tolist() == [4.0, 2.0, 3.0]
    assert batch.discount.tolist() == [0.5, 0.25, 0.0]
    assert batch.state[:, :, 0].sum(1).tolist() == [2, 4, 3]


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(1, 12), st.integers(0, 99), st.sampled_from([partial(SharedQ, temperature=0.5), SharedActor]))
def test_shared_networks_ignore_the_order_of_choices_and_padding(count, seed, kind):
    torch.manual_seed(seed)
    network = kind(5, 8)
    for parameter in network.parameters():
        nn.init.normal_(parameter, std=0.3)
    rng = np.random.default_rng(seed)
    state, order = rng.uniform(0.1, 3, (1 + count, 5)).astype(np.float32), rng.permutation(count)
    state[:, 0] = 1
    shuffled = padded([state[[0, *(order + 1)]], np.ones((20, 5))])
    with torch.no_grad():
        alone, among = network(torch.from_numpy(state)), network(torch.from_numpy(shuffled))[0, :count]
    assert among.tolist() == approx(alone[order].tolist(), abs=1e-4)
