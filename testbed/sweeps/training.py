"""Cells that train their agent before they run it."""

import shutil
from collections.abc import Container
from pathlib import Path

from testbed.errors import InputError
from testbed.policy.loading import Recipe
from testbed.sweeps.plan import Contender, Point, load_policy
from testbed.trainers import Order, trainer_of

_LENGTHS = ("steps", "episodes")


def check_training(point: Point) -> None:
    """Hyperparameters are left to the trainer, which refuses a bad one as its cell starts."""
    lengths = {key: value for key, value in (point.train or {}).items() if key in _LENGTHS}
    if len(lengths) > 1:
        raise InputError("train: give steps or episodes, not both")
    for key, value in lengths.items():
        if type(value) is not int or value < 1:
            raise InputError(f"train.{key}: should be a whole number of 1 or more (got {value!r:.60})")


def trained(contender: Contender, point: Point, seed: int, sweep: Path, cell: int) -> Recipe:
    """The agent, trained from nothing on the point's scenario. Its episodes never have the jobs of `seed` itself."""
    hyperparameters, agent = dict(point.train or {}), contender.policy
    steps, episodes = (hyperparameters.pop(key, None) for key in _LENGTHS)
    out = sweep / "training" / f"cell-{cell}"
    order = Order(agent, None, point.scenario, seed, steps, episodes, hyperparameters, out, resume=False)
    weights = trainer_of(agent)(order, lambda standing: None).weights
    return load_policy(f"{agent}@{weights.name}", str(weights.parent), contender.label)


def discard_unfinished(sweep: Path, done: Container[int]) -> None:
    """What a stopped cell had trained must not pass for a result."""
    for path in sweep.glob("training/cell-*"):
        if (number := path.name.removeprefix("cell-")).isdecimal() and int(number) not in done:
            shutil.rmtree(path)
