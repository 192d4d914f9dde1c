"""TD3: twin critics, delayed policy updates and target smoothing, with actions on the simplex."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn

from testbed_agents.process import Action, State
from testbed_agents.training.hyper import Td3Hyper
from testbed_agents.training.learner import Learner
from testbed_agents.training.networks import Actor
from testbed_agents.training.replay import Batch, Replay, padded
from testbed_agents.training.trained import Trained


class TwinDelayed(Learner):
    def __init__(
        self, hyper: Td3Hyper, actor: Callable[[], Actor], critic: Callable[[], nn.Module], halved: bool = False
    ) -> None:
        """With `halved`, the networks compute in bfloat16."""
        super().__init__(hyper.final_rate_share)
        self.hyper = hyper
        self.actor, self.target_actor = actor(), actor()
        dtype = torch.bfloat16 if halved else torch.float32
        self.policy = Trained(self.actor, self.target_actor, hyper.learning_rate, dtype)
        self.critics = [Trained(critic(), critic(), hyper.critic_learning_rate, dtype) for _ in range(2)]
        self.trained = {"policy": self.policy, "critic1": self.critics[0], "critic2": self.critics[1]}
        self.replay = Replay(hyper.buffer, hyper.discount)

    def action(self, output: Tensor) -> Tensor:
        return output

    def explore(self, states: Sequence[State]) -> list[Action]:
        with torch.inference_mode():
            batch = torch.from_numpy(padded(states))
            ratios = self.actor.sample(batch)
            actions = self.actor.perturbed(ratios, self.hyper.exploration * torch.randn_like(ratios), batch).numpy()
        return [action[: len(state) - 1] for action, state in zip(actions, states, strict=True)]

    def targets(self, batch: Batch) -> Tensor:
        """Rail eqs. 11 and 14: the lesser of the target critics, at a smoothed target action."""
        hyper, following = self.hyper, batch.following
        with torch.inference_mode():
            ratios = self.target_actor.sample(following)
            noise = (hyper.target_noise * torch.randn_like(ratios)).clamp(-hyper.target_clip, hyper.target_clip)
            ratios = self.target_actor.perturbed(ratios, noise, following)
            first, second = (critic.target(following, ratios) for critic in self.critics)
            return torch.addcmul(batch.reward, batch.discount, torch.minimum(first, second))

    def update(self) -> None:
        hyper = self.hyper
        batch = self.replay.batch(self.rng.integers(len(self.replay), size=hyper.batch))
        # Each critic descends its mean squared error, whose slope is twice the error.
        targets = self.targets(batch)
        for critic in self.critics:
            values = critic.network(batch.state, batch.action)
            critic.descend(values, (values.detach() - targets) * (2 / hyper.batch), self.rate_share)
        self.updates += 1
        if self.updates % hyper.policy_delay:
            return
        # Less often, the actor climbs the first critic and the targets follow.
        values = self.critics[0].network(batch.state, self.actor.sample(batch.state))
        self.policy.descend(values, torch.full_like(targets, -1 / hyper.batch), self.rate_share)
        for trained in self.trained.values():
            trained.follow(hyper.tau)
