"""From a name or a file, plus overrides, to a checked scenario."""

import os.path
import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from testbed.errors import InputError, suggest
from testbed.scenario.checks import check
from testbed.scenario.documents import parse_yaml, read_yaml, validated
from testbed.scenario.schema import Scenario
from testbed.scenario.settings import by_key

SHORTHANDS = {"vcpu": "servers.total_vcpu", "duration": "duration_s"}
FILE_SECTIONS = ("jobs", "mobility")
"""The sections whose `file` key names another file."""


def shipped_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.yaml"))}


def load_scenario(source: str | Path | Scenario = "dsso", settings: Mapping[str, Any] | None = None) -> Scenario:
    """A shipped scenario by name, a file, or a changed copy.

    `settings` maps keys such as "jobs.deadline_s" to values. A mapping for a section changes only the keys in it.
    """
    if isinstance(source, Scenario):
        document, place = source.model_dump(mode="json"), source.name
    else:
        document, place = _read(str(source)), str(source)
    for key, value in by_key(settings).items():
        _assign(document, key, deepcopy(value))
    _anchor_files(document, Path.cwd())
    scenario = validated(Scenario, document, place)
    try:
        check(scenario)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return scenario


def parse_settings(assignments: list[str]) -> dict[str, Any]:
    """KEY=VALUE pairs, with each value read as YAML."""
    settings: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set {assignment}: expected KEY=VALUE, such as jobs.deadline_s=1")
        settings |= by_key({key.strip(): parse_yaml(value, f"--set {key}")})
    return settings


def _read(source: str) -> dict[str, Any]:
    shipped = shipped_scenarios()
    path = shipped.get(source) or Path(os.path.expanduser(source))  # noqa: PTH111 - Path's raises on ~stranger
    if not os.path.exists(path):  # noqa: PTH110 - and on a long name
        raise InputError(f'there is no scenario or file "{source}"; {suggest(source, shipped)}')
    document = read_yaml(path)
    _anchor_files(document, path.parent)
    document.setdefault("name", path.stem)
    if "extends" not in document:
        return document
    base = str(document.pop("extends"))
    if base not in shipped:
        raise InputError(f'{source}: extends: there is no shipped scenario "{base}"; {suggest(base, shipped)}')
    merged: dict[str, Any] = _read(base) | {"description": ""}
    for key, value in document.items():
        if isinstance(value, dict) and isinstance(merged.get(key), dict):
            if "vcpu" in value:
                _put(merged[key], "vcpu", value["vcpu"])
            merged[key] |= value
        else:
            merged[key] = value
    return merged


def _anchor_files(document: dict[str, Any], folder: Path) -> None:
    for key in FILE_SECTIONS:
        section = document.get(key)
        if isinstance(section, dict) and isinstance(section.get("file"), str | Path):
            section["file"] = str((folder / section["file"]).absolute())


def _put(section: Any, key: int | str, value: Any) -> None:
    section[key] = value
    if key == "vcpu" and isinstance(section, dict):  # an inherited total would silently win over it
        section.pop("total_vcpu", None)


def _assign(document: dict[str, Any], key: str, value: Any) -> None:
    path = "servers.count" if key == "servers" and not isinstance(value, dict) else SHORTHANDS.get(key, key)
    *parents, last = [
        int(step) if re.fullmatch(r"\d{1,9}", step) else step for step in re.findall(r"[^.\[\]]+", path)
    ] or [""]
    section: Any = document
    try:
        for step in parents:
            if isinstance(section, dict) and section.get(step) is None:
                section[step] = {}
            section = section[step]
        _put(section, last, value)
    except (TypeError, IndexError):
        raise InputError(f"{key}: the scenario has no such place to set") from None
