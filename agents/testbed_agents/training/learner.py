"""What DQN and TD3 have in common: networks, an optimiser, a replay buffer, and all of them as named tensors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adam import adam

from testbed_agents.process import Action, State
from testbed_agents.training.replay import Replay


class Trained:
    """A network with its target copy and Adam's state.

    Each is one flat tensor that the parameters are views of, so an optimiser step or a target update is one call.
    For networks this small, that overhead is most of the time.
    """

    def __init__(self, network: nn.Module, target: nn.Module, learning_rate: float) -> None:
        self.network, self.target, self.learning_rate = network, target.requires_grad_(False), learning_rate
        self.parameters = list(network.parameters())
        self.flat = nn.utils.parameters_to_vector(self.parameters).detach()
        self.flat_target = self.flat.clone()
        nn.utils.vector_to_parameters(self.flat, self.parameters)
        nn.utils.vector_to_parameters(self.flat_target, target.parameters())
        self.mean, self.square, self.count = torch.zeros_like(self.flat), torch.zeros_like(self.flat), torch.zeros(())

    def descend(self, outputs: Tensor, slopes: Tensor, rate_share: float) -> None:
        """One step of Adam, given the slope of the loss with respect to each of `outputs`."""
        parts = torch.autograd.grad(outputs.dot(slopes), self.parameters)
        gradient = torch.cat([part.view(-1) for part in parts])
        # fmt: off
        adam(
            [self.flat], [gradient], [self.mean], [self.square], [], [self.count], fused=True, amsgrad=False,
            beta1=0.9, beta2=0.999, lr=self.learning_rate * rate_share, weight_decay=0.0, eps=1e-8, maximize=False,
        )
        # fmt: on

    def follow(self, tau: float) -> None:
        """Rail eq. 13; a plain copy when tau is 1."""
        self.flat_target.lerp_(self.flat, tau)


class Learner(ABC):
    replay: Replay
    trained: dict[str, Trained]
    """The one named "policy" is what a run needs."""

    def __init__(self, final_rate_share: float) -> None:
        self.final_rate_share = final_rate_share
        self.updates = 0
        self.progress = 0.0
        """From 0 to 1 over a training. Schedules follow it."""
        self.rng = np.random.default_rng(0)

    @property
    def rate_share(self) -> float:
        return 1 - self.progress * (1 - self.final_rate_share)

    @abstractmethod
    def explore(self, states: Sequence[State]) -> list[Action]: ...

    @abstractmethod
    def update(self) -> None: ...

    @abstractmethod
    def acting(self) -> nn.Module:
        """From one state to its action, without exploration."""

    def tensors(self) -> dict[str, Tensor]:
        """All that it has learned and seen."""
        tensors = {f"replay.{name}": torch.from_numpy(array) for name, array in self.replay.arrays.items()}
        for name, trained in self.trained.items():
            tensors |= {f"{name}.{key}": value for key, value in vars(trained).items() if isinstance(value, Tensor)}
        return tensors | {"counts": torch.tensor([self.updates, self.replay.added])}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        for name, own in self.tensors().items():
            own.copy_(tensors[name])
        self.updates, self.replay.added = tensors["counts"].tolist()
        for name, tensor in tensors.items():
            if name.startswith("replay."):
                self.replay.arrays[name.removeprefix("replay.")] = tensor.numpy().copy()
