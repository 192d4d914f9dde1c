"""What the two environments share: one engine for each episode, and the account that rewards are paid from."""

from collections.abc import Callable, Generator, Mapping
from pathlib import Path
from typing import Any, ClassVar

import gymnasium
import numpy as np

from testbed.engine.views import SplitView, TaskView
from testbed.errors import InputError
from testbed.gym.adapter import Act, GymPlacement, GymSplit, acting
from testbed.gym.codecs import BOUND, Mask, Observation
from testbed.model.formulas import weighted_cost
from testbed.policy.interface import Policy
from testbed.policy.loading import PolicyLike, recipe_of
from testbed.policy.player import Player
from testbed.request import scenario_of
from testbed.results.records import JobRecord, TaskRecord
from testbed.scenario import Scenario

DRAWN_SEEDS = (2**32, 2**62)
"""Episodes without a seed of their own draw one from here, away from the small seeds of an evaluation."""
_TRIES = 100


class Episodes(gymnasium.Env[Observation, Any]):
    adapter: ClassVar[type[GymPlacement | GymSplit]]
    asks: ClassVar[type[TaskView | SplitView]]

    def __init__(
        self,
        scenario: str | Path | Scenario,
        settings: Mapping[str, Any] | None = None,
        partner: PolicyLike | None = None,
        drop_penalty: float = 1.0,
        reward: Callable[[JobRecord], float] | None = None,
        advances: bool = True,
        render_mode: None = None,
    ) -> None:
        self.scenario = scenario_of(scenario, settings)
        self._codec: Any = self.adapter._codec_kind(self.scenario)
        self._drop_penalty, self._reward, self._advances = drop_penalty, reward or self._default_reward, advances
        seat = self.policy(lambda observation, mask: None)  # only tells the engine which questions to ask
        self._recipe = recipe_of(seat if partner is None else (seat, partner))
        self.observation_space = gymnasium.spaces.Box(-BOUND, BOUND, (self._codec.size,), np.float32)
        self._mask: Mask = np.ones(self._codec.slots, bool)
        self._view: Any = None
        self._tasks: list[TaskRecord] = []
        self._jobs: list[JobRecord] = []
        self._paid: dict[int, float] = {}

    def policy(self, act: Act) -> Policy:
        """A policy for `testbed.run` on any backend that gets its actions from `act(observation, mask)`."""
        return acting(self.adapter, act)

    def action_masks(self) -> Mask:
        """Which slots exist for the decision now open."""
        return self._mask

    @property
    def task(self) -> TaskView | SplitView | None:
        """All that a policy would see of the decision now open, for wrappers with features of their own."""
        view: TaskView | SplitView | None = self._view
        return view

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(_TRIES):
            seed = int(self.np_random.integers(*DRAWN_SEEDS)) if seed is None else seed
            self._tasks, self._jobs, self._paid = [], [], {}
            self._player = Player(self._recipe, self.scenario, seed)
            engine = self._player.engine(self._tasks.append, self._jobs.append)
            self._decisions: Generator[Any, Any] = engine.decisions()
            self._move_on(None)
            if self._view is not None:
                observation, info = self._observe()
                return observation, info | {"seed": seed}
            seed = None
        raise InputError(f"{self.scenario.name} never gave the agent a choice in {_TRIES} episodes; it needs two slots")

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        view, reward = self._view, 0.0
        if view is None:
            raise gymnasium.error.ResetNeeded("no episode is under way; call reset()")
        answer, paid = self._codec.decide(view, action), self._paid
        if self._advances:
            reward = -self._codec.estimate(view, answer)
            paid[view.job] = paid.get(view.job, 0.0) + reward
        self._move_on(answer)
        observation, info = self._observe()
        tasks, jobs = info["tasks"], info["jobs"] = tuple(self._tasks), tuple(self._jobs)
        if tasks or jobs:
            del self._tasks[:], self._jobs[:]
            for job in jobs:
                reward += self._reward(job) - paid.pop(job.job, 0.0)
        return observation, reward, self._view is None, False, info

    def _move_on(self, answer: Any) -> None:
        """Run the engine up to the agent's next real choice, or to its end."""
        send, player = self._decisions.send, self._player
        self._view = None
        try:
            while True:
                view = send(answer)
                if type(view) is self.asks:
                    if (answer := self._codec.forced(view)) is None:
                        self._view = view
                        return
                elif player.placement and type(view) is TaskView:
                    answer = player.placement.place(view)
                elif player.split:
                    answer = player.split.split(view)
        except StopIteration:
            return

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        view = self._view
        if view is None:
            # A mask with nothing allowed would give NaN in a masked softmax.
            observation, self._mask = np.zeros(self._codec.size, np.float32), np.ones(self._codec.slots, bool)
            return observation, {"action_mask": self._mask, "decision": -1}
        observation, self._mask = self._codec.observe(view)
        return observation, {"action_mask": self._mask, "decision": view.id}

    def _default_reward(self, job: JobRecord) -> float:
        cost, weights = job.cost, self.scenario.weights
        if cost is None:
            lost_s = max(job.end_s - job.arrival_s, job.deadline_s)
            cost = weighted_cost(lost_s, job.energy_j, weights.time, weights.energy)
        return -cost - (0.0 if job.outcome == "on_time" else self._drop_penalty)
