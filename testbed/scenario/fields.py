"""The kinds of value that scenario and sweep files are made of."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

T = TypeVar("T")


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


def _not_a_flag(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number, not true or false")
    return value


def _sane(value: float) -> float:
    if value != 0 and not 1e-9 <= abs(value) <= 1e9:
        raise ValueError(f"{value:g} is outside 1e-9 to 1e9; check the unit in the key")
    return value


def at_most(most: float, unit: str) -> AfterValidator:
    """For a key whose unit is often mistaken, such as Hz for GHz."""

    def check(value: float) -> float:
        if value > most:
            raise ValueError(f"{value:g} {unit} is over the limit of {most:g}; check the unit in the key")
        return value

    return AfterValidator(check)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _paired(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value, value]


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"should be [least, most], but {pair[0]:g} is above {pair[1]:g}")
    return pair


_NUMBER = BeforeValidator(_not_a_flag)
Number = Annotated[float, _NUMBER, AfterValidator(_sane)]
Positive = Annotated[float, Field(gt=0), _NUMBER, AfterValidator(_sane)]
NonNegative = Annotated[float, Field(ge=0), _NUMBER, AfterValidator(_sane)]
Share = Annotated[float, Field(gt=0, le=1), _NUMBER, AfterValidator(_sane)]
Count = Annotated[int, Field(ge=1), _NUMBER]
Gigahertz = Annotated[Positive, at_most(1000, "GHz")]
Name = Annotated[str, Field(min_length=1, max_length=200)]
Point = tuple[Number, Number]

Items = Annotated[list[T], Field(fail_fast=True)]
"""Only one error is ever shown, so a long list is not searched for more."""
Each = Annotated[Items[T], BeforeValidator(_listed, json_schema_input_type=float | list[float])]
"""One value, or a list that repeats over the servers or terminals."""
Pair = Annotated[tuple[T, T], BeforeValidator(_paired, json_schema_input_type=float | tuple[float, float])]
Range = Annotated[Pair[T], AfterValidator(_ordered)]
"""One value, or [least, most]."""
