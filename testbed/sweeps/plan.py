"""A sweep spelled out as plain data: its points, its policies and the list of its cells."""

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

    def recipes(self) -> dict[int, Recipe]:
        """The policies that can be loaded here, by their place in the list."""
        return {
            index: load_policy(contender.policy, contender.folder, contender.label)
            for index, contender in enumerate(self.policies)
            if contender.policy
        }


def load_policy(text: str, folder: str, label: str | None) -> Recipe:
    with chdir(folder):  # joined to the text, a + or an @ in the folder's name would be read as syntax
        return recipe_of(text, label)


def workload_file(spec: str) -> str | None:
    """The file that a workload names, if it names one."""
    if ".py:" in spec:
        return spec.rpartition(":")[0]
    return spec if spec.lower().endswith(".onnx") else None
