"""Everything that a run is asked to do, checked before anything starts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from testbed.cautions import caution
from testbed.errors import InputError, suggest
from testbed.policy.loading import PolicyLike, Recipe, recipe_of
from testbed.results.folder import check_free
from testbed.scenario import Scenario, load_scenario
from testbed.scenario.settings import by_key

BACKENDS = ("local", "sim", "kubernetes")
MAX_DILATION = 1000


@dataclass(frozen=True)
class Cluster:
    """Where and how `--backend kubernetes` runs. None takes the kubeconfig's or the project's default."""

    kubeconfig: Path | None = None
    context: str | None = None
    namespace: str | None = None
    image: str | None = None
    pull_policy: str | None = None


@dataclass(frozen=True)
class Request:
    scenario: Scenario
    policies: Sequence[Recipe]
    backend: str = "local"
    seed: int = 0
    dilation: float | None = None
    dataset: Path | None = None
    workload: str = "detector"
    out: Path | None = None
    cluster: Cluster = Cluster()

    def __post_init__(self) -> None:
        if self.backend not in BACKENDS:
            raise InputError(f'there is no backend "{self.backend}"; {suggest(self.backend, BACKENDS)}')
        if not (isinstance(self.seed, int) and 0 <= self.seed < 2**63):
            raise InputError(f"seed: {self.seed!r} is not a whole number between 0 and 2^63")
        if self.dilation is not None and not (math.isfinite(self.dilation) and 1 <= self.dilation <= MAX_DILATION):
            raise InputError(f"dilation: {self.dilation:g} is not between 1 and {MAX_DILATION}")
        if self.dataset is not None and not self.dataset.is_dir():
            raise InputError(f"dataset: there is no folder {self.dataset}")
        labels = [recipe.label for recipe in self.policies]
        if not labels:
            raise InputError("policy: name at least one")
        for label in labels:
            if labels.count(label) > 1:
                raise InputError(f'policy: "{label}" is named twice; give each a label, as in first=P,second=Q')
        check_free(self.out)


def recipes_of(policy: PolicyLike | list[PolicyLike] | Mapping[str, PolicyLike]) -> list[Recipe]:
    """One policy, text with commas, a list, or a mapping from the labels to show."""
    if isinstance(policy, Mapping):
        return [recipe_of(one, str(label)) for label, one in policy.items()]
    if isinstance(policy, str):
        return [recipe_of(text) for text in policy.split(",") if text.strip()]
    return [recipe_of(one) for one in (policy if isinstance(policy, list) else [policy])]


def scenario_of(source: str | Path | Scenario, settings: Mapping[str, Any] | None, **flags: float | None) -> Scenario:
    """`flags` are the short names: slices, vcpu, servers, load and duration."""
    scenario = load_scenario(source, by_key(settings) | {k: v for k, v in flags.items() if v is not None})
    caution(scenario)
    return scenario
