"""Every key of a sweep file."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from testbed.scenario.fields import Count, Name, Positive, Section

MAX_SEEDS = 100_000
Seed = Annotated[int, Field(ge=0, lt=2**62, strict=True)]
Values = Annotated[list[Any], Field(min_length=1)]


def _short_for(key: str) -> BeforeValidator:
    """A bare value stands for a section with that one key."""
    return BeforeValidator(lambda value: value if isinstance(value, dict) else {key: value})


class Entry(Section):
    """One policy of the comparison."""

    policy: Annotated[str, Field(min_length=1)]
    """As after --policy. Files are relative to the sweep file."""
    label: Name | None = None
    """Its name in the results."""
    only: dict[str, Values] = Field(default_factory=dict)
    """Run it only at these values of these parameters."""


class Axis(Section):
    """The values of one parameter."""

    values: Values
    along: dict[str, Values] = Field(default_factory=dict)
    """Keys that change together with it, each with as many values."""

    @model_validator(mode="after")
    def _lines_up(self) -> Self:
        for key, values in self.along.items():
            if len(values) != len(self.values):
                raise ValueError(f"along.{key} has {len(values)} values, but values has {len(self.values)}")
        return self


class Seeds(Section):
    """Either a run of seeds or a list."""

    count: Annotated[Count, Field(le=MAX_SEEDS)] = 10
    first: Seed = 0
    values: Annotated[list[Seed], Field(min_length=1, max_length=MAX_SEEDS)] | None = None

    @model_validator(mode="after")
    def _are_distinct(self) -> Self:
        if self.values and self.model_fields_set != {"values"}:
            raise ValueError("give either values, or count and first")
        if self.values and len(set(self.values)) < len(self.values):
            raise ValueError("a seed is listed twice, which would narrow the confidence intervals; keep one")
        return self

    def listed(self) -> list[int]:
        return self.values or list(range(self.first, self.first + self.count))


def _seeds(value: Any) -> Any:
    return value if isinstance(value, dict) else {"values" if isinstance(value, list) else "count": value}


def _entries(value: Any) -> Any:
    return [text.strip() for text in value.split(",") if text.strip()] if isinstance(value, str) else value


class SweepFile(Section):
    """Policies by parameters by seeds."""

    version: Literal[1] = 1
    """The format's version."""
    name: Name
    """By default the file's name."""
    description: str = ""
    scenario: Annotated[str, Field(min_length=1)] = "dsso"
    """A shipped scenario, or a file relative to the sweep file."""
    settings: dict[str, Any] = Field(default_factory=dict)
    """Changes to the scenario for every cell, as with --set."""
    policies: Annotated[
        list[Annotated[Entry, _short_for("policy")]], Field(min_length=1, max_length=100), BeforeValidator(_entries)
    ]
    parameters: dict[str, Annotated[Axis, _short_for("values")]] = Field(default_factory=dict)
    """Keys of the scenario, each with its values. Every combination is run."""
    seeds: Annotated[Seeds, BeforeValidator(_seeds)] = Field(default_factory=Seeds)
    """A count from 0, a list, or {first, count}."""
    backend: str = "sim"
    dilation: Positive | None = None
    dataset: str | None = None
    workload: str = "detector"
    latency: Literal["real", "paper"] = "real"
    """paper: judge each job by the rail paper's eqs. 1 to 5."""
    train: dict[str, Any] | None = None
    """Train each agent afresh in every cell: steps or episodes, and hyperparameters. Parameters train.KEY vary them."""
