"""Dueling DQN with prioritised replay and a target network."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from testbed_agents.process import Action, State
from testbed_agents.training.hyper import DqnHyper
from testbed_agents.training.learner import Learner
from testbed_agents.training.replay import Batch, PrioritisedReplay, padded
from testbed_agents.training.trained import Trained


def _advantages(values: Tensor, state: Tensor) -> Tensor:
    """What `SharedQ` has learned about each choice, beyond its estimated cost and the state's value."""
    real = state[:, 1:, 0]
    learned = (values + state[:, 1:, 1]) * real
    return (learned - learned.sum(1, True) / real.sum(1, True)) * real


class Dqn(Learner):
    replay: PrioritisedReplay

    def __init__(self, hyper: DqnHyper, network: Callable[[], nn.Module]) -> None:
        super().__init__(hyper.final_rate_share)
        self.hyper = hyper
        self.q = Trained(network(), network(), hyper.learning_rate)
        self.trained = {"policy": self.q}
        self.replay = PrioritisedReplay(hyper.buffer, hyper.discount, hyper.replay_alpha)

    def action(self, output: Tensor) -> Tensor:
        return output.argmax(-1, keepdim=True)

    def explore(self, states: Sequence[State]) -> list[Action]:
        hyper, batch = self.hyper, padded(states)
        epsilon = hyper.last_epsilon + (hyper.first_epsilon - hyper.last_epsilon) * max(0.0, 1 - 2 * self.progress)
        real = batch[:, 1:, 0]
        by_chance = (self.rng.random(len(states)) < epsilon) | (real.sum(1) == 1)
        actions = np.zeros(len(states), np.intp)
        if not by_chance.all():
            with torch.inference_mode():
                values = self.q.network(torch.from_numpy(batch)).numpy()
            if hyper.temperature:
                values = values + self.rng.gumbel(0, hyper.temperature, values.shape)
            actions = values.argmax(1)
        for index in by_chance.nonzero()[0]:
            choices = real[index].nonzero()[0]
            actions[index] = choices[self.rng.integers(len(choices))]
        return list(actions[:, None])

    def targets(self, batch: Batch) -> Tensor:
        """DSSO eq. 23."""
        with torch.inference_mode():
            values: Tensor = self.q.target(batch.following)
            if self.hyper.double:
                best = values.gather(1, self.q.network(batch.following).argmax(1, keepdim=True)).squeeze(1)
            else:
                best = values.amax(1)
            return torch.addcmul(batch.reward, batch.discount, best)

    def update(self) -> None:
        hyper = self.hyper
        # Draw the transitions with the largest errors most often.
        beta = hyper.replay_beta + (1 - hyper.replay_beta) * self.progress
        places, weights = self.replay.draw(hyper.batch, beta, self.rng)
        batch = self.replay.batch(places)
        # Descend the weighted mean of eq. 24's squared error, whose slope is twice the error.
        values = self.q.network(batch.state)
        taken = (np.arange(hyper.batch), batch.action.numpy()[:, 0].astype(np.intp))
        errors = values.detach().numpy()[taken] - self.targets(batch).numpy()
        if hyper.huber:
            errors = errors.clip(-1, 1)
        slopes = np.zeros(values.shape, np.float32)
        slopes[taken] = errors * weights
        if hyper.shrink:
            slopes += hyper.shrink * _advantages(values.detach(), batch.state).numpy()
        self.q.descend(values, torch.from_numpy(slopes * (2 / hyper.batch)), self.rate_share)
        self.replay.reprioritise(places, errors)
        self.updates += 1
        if self.updates % hyper.target_every == 0:
            self.q.follow(1.0)
