"""From the folders that a user names to studies."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import file_digest
from itertools import count
from pathlib import Path
from typing import Any
from zlib import crc32

from testbed.errors import InputError
from testbed.reports.learning import Training
from testbed.reports.studies import Study, Trial, Value, dotted
from testbed.results.run import Run
from testbed.sweeps.results import Sweep

_DEPTH = 3
_MOST_PARAMETERS = 4  # runs that differ in more keys than this get tables of their own
_LONGEST_VALUE = 28


@dataclass
class Sources:
    runs: list[Run] = field(default_factory=list)
    sweeps: list[Sweep] = field(default_factory=list)
    trainings: list[Training] = field(default_factory=list)


def find(folders: Iterable[Path]) -> Sources:
    """Each folder holds results, or has folders of results below it. One that is reached twice counts once."""
    paths: dict[Path, Path] = {}
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"there is no folder {folder}; name the folder of a run, a sweep or a training")
        try:
            found = list(_results_in(folder, _DEPTH))
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        if not found:
            raise InputError(f"{folder} holds no results: no run.json, sweep.json or training.json in it or below")
        for path in found:
            paths.setdefault(path.resolve(), path)
    sources = Sources()
    for path in paths.values():
        if (path / "sweep.json").exists():
            sources.sweeps.append(Sweep(path))
        elif (path / "run.json").exists():
            sources.runs.append(Run(path))
        else:
            sources.trainings.append(Training(path))
    return sources


def _results_in(folder: Path, depth: int) -> Iterator[Path]:
    if (folder / "run.json").exists() or (folder / "training.json").exists():
        yield folder
    elif (folder / "sweep.json").exists():
        yield folder
        yield from sorted(path.parent for path in folder.rglob("training.json"))
    elif depth:
        for child in sorted(folder.iterdir()):
            if child.is_dir() and not child.name.startswith("."):
                yield from _results_in(child, depth - 1)


def studies_of(sources: Sources) -> list[Study]:
    studies = [*map(_swept, sources.sweeps)]
    alike: dict[tuple[str, ...], list[Run]] = defaultdict(list)
    for run in sources.runs:
        if run.summaries:
            alike[run.info.scenario, run.info.backend, run.info.dataset, run.info.workload].append(run)
    for runs in alike.values():
        studies += _gathered(runs)
    studies = [study for study in studies if study.trials]
    taken = set()
    for study in studies:
        stem = slug(f"{study.name[:40]}-{study.backend}")
        study.slug = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}-{n}") not in taken)
        taken.add(study.slug)
    return studies


def slug(text: str) -> str:
    """Safe as a file's name on any system, and in LaTeX's \\input and \\label."""
    return re.sub("[^a-z0-9]+", "-", text.lower())[:60].strip("-") or "unnamed"


def _value(setting: Any) -> Value:
    if isinstance(setting, list) and len(setting) in (1, 2) and setting[0] == setting[-1]:
        setting = setting[0]  # one value, as it was typed
    if isinstance(setting, int | float) and not isinstance(setting, bool):
        return setting
    text = setting if isinstance(setting, str) else json.dumps(setting, ensure_ascii=False).replace('"', "")
    # The checksum keeps two long values apart that start alike.
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 12]}... {crc32(text.encode()):08x}"


def _swept(sweep: Sweep) -> Study:
    keys = list(dict.fromkeys([*sweep.parameters, *(key for cell in sweep.finished for key in cell.parameters)]))
    trials = [Trial(cell.summary, tuple(_value(cell.parameters.get(key)) for key in keys)) for cell in sweep.finished]
    backend, by_formula = sweep.info.backend, sweep.info.latency == "paper"
    study = Study(sweep.name, backend, keys, sweep.parameters, trials, by_formula=by_formula, complete=sweep.complete)
    if live := next(sweep.path.glob("runs/*/run.json"), None):  # all of a live sweep's runs share these
        info = Run(live.parent).info
        study.dataset, study.workload = info.dataset, info.workload
    return study


def _settings(run: Run) -> dict[str, Value]:
    """Everything in a run's scenario that decides its results, by dotted key."""
    settings = dotted(run.scenario.model_dump())
    for key, value in settings.items():
        if isinstance(value, Path):  # each run has its own copy of a trace
            with value.open("rb") as file:
                settings[key] = "sha256 " + file_digest(file, "sha256").hexdigest()[:12]
    settings["testbed version"] = run.info.versions.get("edge-testbed")
    return {key: _value(value) for key, value in settings.items()}


def _check_repeats(trials: list[Trial]) -> None:
    """The simulator is deterministic, so a repeat that differs is another policy under the same name."""
    firsts: dict[tuple[object, ...], tuple[Path, tuple[float | None, ...]]] = {}
    for trial in trials:
        row = trial.summary
        if trial.run and row.complete:
            figures = (row.on_time, row.latency_mean_s, row.energy_mean_j)
            path, expected = firsts.setdefault((trial.point, row.policy, row.seed), (trial.run.path, figures))
            if figures != expected:
                raise InputError(
                    f'{path} and {trial.run.path} simulate "{row.policy}" on seed {row.seed} with different results, '
                    "so the policy changed between them or is not seeded; leave one out"
                )


def _gathered(runs: list[Run]) -> list[Study]:
    """Runs of one scenario. The keys in which they differ become parameters, as if they were a sweep."""
    settings = {run: _settings(run) for run in runs}
    every = dict.fromkeys(key for one in settings.values() for key in one)
    keys = [key for key in every if len({one.get(key, "null") for one in settings.values()}) > 1]
    points = {run: tuple(settings[run].get(key, "null") for key in keys) for run in runs}
    info = runs[0].info

    def study(name: str, keys: list[str], runs: list[Run]) -> Study:
        trials = [Trial(summary, points[run] if keys else (), run) for run in runs for summary in run.summaries]
        if info.backend == "sim":
            _check_repeats(trials)
        return Study(name, info.backend, keys, keys, trials, info.dataset, info.workload)

    if len(keys) <= _MOST_PARAMETERS:
        return [study(info.scenario, keys, runs)]
    return [
        study(f"{info.scenario} variant {number}", [], [run for run in runs if points[run] == point])
        for number, point in enumerate(dict.fromkeys(points.values()), 1)
    ]
