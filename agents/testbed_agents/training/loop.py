"""The training loop. It goes in rounds of whole episodes, and a round depends only on the seed and its number.

So a checkpoint between two rounds needs no simulator state, and a resumed training equals an unbroken one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import isfinite
from time import process_time

import numpy as np
import torch
from msgspec import Struct, field

from testbed import InputError, RunError, Scenario, Setting
from testbed.seeds import stream
from testbed_agents.training.agents import Agent
from testbed_agents.training.episodes import Episode
from testbed_agents.training.export import export
from testbed_agents.training.hyper import Hyper
from testbed_agents.training.worlds import World

FIRST_SEED = 2**40
"""Episodes draw their seeds above this, so that no seed typed for a run has been trained on."""


class Point(Struct):
    step: int
    episode: int
    cpu_s: float
    reward: float
    """The mean over the round's transitions, exploration included."""


class Tally(Struct):
    steps: int = 0
    episodes: int = 0
    rounds: int = 0
    cpu_s: float = 0.0
    curve: list[Point] = field(default_factory=list)


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Adam's averages for dead units decay into them, at a hundred times the cost. The mode changes all of the
    thread's arithmetic, so it must not outlast the training."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


class Training:
    """With no scenario it trains on the agent's varied worlds. One of `steps` and `episodes` ends it."""

    def __init__(
        self, agent: Agent, hyper: Hyper, scenario: Scenario | None, seed: int, steps: int | None, episodes: int | None
    ) -> None:
        self.agent, self.hyper, self.scenario, self.seed = agent, hyper, scenario, seed
        self.steps, self.episodes = steps, episodes
        self.tally = Tally()
        torch.set_num_threads(1)
        torch.manual_seed(seed)
        self._process = agent.policy.process_type(Setting(self._world(stream(seed, "sizes")).scenario, seed, False))
        self.learner = agent.learner(hyper, self._process)

    @property
    def progress(self) -> float:
        return self.tally.steps / self.steps if self.steps else self.tally.episodes / (self.episodes or 1)

    def _world(self, rng: np.random.Generator) -> World:
        if self.scenario:
            return World(self.scenario)
        assert self.agent.worlds
        return self.agent.worlds(rng)

    @_without_denormals()
    def play_round(self, tick: Callable[[], object] = lambda: None) -> None:
        hyper, tally, learner = self.hyper, self.tally, self.learner
        began_s, first_step = process_time(), tally.steps
        learner.rng = rng = stream(self.seed, f"round {tally.rounds}")
        torch.manual_seed(int(rng.integers(2**62)))
        count = min(hyper.environments, self.episodes - tally.episodes) if self.episodes else hyper.environments
        process_type = self.agent.policy.process_type
        episodes = [Episode(process_type, self._world(rng), int(rng.integers(FIRST_SEED, 2**62))) for _ in range(count)]
        rewards: list[float] = []
        while self.progress < 1 and (episodes := [episode for episode in episodes if not episode.over]):
            learner.progress = self.progress
            stepped = episodes[: self.steps - tally.steps] if self.steps else episodes
            for episode, action in zip(stepped, learner.explore([episode.state for episode in stepped]), strict=True):
                episode.step(action)
                for transition in episode.process.transitions:
                    learner.replay.add(transition)
                    rewards.append(transition.reward)
                episode.process.transitions.clear()
            before, tally.steps = tally.steps, tally.steps + len(stepped)
            if tally.steps >= hyper.warm_up and len(learner.replay):
                for _ in range(tally.steps // hyper.steps_per_update - before // hyper.steps_per_update):
                    learner.update()
                self._check_finite()
            tick()
        tally.episodes += count
        tally.rounds += 1
        tally.cpu_s += process_time() - began_s
        if rewards:
            tally.curve.append(Point(tally.steps, tally.episodes, round(tally.cpu_s, 3), sum(rewards) / len(rewards)))
        if tally.steps == first_step == 0 and tally.episodes >= 20:
            raise InputError("the scenario gives the agent nothing to decide; raise its duration or load")

    def _check_finite(self) -> None:
        if not isfinite(self.learner.trained["policy"].flat.sum()):
            raise RunError(f"training diverged at step {self.tally.steps}; lower --learning-rate")

    def weights(self) -> bytes:
        process = self._process
        facts = {"agent": self.agent.policy.agent, "shape": process.shape, "width": str(self.hyper.width)}
        return export(self.learner, np.ones((1 + process.choices, process.columns), np.float32), facts)
