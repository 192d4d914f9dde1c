"""The scenario format, described for people and for editors. Both come from the schema's own docstrings."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from pydantic import BaseModel

from testbed.scenario.documents import dump_inline, models_in
from testbed.scenario.loading import shipped_scenarios
from testbed.scenario.schema import Scenario

_HEADER = (
    "Every key of a scenario; null leaves one unset. Save this, edit it, and run it with "
    "`testbed run --scenario FILE`. To state only what differs from a shipped scenario, "
    "start a file with `extends: NAME` instead."
)
_BOUNDS = {"gt": "exclusiveMinimum", "ge": "minimum", "le": "maximum"}


def commented(scenario: Scenario) -> str:
    """A whole scenario file, with each key's meaning above it. The name is left to default to the file's."""
    lines = [*_comment(_HEADER, ""), *_section(Scenario, scenario.model_dump(mode="json"), "")]
    return "\n".join("# " + line if line.startswith("name:") else line for line in lines) + "\n"


def _comment(text: str | None, indent: str) -> list[str]:
    return [f"{indent}# {line}" for line in wrap(" ".join((text or "").split()), 98 - len(indent))]


def _section(model: type[BaseModel], values: dict[str, Any], indent: str) -> Iterator[str]:
    for key, field in model.model_fields.items():
        value, inner = values[key], next(models_in(field.annotation), None)
        if not indent:
            yield ""
        yield from _comment(field.description or (inner.__doc__ if inner else None), indent)
        if inner and isinstance(value, dict):
            yield f"{indent}{key}:"
            yield from _section(inner, value, indent + "  ")
            continue
        for name, part in inner.model_fields.items() if inner else ():
            yield from (line.replace("#", "#  ", 1) for line in _comment(f"{name}: {part.description}", indent))
        if inner and isinstance(value, list) and value:
            yield f"{indent}{key}:"
            for entry in value:
                stated = {name: part for name, part in entry.items() if part != inner.model_fields[name].default}
                yield f"{indent}  - {dump_inline(stated)}"
        else:
            yield f"{indent}{key}: {dump_inline(value)}"


def json_schema() -> dict[str, Any]:
    """For editors. It cannot hold the checks across keys, which only loading makes."""
    schema = _standard(Scenario.model_json_schema())
    schema["properties"]["extends"] = {
        "enum": list(shipped_scenarios()),
        "description": "A shipped scenario that gives every key that this file leaves out.",
    }
    sections = {key: schema["$defs"][key.title()].pop("required") for key in ("servers", "terminals", "jobs")}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "if": {"not": {"required": ["extends"]}},
        "then": {
            "required": [key for key in schema.pop("required") if key != "name"],
            "properties": {key: {"required": required} for key, required in sections.items()},
        },
        **schema,
    }


def _standard(node: Any) -> Any:
    """Pydantic writes a bound that follows a validator under its own name, which no editor knows."""
    if isinstance(node, dict):
        return {_BOUNDS.get(key, key): _standard(value) for key, value in node.items()}
    return [_standard(item) for item in node] if isinstance(node, list) else node
