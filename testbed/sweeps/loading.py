"""From a name or a file, plus overrides, to a checked plan."""

import json
from collections.abc import Mapping
from contextlib import chdir
from importlib.metadata import entry_points
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from testbed.cautions import caution
from testbed.errors import InputError, suggest
from testbed.policy.loading import Recipe, recipe_of, split_label
from testbed.policy.player import Player
from testbed.recording import Recorder
from testbed.request import Request
from testbed.results.summary import Summary
from testbed.scenario import Scenario, load_scenario
from testbed.scenario.documents import read_yaml, validated
from testbed.scenario.loading import SHORTHANDS
from testbed.scenario.settings import by_key, plain
from testbed.sweeps.plan import Contender, Plan, Point, load_policy, workload_file
from testbed.sweeps.schema import SweepFile
from testbed.sweeps.training import check_training
from testbed.trainers import GROUP

MAX_KEYS = 100
MAX_POINTS = 10_000
MAX_CELLS = 1_000_000
_TRIED_POINTS = 25
_TRAIN = "train."


def shipped_sweeps() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).with_name("shipped").glob("*.yaml"))}


def load_plan(source: str | Path | None, **overrides: Any) -> tuple[Plan, dict[int, Recipe]]:
    """The plan, and its policies by their place in it.

    `overrides` replace the file's keys, but `settings` adds to the file's; None leaves a key alone. Their paths
    are relative to the current folder. `scenario` may be an object, and `policies` as `testbed.run` takes them.
    """
    document, home = _read(source)
    place = str(source or "sweep")
    given = {key: value for key, value in overrides.items() if value is not None}
    homes = {key: Path.cwd() if key in given else home for key in SweepFile.model_fields}
    extra = by_key(given.pop("settings", None))
    scenario = given.pop("scenario") if isinstance(given.get("scenario"), Scenario) else None
    in_memory = _set_aside(given) if "policies" in given else {}
    spec = validated(SweepFile, document | plain(given), place)
    try:
        recipes, contenders = {}, []
        trainable = set() if spec.train is None else entry_points(group=GROUP).names
        for index, entry in enumerate(spec.policies):
            folder = str(homes["policies"])
            recipes[index] = in_memory.get(index) or load_policy(entry.policy, folder, entry.label)
            text = "" if index in in_memory else split_label(entry.policy)[1]
            text = text.lower() if text.lower() in trainable else text
            contenders.append(Contender(recipes[index].label, text, folder, text in trainable))
        if spec.train is not None and not any(contender.trained for contender in contenders):
            raise InputError(f"train: none of the policies can be trained; name one of {', '.join(sorted(trainable))}")
        plan = Plan(
            name=spec.name + ("-paper-latency" if spec.latency == "paper" else ""),
            description=spec.description,
            parameters=list(spec.parameters),
            points=_points(spec, scenario, extra, homes | {"settings": home}),
            policies=contenders,
            seeds=spec.seeds.listed(),
            backend=spec.backend,
            dilation=spec.dilation,
            dataset=spec.dataset and str(homes["dataset"] / Path(spec.dataset).expanduser()),
            workload=_workload(spec.workload, homes["workload"]),
            latency=spec.latency,
        )
        _try_out(plan, recipes)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    return plan, recipes


def _read(source: str | Path | None) -> tuple[dict[str, Any], Path]:
    if source is None:
        return {"name": "sweep"}, Path.cwd()
    shipped = shipped_sweeps()
    path = shipped.get(str(source)) or Path(source).expanduser()
    if not path.exists():
        raise InputError(f'there is no sweep or file "{source}"; {suggest(str(source), shipped)}')
    return {"name": path.stem} | read_yaml(path), path.absolute().parent


def _workload(spec: str, folder: Path) -> str:
    """A file is relative to `folder`; a module's function and the shipped detector are no files."""
    return str(folder / Path(spec).expanduser()) if workload_file(spec) else spec


def _set_aside(given: dict[str, Any]) -> dict[int, Recipe]:
    """Take classes and objects out of `given["policies"]`, leaving their labels."""
    policies = given["policies"]
    if isinstance(policies, str):
        return {}
    if isinstance(policies, Mapping):
        labelled = list(policies.items())
    else:
        labelled = [(None, policy) for policy in (policies if isinstance(policies, list) else [policies])]
    in_memory, given["policies"] = {}, []
    for index, (label, policy) in enumerate(labelled):
        if not isinstance(policy, str | dict):
            in_memory[index] = recipe_of(policy, None if label is None else str(label))
            policy = in_memory[index].name
        given["policies"].append(policy if isinstance(policy, dict) else {"policy": policy, "label": label})
    return in_memory


def _shown(value: Any) -> Any:
    """A table's cell holds a number or text."""
    return value if isinstance(value, int | float | str) else json.dumps(value, ensure_ascii=False, default=str)


def _meaning(key: str) -> str:
    return "servers.count" if key == "servers" else SHORTHANDS.get(key, key)


