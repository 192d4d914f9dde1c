"""A sweep spelled out as plain data: its points, its policies and the list of its cells."""

from collections.abc import Mapping
from contextlib import chdir
from typing import Any, NamedTuple

from msgspec import Struct

from testbed.policy.loading import Recipe, recipe_of
from testbed.scenario import Scenario
from testbed.sweeps.results import VERSION


class Point(Struct):
    """One combination of the parameters' values."""

    parameters: dict[str, Any]
    """As the table shows them."""
    scenario: dict[str, Any]
    train: dict[str, Any] | None
    policies: list[int]
    """Those that run here."""

    def load(self) -> Scenario:
        return Scenario.model_validate(self.scenario)


class Contender(Struct):
    label: str
    policy: str
    """As after --policy; empty for a class or an object that exists only in the caller's memory."""
    folder: str
    """What its files are relative to."""
    trained: bool = False
    """Each cell trains it afresh."""


class Cell(NamedTuple):
    point: int
    seed: int
    policy: int


class Plan(Struct, kw_only=True):
    version: int = VERSION
    name: str
    description: str
    parameters: list[str]
    points: list[Point]
    policies: list[Contender]
    seeds: list[int]
    backend: str
    dilation: float | None
    dataset: str | None
    workload: str
    latency: str

    def cells(self) -> list[Cell]:
        """Seed by seed, so that a sweep cut short has whole curves with fewer repeats."""
        pairs = [(index, policy) for index, point in enumerate(self.points) for policy in point.policies]
        return [Cell(point, seed, policy) for seed in self.seeds for point, policy in pairs]

    def describe(self, cell: Cell) -> str:
        values = [f"{key}={self.points[cell.point].parameters[key]}" for key in self.parameters]
        return ", ".join([self.policies[cell.policy].label, *values, f"seed {cell.seed}"])

    def recipes(self, in_memory: Mapping[int, Recipe] | None = None) -> dict[int, Recipe]:
        """The policies that can be loaded here, by their place in the list."""
        recipes = dict(in_memory or {})
        for index, contender in enumerate(self.policies):
            if contender.policy:
                recipes[index] = load_policy(contender.policy, contender.folder, contender.label)
        return recipes


def load_policy(text: str, folder: str, label: str | None) -> Recipe:
    with chdir(folder):  # joined to the text, a + or an @ in the folder's name would be read as syntax
        recipe = recipe_of(text)
    return Recipe(label or recipe.label, recipe.placement, recipe.split)
