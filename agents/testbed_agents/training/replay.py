"""Replay buffers: uniform, and prioritised."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from testbed_agents.process import Transition

Indices = NDArray[np.intp]
_BLOCK = 64


class Batch(NamedTuple):
    state: Tensor
    action: Tensor
    reward: Tensor
    following: Tensor
    discount: Tensor
    """What the value of `following` is multiplied by."""


def padded(arrays: Sequence[NDArray[Any]]) -> NDArray[np.float32]:
    """Stacked, with zeros after the shorter ones."""
    stack = np.zeros((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), np.float32)
    for index, array in enumerate(arrays):
        stack[index, : len(array)] = array
    return stack


class Replay:
    """A ring of the latest transitions. It widens when a state with more rows comes."""

    def __init__(self, capacity: int, discount: float) -> None:
        self.capacity, self.discount = capacity, discount
        self.added = 0
        self.arrays: dict[str, NDArray[Any]] = {name: np.zeros(capacity, np.float32) for name in ("reward", "discount")}

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def add(self, transition: Transition) -> int:
        """Returns its place."""
        state, action, reward, following, steps = transition
        place, arrays = self.added % self.capacity, self.arrays
        arrays["reward"][place], arrays["discount"][place] = reward, self.discount**steps if steps else 0.0
        for name, new in (("state", state), ("action", action), ("following", following)):
            if name not in arrays:
                arrays[name] = np.zeros((self.capacity, *new.shape), np.float32)
            if (lacking := len(new) - arrays[name].shape[1]) > 0:
                arrays[name] = np.pad(arrays[name], [(0, 0), (0, lacking), (0, 0)][: 1 + new.ndim])
            arrays[name][place] = 0
            arrays[name][place, : len(new)] = new
        self.added += 1
        return place

    def batch(self, places: Indices) -> Batch:
        return Batch(*[torch.from_numpy(self.arrays[name].take(places, 0)) for name in Batch._fields])


class PrioritisedReplay(Replay):
    """Draws in proportion to |error|^alpha, through a sum tree of two levels that numpy walks for a whole batch."""

    def __init__(self, capacity: int, discount: float, alpha: float) -> None:
        super().__init__(capacity, discount)
        self.alpha = alpha
        blocks = -(-capacity // _BLOCK)
        self.arrays |= {"priority": np.zeros((blocks, _BLOCK)), "sums": np.zeros(blocks), "highest": np.ones(1)}

    def add(self, transition: Transition) -> int:
        place = super().add(transition)
        self._set(place, self.arrays["highest"])
        return place

    def draw(self, count: int, beta: float, rng: np.random.Generator) -> tuple[Indices, NDArray[np.float32]]:
        """Places, and the importance weights that undo their bias."""
        priority, edges = self.arrays["priority"], self.arrays["sums"].cumsum()
        draws = 1 - rng.random((2, count))  # never 0, so never an empty place
        blocks = edges.searchsorted(draws[0] * edges[-1])
        within = priority.take(blocks, 0).cumsum(1)
        places = blocks * _BLOCK + (within >= (draws[1] * within[:, -1])[:, None]).argmax(1)
        weights = priority.take(places) ** -beta
        return places, (weights / weights.max()).astype(np.float32)

    def reprioritise(self, places: Indices, errors: NDArray[np.float32]) -> None:
        priorities = (np.abs(errors) + 1e-3) ** self.alpha
        highest = self.arrays["highest"]
        highest[0] = max(0.99 * highest[0], priorities.max())  # fading, or one early outlier would rule for good
        self._set(places, priorities)

    def _set(self, places: Indices | int, priorities: NDArray[Any]) -> None:
        priority, blocks = self.arrays["priority"], places // _BLOCK
        priority.put(places, priorities)
        self.arrays["sums"][blocks] = priority[blocks].sum(-1)
