"""What DQN and TD3 have in common: networks under training, a replay buffer, and all of them as named tensors."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from testbed_agents.process import Action, State
from testbed_agents.training.replay import Replay
from testbed_agents.training.trained import Trained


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
    def action(self, output: Tensor) -> Tensor:
        """From the policy network's output for one state to its action, without exploration."""

    def tensors(self) -> dict[str, Tensor]:
        """All that it has learned and seen."""
        tensors = {f"replay.{name}": torch.from_numpy(array) for name, array in self.replay.arrays.items()}
        for name, trained in self.trained.items():
            tensors |= {f"{name}.{key}": tensor for key, tensor in trained.tensors().items()}
        return tensors | {"counts": torch.tensor([self.updates, self.replay.added])}

    def restore(self, tensors: dict[str, Tensor]) -> None:
        for name, trained in self.trained.items():
            trained.restore({key: tensors[f"{name}.{key}"] for key in trained.tensors()})
        self.updates, self.replay.added = tensors["counts"].tolist()
        for name, tensor in tensors.items():
            if name.startswith("replay."):
                self.replay.arrays[name.removeprefix("replay.")] = tensor.numpy().copy()