def _check_parameters(spec: SweepFile) -> None:
    keys = [name for key, axis in spec.parameters.items() for name in (key, *axis.along)]
    if len(keys) > MAX_KEYS:
        raise InputError(f"parameters: {len(keys)} keys, over the limit of {MAX_KEYS}")
    for key in keys:
        if [_meaning(other) for other in keys].count(_meaning(key)) > 1:
            raise InputError(f"parameters: {key} is varied twice; keep one")
        if key in Summary.__struct_fields__ and key != "scenario":
            raise InputError(f"parameters.{key}: the results have a column of that name; vary the scenario's keys")
        if key.startswith(_TRAIN) and spec.train is None:
            raise InputError(f"parameters.{key}: nothing is trained; add the line train: {{}}")
    for key, axis in spec.parameters.items():
        if len(set(map(_shown, axis.values))) < len(axis.values):
            raise InputError(f"parameters.{key}: a value is listed twice; keep one")
    for index, entry in enumerate(spec.policies):
        for key, values in entry.only.items():
            if key not in spec.parameters:
                raise InputError(f'policies[{index}].only: "{key}" is not a parameter; {suggest(key, spec.parameters)}')
            if strays := [value for value in values if value not in spec.parameters[key].values]:
                raise InputError(f"policies[{index}].only: {key} is never {strays[0]}")
    points = prod(len(axis.values) for axis in spec.parameters.values())
    if points > MAX_POINTS:
        raise InputError(f"parameters: {points} combinations, over the limit of {MAX_POINTS}")
    if (cells := points * len(spec.policies) * len(spec.seeds.listed())) > MAX_CELLS:
        raise InputError(f"{cells} cells, over the limit of {MAX_CELLS}; divide the sweep")


def _points(spec: SweepFile, given: Scenario | None, extra: dict[str, Any], homes: dict[str, Path]) -> list[Point]:
    _check_parameters(spec)
    axes = [
        [{key: value} | {name: more[row] for name, more in axis.along.items()} for row, value in enumerate(axis.values)]
        for key, axis in spec.parameters.items()
    ]
    points: list[Point] = []
    bases: dict[str, Scenario] = {}
    for combination in product(*axes):
        values = {key: value for part in combination for key, value in part.items()}
        if clashes := set(map(_meaning, by_key(values))) & set(map(_meaning, extra)):
            raise InputError(f"{min(clashes)} is one of the sweep's parameters, so it cannot be set as well")
        source = str(values.get("scenario", spec.scenario))
        if source not in bases:
            with chdir(homes["parameters" if "scenario" in values else "scenario"]):
                bases[source] = load_scenario(source if given is None or "scenario" in values else given)
            if len({base.name for base in bases.values()}) < len(bases):
                raise InputError(f'parameters.scenario: two scenarios have the name "{bases[source].name}"; rename one')
        changes = {key: value for key, value in values.items() if key != "scenario" and not key.startswith(_TRAIN)}
        # All at once, since settings such as jobs.arrivals and jobs.file are valid only together.
        later = extra | _anchored(changes, homes["parameters"])
        earlier = {key: value for key, value in _anchored(spec.settings, homes["settings"]).items() if key not in later}
        scenario = load_scenario(bases[source], earlier | later)
        tuning = {key.removeprefix(_TRAIN): value for key, value in values.items() if key.startswith(_TRAIN)}
        points.append(
            Point(
                {key: scenario.name if key == "scenario" else _shown(value) for key, value in values.items()},
                scenario.model_dump(mode="json"),
                None if spec.train is None else spec.train | tuning,
                [i for i, entry in enumerate(spec.policies) if all(values[k] in v for k, v in entry.only.items())],
            )
        )
    return points


def _anchored(settings: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    anchored = {}
    for key, value in by_key(settings).items():
        if str(key).rpartition(".")[2] == "file" and isinstance(value, str):
            value = str(folder / value)
        anchored[key] = value
    return anchored


def _try_out(plan: Plan, recipes: dict[int, Recipe]) -> None:
    """Start the policies on points spread over the sweep, so that a misfit shows now and not in the night."""
    dataset = None if plan.dataset is None else Path(plan.dataset)
    Request(plan.points[0].load(), list(recipes.values()), plan.backend, plan.seeds[0], plan.dilation, dataset)
    if plan.backend != "sim" and (plan.latency == "paper" or plan.points[0].train is not None):
        raise InputError(f"{'latency: paper' if plan.latency == 'paper' else 'train'} needs the backend sim")
    for point in plan.points[:: -max(1, len(plan.points) // _TRIED_POINTS)]:
        scenario = point.load()
        caution(scenario)
        check_training(point)
        for index in point.policies:
            recipe = recipes[index]
            if plan.latency == "paper" and (recipe.placement or not recipe.split or len(scenario.jobs.tasks) > 1):
                raise InputError(f"latency: paper is for splits alone and one-task jobs, not {recipe.label} here")
            if not plan.policies[index].trained:
                Recorder(Player(recipe, scenario, plan.seeds[0]), "sim")
