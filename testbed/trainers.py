"""What a trainer is, and where one is found: in the entry-point group `testbed.trainers`, under its agent's name."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from testbed.errors import InputError, suggest

GROUP = "testbed.trainers"
_EXTRA = ("torch", "onnx", "safetensors")


class Order(NamedTuple):
    """What the user stated. None leaves the choice to the agent or, when resuming, to the checkpoint."""

    agent: str
    scenario: str | None
    settings: Mapping[str, Any]
    seed: int | None
    steps: int | None
    episodes: int | None
    hyperparameters: Mapping[str, Any]
    out: Path | None
    resume: bool


class Standing(NamedTuple):
    weights: Path
    progress: float
    """From 0 to 1."""
    steps: int
    episodes: int
    reward: float | None


Trainer = Callable[[Order, Callable[[Standing], object]], Standing]
"""Trains, reporting as it goes, and returns where it ended."""


def trainer_of(agent: str) -> Trainer:
    from importlib.metadata import entry_points  # slow, and `testbed --help` imports this module

    points = {point.name: point for point in entry_points(group=GROUP)}
    if agent not in points:
        raise InputError(f'there is no agent "{agent}" to train; {suggest(agent, sorted(points))}')
    try:
        trainer: Trainer = points[agent].load()
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        raise InputError(f"training needs {error.name}; install it with: pip install '.[train]'") from None
    return trainer
